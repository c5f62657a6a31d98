"""Look over a sheet's columns, to guess what each is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from exceedance.config.reading import Columns, Reading
from exceedance.core.text import words_of
from exceedance.ingest.column import Column, combinations, match_texts
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.ingest.timing.times import read_dates

#: A guess looks at this many rows, spread over the file.
SAMPLE = 5000
RESULT = (
    r"(?:nd)? ?[<>]? ?[-+]?[.,]?\d[\d.,' ]*(?:e[-+]?\d+)?(?: ?(?:±|\+/-) ?[\d.,]+)? ?[a-z*]{0,2}"
    r"|< ?[a-z]{2,3}|n\.?d\.?|bdl|not detected"
)
NO_VALUE = r"|:|na|n/a|\.+|-+|–|x|\*|ns|nm|suppressed"
#: Notes and misprints aside, this share of a column's cells must suit a role.
MOSTLY = 0.7


@dataclass
class Proposal:
    """An analysis's keys in order, and what the user must confirm: by key, or by `columns.ROLE`."""

    keys: dict[str, Any]
    doubts: dict[str, str] = field(default_factory=dict)

    def suggest(self, key: str, value: Any, doubt: str) -> None:
        self.keys[key] = value
        self.doubts[key] = doubt


class Survey:
    """A column that has been taken for one role is not offered for another."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.free = [column for column in sheet.columns if column.name]
        self._rows = np.unique(np.linspace(0, len(sheet.lines) - 1, SAMPLE).astype(int))

    def headed(self, *patterns: str, unless: str = "$^") -> list[Column]:
        """The free columns whose header matches, those of the first pattern first."""
        named = [(words_of(column.name), column) for column in self.free]
        return distinct(
            [
                column
                for pattern in patterns
                for name, column in named
                if re.search(pattern, name) and not re.search(unless, name)
            ]
        )

    def take(self, candidates: Sequence[Column]) -> str | None:
        """The first one's name, as a config gives it."""
        if not candidates:
            return None
        self.set_aside(candidates[:1])
        return self.name(candidates[0])

    def set_aside(self, columns: Sequence[Column]) -> None:
        self.free = without(self.free, columns)

    def name(self, column: Column) -> str:
        twins = [self.sheet.columns[place] for place in self.sheet.places(column.name)]
        number = next((place for place, twin in enumerate(twins, 1) if twin is column), 1)
        return " ".join(column.name.split()) + (f" #{number}" if len(twins) > 1 else "")

    def new_name(self, name: str) -> str:
        """A name for a column that `across` makes, which the sheet does not have already."""
        return f"{name} in header" if self.sheet.has(name) else name

    def numeric(self, columns: Sequence[Column]) -> list[Column]:
        """Those whose filled cells are mostly numbers or laboratory results."""
        return [column for column in columns if self.share(column, RESULT) > MOSTLY]

    def worded(self, columns: Sequence[Column]) -> list[Column]:
        return [column for column in without(columns, self.numeric(columns)) if not column.blank().all()]

    def share(self, column: Column, pattern: str) -> float:
        """Of the filled cells, those that match."""
        sample = column.take(self._rows)
        filled = ~match_texts(sample.texts, NO_VALUE)[sample.codes]
        return float(match_texts(sample.texts, pattern)[sample.codes][filled].sum() / max(filled.sum(), 1))

    def numbers(self, column: Column) -> np.ndarray:
        """Roughly, the numbers in the sampled cells."""
        sample = column.take(self._rows)
        matches = [re.match(r"\d+(\.\d+)?(e-?\d+)?", re.sub(r"[, '](?=\d{3})", "", text)) for text in sample.words]
        values = np.array([float(each[0]) if each else np.nan for each in matches])[sample.codes]
        return values[~np.isnan(values)]

    def kinds(self, column: Column) -> np.ndarray:
        """The kind of time in each sampled cell."""
        sample = column.take(self._rows)
        return kinds_of(sample.words)[sample.codes]

    def best_named(self, column: Column) -> Column:
        """Of the free columns that group the rows just as this one does, the one with names rather than codes."""
        count = len(column.distinct)
        twins = [
            other
            for other in self.free
            if len(other.distinct) == count and len(combinations([column.codes, other.codes])[1]) == count
        ]
        return max([column, *twins], key=_likeness_to_names) if count > 1 else column


def kinds_of(texts: Sequence[str]) -> np.ndarray:
    """Any order of day, month and year will do here."""
    column = Column("", np.arange(len(texts)), pa.array(texts, pa.string()))
    kinds = np.full(len(texts), Kind.UNREADABLE)
    for order in ("day-first", "month-first", "year-first"):
        times = read_dates(Sheet("", [], column.codes), column, Reading(columns=Columns(), dates=order))
        kinds = np.minimum(kinds, times.kind[times.column.codes])
    return kinds


def distinct(columns: Sequence[Column]) -> list[Column]:
    return list({id(column): column for column in columns}.values())


def without(columns: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    left_out = set(map(id, others))
    return [column for column in columns if id(column) not in left_out]


def _likeness_to_names(column: Column) -> tuple[bool, float]:
    has_words = np.mean([bool(re.search(r"[^\W\d_]{2}", text)) and not text.isupper() for text in column.words[:100]])
    return "name" in words_of(column.name).split(), float(has_words)
