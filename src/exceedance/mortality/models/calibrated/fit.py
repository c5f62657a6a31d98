"""Fit the trend, the season and the overdispersion of an ordinary year, each in turn."""

from dataclasses import dataclass, replace

import numpy as np

from exceedance.mortality.models.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.models.calibrated.layout import Layout
from exceedance.mortality.models.calibrated.season import fit_season, yearly_wave
from exceedance.mortality.models.calibrated.trend import quarterly_paces, single_pace
from exceedance.mortality.models.calibrated.variation import Variation, own_variation, usual_variation
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.groups import ratio
from exceedance.stats.local_linear_trend import smooth
from exceedance.stats.medians import MEDIAN_SQUARE, median
from exceedance.stats.robust_trend import RobustTrend, fit_robust_trend
from exceedance.stats.skewed import Skewed

#: Keeps a divisor above 0 where there is no data.
TINY = 1e-12
#: An expected count is taken as at least this.
LEAST_EXPECTED = 1e-6
#: Before the season is known, it makes a quarter differ from the trend by about this much. The trend is then drawn at
#: this pace, which follows a real turn and not the season.
ROUGH_SD = 0.1
ROUGH_PACE = 9
#: Added to a count before its logarithm is taken.
HALF_A_DEATH = 0.5
#: The years of counts after which those that follow a gap, and the newest ones, have their full say in the trend.
AFTER_GAP_YEARS = 1.5
NEWEST_YEARS = 0.25
#: Around this many deaths, a log ratio turns from the plain departure into the logarithm.
SMALL_COUNT = 10
#: For the season it turns sooner, since a disease can all but vanish for half of each year.
SMALL_SLOT = 2
MAX_LOG_RATIO = 10
#: A departure lasts about this many weeks, so within a quarter it weighs that many times as much as chance.
WEEKS_OF_A_DEPARTURE = 3
#: A fast trend can make the changes between quarters vary up to this many times as much as is usual.
ORDERLY_VARIANCE = 3
#: Seven weekday factors with a fixed mean have this many degrees of freedom.
WEEKDAY_DF = 6
LEAST_WEEKDAY_FACTOR = 1e-3
#: A single period begins to lose weight at the first z-score, and has none left at the second.
SUSPECT_Z = 3.5
OUTLYING_Z = 5


@dataclass(frozen=True)
class SeasonalFit:
    """Arrays are series x period, and variances are those of logarithms."""

    layout: Layout
    exposure: np.ndarray
    #: The exposure times the season, and the trend that multiplies it.
    pattern: np.ndarray
    trend: np.ndarray
    variation: Variation
    season_variance: np.ndarray

    @property
    def expected(self) -> np.ndarray:
        return self.pattern * self.trend


class _Fitter:
    """One panel's counts, and the steps of the fit. A `weight` is u, and is 0 outside the baseline."""

    def __init__(self, panel: Panel, constants: Constants) -> None:
        self.layout = Layout(panel.grid)
        self.constants = constants
        self.baseline = panel.baseline * 1.0
        self.counts = np.where(panel.baseline, panel.counts, 0)
        self.exposure = exposure(panel)
        self.settling = _settling_factor(self.layout, self.baseline)
        self.searched = panel.searched_baseline
        self.may_be_shock = self.layout.by_step(self.baseline - self.searched) == 0

    def rough_level(self) -> np.ndarray:
        """The log trend at each step, before the season is known (equation 9)."""
        layout = self.layout
        deaths = layout.by_step(self.counts) + HALF_A_DEATH
        exposed = layout.by_step(self.exposure * self.baseline)
        log_rate = np.log(deaths / np.maximum(exposed, TINY))
        precision = (exposed > 0) / (1 / deaths + ROUGH_SD**2)
        drift = single_pace(self.constants, ROUGH_PACE)
        return smooth(log_rate, precision * self.settling, layout.step_years, drift).level

    def trend(self, level: np.ndarray) -> np.ndarray:
        return np.exp(self.layout.from_steps(level))

    def median_deaths(self, trend: np.ndarray) -> np.ndarray:
        """Each slot's deaths had every year been like its median one, which no shock can distort (equation 10)."""
        without_season = self.layout.by_year_and_slot(self.exposure * trend * self.baseline)
        ratios = ratio(self.layout.by_year_and_slot(self.counts), without_season)
        return np.nan_to_num(median(ratios, 1)) * without_season.sum(1)

    def with_season(
        self, trend: np.ndarray, slot_deaths: np.ndarray, weight: np.ndarray, variation: Variation | None
    ) -> tuple[SeasonalFit, np.ndarray]:
        """The fit under this trend, and each slot's chance variance (equations 11 to 14)."""
        layout = self.layout
        periods = layout.by_slot(weight)
        per_year = layout.grid.per_year
        without_season = np.maximum(layout.by_slot(self.exposure * trend * weight), TINY)
        log_ratios = log_ratio(slot_deaths, without_season, SMALL_SLOT) * (periods > 0)
        wave = yearly_wave(layout, log_ratios, slot_deaths.sum(1))
        variation = variation or usual_variation(layout, wave, self.constants)

        # Neighbouring slots share their departures, so each tells less than an independent one would.
        inflation = variation.variance_of_mean(per_year) * per_year
        log_variance = np.log1p(variation.overdispersion * inflation / np.maximum(periods, 1))
        precision = (periods > 0) / (1 / without_season + log_variance)
        log_season, season_variance = fit_season(layout, log_ratios, precision, wave)
        pattern = self.exposure * layout.from_slots(np.exp(log_season))
        chance_variance = np.maximum(periods, 1) / np.maximum(without_season * np.exp(log_season), LEAST_EXPECTED)
        fit = SeasonalFit(layout, self.exposure, pattern, trend, variation, layout.from_slots(season_variance))
        return fit, chance_variance

    def next_trend(self, level: np.ndarray, departure: np.ndarray, precision: np.ndarray) -> RobustTrend:
        """The trend and its shocks, from each step's departure from the present level."""
        return fit_robust_trend(
            level + departure,
            precision * self.settling,
            self.may_be_shock,
            self.layout.step_years,
            quarterly_paces(self.constants),
            self.constants.surprises,
        )

    def own_variation(self, fit: SeasonalFit, chance_variance: np.ndarray, weight: np.ndarray) -> Variation:
        expected = fit.expected
        ratios = self.counts / expected
        residuals = (ratios - 1) * np.sqrt(weight)
        by_chance = ratios * weight / expected
        periods = self.layout.by_slot(weight)
        prior_weight = self.constants.weight
        return own_variation(self.layout, fit.variation, residuals, by_chance, periods, chance_variance, prior_weight)

    def outlying(self, fit: SeasonalFit, variation: Variation) -> np.ndarray:
        """From 0 to 1, how far each period is too high or low to be ordinary, whatever its quarter (equation 22)."""
        expected = fit.expected
        beyond_chance = expected**2 * self.layout.from_slots(variation.overdispersion)
        # A z-score is nearer 0 than the plain one, so only these few need theirs.
        suspects = self.searched & ((self.counts - expected) ** 2 > SUSPECT_Z**2 * (expected + beyond_chance))
        count, mean, beyond_chance = self.counts[suspects], expected[suspects], beyond_chance[suspects]
        # Only a rise is allowed its long tail: the lower tail of a skewed count is too short to be trusted far out.
        third_moment = (count > mean) * (mean + 3 * beyond_chance + self.constants.skew * beyond_chance**1.5)
        z = Skewed(mean, mean + beyond_chance, third_moment).score(count)
        outlying = np.zeros(expected.shape)
        outlying[suspects] = np.clip((np.abs(z) - SUSPECT_Z) / (OUTLYING_Z - SUSPECT_Z), 0, 1)
        return outlying


def fit_ordinary(panel: Panel, constants: Constants = CHOSEN) -> tuple[SeasonalFit, RobustTrend, np.ndarray]:
    """The fit, its trend, and the chance that each period of the baseline is ordinary."""
    fitter = _Fitter(panel, constants)
    layout = fitter.layout

    # A first round, which needs nothing that a shock could spoil.
    level = fitter.rough_level()
    trend = fitter.trend(level)
    first, chance_variance = fitter.with_season(trend, fitter.median_deaths(trend), fitter.baseline, variation=None)
    departure, precision = _departures(first, fitter.counts, fitter.baseline)
    robust = fitter.next_trend(level, departure, precision / _unruliness(departure, precision))
    level = robust.trend.level
    first = replace(first, trend=fitter.trend(level))

    # The series' own variation and season, from its ordinary periods.
    in_ordinary_step = fitter.baseline * (1 - robust.in_shock)[:, layout.step]
    variation = fitter.own_variation(first, chance_variance, in_ordinary_step)
    lost_weight = in_ordinary_step * fitter.outlying(first, variation)
    weight = in_ordinary_step - lost_weight
    variation = fitter.own_variation(first, chance_variance, weight)
    second, _ = fitter.with_season(first.trend, layout.by_slot(fitter.counts * weight), weight, variation)

    # The trend judges every quarter afresh, so the first round's shocks keep their weight.
    weight = fitter.baseline - lost_weight
    robust = fitter.next_trend(level, *_departures(second, fitter.counts, weight))
    is_ordinary = weight * (1 - robust.in_shock)[:, layout.step]
    return replace(second, trend=fitter.trend(robust.trend.level)), robust, is_ordinary


def _unruliness(departure: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """A divisor of the first round's precisions, lest all the quarters of an epidemic disease be taken for shocks."""
    of_change = ratio(precision[:, 1:] * precision[:, :-1], precision[:, 1:] + precision[:, :-1])
    squared_z = np.where(of_change > 0, np.diff(departure, axis=1) ** 2 * of_change, np.nan)
    return np.fmax(median(squared_z, 1)[:, None] / MEDIAN_SQUARE / ORDERLY_VARIANCE, 1)


def _settling_factor(layout: Layout, weight: np.ndarray) -> np.ndarray:
    """A factor on each step's precision, so that a few weeks cannot swing the trend (equation 8).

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


def log_ratio(observed: np.ndarray, expected: np.ndarray, small: float = SMALL_COUNT) -> np.ndarray:
    """The logarithm for large counts, and the plain departure for small ones, which allows a zero (equation 1)."""
    expected = np.maximum(expected, LEAST_EXPECTED)
    shifted = np.log((observed + small) / (expected + small))
    return np.clip(shifted * (1 + small / expected), -MAX_LOG_RATIO, MAX_LOG_RATIO)


def _departures(fit: SeasonalFit, counts: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each step's log departure from the fit, and its precision (equation 15)."""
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
