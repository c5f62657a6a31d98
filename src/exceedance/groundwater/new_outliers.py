"""Outliers that arrive in an open background after it has begun to set limits."""

import numpy as np
from scipy import special

from exceedance.groundwater.baseline import rulings
from exceedance.groundwater.distributions import CEILING
from exceedance.groundwater.nondetects import MANY_NONDETECTS
from exceedance.groundwater.samples import Samples
from exceedance.groundwater.scales import scaled
from exceedance.groundwater.site import Site

#: Stricter than the background check, since each new value is tested and each finding calls for a ruling.
ALPHA = 0.01


def unruled_outliers(site: Site) -> np.ndarray:
    """Which observations are new outliers that the config neither excludes nor keeps."""
    kept = np.zeros(len(site.sid), dtype=bool)
    for _, covered in rulings(site, "keep"):
        kept |= covered
    growing = site.background.where(site.is_open[site.background.owner])
    minimum = site.options["minimum"].to_numpy()[site.heads]
    testable = ~growing.nondetect & ~kept[growing.rows] & (growing.place >= minimum[growing.owner])
    found = np.zeros(len(site.sid), dtype=bool)
    found[growing.rows[_stand_apart(growing, testable)]] = True
    return found


def _stand_apart(samples: Samples, testable: np.ndarray) -> np.ndarray:
    """Test each value against the accepted ones before it, so that later values can neither mask nor unmask it.

    A value stands apart when it fails Grubbs's test on the logarithms, or is over CEILING times all before it. Where
    the earlier values are mostly nondetects, constant or not positive, only the second rule applies.
    """
    apart = np.zeros(len(samples.rows), dtype=bool)
    logs = scaled(np.nan_to_num(samples.halved), np.zeros(1))
    n, mean, squares, nondetects, not_positive = np.zeros((5, samples.count))
    largest_detect, latest_limit = np.full((2, samples.count), np.nan)
    for step in range(samples.sizes.max(initial=0)):
        live = np.flatnonzero(samples.sizes > step)
        at = samples.starts[live] + step
        if testable[at].any():
            has_spread = (squares > 0) & (nondetects <= MANY_NONDETECTS * n) & (not_positive == 0)
            fails = has_spread[live] & _fails_grubbs(logs[at], n[live], mean[live], squares[live])
            highest = np.fmax(largest_detect, latest_limit)[live]
            towers = (highest > 0) & (samples.value[at] > CEILING * highest)
            apart[at] = testable[at] & (fails | towers)

        live = live[~apart[at]]
        at = at[~apart[at]]
        n[live] += 1
        deviation = logs[at] - mean[live]
        mean[live] += deviation / n[live]
        squares[live] += deviation * (logs[at] - mean[live])
        value = samples.value[at]
        nondetect = samples.nondetect[at]
        nondetects[live] += nondetect
        not_positive[live] += ~(value > 0)
        largest_detect[live] = np.fmax(largest_detect[live], np.where(nondetect, np.nan, value))
        latest_limit[live] = np.where(nondetect, value, latest_limit[live])
    return apart


def _fails_grubbs(value: np.ndarray, n: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Grubbs's two-sided test, written as the t statistic of one value against the n others."""
    critical = -special.stdtrit(n - 1, ALPHA / (2 * (n + 1)))
    return (value - mean) ** 2 > critical**2 * squares / (n - 1) * (1 + 1 / n)
