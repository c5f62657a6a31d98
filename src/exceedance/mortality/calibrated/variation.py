"""How much counts vary beyond chance at each time of year, and for how long a departure lasts."""

from dataclasses import dataclass

import numpy as np

from exceedance.mortality.calibrated.constants import Constants
from exceedance.mortality.calibrated.layout import Layout

#: Even a series with no season has a worst time of year.
LEAST_AMPLITUDE = 0.02
#: Evidence on one time of year bears on the times within about this many years of it.
NEARBY = 3 / 52
#: The values that the trend and the season take from a baseline's degrees of freedom.
FITTED = 5


@dataclass(frozen=True)
class Variation:
    #: The squared coefficient of variation beyond chance: series x slot.
    extra: np.ndarray
    #: The part of it that lasts beyond one period: series x 1.
    lasting: np.ndarray
    #: The length of a period, over the days that a departure lasts.
    period: float

    def of_mean(self, periods: np.ndarray | float) -> np.ndarray:
        """The variance of the mean of so many consecutive departures, over that of one."""
        periods = np.maximum(periods, 1)
        return (1 - self.lasting) / periods + self.lasting * averaged(periods * self.period) / averaged(self.period)

    @property
    def correlation(self) -> float:
        """That of the lasting parts in neighbouring periods."""
        return float((np.expm1(-self.period) / self.period) ** 2 / averaged(self.period))


def averaged(length: np.ndarray | float) -> np.ndarray:
    """The variance of a stretch's mean, in a process of unit variance whose correlation is exp(-distance)."""
    return 2 / length * (1 + np.expm1(-length) / length)


def usual_variation(layout: Layout, wave: np.ndarray, constants: Constants) -> Variation:
    """A calm part all year, and a part about the seasonal peak that grows with the season's amplitude."""
    nearness = ((1 + np.cos(layout.phase - np.angle(wave)[:, None] - 2 * np.pi * NEARBY / 2)) / 2) ** 3
    peak = constants.peak_sd * (np.abs(wave)[:, None] + LEAST_AMPLITUDE) * nearness
    period = layout.days / constants.memory
    extra = (constants.calm_sd**2 + peak**2) * averaged(period) / averaged(7 / constants.memory)
    return Variation(extra, np.ones((len(wave), 1)), period)


def own_variation(
    layout: Layout,
    usual: Variation,
    residuals: np.ndarray,
    by_chance: np.ndarray,
    n: np.ndarray,
    chance: np.ndarray,
    weight: float,
) -> Variation:
    """Move the usual variation towards a series' own: first its size, then its shape, then how much of it lasts.

    `residuals` are counts over their expected values less 1, and 0 where unused. Each slot has `n` of them, of which
    chance alone gives the variance `chance`. A slot counts for more where chance explains less.
    `by_chance` is each count over its expected value squared. Unlike `chance`, it cancels the part of a squared
    residual that comes from a lone death, which on sparse counts would pass for clustering (Dean and Lawless, 1989).
    """
    total = np.maximum(n.sum(1, keepdims=True), 4 * FITTED)
    years = np.maximum(total / layout.grid.per_year, 1.5)
    unbiased = years / (years - 0.5)
    absorbed = n * chance * FITTED / total
    beyond = (layout.by_slot(residuals * residuals - by_chance) + absorbed) * unbiased

    def evidence(extra: np.ndarray) -> np.ndarray:
        return extra / (chance + extra) ** 2 * min(layout.days / 7, 2)

    def ratio(seen: np.ndarray, extra: np.ndarray, trust: np.ndarray, pooling: np.ndarray) -> np.ndarray:
        return ((trust * seen) @ pooling + weight) / ((trust * extra * n) @ pooling + weight)

    # Small counts say little of the usual variation, but may show beyond doubt that they come in clusters.
    whole = np.ones((layout.slots, 1))
    unit = (n > 0) / chance
    surplus = ((beyond - usual.extra * n) * unit) @ whole
    explained = (usual.extra * n * unit) @ whole / total
    clustered = surplus > 3 * np.sqrt(2 * total) * (1 + explained)
    typical = usual.extra + clustered * surplus / total * chance / (1 + explained) ** 2 * (n > 0)
    size = np.ones((len(n), 1))
    for _ in range(3):
        size = np.maximum(size, 1)
        size = np.maximum(ratio(beyond, typical, evidence(size * typical) * size, whole), 0.05)
    extra = typical * size
    nearby = np.exp((np.cos(layout.phase[:, None] - layout.phase) - 1) / (2 * np.pi * NEARBY) ** 2)
    extra = extra * np.maximum(ratio(beyond, extra, evidence(extra), nearby), 0.1)

    products = np.zeros(residuals.shape)
    np.multiply(residuals[:, 1:], residuals[:, :-1], out=products[:, 1:])
    shared = (layout.by_slot(products) + absorbed) * unbiased / usual.correlation
    return Variation(extra, np.clip(ratio(shared, extra, evidence(extra), whole), 0, 1), usual.period)
