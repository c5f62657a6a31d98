"""Series of one frequency laid on a common run of periods, as models see them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from exceedance import periods


@dataclass(frozen=True)
class Grid:
    """Consecutive periods. Each property has one value per period and does not depend on where the grid starts."""

    frequency: str
    calendar: str
    numbers: np.ndarray

    @property
    def per_year(self) -> float:
        return periods.PER_YEAR[self.frequency]

    @cached_property
    def first_days(self) -> np.ndarray:
        return periods.first_day(self.numbers, self.frequency, self.calendar)

    @cached_property
    def days(self) -> np.ndarray:
        return (periods.first_day(self.numbers + 1, self.frequency, self.calendar) - self.first_days).astype(float)

    @cached_property
    def years(self) -> np.ndarray:
        return periods.year_and_place(self.numbers, self.frequency, self.calendar)[0]

    @cached_property
    def places(self) -> np.ndarray:
        """The day, week, month or quarter of the year, from 1."""
        return periods.year_and_place(self.numbers, self.frequency, self.calendar)[1]

    @cached_property
    def time(self) -> np.ndarray:
        """The middle of each period in years since 1970; its fractional part is the season."""
        return (self.first_days.astype(float) + self.days / 2) / 365.25


@dataclass(frozen=True)
class Panel:
    """Arrays are series x period."""

    grid: Grid
    #: NaN in a gap.
    counts: np.ndarray
    #: Positive wherever a count is fitted or judged, or None.
    population: np.ndarray | None
    #: The counts that a model may learn from; never a gap.
    baseline: np.ndarray
    #: The periods to predict, observed or not.
    monitored: np.ndarray
