"""Series of one frequency laid on a common run of periods, as models see them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.config.mortality_models import MODELS
from exceedance.core import periods
from exceedance.core.tables import Tables, families
from exceedance.core.windows import ROLES

#: Rates are per this many people.
PER = 100_000


@dataclass(frozen=True)
class PeriodGrid:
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

    grid: PeriodGrid
    #: NaN in a gap.
    counts: np.ndarray
    #: Positive wherever a count is fitted or judged, or None.
    population: np.ndarray | None
    #: The counts that a model may learn from; never a gap.
    baseline: np.ndarray
    #: The periods to predict, observed or not.
    monitored: np.ndarray
    #: Periods that even a model that refits as it goes may not learn from: provisional or excluded ones.
    held_out: np.ndarray | None = None
    #: The periods that may be taken for a shock. Without it, the baseline is used as it is.
    searched: np.ndarray | None = None
    #: The periods beyond the data whose limits are asked for.
    ahead: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Panel":
        """The panel of these series."""
        return replace(self, **self._cut((rows,)))

    def between(self, part: slice) -> "Panel":
        """The panel of these periods."""
        grid = replace(self.grid, numbers=self.grid.numbers[part])
        return replace(self, grid=grid, **self._cut((slice(None), part)))

    def _cut(self, index: tuple) -> dict[str, Any]:
        return {name: each[index] for name, each in vars(self).items() if isinstance(each, np.ndarray)}

    @property
    def searched_baseline(self) -> np.ndarray:
        return self.baseline & (False if self.searched is None else self.searched)

    @property
    def focus(self) -> np.ndarray:
        """The column of each series' last monitored period."""
        return last_true(self.monitored)


def last_true(mask: np.ndarray) -> np.ndarray:
    """The last true column of each row, or the last column where there is none."""
    return mask.shape[1] - 1 - mask[:, ::-1].argmax(1)


def extent(mask: np.ndarray) -> slice:
    """The columns from the first in which any row is true to the last."""
    columns = np.flatnonzero(mask.any(0))
    return slice(columns[0], columns[-1] + 1) if len(columns) else slice(0, 1)


@dataclass(frozen=True)
class Batch:
    """Where a panel lies in a block's tables."""

    observations: pd.DataFrame
    #: The panel's series, as positions in the series table.
    members: np.ndarray
    model: str
    grid: PeriodGrid
    #: The cells that have a row in the observations, and those rows in order.
    present: np.ndarray
    rows: np.ndarray | slice

    def spread(self, column: str | np.ndarray, fill: Any = np.nan) -> np.ndarray:
        """Lay a column of the observations on the panel."""
        values = (self.observations[column].to_numpy() if isinstance(column, str) else column)[self.rows]
        if len(values) == self.present.size:
            return values.reshape(self.present.shape)
        cells = np.full(self.present.shape, fill, dtype=values.dtype)
        cells[self.present] = values
        return cells

    def gather(self, cells: np.ndarray) -> np.ndarray:
        """The opposite of `spread`: a value for each of `rows`."""
        return cells.ravel() if self.present.all() else cells[self.present]

    @cached_property
    def panel(self) -> Panel:
        role = self.spread(self.observations["role"].cat.codes.to_numpy(), -1)
        counts = self.spread("value")
        population = None
        if "population" in self.observations and MODELS[self.model].rates:
            population = self.spread("population")
            known = population > 0
            # A series with no population at all is fitted on its counts.
            population = np.where(known, population, np.where(known.any(1, keepdims=True), np.nan, PER))
            counts = np.where(np.isnan(population), np.nan, counts)
        if "holiday_factor" in self.observations:
            population = (PER if population is None else population) * self.spread("holiday_factor", 1.0)
        baseline = (role == ROLES.index("baseline")) & ~np.isnan(counts)
        monitored = role == ROLES.index("monitored")
        held_out = self.spread("held_out", True)
        searched = self.spread("searched", False)
        ahead = role == ROLES.index("predicted")
        return Panel(self.grid, counts, population, baseline, monitored, held_out, searched, ahead)


def batches(block: Tables, settings: Mortality) -> Iterator[Batch]:
    """The series that can be assessed, each from the start of its windows to their end. Call it after `baseline`."""
    series = block["series"]
    observations = block["observations"]
    sid = observations["sid"].to_numpy()
    number = observations["period"].to_numpy()
    windowed = np.flatnonzero(observations["role"].cat.codes.to_numpy() != ROLES.index("excluded"))
    starts = np.searchsorted(sid[windowed], series["sid"].to_numpy(), "left")
    stops = np.searchsorted(sid[windowed], series["sid"].to_numpy(), "right")
    usable = (series["reason"] == "").to_numpy() & (stops > starts)
    family = families(series)
    for frequency in sorted(set(series["frequency"][usable])):
        alike = np.flatnonzero(usable & (series["frequency"] == frequency).to_numpy())
        first_rows = windowed[starts[alike]]
        last_rows = windowed[stops[alike] - 1]
        groups = _group_by_span(number[first_rows], number[last_rows], family[alike])
        for group in np.unique(groups):
            first = first_rows[groups == group]
            last = last_rows[groups == group]
            numbers = np.arange(number[first].min(), number[last].max() + 1)
            present = (numbers >= number[first, None]) & (numbers <= number[last, None])
            rows = (
                slice(first[0], last[-1] + 1)
                if (first[1:] == last[:-1] + 1).all()
                else ((first - number[first])[:, None] + numbers)[present]
            )
            grid = PeriodGrid(frequency, settings.calendar, numbers)
            yield Batch(observations, alike[groups == group], settings.chosen_model, grid, present, rows)


def _group_by_span(first: np.ndarray, last: np.ndarray, family: np.ndarray) -> np.ndarray:
    """Number groups of whole families with like spans, so that one long series cannot make every other one long."""
    heads = np.flatnonzero(np.diff(family, prepend=-1))
    sizes = np.diff(heads, append=len(family))
    first = np.minimum.reduceat(first, heads).repeat(sizes)
    last = np.maximum.reduceat(last, heads).repeat(sizes)
    lengths = last - first + 1
    if (last.max() - first.min() + 1) * len(first) <= 3 * lengths.sum():
        return np.zeros(len(first), dtype=int)
    doublings = np.frexp(lengths)[1]
    return (first >> doublings) * 64 + doublings
