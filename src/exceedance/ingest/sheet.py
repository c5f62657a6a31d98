"""One table of a user's, with the line that each row came from and the reason for each row that is left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from exceedance.errors import InputError
from exceedance.ingest.column import Column
from exceedance.text import folded, likely, quoted

#: "Result #2" is the second column headed Result.
NUMBERED = re.compile(r"(.*?) ?#(\d{1,5})")
#: A title may take this many rows above the header.
HEAD_ROWS = 200
MAX_COLUMNS = 50_000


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

    def __post_init__(self) -> None:
        self.kept = np.ones(len(self.lines), dtype=bool)

    def __getitem__(self, name: str) -> Column:
        return self.columns[self.place(name)]

    def place(self, name: str) -> int:
        headers = [column.name for column in self.columns]
        places = places_of(name, headers)
        if not places:
            known = [header for header in headers if header]
            remedy = "Name a column as its header does." if self.private else likely(name, known)
            raise InputError(f'{self.file} has no column "{name}".\n{remedy}')
        if len(places) > 1:
            raise InputError(
                f'{self.file} has {len(places)} columns headed "{name}".\n'
                f'Say which, as "{name} #1" or "{name} #2", in quotes.'
            )
        return places[0]

    def has(self, name: str) -> bool:
        return bool(places_of(name, [column.name for column in self.columns]))

    def unnamed(self, names: Sequence[str]) -> list[Column]:
        """The columns with a header that the config makes no use of."""
        headers = [column.name for column in self.columns]
        used = {place for name in names for place in places_of(name, headers)}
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
        return Sheet(self.file, columns, self.lines[self.kept], self.separator, self.private, self.dropped)

    def refuse(self, rows: np.ndarray, column: Column, problem: str, remedy: str) -> None:
        """Stop at the first of these rows that is still kept."""
        if (rows := rows & self.kept).any():
            others = int(rows.sum()) - 1
            more = f" Rows with this fault: {others + 1:,}." if others else ""
            self.stop(int(rows.argmax()), column, f"{problem}.{more}", remedy)

    def stop(self, row: int, column: Column, problem: str, remedy: str) -> NoReturn:
        cell = "the cell" if self.private or not column.text(row) else quoted([column.text(row)])
        place = f"{self.file}, line {self.lines[row]}"
        raise InputError(f"{place}: {cell} in column {quoted([column.name])} {problem}\n{remedy}")


def places_of(name: str, headers: Sequence[str]) -> list[int]:
    """The columns that a name can mean: by case and spacing aside, else by letters and digits alone."""
    for simplified in (folded, _bare):
        wanted = simplified(name)
        if wanted and (places := [place for place, header in enumerate(headers) if simplified(header) == wanted]):
            return places
        if (numbered := NUMBERED.fullmatch(name)) and (places := places_of(numbered[1], headers)):
            return places[int(numbered[2]) - 1 :][:1]
    return []


def header_among(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> tuple[int, int]:
    """The row of headers, and how many of the wanted names it holds. Holding none, it is the first full row."""
    names = {_bare(numbered[1] if (numbered := NUMBERED.fullmatch(name)) else name) or name for name in wanted}
    best = 0, 0
    for place, row in enumerate(rows):
        if (held := len(names.intersection(_bare(cell) or cell for cell in row))) > best[1]:
            best = place, held
        if best[1] == len(names):
            break
    if best[1]:
        return best
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    fullest = max(map(len, filled), default=0)
    full = (place for place, row in enumerate(filled) if len(row) > 0.7 * fullest and len(set(row)) > 0.6 * len(row))
    return next(full, 0), 0


def check_width(file: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{file} has over {MAX_COLUMNS:,} columns.\nSave it with a row for each value.")


def _bare(name: str) -> str:
    return re.sub(r"[\s_.()-]", "", folded(name))
