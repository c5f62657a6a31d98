"""Look over a sheet's columns, to guess what each is for."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from exceedance.config.reading import Columns, Reading
from exceedance.ingest.column import Column, matching
from exceedance.ingest.dates import Kind
from exceedance.ingest.sheet import Sheet, places_of
from exceedance.ingest.times import read_dates

#: A guess looks at this many rows, spread over the file.
SAMPLE = 5000
RESULT = r"(?:nd)? ?[<>]? ?[-+]?[.,]?\d[\d.,' ]*(?:e[-+]?\d+)? ?[a-z]{0,2}|nd|bdl|not detected"
LATER_DATE = r"report|releas|vintage|regist|anal|anl|prep|receiv|birth|constr|as of"


@dataclass
class Proposal:
    """An analysis's keys in order, and what the user must confirm about some of them."""

    keys: dict[str, Any]
    doubts: dict[str, str] = field(default_factory=dict)


class Survey:
    """A column that has been taken for one role is not offered for another."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.free = sheet, [column for column in sheet.columns if column.name]
        self._rows = np.unique(np.linspace(0, len(sheet.lines) - 1, SAMPLE).astype(int))

    def headed(self, *patterns: str, unless: str = "$^") -> list[Column]:
        """The free columns whose header matches, those of the first pattern first."""
        named = [(words_of(column.name), column) for column in self.free]
        found = [
            column
            for pattern in patterns
            for name, column in named
            if re.search(pattern, name) and not re.search(unless, name)
        ]
        return list({id(column): column for column in found}.values())

    def take(self, candidates: list[Column]) -> str | None:
        """The first one's name, as a config gives it."""
        if not candidates:
            return None
        self.free = [column for column in self.free if column is not candidates[0]]
        return self.name(candidates[0])

    def name(self, column: Column) -> str:
        twins = [self.sheet.columns[at] for at in places_of(column.name, [each.name for each in self.sheet.columns])]
        number = next((place for place, twin in enumerate(twins, 1) if twin is column), 1)
        return " ".join(column.name.split()) + (f" #{number}" if len(twins) > 1 else "")

    def numeric(self, columns: list[Column]) -> list[Column]:
        """Those whose filled cells are mostly numbers or laboratory results."""
        return [column for column in columns if self.share(column, RESULT) > 0.7]

    def share(self, column: Column, pattern: str) -> float:
        sample = column.take(self._rows)
        filled = ~matching(sample.texts, "|:|na")[sample.codes]
        return float(matching(sample.texts, pattern)[sample.codes][filled].sum() / max(filled.sum(), 1))

    def kinds(self, column: Column) -> np.ndarray:
        """The kind of time in each sampled cell."""
        lines = self.sheet.lines[self._rows]
        return kinds_of(column.take(self._rows), replace(self.sheet, lines=lines))

    def dated(self) -> list[Column]:
        """The free columns of dates or periods, the likeliest first. Bare numbers need a header that says so."""
        hinted = self.headed(
            "sampl.*(date|dt|time)|collect|death.*date|date.*death", "date|dato|datum", "time|week|month|period|day|dt"
        )
        found = []
        for column in {id(each): each for each in [*hinted, *self.free]}.values():
            plausible = any(column is each for each in hinted) or self.share(column, r"[\d.,]*") < 0.5
            if plausible and (self.kinds(column) < Kind.YEARLY).mean() > 0.8:
                found.append(column)
        return sorted(found, key=lambda column: bool(re.search(LATER_DATE, words_of(column.name))))

    def time(self) -> tuple[dict[str, str], dict[str, str]]:
        """The roles that give the time, and any key that says how to read it."""
        if name := self.take(self.dated()):
            return {"time": name}, {}
        years = self.headed(r"\b(year|yr|jahr|år|aar|année|annee|año|ano)\b", "")
        years = [column for column in years if self.share(column, r"(1[6-9]|20)\d\d(\.0)?") > 0.9]
        if years and (year := self.take(years)):
            kinds = [column for column in self.free if self.share(column, "weekly|monthly|quarterly") > 0.9]
            if kinds and (numbers := [column for column in self.free if self.share(column, r"[0-5]?\d") == 1]):
                return {"year": year, "period": str(self.take(numbers)), "frequency": str(self.take(kinds))}, {}
            for role, pattern in (
                ("week", "week|wk|woche|uge|uke|semaine"),
                ("month", "month|monat|mois"),
                ("quarter", "quarter"),
            ):
                if part := self.take(self.headed(pattern)):
                    day = role == "month" and self.take(self.headed(r"^day$"))
                    return {"year": year, role: part} | ({"day": day} if day else {}), {}
            return {"year": year}, {}
        for column in self.free:
            if self.share(column, r"\D*(19|20)\d\d\D?[0-5]\d") > 0.9 and (
                coded := re.fullmatch(r"(\D*)\d{4}(\D?)\d\d", column.text(len(column.codes) // 2))
            ):
                part = "week" if self.share(column, r".*(0\d|1[0-2])") < 0.9 else "month"
                return {"time": str(self.take([column]))}, {"time_pattern": f"{coded[1]}{{year}}{coded[2]}{{{part}}}"}
        return {}, {}


def kinds_of(column: Column, sheet: Sheet) -> np.ndarray:
    """Either order of day and month will do here."""
    found = [
        read_dates(sheet, column, Reading(columns=Columns(), dates=order)) for order in ("day-first", "month-first")
    ]  # type: ignore[arg-type]
    return np.minimum(*(each.kind[each.column.codes] for each in found))


def words_of(header: str) -> str:
    """A header as lower-case words: "WellName" and "well_name" are both "well name"."""
    return " ".join(re.split(r"[\s_.\-/()]+", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", header).casefold())).strip()
