"""Many samples of unequal size, laid end to end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from exceedance.core.tables import ranges

#: The most numbers in one batch, which bounds the memory of tests that compare every pair of values.
BATCH = 2**21
#: A reporting limit above every detect is the sample's own when this share of its values, and at least two, have one
#: as high. A rarer one is an accident of dilution.
COMMON_LIMIT_SHARE = 0.2


@dataclass(frozen=True)
class Samples:
    """`owner` is each value's sample, rising from 0, and `rows` its observation. A sample is in time order."""

    count: int
    owner: np.ndarray
    rows: np.ndarray
    #: In years, or events.
    time: np.ndarray
    #: For a nondetect, its reporting limit.
    value: np.ndarray
    nondetect: np.ndarray

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.owner, minlength=self.count)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def place(self) -> np.ndarray:
        """Each value's position in its sample, from 0."""
        return np.arange(len(self.owner)) - self.starts[self.owner]

    @cached_property
    def nondetects(self) -> np.ndarray:
        return np.bincount(self.owner[self.nondetect], minlength=self.count)

    @property
    def halved(self) -> np.ndarray:
        """The values, with half the reporting limit for a nondetect."""
        return np.where(self.nondetect, self.value / 2, self.value)

    def where(self, kept: np.ndarray) -> "Samples":
        if kept.all():
            return self
        places = np.flatnonzero(kept)
        parts = (self.owner, self.rows, self.time, self.value, self.nondetect)
        return Samples(self.count, *(part[places] for part in parts))

    def take(self, numbers: np.ndarray, sizes: np.ndarray | None = None) -> "Samples":
        """The samples of these numbers, which may repeat. With `sizes`, only the first so many values of each."""
        sizes = self.sizes[numbers] if sizes is None else sizes
        index = ranges(self.starts[numbers], sizes)
        owner = np.repeat(np.arange(len(numbers)), sizes)
        return Samples(
            len(numbers), owner, self.rows[index], self.time[index], self.value[index], self.nondetect[index]
        )

    def last(self, most: int) -> "Samples":
        """The latest so many values of each sample."""
        return self.where(self.sizes[self.owner] - self.place <= most)

    def largest(self, values: np.ndarray) -> np.ndarray:
        """Each sample's maximum of the values that are not NaN."""
        largest = np.full(self.count, np.nan)
        largest[self.sizes > 0] = np.fmax.reduceat(values, self.starts[self.sizes > 0])
        return largest

    def smallest(self, values: np.ndarray) -> np.ndarray:
        return -self.largest(-values)

    def end_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's first and last observation, -1 where it is empty."""
        rows = np.append(self.rows, -1)
        first = rows[np.where(self.sizes > 0, self.starts, -1)]
        last = rows[np.where(self.sizes > 0, self.starts + self.sizes - 1, -1)]
        return first, last

    def alike(self, chosen: np.ndarray, pairwise: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The chosen samples in batches of one size: their numbers, and a matrix that indexes their values."""
        for size in np.unique(self.sizes[chosen & (self.sizes > 0)]).tolist():
            same = np.flatnonzero(chosen & (self.sizes == size))
            step = max(BATCH // size ** (1 + pairwise), 1)
            for first in range(0, len(same), step):
                batch = same[first : first + step]
                yield batch, self.starts[batch, None] + np.arange(size)

    def thinned(self, most: int) -> "Samples":
        """At most so many values of each sample, evenly spaced and ending with its last."""
        sizes = self.sizes[self.owner]
        return self.where((sizes - 1 - self.place) % -(-sizes // most) == 0)

    @cached_property
    def largest_detect(self) -> np.ndarray:
        return self.largest(np.where(self.nondetect, np.nan, self.value))

    @cached_property
    def reporting_limit(self) -> np.ndarray:
        """Each sample's latest reporting limit, rare ones above every detect aside. NaN if it has none."""
        usual = self.where(self.nondetect & (self.value <= self.highest_limit[self.owner]))
        latest = usual.where(usual.time == usual.largest(usual.time)[usual.owner])
        return latest.smallest(latest.value)

    @cached_property
    def lowest_limit(self) -> np.ndarray:
        return self.smallest(np.where(self.nondetect, self.value, np.nan))

    @cached_property
    def highest_limit(self) -> np.ndarray:
        """Each sample's highest reporting limit, rare ones above every detect aside. NaN if it has none."""
        limits = np.where(self.nondetect, self.value, np.nan)
        own = self.largest(np.where(limits <= self.largest_detect[self.owner], limits, np.nan))
        for batch, index in self.alike(self.nondetects > 0):
            size = index.shape[1]
            enough = min(max(2, int(np.ceil(COMMON_LIMIT_SHARE * size))), size)
            own[batch] = np.fmax(own[batch], -np.sort(-limits[index], axis=1)[:, enough - 1])
        return own

    @cached_property
    def nonnegative(self) -> np.ndarray:
        """Which samples are of a concentration. Redox potentials and net radioactivity can be negative."""
        return ~(self.smallest(self.value) < 0)

    @cached_property
    def informative(self) -> "Samples":
        """Without the nondetects whose limit is above every detect. An unknown limit becomes the smallest value."""
        smallest = self.smallest(self.value)
        known = replace(self, value=np.where(np.isnan(self.value), smallest[self.owner], self.value))
        return known.where(known.value <= self.largest_detect[self.owner])

    @cached_property
    def comparable(self) -> "Samples":
        """Censored afresh at each sample's highest limit, so that a falling limit does not look like a change."""
        limit = self.highest_limit
        ceiling = np.fmax(limit, self.largest_detect)[self.owner]
        limit = np.where(np.isnan(limit), self.smallest(self.value), limit)[self.owner]
        under = self.nondetect | (self.value < limit)
        recensored = replace(self, value=np.where(under, limit, self.value), nondetect=under)
        return recensored.where(~(self.value > ceiling) & ~np.isnan(limit))
