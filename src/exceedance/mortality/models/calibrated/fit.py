"""Fit the trend, the season and the overdispersion of an ordinary year, each in turn."""

from dataclasses import dataclass, replace

import numpy as np

from exceedance.mortality.models.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.models.calibrated.layout import Layout
from exceedance.mortality.models.calibrated.season import fit_season, yearly_wave
from exceedance.mortality.models.calibrated.variation import Variation, own_variation, usual_variation
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.local_linear_trend import smooth

#: Keeps a divisor above 0 where there is no data.
TINY = 1e-12
#: An expected count is taken as at least this.
LEAST_EXPECTED = 1e-6
#: A trend may wander at any of these multiples of the usual pace. The usual one serves for a first look.
PACES = (0.5, 1, 2)
USUAL_PACE = 1
#: Before the season is known, it makes a quarter differ from the trend by about this much.
ROUGH_SD = 0.1
#: Added to a count before its logarithm is taken.
HALF_A_DEATH = 0.5
#: The years of counts after which those that follow a gap, and the newest ones, have their full say in the trend.
AFTER_GAP_YEARS = 1.5
NEWEST_YEARS = 0.25
#: Around this many deaths, a log ratio turns from the plain departure into the logarithm.
SMALL_COUNT = 10
MAX_LOG_RATIO = 10
#: A departure lasts about this many weeks, so within a quarter it weighs that many times as much as chance.
WEEKS_OF_A_DEPARTURE = 3
#: Seven weekday factors with a fixed mean have this many degrees of freedom.
WEEKDAY_DF = 6
LEAST_WEEKDAY_FACTOR = 1e-3


@dataclass(frozen=True)
class OrdinaryYear:
    """Arrays are series x period, and variances are those of logarithms."""

    layout: Layout
    #: The exposure times the season, and the trend that multiplies it.
    pattern: np.ndarray
    trend: np.ndarray
    variation: Variation
    trend_variance: np.ndarray | float = 0.0
    season_variance: np.ndarray | float = 0.0

    @property
    def expected(self) -> np.ndarray:
        return self.pattern * self.trend


class _Fitter:
    """One panel's counts, and the steps of the fit. `weight` is u, and is 0 outside the baseline."""

    def __init__(self, panel: Panel, constants: Constants) -> None:
        self.layout = Layout(panel.grid)
        self.constants = constants
        self.weight = panel.baseline * (1.0 if panel.weight is None else panel.weight)
        self.counts = np.where(panel.baseline, panel.counts, 0)
        self.deaths = self.counts * self.weight
        self.exposure = exposure(panel)
        self.settling = _settling_factor(self.layout, self.weight)
        self.slot_deaths = self.layout.by_slot(self.deaths)
        self.slot_periods = self.layout.by_slot(self.weight)

    def rough_level(self) -> np.ndarray:
        """The log trend at each step, before the season is known (equation 6)."""
        deaths = self.layout.by_step(self.deaths) + HALF_A_DEATH
        exposed = self.layout.by_step(self.exposure * self.weight)
        log_rate = np.log(deaths / np.maximum(exposed, TINY))
        precision = (exposed > 0) / (1 / deaths + ROUGH_SD**2)
        return self._smoothed(log_rate, precision, USUAL_PACE)[0]

    def trend(self, level: np.ndarray) -> np.ndarray:
        return np.exp(self.layout.from_steps(level))

    def with_season(self, trend: np.ndarray, variation: Variation | None) -> tuple[OrdinaryYear, np.ndarray]:
        """The fit under this trend, and each slot's chance variance (equations 7 to 10)."""
        layout = self.layout
        periods = self.slot_periods
        per_year = layout.grid.per_year
        without_season = np.maximum(layout.by_slot(self.exposure * trend * self.weight), TINY)
        log_ratios = log_ratio(self.slot_deaths, without_season) * (periods > 0)
        wave = yearly_wave(layout, log_ratios, self.slot_deaths.sum(1))
        variation = variation or usual_variation(layout, wave, self.constants)

        # Neighbouring slots share their departures, so each tells less than an independent one would.
        inflation = variation.variance_of_mean(per_year) * per_year
        precision = (periods > 0) / (1 / without_season + variation.overdispersion * inflation / np.maximum(periods, 1))
        log_season, season_variance = fit_season(layout, log_ratios, precision, wave)
        pattern = self.exposure * layout.from_slots(np.exp(log_season))
        chance_variance = np.maximum(periods, 1) / np.maximum(without_season * np.exp(log_season), LEAST_EXPECTED)
        fit = OrdinaryYear(layout, pattern, trend, variation, season_variance=layout.from_slots(season_variance))
        return fit, chance_variance

    def next_level(self, fit: OrdinaryYear, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log trend and its variance, given the season (equation 11)."""
        departure, precision = departures(fit, self.counts, self.weight)
        return self._smoothed(level + departure, precision, *PACES)

    def own_variation(self, fit: OrdinaryYear, chance_variance: np.ndarray) -> Variation:
        expected = fit.expected
        residuals = (self.counts / expected - 1) * np.sqrt(self.weight)
        by_chance = self.deaths / expected**2
        return own_variation(
            self.layout, fit.variation, residuals, by_chance, self.slot_periods, chance_variance, self.constants.weight
        )

    def _smoothed(self, values: np.ndarray, precision: np.ndarray, *paces: float) -> tuple[np.ndarray, np.ndarray]:
        noise = self.constants.state_noise(*paces)
        return smooth(values, precision * self.settling, self.layout.step_years, noise).averaged()


def fit_ordinary(panel: Panel, constants: Constants = CHOSEN) -> OrdinaryYear:
    fitter = _Fitter(panel, constants)
    level = fitter.rough_level()
    first, chance_variance = fitter.with_season(fitter.trend(level), variation=None)
    level, _ = fitter.next_level(first, level)

    trend = fitter.trend(level)
    variation = fitter.own_variation(replace(first, trend=trend), chance_variance)
    second, _ = fitter.with_season(trend, variation)
    level, level_variance = fitter.next_level(second, level)
    return replace(second, trend=fitter.trend(level), trend_variance=fitter.layout.from_steps(level_variance))


def _settling_factor(layout: Layout, weight: np.ndarray) -> np.ndarray:
    """A factor on each step's precision, so that a few weeks cannot swing the trend (equation 5).

    After a gap the trend is very uncertain, and the newest step may be the start of a shock.
    """
    years = layout.by_step(weight) / layout.grid.per_year
    from_here_on = years[:, ::-1].cumsum(1)[:, ::-1]
    following = from_here_on - years
    is_inside = (years.cumsum(1) > years) & (following > TINY)
    gap = np.maximum(layout.step_years - years, 0) * is_inside
    share_followed = np.clip(following / AFTER_GAP_YEARS, TINY, 1)
    return np.minimum(from_here_on / NEWEST_YEARS, 1) * np.cumprod(share_followed**gap, axis=1)


def exposure(panel: Panel) -> np.ndarray:
    """Days times people, and for daily counts the weekday's factor. It is positive even where nothing is known."""
    exposed = np.broadcast_to(panel.grid.days, panel.counts.shape)
    if panel.population is not None:
        # Relative to its first value, so that the unit of the population does not matter.
        first = np.take_along_axis(panel.population, panel.baseline.argmax(1)[:, None], axis=1)
        exposed = exposed * np.nan_to_num(panel.population / first, nan=1)
    return exposed * _weekday_factors(panel, exposed) if panel.grid.frequency == "daily" else exposed


def _weekday_factors(panel: Panel, exposed: np.ndarray) -> np.ndarray:
    """James and Stein's shrinkage: weekdays differ only as far as chance does not explain it."""
    weekdays = np.eye(7)[panel.grid.numbers % 7]
    deaths = np.where(panel.baseline, panel.counts, 0) @ weekdays
    by_weekday = np.where(panel.baseline, exposed, 0) @ weekdays
    if_even = by_weekday * (deaths.sum(1) / np.maximum(by_weekday.sum(1), TINY))[:, None]
    chi_square = ((deaths - if_even) ** 2 / np.maximum(if_even, TINY)).sum(1, keepdims=True)
    real_share = 1 - WEEKDAY_DF / np.maximum(chi_square, WEEKDAY_DF)
    factors = 1 + real_share * (deaths - if_even) / np.maximum(if_even, TINY)
    return np.maximum(factors, LEAST_WEEKDAY_FACTOR) @ weekdays.T


def log_ratio(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The logarithm for large counts, and the plain departure for small ones, which allows a zero (equation 1)."""
    expected = np.maximum(expected, LEAST_EXPECTED)
    shifted = np.log((observed + SMALL_COUNT) / (expected + SMALL_COUNT))
    return np.clip(shifted * (1 + SMALL_COUNT / expected), -MAX_LOG_RATIO, MAX_LOG_RATIO)


def departures(fit: OrdinaryYear, counts: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each step's log departure from the fit, and its precision (equation 11)."""
    layout = fit.layout
    expected = fit.expected
    overdispersion = layout.from_slots(fit.variation.overdispersion)
    periods = layout.by_step(weight)
    # Calm periods say more of the level than winter does.
    calmness = weight / (1 + WEEKS_OF_A_DEPARTURE * expected * overdispersion)
    weighted_expected = calmness * expected
    weighted_total = np.maximum(layout.by_step(weighted_expected), TINY)
    plain_total = layout.by_step(expected * weight)
    departure = log_ratio(layout.by_step(calmness * counts) / weighted_total * plain_total, plain_total)

    chance_variance = layout.by_step(calmness * weighted_expected)
    summed_sd = layout.by_step(weighted_expected * np.sqrt(overdispersion))
    variance = chance_variance + summed_sd**2 * fit.variation.variance_of_mean(periods)
    has_counts = periods > 0
    return departure * has_counts, has_counts * weighted_total**2 / np.maximum(variance, TINY**2)
