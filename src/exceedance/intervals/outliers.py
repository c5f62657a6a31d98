"""Tests for outliers in each row of a matrix, at the 5% level."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

ALPHA = 0.05
#: Dixon's (1953) critical ratios at one end, for 3 to 24 values.
DIXON = np.r_[
    [0.941, 0.765, 0.642, 0.560, 0.507, 0.554, 0.512, 0.477, 0.576, 0.546, 0.521],
    [0.546, 0.525, 0.507, 0.490, 0.475, 0.462, 0.450, 0.440, 0.430, 0.421, 0.413],
]
MOST_FOR_DIXON = len(DIXON) + 2


class Outliers(NamedTuple):
    statistic: Floats
    critical: Floats
    #: Which values are outliers, in the shape of the samples.
    found: NDArray[np.bool_]


def dixon(samples: Floats) -> Outliers:
    """Test the value at whichever end stands further apart."""
    n = samples.shape[1]
    gap, trim = (1, 0) if n < 8 else (1, 1) if n < 11 else (2, 1) if n < 14 else (2, 2)
    rising = np.sort(samples, axis=1)
    ends = np.stack([rising, -rising[:, ::-1]])
    high, low = (ends[..., -1] - ends[..., -1 - gap]) / np.maximum(ends[..., -1] - ends[..., trim], 1e-300)
    ratio, suspect = np.maximum(high, low), np.where(high >= low, rising[:, -1], rising[:, 0])
    critical = np.full(len(samples), DIXON[n - 3])
    return Outliers(ratio, critical, (samples == suspect[:, None]) & (ratio > critical)[:, None])


def rosner(samples: Floats, most: int = 5) -> Outliers:
    """Test up to `most` values. The statistic is that of the last outlier found, or else of the first suspect."""
    count, n = samples.shape
    each, sizes = np.arange(count), n - np.arange(most)
    t = special.stdtrit(sizes - 2, 1 - ALPHA / (2 * sizes))
    critical = (sizes - 1) * t / np.sqrt((sizes - 2 + t**2) * sizes)
    removed_at, statistics = np.full(samples.shape, most), np.empty((count, most))
    for step in range(most):
        left = removed_at == most
        distance = np.abs(samples - samples.mean(axis=1, where=left, keepdims=True)) * left
        sd = np.sqrt((distance**2).sum(axis=1) / (sizes[step] - 1))
        varied = samples.max(axis=1, where=left, initial=-np.inf) > samples.min(axis=1, where=left, initial=np.inf)
        statistics[:, step] = distance.max(axis=1) / np.where(varied, sd, np.inf)
        removed_at[each, np.where(left, distance, -1).argmax(axis=1)] = step
    outliers = ((statistics > critical) * np.arange(1, most + 1)).max(axis=1)
    deciding = np.maximum(outliers - 1, 0)
    return Outliers(statistics[each, deciding], critical[deciding], removed_at < outliers[:, None])
