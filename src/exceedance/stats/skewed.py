"""Counts with a given mean, variance and third moment.

A standard normal z maps to z + g (z^2 - 1) above 0, where g is a sixth of the skewness, and to a straight line below.
Small counts take the negative binomial's exact quantiles instead. This is equation 24 of docs/calibrated.md.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from exceedance.stats import counts

#: Under this mean, counts are too coarse for a continuous limit.
SMALL = 20
#: With more bend, the lower half of the map would flatten.
MOST_BEND = 0.25


@dataclass(frozen=True)
class Skewed:
    mean: np.ndarray
    variance: np.ndarray
    third: np.ndarray

    @cached_property
    def sd(self) -> np.ndarray:
        return np.sqrt(np.maximum(self.variance, 1e-24))

    @cached_property
    def bend(self) -> np.ndarray:
        return np.minimum(self.third / (6 * self.sd * self.sd * self.sd), MOST_BEND)

    def quantile(self, tail: float) -> np.ndarray:
        return self.at_score(special.ndtri(tail))

    def at_score(self, z: np.ndarray) -> np.ndarray:
        """The count that a standard normal value maps to."""
        small = self.mean < SMALL
        count = self.continuous(z)
        tail = special.ndtr(np.broadcast_to(z, small.shape)[small] if np.ndim(z) else z)
        count[small] = counts.quantile(tail, self.mean[small], self.variance[small])
        return count

    def continuous(self, z: np.ndarray) -> np.ndarray:
        return np.maximum(self.mean + self.sd * (z + self.bend * np.where(z > 0, z * z - 1, -2 * z - 1)), 0)

    def score(self, count: np.ndarray) -> np.ndarray:
        """The standard normal value that maps to each count."""
        lifted = (count - self.mean) / self.sd + self.bend
        small = self.mean < SMALL
        above = 2 / (1 + np.sqrt(1 + 4 * self.bend * np.abs(lifted)))
        z = lifted * np.where(lifted > 0, above, 1 / (1 - 2 * self.bend))
        z[small] = counts.score(count[small], self.mean[small], self.variance[small])
        return z
