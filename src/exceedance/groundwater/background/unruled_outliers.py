"""Background outliers that could clear a well, and that the user has not ruled on."""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.groundwater.background.roles import rulings
from exceedance.groundwater.limits.distributions import CEILING, LEAST_TESTED
from exceedance.groundwater.limits.nondetects import MANY_NONDETECTS
from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site

#: Stricter than the background check, since each new value is tested and each finding calls for a ruling.
ALPHA = 0.01


def unruled_outliers(site: Site) -> np.ndarray:
    """Which observations are such outliers, and are neither excluded nor kept in the config."""
    kept = kept_by_ruling(site)
    background = site.background
    is_open = site.is_open[background.owner]
    minimum = site.options["minimum"].to_numpy()[site.heads]
    is_new = is_open & (background.place >= minimum[background.owner])

    is_unruled = np.zeros(len(site.sid), dtype=bool)
    first_values = background.where(~is_new)
    is_unruled[first_values.rows[_towers(first_values)]] = True
    is_unruled &= ~kept
    accepted = is_open & ~is_unruled[background.rows]
    growing = background.where(accepted)
    testable = is_new[accepted] & ~growing.nondetect & ~kept[growing.rows]
    is_unruled[growing.rows[stand_apart(growing, testable)]] = True
    return is_unruled


def kept_by_ruling(site: Site) -> np.ndarray:
    """The results that the user has ruled to stay in their background."""
    kept = np.zeros(len(site.sid), dtype=bool)
    for _, covered in rulings(site, "keep"):
        kept |= covered
    return kept


def _towers(samples: Samples) -> np.ndarray:
    """Which values are over CEILING times every other detect of their sample. A lone detect has none to tower over."""
    is_largest = ~samples.nondetect & (samples.value == samples.largest_detect[samples.owner])
    alone = samples.where(is_largest).sizes == 1
    next_detect = samples.largest(np.where(samples.nondetect | is_largest, np.nan, samples.value))
    highest = np.fmax(next_detect, samples.lowest_limit)
    return is_largest & (alone & (next_detect > 0) & (samples.largest_detect > CEILING * highest))[samples.owner]


def stand_apart(samples: Samples, testable: np.ndarray) -> np.ndarray:
    """Test each value against the accepted ones before it, so that later values can neither mask nor unmask it.

    A value stands apart when it fails Grubbs's test on the logarithms, or is over CEILING times all before it. Where
    the earlier values are mostly nondetects, constant or not positive, only the second rule applies.
    """
    apart = np.zeros(len(samples.rows), dtype=bool)
    logs = to_model_scale(np.nan_to_num(samples.halved), np.zeros(1))
    n, mean, squares, nondetects, not_positive = np.zeros((5, samples.count))
    largest_detect, lowest_limit = np.full((2, samples.count), np.nan)
    for step in range(samples.sizes.max(initial=0)):
        live = np.flatnonzero(samples.sizes > step)
        at = samples.starts[live] + step
        if testable[at].any():
            has_spread = (squares > 0) & (n >= LEAST_TESTED) & (nondetects <= MANY_NONDETECTS * n) & (not_positive == 0)
            fails = has_spread[live] & _fails_grubbs(logs[at], n[live], mean[live], squares[live])
            highest = np.fmax(largest_detect, lowest_limit)[live]
            towers = (highest > 0) & (samples.value[at] > CEILING * highest)
            apart[at] = testable[at] & (fails | towers)

        # A diluted nondetect says nothing of the water, and must not make room for an outlier.
        diluted = samples.nondetect[at] & (samples.value[at] > np.fmax(largest_detect, lowest_limit)[live])
        accepted = ~apart[at] & ~diluted
        live = live[accepted]
        at = at[accepted]
        n[live] += 1
        deviation = logs[at] - mean[live]
        mean[live] += deviation / n[live]
        squares[live] += deviation * (logs[at] - mean[live])
        value = samples.value[at]
        nondetect = samples.nondetect[at]
        nondetects[live] += nondetect
        not_positive[live] += ~(value > 0)
        largest_detect[live] = np.fmax(largest_detect[live], np.where(nondetect, np.nan, value))
        lowest_limit[live] = np.fmin(lowest_limit[live], np.where(nondetect, value, np.nan))
    return apart


def _fails_grubbs(value: np.ndarray, n: np.ndarray, mean: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """Grubbs's two-sided test, written as the t statistic of one value against the n others."""
    n = np.maximum(n, 2)
    places, sizes = pd.factorize(n)
    critical = -special.stdtrit(sizes - 1, ALPHA / (2 * (sizes + 1)))[places]
    return (value - mean) ** 2 > critical**2 * squares / (n - 1) * (1 + 1 / n)
