"""One table of a user's, with the line that each row came from and the reason for each row that is left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from exceedance.core.errors import InputError
from exceedance.core.text import likely, quoted
from exceedance.ingest.column import Column
from exceedance.ingest.formats.header import places_of

#: Why a line is left out that holds no data at all. More of them than in the last issue may be data that was misread.
NOT_DATA = "not a row of data: a note, a heading or units"
COMMENT = "a comment"
FOOTNOTE = "a note below the table"
EMPTY = "no value, and no known time"
NOTES = (NOT_DATA, COMMENT, FOOTNOTE, EMPTY)


class SeveralSheets(InputError):
    """`titles` are the sheets, or the files in a zip file, that could hold the data, the fullest first."""

    def __init__(self, file: str, titles: list[str], are_alike: bool = False) -> None:
        super().__init__(
            f"{file} has several sheets that could hold the data: {quoted(titles)}.\nName one or more under sheet."
        )
        self.titles = titles
        self.are_alike = are_alike


@dataclass
class Sheet:
    file: str
    columns: list[Column]
    lines: np.ndarray
    #: "" where the cells have types, as in a workbook.
    separator: str = ""
    #: Whether the rows are about individuals, so that no message may show a cell.
    private: bool = False
    #: The lines left out, under each reason.
    dropped: list[tuple[str, np.ndarray]] = field(default_factory=list)
    #: The name of the worksheet.
    title: str = ""
    #: The line of the header's last row, and the filled rows above it, by their lines.
    header_line: int = 1
    above: dict[int, list[str]] = field(default_factory=dict)
    #: What to add to a date's serial number, in a workbook that counts from 1904.
    serial_shift: int = 0

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.lines), dtype=bool)

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.place(name)]

    def place(self, name: str) -> int:
        places = self.places(name)
        if not places:
            known = [column.name for column in self.columns if column.name]
            remedy = "Name a column as its header does." if self.private else likely(name, known)
            raise InputError(f'{self.file} has no column "{name}".\n{remedy}')
        if len(places) > 1:
            raise InputError(
                f'{self.file} has {len(places)} columns headed "{name}".\n'
                f'Say which, as "{name} #1" or "{name} #2", in quotes.'
            )
        return places[0]

    def places(self, name: str) -> list[int]:
        """Under a header of several rows, a column also answers to its cell in any one of them."""
        places = places_of(name, [column.name for column in self.columns])
        for level in range(1, max((len(column.headers) for column in self.columns), default=0) + 1):
            places = places or places_of(name, ["".join(each.headers[-level:][:1]) for each in self.columns])
        return places

    def has(self, name: str) -> bool:
        return bool(self.places(name))

    def unnamed(self, names: Sequence[str]) -> list[Column]:
        """The columns that the config makes no use of."""
        used = {place for name in names for place in self.places(name)}
        return [column for place, column in enumerate(self.columns) if place not in used and column.name]

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        """With no reason, the rows hold nothing and are not listed."""
        if (rows := rows & self.kept).any():
            self.kept &= ~rows
            if reason:
                self.dropped.append((reason, self.lines[rows]))

    def rest(self) -> "Sheet":
        """The rows still kept."""
        if self.kept.all():
            return self
        columns = [column.take(self.kept) for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[self.kept])

    def refuse(self, rows: np.ndarray, column: Column, problem: str, remedy: str, key: str = "") -> None:
        """Stop at the first of these rows that is still kept."""
        if (rows := rows & self.kept).any():
            others = int(rows.sum()) - 1
            more = f" Rows with this fault: {others + 1:,}." if others else ""
            self.stop(int(rows.argmax()), column, f"{problem}.{more}", remedy, key)

    def stop(self, row: int, column: Column, problem: str, remedy: str, key: str = "") -> NoReturn:
        cell = "the cell" if self.private or not column.text(row) else quoted([column.text(row)])
        place = f"{self.file}, line {self.lines[row]}"
        raise InputError(f"{place}: {cell} in column {quoted([column.name])} {problem}\n{remedy}", key)
