"""Limits for an ordinary year: chance, what its time of year usually adds, and doubt about the trend and season.

Equation numbers are those of docs/calibrated.md.
"""

from functools import partial

import numpy as np
from scipy import special

from exceedance.mortality.models.calibrated import calm
from exceedance.mortality.models.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.models.calibrated.fit import TINY, fit_ordinary
from exceedance.mortality.models.calibrated.trend import MAX_LOG_VARIANCE, running_variance
from exceedance.mortality.models.forecast import Forecast, ForecastOptions, Search
from exceedance.mortality.models.terms import SEASON_SHARE, without_deaths
from exceedance.mortality.observations.panel import Panel, extent
from exceedance.stats.scan import Errors
from exceedance.stats.serial import Dependence
from exceedance.stats.skewed import Skewed

FEWEST_YEARS = 2


def forecast(panel: Panel, options: ForecastOptions, constants: Constants = CHOSEN) -> Forecast:
    """For daily to quarterly counts."""
    reasons = without_deaths(panel.counts, panel.baseline, FEWEST_YEARS * SEASON_SHARE * panel.grid.per_year)
    fit, robust, is_ordinary = fit_ordinary(panel, constants)
    layout = fit.layout
    has_population = True if panel.population is None else ~np.isnan(panel.population)
    mean = np.where((reasons == "")[:, None] & has_population, fit.expected, np.nan)
    overdispersion = layout.from_slots(fit.variation.overdispersion)
    trend_variance = np.minimum(layout.from_steps(robust.trend.variance), MAX_LOG_VARIANCE)
    log_mean_variance = trend_variance + fit.season_variance

    # Equation 23.
    departure_sd = mean * np.sqrt(overdispersion)
    departure_variance = departure_sd**2
    extra_poisson_variance = departure_variance + mean**2 * log_mean_variance
    skew_of_departures = constants.skew * departure_variance * departure_sd
    skew_of_trend = 3 * mean * (mean * trend_variance) ** 2
    third_moment = mean + 3 * extra_poisson_variance + skew_of_departures + skew_of_trend
    count = Skewed(mean, mean + extra_poisson_variance, third_moment)

    decay = np.full(len(mean), fit.variation.decay)
    correlated_share = fit.variation.correlated_share[:, 0]
    departures = Dependence(correlated_share, decay, yearly=np.zeros(len(mean)), inflation=np.zeros(len(mean)))

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Equation 25."""
        part = extent(mask)
        means = np.where(mask[:, part], mean[:, part], 0)
        sds = means * np.sqrt((overdispersion + fit.season_variance)[:, part])
        total = np.cumsum(means, axis=1)
        lasting_variance = departures.running_variance(sds, panel.grid.years[part], of_fit=np.zeros(sds.shape))
        of_trend = running_variance(robust.trend, means * np.sqrt(trend_variance[:, part]), layout.step[part])
        # The skewness of a sum falls with the number of its independent parts.
        skew = constants.skew * np.sqrt(lasting_variance) / np.maximum(np.cumsum(sds, axis=1), TINY)
        third_moment = total + skew * lasting_variance**1.5 + 3 * of_trend**2 / np.maximum(total, TINY)
        summed = Skewed(total, total + lasting_variance + of_trend, third_moment)
        limits = np.full((2, *mean.shape), np.nan)
        limits[:, :, part] = [summed.quantile(tail) for tail in options.tails]
        return limits[0], limits[1]

    lasting_sd = mean * np.sqrt((overdispersion + fit.season_variance) * np.minimum(correlated_share, 1)[:, None])
    mean_factor = np.exp(special.ndtri(options.tails[1]) * np.sqrt(log_mean_variance))
    calm_level = partial(calm.predict_calm, panel, fit, robust, is_ordinary, ~np.isnan(mean), options.tails)
    return Forecast(
        expected=mean,
        lower=count.quantile(options.tails[0]),
        upper=count.quantile(options.tails[1]),
        mean_lower=mean / mean_factor,
        mean_upper=mean * mean_factor,
        z=count.score(panel.counts),
        running_total=running_total,
        reasons=reasons,
        errors=Errors(count.sd, lasting_sd, mean * np.sqrt(trend_variance), decay),
        search=Search(is_ordinary, robust.jumped, robust.jump, layout.step),
        calm=calm_level if panel.grid.frequency in calm.FREQUENCIES else None,
    )
