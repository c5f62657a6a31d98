"""Least squares on a level for each period of the year and one slope per year (Karlinsky and Kobak, eLife 2021).

Centring within each period of the year takes out the levels, so no matrix is needed.
"""

import numpy as np

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.seasons import Seasons
from exceedance.mortality.models.student import student_forecast, student_limits
from exceedance.mortality.models.summing import running_total_limits
from exceedance.mortality.models.terms import SEASON_SHARE, refuse_constant, unusable
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.serial import independent

REMARK = "the limits for totals treat periods as independent, as published, and are too narrow"


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    seasons = Seasons(panel.grid)
    deaths = np.trunc(panel.counts)
    used = panel.baseline & ~seasons.extra
    reasons = unusable(deaths, used, 2 * SEASON_SHARE * seasons.count)
    n = seasons.sums(used, used)
    n = np.where(n > 0, n, np.nan)
    level = seasons.sums(deaths, used) / n
    year = seasons.year - seasons.sums(seasons.year, used) / n
    squares = np.maximum((year**2).sum(1, where=used, keepdims=True), 1e-9)
    expected = level + year * (year * deaths).sum(1, where=used, keepdims=True) / squares
    df = np.maximum((1 - 1 / n).sum(1, where=used).round() - 1, 1)
    variance = ((deaths - expected) ** 2).sum(1, where=used) / df
    variance = refuse_constant(
        reasons, variance, deaths, used, "the baseline follows the model exactly, with no scatter"
    )[:, None]
    expected[reasons != ""] = np.nan

    def of_fit(mask: np.ndarray, part: slice) -> np.ndarray:
        levels = np.cumsum(np.where(mask, (1 + 2 * seasons.earlier(mask * 1.0, part)) / n[:, part], 0), axis=1)
        return variance * (levels + np.cumsum(np.where(mask, year[:, part], 0), axis=1) ** 2 / squares)

    of_mean = variance * (1 / n + year**2 / squares)
    normal = np.full((1, 1), np.inf)
    sd = np.broadcast_to(np.sqrt(variance), expected.shape)
    limits = student_limits(normal, options.tails)
    return student_forecast(
        *(panel, options, expected, of_mean, variance + of_mean, normal),
        running_total=running_total_limits(panel.grid, expected, sd, independent(len(sd)), of_fit, limits),
        reasons=reasons,
        counts=deaths,
        details={"sigma": sd[:, 0], "remark": np.where(reasons == "", REMARK, "")},
    )
