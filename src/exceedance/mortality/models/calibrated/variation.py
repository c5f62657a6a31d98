"""How much counts vary beyond chance at each time of year, and for how long a departure lasts."""

from dataclasses import dataclass

import numpy as np

from exceedance.mortality.models.calibrated.constants import Constants
from exceedance.mortality.models.calibrated.layout import Layout

#: Even a series with no season has a worst time of year.
LEAST_AMPLITUDE = 0.02
#: A stronger season, such as Salmonella's, may still be a regular one. Its own counts must show that it is not.
MOST_AMPLITUDE = 0.2
#: Evidence on one time of year bears on the times within about this many years of it. The most variable weeks come
#: half as long after the peak.
NEARBY_YEARS = 3 / 52
#: A cosine to this power is half as high some eight weeks from its peak, like an influenza season.
PEAK_POWER = 3
#: The degrees of freedom that the trend and the season take, and the fewest periods that are reckoned with.
FITTED_DF = 5
FEWEST_PERIODS = 4 * FITTED_DF
#: The trend follows the counts closely enough to hide about this many years' departures, out of at least so many.
ABSORBED_YEARS = 0.5
FEWEST_YEARS = 1.5
#: However long a period is, it tells no more of the variation than this many weeks.
MOST_WEEKS_OF_EVIDENCE = 2
#: Deaths come in clusters where their surplus variance is this many standard errors.
CLUSTERED_Z = 3
#: The two sizes settle within this many rounds.
ROUNDS = 4
#: However calm a baseline was, the overdispersion keeps these shares of the usual: in a part, and at a time of year.
LEAST_SIZE = 0.05
LEAST_SHAPE = 0.1


@dataclass(frozen=True)
class Variation:
    #: The squared coefficient of variation beyond chance: series x slot.
    overdispersion: np.ndarray
    #: The share of it that lasts beyond one period: series x 1.
    lasting: np.ndarray
    #: The length of a period, over the days that a departure lasts.
    period: float

    def variance_of_mean(self, periods: np.ndarray | float) -> np.ndarray:
        """That of the mean of so many consecutive departures, over that of one (equation 3)."""
        periods = np.maximum(periods, 1)
        return (1 - self.lasting) / periods + self.lasting * averaged(periods * self.period) / averaged(self.period)

    @property
    def correlation(self) -> float:
        """That of the lasting parts in neighbouring periods (rho in equation 16)."""
        return float((np.expm1(-self.period) / self.period) ** 2 / averaged(self.period))

    @property
    def decay(self) -> float:
        """The share of that correlation which is left after each further period."""
        return float(np.exp(-self.period))

    @property
    def correlated_share(self) -> np.ndarray:
        """Departures k periods apart have this correlation, times decay^k: series x 1."""
        return self.lasting * self.correlation / self.decay


def averaged(length: np.ndarray | float) -> np.ndarray:
    """The variance of a stretch's mean, in a unit process whose correlation is exp(-distance) (equation 2)."""
    return 2 / length * (1 + np.expm1(-length) / length)


def usual_variation(layout: Layout, wave: np.ndarray, constants: Constants) -> Variation:
    """A calm part all year, and a part about the seasonal peak that grows with its amplitude (equation 12)."""
    from_peak = layout.phase - np.angle(wave)[:, None] - 2 * np.pi * NEARBY_YEARS / 2
    nearness = ((1 + np.cos(from_peak)) / 2) ** PEAK_POWER
    amplitude = np.minimum(np.abs(wave)[:, None], MOST_AMPLITUDE) + LEAST_AMPLITUDE
    peak_sd = constants.peak_sd * amplitude * nearness
    period = layout.days / constants.memory
    # The constants are those of a week, and a longer period averages more away.
    overdispersion = (constants.calm_sd**2 + peak_sd**2) * averaged(period) / averaged(7 / constants.memory)
    return Variation(overdispersion, np.ones((len(wave), 1)), period)


def own_variation(
    layout: Layout,
    usual: Variation,
    residuals: np.ndarray,
    by_chance: np.ndarray,
    periods: np.ndarray,
    chance_variance: np.ndarray,
    prior_weight: float,
) -> Variation:
    """Move the usual variation towards a series' own: the sizes of its two parts, its shape, and how much lasts.

    `residuals` are counts over their expected values less 1, and 0 where unused. Each slot has `periods` of them.
    `by_chance` is each count over its expected value squared. Unlike `chance_variance`, it cancels the part of a
    squared residual that comes from a lone death, which would pass for clustering (Dean and Lawless, 1989).
    """
    all_periods = np.maximum(periods.sum(1, keepdims=True), FEWEST_PERIODS)
    years = np.maximum(all_periods / layout.grid.per_year, FEWEST_YEARS)
    unbiasing = years / (years - ABSORBED_YEARS)
    absorbed = periods * chance_variance * FITTED_DF / all_periods
    neighbours = np.zeros(residuals.shape)
    np.multiply(residuals[:, 1:], residuals[:, :-1], out=neighbours[:, 1:])
    # Equation 16.
    beyond_chance = (layout.by_slot(residuals * residuals - by_chance) + absorbed) * unbiasing
    lasting_part = (layout.by_slot(neighbours) + absorbed) * unbiasing / usual.correlation

    def information(overdispersion: np.ndarray) -> np.ndarray:
        weeks = min(layout.days / 7, MOST_WEEKS_OF_EVIDENCE)
        return overdispersion / (chance_variance + overdispersion) ** 2 * weeks

    def shrunk_ratio(seen: np.ndarray, assumed: np.ndarray, weights: np.ndarray, pooling: np.ndarray) -> np.ndarray:
        """Equation 17."""
        return ((weights * seen) @ pooling + prior_weight) / ((weights * assumed * periods) @ pooling + prior_weight)

    typical = _with_clustering(usual.overdispersion, beyond_chance, periods, all_periods, chance_variance)
    whole_year = np.ones((layout.slots, 1))
    # Equation 19. A regular season can have a calm peak in an unruly series, so each part has a size of its own.
    peak = usual.overdispersion - usual.overdispersion.min(1, keepdims=True)
    parts = np.array([typical - peak, peak])
    sizes = np.ones((len(parts), len(periods), 1))
    sized = typical
    for _ in range(ROUNDS):
        weights = information(sized) * sizes * parts / sized
        sizes = np.maximum(shrunk_ratio(sizes * beyond_chance, sized, weights, whole_year), LEAST_SIZE)
        sized = (sizes * parts).sum(0)

    nearby = np.exp((np.cos(layout.phase[:, None] - layout.phase) - 1) / (2 * np.pi * NEARBY_YEARS) ** 2)
    shape = shrunk_ratio(beyond_chance, sized, information(sized), nearby)  # Equation 20.
    overdispersion = sized * np.maximum(shape, LEAST_SHAPE)
    lasting = shrunk_ratio(lasting_part, overdispersion, information(overdispersion), whole_year)  # Equation 21.
    return Variation(overdispersion, np.clip(lasting, 0, 1), usual.period)


def _with_clustering(
    usual: np.ndarray,
    beyond_chance: np.ndarray,
    periods: np.ndarray,
    all_periods: np.ndarray,
    chance_variance: np.ndarray,
) -> np.ndarray:
    """Small counts say little of the usual variation, but may show that they come in clusters (equation 18)."""
    whole_year = np.ones((usual.shape[1], 1))
    per_chance = (periods > 0) / chance_variance
    surplus = ((beyond_chance - usual * periods) * per_chance) @ whole_year
    explained = (usual * periods * per_chance) @ whole_year / all_periods
    is_clustered = surplus > CLUSTERED_Z * np.sqrt(2 * all_periods) * (1 + explained)
    return usual + is_clustered * surplus / all_periods * chance_variance / (1 + explained) ** 2 * (periods > 0)
