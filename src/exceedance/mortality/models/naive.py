"""The last baseline value for the same period of the year: a random walk from year to year."""

import numpy as np

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.seasons import Seasons
from exceedance.mortality.models.student import student_forecast, student_limits
from exceedance.mortality.models.summing import running_total_limits
from exceedance.mortality.models.terms import SEASON_SHARE, exposure, refuse_constant, unusable
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.serial import dependence


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    return random_walk(panel, options, drift=False)


def random_walk(panel: Panel, options: ForecastOptions, drift: bool) -> Forecast:
    """h years after the last value, the variance is sigma^2 h, plus sigma^2 h^2 / span for an estimated drift."""
    grid = panel.grid
    seasons = Seasons(panel.grid)
    scale = exposure(panel, by_days=False)
    rates = panel.counts / scale
    used = panel.baseline & ~seasons.extra
    last, ahead = _last_seen(seasons, np.where(used, rates, np.nan))
    steps = used & ~np.isnan(last)
    reasons = unusable(rates, used, max(2 * SEASON_SHARE * seasons.count, 3 + drift))
    span = np.maximum(ahead.sum(1, where=steps, keepdims=True), 1)
    centre = last + drift * ahead * (rates - last).sum(1, where=steps, keepdims=True) / span
    residuals = np.where(steps, rates - centre, np.nan) / np.sqrt(ahead)
    df = np.maximum(steps.sum(1, keepdims=True) - drift, 1)
    why = "the baseline is an exact line, with no scatter" if drift else "the baseline is the same in every year"
    sigma = np.sqrt(refuse_constant(reasons, np.nansum(residuals**2, axis=1) / df[:, 0], rates, used, why))[:, None]
    expected = np.where(np.isnan(sigma), np.nan, centre * scale)
    step = sigma * scale

    def shared_steps(mask: np.ndarray, part: slice) -> np.ndarray:
        """A later year repeats every step of an earlier one, and all years share the drift."""
        weight = np.where(mask, step[:, part], 0)
        reach = np.where(mask, (step * ahead)[:, part], 0)
        return (
            np.cumsum(2 * weight * seasons.earlier(reach, part), axis=1) + drift * np.cumsum(reach, axis=1) ** 2 / span
        )

    errors = dependence(residuals / sigma, grid.years, grid.per_year, 0, options.tails[0])
    sd = step * np.sqrt(ahead)
    return student_forecast(
        # A random walk has no mean to put limits on, beyond that of its drift.
        *(panel, options, expected, (step * ahead) ** 2 / span if drift else np.full(sd.shape, np.nan)),
        *(sd**2 * (1 + drift * ahead / span), df),
        running_total=running_total_limits(grid, expected, sd, errors, shared_steps, student_limits(df, options.tails)),
        reasons=reasons,
        details={"sigma": sigma[:, 0]},
    )


def _last_seen(seasons: Seasons, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each period, the latest value for its place in an earlier year, and how many years ago that was."""
    by_year = seasons.by_year(values, np.nan)
    last, ago = np.full((2, *by_year.shape), np.nan)
    for year in range(1, by_year.shape[1]):
        seen = ~np.isnan(by_year[:, year - 1])
        last[:, year] = np.where(seen, by_year[:, year - 1], last[:, year - 1])
        ago[:, year] = np.where(seen, 1, ago[:, year - 1] + 1)
    return last[:, seasons.year, seasons.place], ago[:, seasons.year, seasons.place]
