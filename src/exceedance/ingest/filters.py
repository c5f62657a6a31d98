"""Apply `where` and `skip`, and notice when `where` loses data that it was meant to keep."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.reading import Reading, TimedColumns
from exceedance.core.cautions import Caution, are_retired
from exceedance.core.errors import InputError
from exceedance.core.text import fold
from exceedance.ingest.column import Column
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.ingest.timing.times import read_times

FILTERED = "filtered out by"


class Filters:
    """One reading's filters, and what they have met in its sheets so far."""

    def __init__(self, settings: Reading) -> None:
        self._settings = settings
        self.names = list({**settings.where, **settings.skip})
        self._kept_values: dict[str, set[str]] = {name: set() for name in settings.where}
        self._last_kept: list[Any] = []
        #: For each column and each of its values that `where` leaves out, its first time in each sheet.
        self._first_times: dict[tuple[str, str], list[Any]] = {}

    def apply(self, sheet: Sheet, names: list[str]) -> None:
        where = self._settings.where
        skip = self._settings.skip
        unwanted = {name: ~_is_listed(sheet[name], where[name]) for name in names if name in where}
        skipped = {name: _is_listed(sheet[name], skip[name]) for name in names if name in skip}
        if unwanted:
            rows = sheet.kept.copy()
            for is_skipped in skipped.values():
                rows &= ~is_skipped
            # Rows that are left out need not have times that can be read.
            with suppress(InputError):
                self._note_times(sheet, unwanted, rows)
        for name in names:
            for key, left_out in (("where", unwanted), ("skip", skipped)):
                if name in left_out:
                    sheet.leave_out(left_out[name], f"{FILTERED} {key}: {name}")

    def note_kept(self, sheet: Sheet) -> None:
        for name, values in self._kept_values.items():
            values.update(map(_comparable, sheet[name].words))

    def cautions(self) -> Iterator[Caution]:
        retired = getattr(self._settings, "retired", [])
        for name, wanted in self._settings.where.items():
            absent = [
                value
                for value, is_retired in zip(wanted, are_retired(wanted, retired), strict=True)
                if _comparable(value) not in self._kept_values[name] and not is_retired
            ]
            if absent:
                yield Caution("absent_value", {"column": name, "values": absent})
        for (name, value), times in self._first_times.items():
            if self._last_kept and min(times) > max(self._last_kept):
                yield Caution("renamed_value", {"column": name, "value": value})
                return

    def _note_times(self, sheet: Sheet, unwanted: dict[str, np.ndarray], rows: np.ndarray) -> None:
        """Where only deaths have rows, a value may turn up late by chance, and its time shows nothing."""
        columns = self._settings.columns
        if not isinstance(columns, TimedColumns) or sheet.private or getattr(self._settings, "absent", "") == "zero":
            return
        read = read_times(replace(sheet, dropped=[]), self._settings, columns)
        times = pd.Series(read.rows())
        rows = rows & read.column.spread(read.kind < Kind.BLANK)
        failures = np.sum(list(unwanted.values()), axis=0)
        if (kept := rows & (failures == 0)).any():
            self._last_kept.append(times[kept].max())
        for name, is_unwanted in unwanted.items():
            column = sheet[name]
            by_this_alone = rows & is_unwanted & (failures == 1)
            for code, first in times[by_this_alone].groupby(column.codes[by_this_alone]).min().items():
                # A value with a figure in it, such as a year or a season, may rightly start later.
                if not re.search(r"\d", value := column.words[code]):
                    self._first_times.setdefault((name, value), []).append(first)


def _is_listed(column: Column, values: list[str]) -> np.ndarray:
    wanted = set(map(_comparable, values))
    return column.each(lambda text: _comparable(text) in wanted, bool)


def _comparable(text: str) -> str:
    return re.sub(r"^(\d+)\.0+$", r"\1", fold(text))
