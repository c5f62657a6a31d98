"""Find a table's header among its first rows, and match the config's names to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from exceedance.core.errors import InputError
from exceedance.core.text import fold
from exceedance.ingest.column import Column

#: "Result #2" is the second column headed Result.
NUMBERED = re.compile(r"(.*?) ?#(\d{1,5})")
#: A title may take this many rows above the header.
HEAD_ROWS = 200
#: Under `sheet`, for every worksheet that has the columns, later ones included.
EVERY_SHEET = "all"
MAX_COLUMNS = 50_000
#: Where no name is known, the header is the first row with this share of the fullest row's cells, mostly distinct.
FULL_SHARE = 0.7
DISTINCT_SHARE = 0.6


@dataclass(frozen=True)
class Sought:
    """What is known of a table before its file is opened."""

    #: Names that the header holds, by which it is told from a title.
    names: Sequence[str] = ()
    sheets: Sequence[str] = ()
    header_lines: Sequence[int] = ()
    encoding: str | None = None


@dataclass(frozen=True)
class Header:
    #: For each column, its cell in each row of the header.
    cells: list[tuple[str, ...]]
    #: The line of its last row, and the filled rows above that.
    line: int
    above: dict[int, list[str]]
    #: How many of the names sought it holds.
    held: int

    @property
    def width(self) -> int:
        return len(self.cells)

    def over(self, columns: Sequence[Column]) -> list[Column]:
        """The columns under their names. One that has cells but no header is named by its place: "column 2"."""
        named = []
        for place, (column, cells) in enumerate(zip(columns, self.cells, strict=False), start=1):
            name = " ".join(filter(None, cells))
            if not name and not column.blank().all():
                name = f"column {place}"
            named.append(replace(column, name=name, headers=cells))
        return named


def find_header(file: str, rows: Mapping[int, Sequence[str]], sought: Sought) -> Header:
    """`rows` are the first ones, by their lines."""
    if not rows:
        return Header([], 0, {}, 0)
    wanted = {_bare(numbered[1] if (numbered := NUMBERED.fullmatch(name)) else name) or name for name in sought.names}
    lines = sorted(sought.header_lines) or [_likeliest_line(rows, wanted)]
    if lines[-1] > max(rows):
        raise InputError(f"{file} has no header on line {lines[-1]}.\nCorrect header, or leave it out.")
    levels = [[cell.strip() for cell in rows.get(line, ())] for line in lines]
    above = {line: [cell.strip() for cell in row] for line, row in rows.items() if line < lines[-1] and any(row)}
    return Header(_span_upper_cells(levels), lines[-1], above, _held([cell for row in levels for cell in row], wanted))


def places_of(name: str, headers: Sequence[str]) -> list[int]:
    """The columns that a name can mean: by case and spacing aside, else by letters and digits alone."""
    for simplified in (fold, _bare):
        wanted = simplified(name)
        if wanted and (places := [place for place, header in enumerate(headers) if simplified(header) == wanted]):
            return places
        if (numbered := NUMBERED.fullmatch(name)) and (places := places_of(numbered[1], headers)):
            return places[int(numbered[2]) - 1 :][:1]
    return []


def check_width(file: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(f"{file} has over {MAX_COLUMNS:,} columns.\nSave it with a row for each value.")


def _likeliest_line(rows: Mapping[int, Sequence[str]], wanted: set[str]) -> int:
    """The first row that holds the most of the names. Where none holds any, it is the first full row."""
    best_line = most_held = 0
    for line, row in rows.items():
        if most_held == len(wanted):
            break
        if (held := _held(row, wanted)) > most_held:
            best_line = line
            most_held = held
    if most_held:
        return best_line
    fullest = max(sum(bool(cell.strip()) for cell in row) for row in rows.values())
    for line, row in rows.items():
        filled = [cell for cell in row if cell.strip()]
        # The columns of keys, at the left, may have no header.
        unheaded = next((place for place, cell in enumerate(row) if cell.strip()), 0) if len(filled) > 2 else 0
        if len(filled) + unheaded > FULL_SHARE * fullest and len(set(filled)) > DISTINCT_SHARE * len(filled):
            return line
    return next(iter(rows))


def _held(row: Sequence[str], wanted: set[str]) -> int:
    return len(wanted.intersection(_bare(cell) or cell for cell in row))


def _span_upper_cells(levels: list[list[str]]) -> list[tuple[str, ...]]:
    """Each column's cells. An upper cell spans the empty ones to its right, as far as they have headers under them."""
    columns: list[tuple[str, ...]] = []
    for cells in zip_longest(*levels, fillvalue=""):
        first_filled = next((level for level, cell in enumerate(cells) if cell), 0)
        columns.append((*columns[-1][:first_filled], *cells[first_filled:]) if columns else cells)
    return columns


def _bare(name: str) -> str:
    return re.sub(r"[\s_.()-]", "", fold(name)).removeprefix("#")
