"""Limits for an ordinary year: chance, what its time of year usually adds, and doubt about the trend and season."""

import numpy as np
from scipy import special

from exceedance.intervals.serial import Dependence
from exceedance.intervals.skewed import Skewed
from exceedance.mortality.forecast import Forecast, Question
from exceedance.mortality.models import calibrated_yearly
from exceedance.mortality.models.terms import SEASON_SHARE, without_deaths
from exceedance.mortality.ordinary.constants import CHOSEN, Constants
from exceedance.mortality.ordinary.fit import fit_ordinary
from exceedance.mortality.panel import Panel, extent

FEWEST_YEARS = 2
#: The most variance that a log mean is given, far from its baseline.
VAGUEST = 1.0


def forecast(panel: Panel, question: Question, constants: Constants = CHOSEN) -> Forecast:
    if panel.grid.frequency == "yearly":
        return calibrated_yearly.forecast(panel, question)
    reasons = without_deaths(panel.counts, panel.baseline, FEWEST_YEARS * SEASON_SHARE * panel.grid.per_year)
    fit = fit_ordinary(panel, constants)
    known = (reasons == "")[:, None] & (True if panel.population is None else ~np.isnan(panel.population))
    mean, variation = np.where(known, fit.expected, np.nan), fit.variation
    extra, of_trend = fit.layout.from_slots(variation.extra), np.minimum(fit.trend_variance, VAGUEST)
    of_mean, beyond_chance = of_trend + fit.season_variance, mean * np.sqrt(extra)
    square = beyond_chance * beyond_chance
    of_rate = square + mean * mean * of_mean
    count = Skewed(mean, mean + of_rate, mean + 3 * of_rate + constants.skew * square * beyond_chance)

    decay, none = np.full(len(mean), np.exp(-variation.period)), np.zeros(len(mean))
    errors = Dependence(variation.lasting[:, 0] * variation.correlation / decay, decay, none, none)

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        part = extent(mask)
        each = np.where(mask[:, part], mean[:, part], 0)
        sd = each * np.sqrt((extra + fit.season_variance)[:, part])
        total, lasting = np.cumsum(each, axis=1), errors.running_variance(sd, panel.grid.years[part], 0 * sd)
        # An error in the trend is the same in every period. The skewness of a sum falls with its independent parts.
        variance = total + lasting + np.cumsum(each * np.sqrt(of_trend[:, part]), axis=1) ** 2
        skew = constants.skew * np.sqrt(lasting) / np.maximum(np.cumsum(sd, axis=1), 1e-12)
        summed, found = Skewed(total, variance, total + skew * lasting**1.5), np.full((2, *mean.shape), np.nan)
        found[:, :, part] = [summed.quantile(tail) for tail in question.tails]
        return found[0], found[1]

    reach = np.exp(special.ndtri(question.tails[1]) * np.sqrt(of_mean))
    return Forecast(
        *(mean, count.quantile(question.tails[0]), count.quantile(question.tails[1]), mean / reach, mean * reach),
        z=count.score(panel.counts),
        running_total=running_total,
        reasons=reasons,
    )
