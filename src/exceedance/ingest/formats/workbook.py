"""The worksheets of an .xlsx, .xls or .ods file, as the text that a reader sees in them."""

import io
import re
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from exceedance.core.errors import InputError
from exceedance.core.text import fold, likely
from exceedance.ingest.column import Column
from exceedance.ingest.formats.cell_formats import shown_cells, traits_of
from exceedance.ingest.formats.header import EVERY_SHEET, HEAD_ROWS, Header, Sought, find_header
from exceedance.ingest.sheet import SeveralSheets, Sheet

YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
DAYS_FROM_1900_TO_1904 = 1462


@dataclass
class Worksheet:
    title: str
    #: The values of the rows that hold any, and their lines.
    cells: np.ndarray
    lines: np.ndarray

    def header(self, file: str, sought: Sought) -> Header:
        rows = zip(self.lines[:HEAD_ROWS].tolist(), self.cells, strict=False)
        return find_header(file, {line: [_text(cell) for cell in row] for line, row in rows}, sought)

    @cached_property
    def numbers(self) -> int:
        """How many cells hold a digit, judged from the first rows: many in a table, and few in a page of notes."""
        head = self.cells[:HEAD_ROWS]
        in_head = sum(bool(re.match(r"[<> ]*\d", _text(cell))) for cell in head.ravel())
        return round(in_head * len(self.cells) / max(len(head), 1))


class Workbook:
    def __init__(self, file: str, data: bytes) -> None:
        self._data = data
        self.traits = traits_of(file, data)
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        self.titles = [each.name for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        self._read: dict[str, Worksheet] = {}

    def __getitem__(self, title: str) -> Worksheet:
        if title not in self._read:
            self._read[title] = self._worksheet(title)
        return self._read[title]

    def _worksheet(self, title: str) -> Worksheet:
        sheet = self._book.get_sheet_by_name(title, load_merged_cells=self.traits.records_merges)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        shown = shown_cells(self._data, title, self.traits)
        width = len(rows[0]) if rows else 0
        shape = np.max([(len(rows), width), *((row + 1, column + 1) for row, column in shown)], axis=0)
        cells = np.full(shape, "", dtype=object)
        if rows:
            cells[: len(rows), :width] = rows
        for stored, text in self.traits.without_footnotes.items():
            cells[cells == stored] = text
        for place, text in shown.items():
            cells[place] = text
        lines = np.flatnonzero((cells != "").any(axis=1))
        if self.traits.records_merges:
            for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                if top < len(cells) and left < width and _is_key(cells[top, left]):
                    cells[top : bottom + 1, left] = cells[top, left]
        return Worksheet(title, cells[lines], (lines + 1).astype(np.int32))


def read_workbook(file: str, data: bytes, sought: Sought) -> list[Sheet]:
    try:
        book = _open_book(file, data)
        chosen = _named_sheets(file, book, sought) if sought.sheets else _likeliest(file, book, sought)
    except InputError:
        raise
    except (CalamineError, KeyError, SyntaxError, ValueError, OSError):
        raise InputError(f"{file} is not a workbook, or is damaged.\nSave it as .xlsx or CSV.") from None
    shift = DAYS_FROM_1900_TO_1904 if book.traits.counts_from_1904 else 0
    return [_sheet(f"{file} [{each.title}]" if len(chosen) > 1 else file, each, sought, shift) for each in chosen]


@lru_cache(maxsize=1)
def _open_book(file: str, data: bytes) -> Workbook:
    """`init` tries several readings of one workbook."""
    return Workbook(file, data)


def _named_sheets(file: str, book: Workbook, sought: Sought) -> list[Worksheet]:
    titles = {fold(title): title for title in book.titles}
    if list(sought.sheets) == [EVERY_SHEET] and EVERY_SHEET not in titles:
        return _holding_the_most(file, [book[title] for title in book.titles], sought)
    for name in sought.sheets:
        if fold(name) not in titles:
            raise InputError(f'{file} has no sheet "{name}".\n{likely(name, book.titles)}')
    return [book[titles[fold(name)]] for name in sought.sheets]


def _holding_the_most(file: str, sheets: list[Worksheet], sought: Sought) -> list[Worksheet]:
    """The tables whose headers hold the most of the names sought."""
    sheets = [sheet for sheet in sheets if sheet.numbers] or sheets[:1]
    held = [sheet.header(file, Sought(sought.names)).held for sheet in sheets] if len(sheets) > 1 else [0] * len(sheets)
    return [sheet for sheet, names in zip(sheets, held, strict=True) if names == max(held)]


def _likeliest(file: str, book: Workbook, sought: Sought) -> list[Worksheet]:
    """The sheet that holds the most of the names sought. Of several, all are read where there is one for each year."""
    best = _holding_the_most(file, [book[title] for title in book.titles], sought)
    if len(best) < 2:
        return best
    headers = {sheet.title: sheet.header(file, Sought(sought.names)) for sheet in best}
    most_held = headers[best[0].title].held
    fullest = max(best, key=lambda sheet: sheet.numbers)
    years = [sheet for sheet in best if YEAR.sub("YEAR", sheet.title) == YEAR.sub("YEAR", fullest.title)]
    if len(years) == len(best) or (len(years) > 1 and not most_held):
        return years
    alike = [sheet.title for sheet in best if headers[sheet.title].cells == headers[fullest.title].cells]
    by_size = [sheet.title for sheet in sorted(best, key=lambda sheet: -sheet.numbers)]
    raise SeveralSheets(file, alike if len(alike) > 1 else by_size, are_alike=len(alike) > 1)


def _sheet(file: str, worksheet: Worksheet, sought: Sought, serial_shift: int) -> Sheet:
    if not len(worksheet.lines):
        raise InputError(f"{file} has an empty sheet.\nName the one with the data under sheet.")
    header = worksheet.header(file, sought)
    below = worksheet.lines > header.line
    return Sheet(
        file,
        header.over([_column(cells) for cells in worksheet.cells[below].T]),
        worksheet.lines[below],
        title=worksheet.title,
        header_line=header.line,
        above=header.above,
        serial_shift=serial_shift,
    )


def _column(cells: np.ndarray) -> Column:
    codes, distinct = pd.factorize(cells)
    texts = [_text(cell) for cell in distinct]
    return Column("", codes, pa.array(texts, pa.string())).rewritten(texts)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(cell, date):
        return cell.isoformat()
    return cell.value if isinstance(cell, CellError) else str(cell)


def _is_key(cell: Any) -> bool:
    """A cell merged downward names each of its rows. A count or a result does not, as it would be taken twice."""
    text = _text(cell)
    return isinstance(cell, date) or bool(YEAR.fullmatch(text)) or not re.fullmatch(r"[<> ]*[\d.,]+ ?\w?", text)
