"""Each series' own evidence of a spike or a sustained rise, under any model."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy import special

from exceedance.core.periods import PER_YEAR
from exceedance.mortality.models.forecast import Forecast, Prediction
from exceedance.mortality.observations.panel import Panel, extent
from exceedance.stats.groups import ratio
from exceedance.stats.scan import FEW_DEATHS, Errors, Evidence, Window, scan
from exceedance.stats.serial import dependence

#: For each frequency, the windows' lengths in periods, and their relative shares of the chance of a false alarm. A long
#: window's false alarms come in runs, so it gets more for the same number of false episodes.
SHARES: dict[str, dict[int, float]] = {
    "daily": {1: 1, 2: 1, 4: 1, 7: 1.5, 14: 1.5, 28: 2, 56: 2.5, 91: 4, 182: 6},
    "weekly": {1: 8, 2: 3, 4: 5, 8: 12, 13: 24, 19: 20, 26: 28},
    "monthly": {1: 1, 2: 1, 3: 1.5, 6: 2},
    "quarterly": {1: 1, 2: 1},
}
#: The same against the calm level, which takes in a slow rise, and so is given short windows alone.
CALM_SHARES: dict[str, dict[int, float]] = {
    "daily": {1: 1, 2: 1, 4: 1, 7: 1.5, 14: 1.5},
    "weekly": {1: 3, 3: 1},
    "monthly": {1: 1},
}
#: A rise within this many days is a spike. Any longer window is a long one.
SPIKE_DAYS = 15
#: Long windows overlap, and so mostly err together. By simulation, each can have this much more than its share.
OVERLAP = 1.6
#: The variance of years, or of calm periods, rests on fewer counts, so the far tail is less certain.
FEWER_DF = 40
#: An average of a few small counts can be 0. The alarm expects at least this share of the whole baseline's average.
LEAST_SHARE = 0.9
#: A count with a lower z-score, which chance gives once in a million, lacks deaths that were not reported in time.
COLLAPSED_Z = -4.75


@cache
def windows_for(frequency: str) -> list[Window]:
    """The spans of periods over which an alarm looks for an excess, each with its share of the budget."""
    if frequency == "yearly":
        return [Window(1, 1.0, is_long=False, df=FEWER_DF)]
    shares = SHARES[frequency]
    windows = []
    for periods, share in shares.items():
        is_long = not is_spike(periods, frequency)
        windows.append(Window(periods, share / sum(shares.values()) * (OVERLAP if is_long else 1), is_long))
    return windows


@cache
def calm_windows_for(frequency: str) -> list[Window]:
    """Those over which it looks for a rise above the calm level."""
    shares = CALM_SHARES[frequency]
    return [Window(periods, share / sum(shares.values()), False, FEWER_DF) for periods, share in shares.items()]


def is_spike(periods: Any, frequency: str) -> Any:
    """Whether a rise of so many periods is one."""
    return (periods == 1) | (periods * 365.25 / PER_YEAR[frequency] <= SPIKE_DAYS)


def gather_evidence(
    counts: np.ndarray,
    prediction: Prediction,
    used: np.ndarray,
    windows: list[Window],
    sign: int = 1,
    calm: Prediction | None = None,
) -> Evidence:
    """From the windows that lie among the `used` cells. A rise has ended where counts are back at the `calm` level."""
    part = extent(used)
    errors = prediction.errors
    assert errors
    errors = replace(errors, **{name: getattr(errors, name)[:, part] for name in ("total", "lasting", "level")})
    expected = prediction.expected[:, part]
    z = np.where(used, prediction.z, np.nan)[:, part]
    counts, z = _less_deaths_reported_late(counts[:, part], expected, z)
    evidence = scan(counts, expected, z, errors, windows, sign, calm.z[:, part] if calm else np.nan)
    return evidence._replace(period=evidence.period + part.start)


def _less_deaths_reported_late(
    counts: np.ndarray, expected: np.ndarray, z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The counts and z-scores, with the shortfall of a collapsed period taken off the excess of the next."""
    series, period = np.nonzero((z[:, :-1] < COLLAPSED_Z) & (z[:, 1:] > 0))
    if not len(series):
        return counts, z
    before = (series, period)
    after = (series, period + 1)
    excess = counts[after] - expected[after]
    left = np.maximum(excess - (expected[before] - counts[before]), 0)
    counts = counts.copy()
    counts[after] = expected[after] + left
    # What is left has the scatter of two periods.
    z[after] *= np.nan_to_num(ratio(left, excess)) / np.sqrt(2)
    return counts, z


def with_errors(panel: Panel, forecast: Forecast, tail: float) -> Forecast:
    """A model that does not state its errors gets them from its limits, and from its baseline's z-scores."""
    if forecast.errors:
        return forecast
    reach = -special.ndtri(tail) or 1
    average = ratio(panel.counts.sum(1, where=panel.baseline) + 0.5, panel.baseline.sum(1))[:, None]
    expected = np.maximum(forecast.expected, np.fmin(LEAST_SHARE * average, FEW_DEATHS))
    level = np.nan_to_num((forecast.mean_upper - forecast.mean_lower) / (2 * reach))
    residuals = np.where(panel.baseline, panel.counts - forecast.expected, np.nan)
    fitted = ~np.isnan(residuals)
    dispersion = ratio((residuals**2).sum(1, where=fitted), expected.sum(1, where=fitted))[:, None]
    from_limits = (forecast.upper - forecast.expected) / reach
    own = np.sqrt(np.fmax(np.where(np.isnan(dispersion), from_limits**2, dispersion * expected), expected))

    z = np.where(panel.baseline, forecast.z, np.nan)
    serial = dependence(z, panel.grid.years, panel.grid.per_year, fitted=2, tail=tail)
    # Whole years that run high or low are, within a window, one more doubt about the level.
    level_variance = level**2 * serial.inflation[:, None] + serial.yearly[:, None] * own**2
    total = np.sqrt(own**2 + level**2)
    lasting = own * np.sqrt(serial.share)[:, None]
    errors = Errors(total, lasting, np.minimum(np.sqrt(level_variance), total), serial.decay)
    return replace(forecast, expected=expected, errors=errors)
