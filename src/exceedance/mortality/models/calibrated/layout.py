"""The two ways in which periods are grouped: by their place in the year, and into the steps of the trend."""

import numpy as np
from scipy import sparse

from exceedance.mortality.observations.panel import PeriodGrid

SLOTS = {"daily": 52, "weekly": 52, "monthly": 12, "quarterly": 4, "yearly": 1}


class Layout:
    """A slot is a week, month or quarter of the year. A step is a calendar quarter, or a year of yearly data."""

    def __init__(self, grid: PeriodGrid) -> None:
        self.grid = grid
        self.days = 365.25 / grid.per_year
        self.slots = SLOTS[grid.frequency]
        self.phase = 2 * np.pi * (np.arange(self.slots) + 0.5) / self.slots
        place = (grid.places - 0.5) * 52 / 366 - 0.5 if grid.frequency == "daily" else grid.places - 1
        self.slot = np.clip(np.rint(place).astype(int), 0, self.slots - 1)
        self._to_slots = np.eye(self.slots)[self.slot]
        self._from_slots = self._to_slots.T
        if grid.frequency == "daily":
            self._from_slots = np.array([np.interp(place, np.arange(52), row, period=52) for row in np.eye(52)])

        self.step_years = 1.0 if grid.frequency == "yearly" else 0.25
        # An empty step at each end gives every period a step on both sides to be interpolated from.
        position = grid.time / self.step_years
        position = position - np.floor(position[0]) + 1
        self.step = position.astype(int)
        periods = np.arange(len(position))
        shape = (self.step[-1] + 2, len(periods))
        # Sparse, since a dense matrix would grow with the square of the years.
        self._to_steps = sparse.csr_array((np.ones(len(periods)), (self.step, periods)), shape)
        # Each period lies on the straight line between the middles of two steps.
        before, past = np.divmod(position - 0.5, 1)
        cells = np.append(before, before + 1).astype(int), np.tile(periods, 2)
        self._from_steps = sparse.csr_array((np.append(1 - past, past), cells), shape).T.tocsr()

    def by_slot(self, values: np.ndarray) -> np.ndarray:
        return values @ self._to_slots

    def from_slots(self, values: np.ndarray) -> np.ndarray:
        return values @ self._from_slots

    def by_year_and_slot(self, values: np.ndarray) -> np.ndarray:
        years = self.grid.years - self.grid.years[0]
        cells, starts = np.unique(years * self.slots + self.slot, return_index=True)
        sums = np.zeros((len(values), (years[-1] + 1) * self.slots))
        sums[:, cells] = np.add.reduceat(values, starts, axis=1, dtype=float)
        return sums.reshape(len(values), -1, self.slots)

    def by_step(self, values: np.ndarray) -> np.ndarray:
        return (self._to_steps @ values.T).T

    def from_steps(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray((self._from_steps @ values.T).T)
