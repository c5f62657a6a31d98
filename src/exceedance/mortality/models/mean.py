"""The baseline's average for each period of the year, with that period's own standard deviation."""

import numpy as np

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.seasons import Seasons
from exceedance.mortality.models.student import student_forecast, student_limits
from exceedance.mortality.models.summing import running_total_limits
from exceedance.mortality.models.terms import SEASON_SHARE, exposure, refuse_constant, unusable
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.least_squares import FLAT
from exceedance.stats.serial import dependence


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    grid = panel.grid
    seasons = Seasons(panel.grid)
    scale = exposure(panel, by_days=False)
    rates = panel.counts / scale
    used = panel.baseline & ~seasons.extra
    reasons = unusable(rates, used, 2 * SEASON_SHARE * seasons.count)
    n = seasons.sums(used, used)
    n = np.where(n >= 2, n, np.nan)
    used &= ~np.isnan(n)
    mean = seasons.sums(rates, used) / n
    variance = seasons.sums((rates - mean) ** 2, used) / (n - 1)
    pooled = variance.sum(1, where=used) / np.maximum(used.sum(1), 1)
    pooled = refuse_constant(reasons, pooled, rates, used, "the baseline is the same in every year")
    # A few equal small counts do not show that a period cannot vary.
    variance = np.where(variance <= (FLAT * mean) ** 2, pooled[:, None], variance)
    expected = np.where((reasons == "")[:, None], mean * scale, np.nan)
    sd = np.sqrt(variance) * scale

    def of_fit(mask: np.ndarray, part: slice) -> np.ndarray:
        error = np.where(mask, (sd / np.sqrt(n))[:, part], 0)
        return np.cumsum(error * (error + 2 * seasons.earlier(error, part)), axis=1)

    residuals = np.where(used, panel.counts - expected, np.nan) / sd
    errors = dependence(residuals, grid.years, grid.per_year, 1, options.tails[0])
    df = np.maximum(np.nansum(np.where(used, 1 - 1 / n, 0), axis=1, keepdims=True).round(), 1)
    return student_forecast(
        *(panel, options, expected, sd**2 / n, sd**2 * (1 + 1 / n), np.nan_to_num(n - 1, nan=1)),
        running_total=running_total_limits(grid, expected, sd, errors, of_fit, student_limits(df, options.tails)),
        reasons=reasons,
        details={"sigma": np.sqrt(pooled)},
    )
