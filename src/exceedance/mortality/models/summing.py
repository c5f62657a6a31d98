"""Limits for running totals that allow for serial correlation, and for whole years running high or low."""

from collections.abc import Callable

import numpy as np

from exceedance.mortality.models.forecast import RunningTotal
from exceedance.mortality.observations.panel import PeriodGrid, extent
from exceedance.stats.serial import Dependence

#: From a mask, already cut to a slice of the periods, to the variance that the fit adds to the running total.
OfFit = Callable[[np.ndarray, slice], np.ndarray]
#: From a mean and a variance to the lower and upper limit.
Limits = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def running_total_limits(
    grid: PeriodGrid, expected: np.ndarray, sd: np.ndarray, errors: Dependence, of_fit: OfFit, limits: Limits
) -> RunningTotal:
    """`sd` is that of a count about its true mean."""

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        part = extent(mask)
        mask = mask[:, part]
        variance = errors.running_variance(np.where(mask, sd[:, part], 0), grid.years[part], of_fit(mask, part))
        ends = np.full((2, *expected.shape), np.nan)
        ends[:, :, part] = limits(np.cumsum(np.where(mask, expected[:, part], 0), axis=1), variance)
        return ends[0], ends[1]

    return running_total
