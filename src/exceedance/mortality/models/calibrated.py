"""Limits for an ordinary year: chance, what its time of year usually adds, and doubt about the trend and season."""

import numpy as np
from scipy import special

from exceedance.mortality.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.calibrated.fit import fit_ordinary
from exceedance.mortality.fitting.forecast import Forecast, ForecastOptions
from exceedance.mortality.models import calibrated_yearly
from exceedance.mortality.models.terms import SEASON_SHARE, without_deaths
from exceedance.mortality.panel import Panel, extent
from exceedance.stats.serial import Dependence
from exceedance.stats.skewed import Skewed

FEWEST_YEARS = 2
#: The most variance that a log mean is given, far from its baseline.
MAX_LOG_VARIANCE = 1.0


def forecast(panel: Panel, options: ForecastOptions, constants: Constants = CHOSEN) -> Forecast:
    if panel.grid.frequency == "yearly":
        return calibrated_yearly.forecast(panel, options)
    reasons = without_deaths(panel.counts, panel.baseline, FEWEST_YEARS * SEASON_SHARE * panel.grid.per_year)
    fit = fit_ordinary(panel, constants)
    known = (reasons == "")[:, None] & (True if panel.population is None else ~np.isnan(panel.population))
    mean = np.where(known, fit.expected, np.nan)
    variation = fit.variation
    extra = fit.layout.from_slots(variation.extra)
    of_trend = np.minimum(fit.trend_variance, MAX_LOG_VARIANCE)
    of_mean = of_trend + fit.season_variance
    beyond_chance = mean * np.sqrt(extra)
    square = beyond_chance * beyond_chance
    of_rate = square + mean * mean * of_mean
    count = Skewed(mean, mean + of_rate, mean + 3 * of_rate + constants.skew * square * beyond_chance)

    decay = np.full(len(mean), np.exp(-variation.period))
    none = np.zeros(len(mean))
    errors = Dependence(variation.lasting[:, 0] * variation.correlation / decay, decay, none, none)

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        part = extent(mask)
        each = np.where(mask[:, part], mean[:, part], 0)
        sd = each * np.sqrt((extra + fit.season_variance)[:, part])
        total = np.cumsum(each, axis=1)
        lasting = errors.running_variance(sd, panel.grid.years[part], 0 * sd)
        # An error in the trend is the same in every period. The skewness of a sum falls with its independent parts.
        variance = total + lasting + np.cumsum(each * np.sqrt(of_trend[:, part]), axis=1) ** 2
        skew = constants.skew * np.sqrt(lasting) / np.maximum(np.cumsum(sd, axis=1), 1e-12)
        summed = Skewed(total, variance, total + skew * lasting**1.5)
        limits = np.full((2, *mean.shape), np.nan)
        limits[:, :, part] = [summed.quantile(tail) for tail in options.tails]
        return limits[0], limits[1]

    reach = np.exp(special.ndtri(options.tails[1]) * np.sqrt(of_mean))
    return Forecast(
        *(mean, count.quantile(options.tails[0]), count.quantile(options.tails[1]), mean / reach, mean * reach),
        z=count.score(panel.counts),
        running_total=running_total,
        reasons=reasons,
    )
