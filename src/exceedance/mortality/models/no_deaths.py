"""Limits after a baseline with no deaths, which no model can be fitted to."""

from dataclasses import replace

import numpy as np
from scipy import special

from exceedance.core.tables import LIMITS
from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.terms import NO_DEATHS, exposure
from exceedance.mortality.observations.panel import Panel
from exceedance.stats import counts
from exceedance.stats.scan import Errors

#: Under Jeffreys's prior, the rate after no deaths is gamma with this shape: as if half a death had been seen.
SHAPE = 0.5
REMARK = "the baseline is all zeros, so a count of a half is expected over its whole length"


def allowing_for_no_deaths(forecast: Forecast, panel: Panel, options: ForecastOptions) -> Forecast:
    """Give such series the negative binomial limits of a Poisson count at that uncertain rate."""
    chosen = np.array([reason.startswith(NO_DEATHS) for reason in forecast.reasons.tolist()], dtype=bool)
    if not chosen.any():
        return forecast
    exposed = exposure(panel)[chosen]
    mean = SHAPE * exposed / exposed.sum(1, where=panel.baseline[chosen], keepdims=True)

    def limits(mean: np.ndarray) -> list[np.ndarray]:
        return [counts.quantile(tail, mean, mean + mean**2 / SHAPE) for tail in options.tails]

    def merged(others: np.ndarray, own: np.ndarray | str) -> np.ndarray:
        combined = others.copy()
        combined[chosen] = own
        return combined

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        own = limits(np.cumsum(np.where(mask[chosen], mean, 0), axis=1))
        lower, upper = map(merged, forecast.running_total(mask), own)
        return lower, upper

    of_mean = [mean * special.gammaincinv(SHAPE, tail) / SHAPE for tail in options.tails]
    own = dict(zip(LIMITS, [mean, *limits(mean), *of_mean], strict=True))
    own["z"] = counts.score(panel.counts[chosen], mean, mean + mean**2 / SHAPE)
    errors = forecast.errors
    if errors:
        level_sd = mean / np.sqrt(SHAPE)
        total_sd = merged(errors.total, np.sqrt(mean + level_sd**2))
        errors = Errors(total_sd, merged(errors.lasting, 0 * mean), merged(errors.level, level_sd), errors.decay)
    remark = forecast.details.get("remark", np.full(len(chosen), "")).astype(object)
    return replace(
        forecast,
        **{name: merged(getattr(forecast, name), cells) for name, cells in own.items()},  # type: ignore[arg-type]
        running_total=running_total,
        errors=errors,
        reasons=merged(forecast.reasons, ""),
        details=forecast.details | {"remark": merged(remark, REMARK)},
    )
