"""Tests of whether groups of values differ, for many samples at once.

The samples lie end to end: `owner` is each value's sample, from 0 to `count` - 1 in rising order. Each test returns a
statistic and a p-value per sample, NaN where it cannot be made.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


def ratio(top: NDArray, bottom: NDArray) -> Floats:
    """A quotient that is NaN unless the divisor is positive."""
    return top / np.where(bottom > 0, bottom, np.nan)


def moments(owner: Integers, values: Floats, count: int) -> tuple[Integers, Floats, Floats]:
    """Each sample's size, mean and sum of squared deviations, which is 0 where it is only rounding error."""
    n = np.bincount(owner, minlength=count)
    mean = ratio(np.bincount(owner, values, count), n)
    squares = np.bincount(owner, (values - mean[owner]) ** 2, count)
    return n, mean, np.where(squares > 1e-22 * n * mean**2, squares, 0)


def anova(owner: Integers, group: Integers, values: Floats, count: int) -> tuple[Floats, Floats]:
    """One-way analysis of variance: F."""
    n, groups, between, total = _sums_of_squares(owner, group, values, count)
    f = ratio(ratio(between, groups - 1), ratio(np.maximum(total - between, 1e-12 * total), n - groups))
    return f, special.fdtrc(groups - 1, n - groups, f)


def kruskal_wallis(owner: Integers, group: Integers, values: Floats, count: int) -> tuple[Floats, Floats]:
    """H, corrected for ties."""
    n, groups, between, total = _sums_of_squares(owner, group, _ranks(owner, values), count)
    h = np.where((groups > 1) & (n > groups), (n - 1) * ratio(between, total), np.nan)
    return h, special.chdtrc(groups - 1, h)


def welch(owner: Integers, later: Flags, values: Floats, count: int) -> tuple[Floats, Floats]:
    """Welch's t for the later values against the others; two-sided."""
    n, mean, squares = (each.reshape(count, 2).T for each in moments(2 * owner + later, values, 2 * count))
    variances = ratio(squares, n * (n - 1))
    t = ratio(mean[1] - mean[0], np.sqrt(variances.sum(axis=0)))
    df = ratio(variances.sum(axis=0) ** 2, ratio(variances**2, n - 1).sum(axis=0))
    return t, 2 * special.stdtr(df, -np.abs(t))


def wilcoxon(owner: Integers, later: Flags, values: Floats, count: int) -> tuple[Floats, Floats]:
    """The rank-sum z for the later values, corrected for ties and continuity; two-sided."""
    ranks = _ranks(owner, values)
    n, mean, squares = moments(owner, ranks, count)
    new = np.bincount(owner[later], minlength=count)
    excess = np.bincount(owner, (ranks - mean[owner]) * later, count)
    z = ratio(excess - np.sign(excess) / 2, np.sqrt(ratio(squares * new * (n - new), n * (n - 1))))
    return z, 2 * special.ndtr(-np.abs(z))


def von_neumann(owner: Integers, values: Floats, count: int) -> tuple[Floats, Floats]:
    """Bartels's rank ratio for values in time order. It is near 2, and small where neighbours are alike; one-sided."""
    ranks = _ranks(owner, values)
    n, _, squares = moments(owner, ranks, count)
    steps = np.bincount(owner[1:], np.diff(ranks) ** 2 * (np.diff(owner) == 0), count)
    size = np.where(n > 3, n, np.nan)
    variance = 4 * (size - 2) * (5 * size**2 - 2 * size - 9) / (5 * size * (size + 1) * (size - 1) ** 2)
    # A quarter of the ratio is close to a symmetric beta with that variance.
    shape = 2 / variance - 0.5
    statistic = ratio(steps, squares)
    return statistic, special.betainc(shape, shape, np.minimum(statistic / 4, 1))


def _ranks(owner: Integers, values: Floats) -> Floats:
    """Mid-ranks within each sample, from 0."""
    # Two plain sorts are several times quicker than lexsort.
    order = np.argsort(values)
    order = order[np.sort(owner[order] * len(order) + np.arange(len(order))) % max(len(order), 1)]
    first = np.flatnonzero((np.diff(values[order], prepend=np.nan) != 0) | (np.diff(owner, prepend=-1) != 0))
    tied = np.diff(first, append=len(values))
    ranks = np.empty(len(values))
    ranks[order] = np.repeat(first + (tied - 1) / 2 - np.searchsorted(owner, owner[first]), tied)
    return ranks


def _sums_of_squares(owner: Integers, group: Integers, values: Floats, count: int) -> tuple[NDArray, ...]:
    """The size, the number of groups, and the between-group and total sums of squares."""
    n, mean, total = moments(owner, values, count)
    width = group.max(initial=0) + 1
    cells, cell = np.unique(owner * width + group, return_inverse=True)
    between = np.bincount(cell, values - mean[owner]) ** 2 / np.bincount(cell)
    return n, np.bincount(cells // width, minlength=count), np.bincount(cells // width, between, count), total
