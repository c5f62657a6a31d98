"""The same period in different years, for the models that give each period of the year a level of its own."""

import numpy as np

from exceedance.mortality.observations.panel import PeriodGrid


class Seasons:
    """Week 53 and 29 February are `extra`: no model learns from them, and each shares the place before it."""

    def __init__(self, grid: PeriodGrid) -> None:
        place = grid.places - 1
        self.extra = (place == 52) & (grid.frequency == "weekly")
        shifted = self.extra
        if grid.frequency == "daily":
            leap = (grid.years % 4 == 0) & ((grid.years % 100 != 0) | (grid.years % 400 == 0))
            self.extra = leap & (place == 59)
            shifted = leap & (place >= 59)
        self.place = place - shifted
        self.count = int(grid.per_year)
        self.year = grid.years - grid.years[0]

    def by_year(self, cells: np.ndarray, fill: float = 0) -> np.ndarray:
        """From series x period to series x year x place, without the extra periods."""
        by_cell = np.full((len(cells), self.year[-1] + 1, self.count), fill, dtype=float)
        by_cell[:, self.year[~self.extra], self.place[~self.extra]] = cells[:, ~self.extra]
        return by_cell

    def sums(self, cells: np.ndarray, mask: np.ndarray) -> np.ndarray:
        """At each period, the sum of the masked cells that share its place."""
        return self.by_year(np.where(mask, cells, 0)).sum(1)[:, self.place]

    def earlier(self, cells: np.ndarray, part: slice) -> np.ndarray:
        """At each period of a slice, the sum of the slice's earlier cells that share its place."""
        order = np.argsort(self.place[part], kind="stable")
        places = self.place[part][order]
        before = np.cumsum(cells[:, order], axis=1) - cells[:, order]
        earlier_values = np.empty(before.shape)
        earlier_values[:, order] = before - before[:, np.searchsorted(places, places)]
        return earlier_values
