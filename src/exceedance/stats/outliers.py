"""Tests for outliers in each row of a matrix, at the 5% level."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

ALPHA = 0.05
#: For 3 to 24 normal values, the 95% point of the larger of Dixon's (1953) two ratios, from 1.5 million simulated
#: samples of each size. His own 5% table is for an end chosen in advance, and used on both it flags nearly 10%.
DIXON = np.r_[
    [0.970, 0.829, 0.711, 0.628, 0.570, 0.608, 0.564, 0.530, 0.620, 0.591, 0.566],
    [0.586, 0.564, 0.545, 0.529, 0.514, 0.501, 0.489, 0.478, 0.468, 0.459, 0.451],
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
    ratio = np.maximum(high, low)
    suspect = np.where(high >= low, rising[:, -1], rising[:, 0])
    critical = np.full(len(samples), DIXON[n - 3])
    return Outliers(ratio, critical, (samples == suspect[:, None]) & (ratio > critical)[:, None])


def rosner(samples: Floats, most: int = 5) -> Outliers:
    """Test up to `most` values. The statistic is that of the last outlier found, or else of the first suspect."""
    count, n = samples.shape
    each = np.arange(count)
    sizes = n - np.arange(most)
    t = special.stdtrit(sizes - 2, 1 - ALPHA / (2 * sizes))
    critical = (sizes - 1) * t / np.sqrt((sizes - 2 + t**2) * sizes)
    removed_at = np.full(samples.shape, most)
    statistics = np.empty((count, most))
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
