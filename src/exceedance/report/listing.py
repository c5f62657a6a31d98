"""Turn rows of a result table into a table for the page, a column at a time."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from exceedance.report import times, words
from exceedance.report.numbers import Rounded, interval, round_for_display, round_with_limits
from exceedance.report.parts import Cell, Table
from exceedance.report.view import View, marks
from exceedance.schema import COLUMN_NAMES

MOST_ROWS = 25


class Listing:
    """A column that the rows lack, or that is blank in all of them, is left out."""

    def __init__(
        self,
        view: View,
        rows: pd.DataFrame,
        most: int | None = MOST_ROWS,
        total: int | None = None,
        brief: bool = False,
    ) -> None:
        """A complete report shows every row, whatever `most` is, of any table that is not `brief`."""
        self.view = view
        self.rows = rows if most is None or (view.is_complete and not brief) else rows.head(most)
        self.total = total or len(rows)
        self.sids = self.rows["sid"].to_numpy() if "sid" in rows else None
        self.columns: list[tuple[str, str, list[Cell]]] = []

    def table(self, title: str, note: str = "", source: str = "") -> Table | None:
        if not (self.total and self.columns):
            return None
        headings, styles, cells = map(list, zip(*self.columns, strict=True))
        return Table(title, note, headings, styles, list(zip(*cells, strict=True)), self.total, source)

    def by_series(self, title: str, note: str = "") -> dict[int, Table]:
        """A table for each series, whose rows must lie together."""
        assert self.sids is not None
        tables = {}
        cuts = np.flatnonzero(np.diff(self.sids, prepend=-1, append=-1)).tolist()
        for start, stop in pairwise(cuts if self.columns else ()):
            own = ((heading, style, cells[start:stop]) for heading, style, cells in self.columns)
            headings, styles, cells = zip(*(each for each in own if any(cell.text for cell in each[2])), strict=True)
            rows = list(zip(*cells, strict=True))
            tables[int(self.sids[start])] = Table(title, note, list(headings), list(styles), rows, len(rows), "")
        return tables

    def add(self, heading: str, texts: Iterable[str], style: str = "text") -> Self:
        return self.cells(heading, [Cell(text) for text in texts], style)

    def series(self, heading: str = "Series") -> Self:
        if len(self.view.series) == 1 or self.sids is None:
            return self
        return self.cells(heading, [Cell(self.view.labels[sid], sid) for sid in self.sids.tolist()], "name")

    def each(self, heading: str, column: str, say: Callable[[Any], str], style: str = "number") -> Self:
        if not has(self.rows, column):
            return self
        return self.add(heading, ("" if pd.isna(value) else say(value) for value in self.rows[column].tolist()), style)

    def text(self, heading: str, column: str) -> Self:
        return self.each(heading, column, str, "text")

    def prose(self, heading: str, column: str) -> Self:
        return self.each(heading, column, str, "prose")

    def method(self) -> Self:
        return self.each("Method", "method", words.METHODS.__getitem__, "text")

    def outcome(self, heading: str, column: str) -> Self:
        return self.cells(heading, [badge(key) for key in self.rows.get(column, ())], "text")

    def time(self, heading: str, column: str = "time") -> Self:
        return self.add(heading, map(words.capital, self._when(column)), "time")

    def span(self, heading: str, start: str = "start", end: str = "end") -> Self:
        return self.add(heading, map(words.capital, map(times.between, self._when(start), self._when(end))), "time")

    def number(self, heading: str, column: str, places: Any = None, signed: bool = False, unit: str = "") -> Self:
        texts = self._rounded(column, places).texts(signed)
        return self.add(heading, (text and text + unit for text in texts), "number")

    def range(self, heading: str, lower: str, upper: str, places: Any = None, signed: bool = False) -> Self:
        ends = (self._rounded(column, places).texts(signed) for column in (lower, upper))
        return self.add(heading, map(interval, *ends), "number")

    def observed(self, heading: str = "Observed", suffix: str = "") -> Self:
        return self.add(heading, value_and_limits(self.rows, suffix)[0], "number")

    def limits(self, heading: str, suffix: str = "") -> Self:
        """The limits, with enough digits to show on which side the observed value lies."""
        return self.add(heading, map(interval, *value_and_limits(self.rows, suffix)[1:]), "number")

    def bounded(self, heading: str, standard_heading: str) -> Self:
        """Confidence limits and their standard, with enough digits to show on which side it lies."""
        standard, lower, upper = (
            each.texts()
            for each in round_with_limits(*(values(self.rows, name) for name in ("standard", "lower", "upper")))
        )
        self.add(heading, map(interval, lower, upper), "number")
        return self._standards(standard_heading, standard)

    def standard(self, heading: str, column: str = "standard") -> Self:
        return self._standards(heading, self._rounded(column, None).texts())

    def _standards(self, heading: str, ceilings: list[str]) -> Self:
        pairs = zip(self._rounded("standard_lower", None).texts(), ceilings, strict=True)
        return self.add(heading, (interval(floor, ceiling) if floor else ceiling for floor, ceiling in pairs), "number")

    def _rounded(self, column: str, places: Any) -> Rounded:
        return round_for_display(values(self.rows, column), places)

    def _when(self, column: str) -> list[str]:
        return self.view.when(self.rows[column].to_numpy(), self.sids) if has(self.rows, column) else []

    def cells(self, heading: str, cells: list[Cell], style: str) -> Self:
        if any(cell.text for cell in cells):
            self.columns.append((heading, style, cells))
        return self


def has(rows: pd.DataFrame, column: str) -> bool:
    """Only some analyses have some columns. One that no table declares is a mistake, and must not give a blank."""
    if column not in rows and column not in COLUMN_NAMES and len(rows):
        raise KeyError(column)
    return column in rows


def values(rows: pd.DataFrame, column: str) -> np.ndarray:
    return rows[column].to_numpy(float, na_value=np.nan) if has(rows, column) else np.full(len(rows), np.nan)


def value_and_limits(rows: pd.DataFrame, suffix: str = "") -> tuple[list[str], list[str], list[str]]:
    """The observed values and their lower and upper limits, as text."""
    shown = round_with_limits(*(values(rows, name + suffix) for name in ("observed", "lower", "upper")))
    observed, lower, upper = (each.texts() for each in shown)
    for column, pattern in (("nondetect", "<{}"), ("above_range", ">{}"), ("estimated", "{} J")):
        for row in np.flatnonzero(marks(rows, column)):
            observed[row] = pattern.format(observed[row]) if observed[row] else "not detected"
    for row in np.flatnonzero(values(rows, "hidden") > 0):
        observed[row] = observed[row] and f"about {observed[row]}"
    for row in np.flatnonzero(marks(rows, "suppressed")):
        observed[row] = observed[row] or "suppressed"
    return observed, lower, upper


def badge(key: Any) -> Cell:
    if not isinstance(key, str) or not key:
        return Cell("")
    text, tone = words.outcome(key)
    return Cell(text, tone=tone)
