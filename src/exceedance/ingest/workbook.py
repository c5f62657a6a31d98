"""A worksheet's cells as the text that a reader sees in them."""

import operator
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice, zip_longest
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa

from exceedance.config.base import File
from exceedance.errors import InputError
from exceedance.ingest.column import Column
from exceedance.ingest.sheet import HEAD_ROWS, Sheet, header_among
from exceedance.text import folded, likely, quoted

MAX_UNPACKED_BYTES = 2**30
CONDITION = re.compile(r"\[(<=|>=|<|>|=)(-?\d*\.?\d+)\]")
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
#: What a number format says of a result, such as the "<" of "<"0.00 or the U of 0.0" U".
SHOWN_MARK = re.compile(r"[<>]|(?<![A-Za-z])(?:ND|UJ|U|J)(?![A-Za-z])")


def read_workbook(file: File, wanted: Sequence[str], name: str | None) -> Sheet:
    try:
        with file.path.open("rb") as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{file.name} unpacks to over {MAX_UNPACKED_BYTES >> 30} GiB.\nSave the sheet as CSV.")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            rows = list(_rows(_chosen(file, book.worksheets, wanted, name)))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, ValueError, OSError):
        raise InputError(f"{file.name} is not an xlsx workbook, or is damaged.\nSave it as .xlsx or CSV.") from None
    if not rows:
        raise InputError(f"{file.name} has an empty sheet.\nName the one with the data under sheet.")
    place = header_among([cells for _, cells in rows[:HEAD_ROWS]], wanted)[0]
    headers = rows[place][1]
    columns = []
    for header, *cells in zip_longest(*(cells[: len(headers)] for _, cells in rows[place:]), fillvalue=""):
        coded = pa.array(cells, pa.string()).dictionary_encode()
        columns.append(Column(header.strip(), coded.indices.to_numpy(), coded.dictionary))
    return Sheet(file.name, columns, np.array([line for line, _ in rows[place + 1 :]], dtype=np.int32))


def _chosen(file: File, sheets: list[Any], wanted: Sequence[str], name: str | None) -> Any:
    """The sheet named, or else the only one that holds the wanted headers or, with none wanted, a table."""
    if name:
        named = [sheet for sheet in sheets if folded(sheet.title) == folded(name)]
        if not named:
            raise InputError(f'{file.name} has no sheet "{name}".\n{likely(name, [each.title for each in sheets])}')
        return named[0]
    heads = [[cells for _, cells in islice(_rows(sheet), HEAD_ROWS)] for sheet in sheets]
    fits = [header_among(head, wanted)[1] or (sum(len(row) > 2 for row in head) > 3) / 2 for head in heads]
    best = [sheet for sheet, fit in zip(sheets, fits, strict=True) if fit == max(fits)]
    if len(best) > 1:
        titles = quoted([sheet.title for sheet in best])
        raise InputError(f"{file.name} has several sheets that could hold the data: {titles}.\nName one under sheet.")
    return best[0]


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with its number."""
    # Some programs record a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for line, row in enumerate(sheet.iter_rows(), start=1):
        cells = ["" if cell.value is None else _shown(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, cells


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat()
    if cell.data_type != "n":
        return str(value)
    text, form = repr(value).removesuffix(".0"), cell.number_format
    if set(form) == {"0"} and text.isdigit():
        return text.zfill(len(form))
    for condition, mark in _sections(form):
        if condition is None or COMPARISONS[condition[0]](value, condition[1]):
            return f"{mark}{text}" if mark in "<>" else f"{text} {mark}"
    return text


@lru_cache
def _sections(form: str) -> list[tuple[tuple[str, float] | None, str]]:
    """Each section of a number format: when it applies, and the mark that it adds. [] where none adds any."""
    sections: list[tuple[tuple[str, float] | None, str]] = []
    parts = form.split(";")
    for place, part in enumerate(parts):
        given, mark = CONDITION.search(part), SHOWN_MARK.search(re.sub(r"\[.*?\]|[_*].|\\", "", part))
        # With no conditions, the sections are for positive numbers, negative ones and zero.
        by_sign = (">" if len(parts) > 2 else ">=", "<", "=", "=")[min(place, 3)], 0.0
        usual = None if len(parts) == 1 or CONDITION.search(form) else by_sign
        sections.append(((given[1], float(given[2])) if given else usual, mark[0] if mark else ""))
    return sections if any(mark for _, mark in sections) else []
