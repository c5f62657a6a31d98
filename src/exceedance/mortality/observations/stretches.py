"""Sums, firsts and lasts over runs of rows in a long table, without a group-by."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from exceedance.core.periods import PER_YEAR

NOT_A_TIME = np.datetime64("NaT", "s")


@dataclass(frozen=True)
class Runs:
    """Runs that follow each other and cover every row. A run may be empty."""

    starts: np.ndarray
    stops: np.ndarray

    @classmethod
    def of(cls, series: pd.DataFrame, rows: pd.DataFrame) -> "Runs":
        """The rows of each series."""
        starts = np.searchsorted(rows["sid"].to_numpy(), series["sid"].to_numpy(rows["sid"].dtype))
        return cls(starts, np.append(starts[1:], len(rows)))

    @property
    def sizes(self) -> np.ndarray:
        return self.stops - self.starts

    def each(self, values: np.ndarray) -> np.ndarray:
        """A value per run, repeated for each of its rows."""
        return values.repeat(self.sizes)

    def reduce(self, how: np.ufunc, values: np.ndarray, empty: Any) -> np.ndarray:
        reduced = np.full(len(self.starts), empty)
        reduced[self.sizes > 0] = how.reduceat(values, self.starts[self.sizes > 0], dtype=reduced.dtype)
        return reduced

    def count(self, mask: np.ndarray) -> np.ndarray:
        return self.reduce(np.add, mask, 0)

    def first(self, mask: np.ndarray, values: np.ndarray, empty: Any) -> np.ndarray:
        """The value at the first true row of each run."""
        hits = np.append(np.flatnonzero(mask), len(mask))
        at = hits[np.searchsorted(hits, self.starts)]
        return pick(values, np.where(at < self.stops, at, -1), empty)

    def last(self, mask: np.ndarray, values: np.ndarray, empty: Any) -> np.ndarray:
        return pick(values, self.last_row(mask), empty)

    def last_row(self, mask: np.ndarray) -> np.ndarray:
        """The last true row of each run, or -1."""
        hits = np.append(np.flatnonzero(mask), -1)
        at = hits[np.searchsorted(hits[:-1], self.stops) - 1]
        return np.where(at >= self.starts, at, -1)


def pick(values: np.ndarray, rows: np.ndarray, empty: Any) -> np.ndarray:
    """The values at these rows, and `empty` for a row of -1."""
    chosen = np.full(len(rows), empty, dtype=values.dtype)
    chosen[rows >= 0] = values[rows[rows >= 0]]
    return chosen


def consecutive(mask: np.ndarray, *labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last row of each stretch of true rows over which no label changes."""
    rows = np.flatnonzero(mask)
    breaks = np.diff(rows) > 1
    for label in labels:
        breaks |= np.diff(label[rows]) != 0
    return rows[np.r_[True, breaks][: len(rows)]], rows[np.r_[breaks, True][: len(rows)]]


def by_frequency(series: pd.DataFrame, rows: pd.DataFrame) -> Iterator[tuple[str, np.ndarray | slice]]:
    """Each frequency that has rows, and which they are."""
    runs = Runs.of(series, rows)
    for frequency in PER_YEAR:
        if (alike := (series["frequency"] == frequency).to_numpy())[runs.sizes > 0].any():
            yield frequency, slice(None) if alike.all() else runs.each(alike)
