"""Means and standard deviations of samples with nondetects.

Each row is a sample in the order that `ordered` gives, and a nondetect's value is its reporting limit.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def sort_censored(values: Floats, nondetect: Flags) -> tuple[Floats, Flags]:
    """Sort each row. A nondetect comes before a detect of the same value, since it is less."""
    order = np.lexsort((~nondetect, values))
    return np.take_along_axis(values, order, 1), np.take_along_axis(nondetect, order, 1)


def kaplan_meier(values: Floats, nondetect: Flags) -> tuple[Floats, Floats]:
    """The mean and sd of the product-limit distribution, with the mass that is left over at the lowest limit.

    Under one limit that is below every detect, this is the sample with nondetects at their limit, and its variance
    takes the usual divisor of n - 1.
    """
    mass = np.diff(_product_limit(nondetect), axis=1, prepend=0)
    mean = (mass * values).sum(axis=1)
    plain = ~(nondetect & (values > values[:, :1])).any(axis=1)
    n = values.shape[1]
    return mean, np.sqrt((mass * (values - mean[:, None]) ** 2).sum(axis=1) * np.where(plain, n / (n - 1), 1))


def kaplan_meier_error(values: Floats, nondetect: Flags) -> Floats:
    """The standard error of the Kaplan-Meier mean (Kaplan and Meier 1958, section 6).

    variance = m / (m - 1) sum A_i^2 / (i (i - 1)), over the detects. A_i is the area under the distribution function
    up to the i-th smallest value, and m counts the values that carry mass. With no nondetects this is sd^2 / n.
    """
    area = np.cumsum(_product_limit(nondetect)[:, :-1] * np.diff(values), axis=1)
    at_or_below = np.arange(2, values.shape[1] + 1)
    variance = (area**2 / (at_or_below * (at_or_below - 1))).sum(axis=1, where=~nondetect[:, 1:])
    with_mass = (~nondetect | (values == values[:, :1])).sum(axis=1)
    return np.sqrt(variance * with_mass / (with_mass - 1))


def kaplan_meier_filled(values: Floats, nondetect: Flags) -> Floats:
    """Each nondetect at the Kaplan-Meier mean of what lies under its limit. The row keeps its mean."""
    share_below = _product_limit(nondetect)
    mass = np.diff(share_below, axis=1, prepend=0)
    mean_below = np.cumsum(mass * values, axis=1) / share_below
    return np.where(nondetect, mean_below, values)


def normal_scores(values: Floats, nondetect: Flags) -> Floats:
    """Normal quantiles at the plotting positions of Hirsch and Stedinger.

    Detects are spread evenly over the probability between the limits on either side of them, and the nondetects of
    each limit over all the probability under it.
    """
    rows, n = values.shape
    place = np.broadcast_to(np.arange(n), (rows, n))
    starts = np.ones((rows, n + 1), dtype=bool)
    starts[:, 1:-1] = (nondetect[:, 1:] != nondetect[:, :-1]) | (nondetect[:, 1:] & (values[:, 1:] != values[:, :-1]))
    first = np.maximum.accumulate(np.where(starts[:, :-1], place, 0), axis=1)
    last = np.minimum.accumulate(np.where(starts[:, 1:], place, n)[:, ::-1], axis=1)[:, ::-1]
    top = np.take_along_axis(_product_limit(nondetect), last, 1)
    bottom = np.where(nondetect, 0, top * first / (last + 1))
    return special.ndtri(bottom + (top - bottom) * (place - first + 1) / (last - first + 2))


def impute_nondetects(values: Floats, nondetect: Flags) -> Floats:
    """Robust regression on order statistics: nondetects are read off the detects' line on a normal probability plot."""
    scores = normal_scores(values, nondetect)
    scores = scores - scores.mean(axis=1, where=~nondetect, keepdims=True)
    slope = (scores * values).sum(axis=1, where=~nondetect) / (scores**2).sum(axis=1, where=~nondetect)
    return np.where(nondetect, values.mean(axis=1, where=~nondetect, keepdims=True) + slope[:, None] * scores, values)


def _product_limit(nondetect: Flags) -> Floats:
    """The estimated share of the population at or below each value. Going down, the i-th smallest takes 1 / i of it."""
    kept = np.where(nondetect, 1, 1 - 1 / np.arange(1, nondetect.shape[1] + 1))
    shares = np.ones(nondetect.shape)
    shares[:, :-1] = np.cumprod(kept[:, :0:-1], axis=1)[:, ::-1]
    return shares
