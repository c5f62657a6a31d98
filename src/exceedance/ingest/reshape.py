"""Bring a sheet to one row per value: split packed keys, filter, and turn a wide table long."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from exceedance.config.reading import Across, Reading, Split
from exceedance.errors import InputError
from exceedance.ingest.column import Column
from exceedance.ingest.files import open_sheet, sheet_of
from exceedance.ingest.sheet import Sheet
from exceedance.text import folded

#: The name of a wide table's cells, where the config gives none.
VALUE = "value"
#: A name for the order of the rows, in a table that has no column of times.
ROW_NUMBER = "row number"
TOTAL = re.compile(r"(grand |sub-?)?(totals?|totale?n?|totalt|sum|summe|gesamt|i alt|average|mean):?")
FOOTNOTE = re.compile(
    r"(sources?|notes?|footnotes?|copyright|last updated?|extracted|generated)\b|[#*] |©", re.IGNORECASE
)
FOOTER_ROWS = 20


def sheets(settings: Reading, frame: pd.DataFrame | None = None) -> Iterator[Sheet]:
    """Each input, ready for its cells to be read."""
    if frame is not None:
        yield _reshaped(sheet_of(frame), settings)
    for file in settings.input:
        yield _reshaped(open_sheet(file, settings.headers(), settings.sheet), settings)


def value_name(settings: Reading) -> str:
    return getattr(settings.columns, "value", None) or VALUE


def is_total(text: str) -> bool:
    return bool(TOTAL.fullmatch(folded(text)))


def _reshaped(sheet: Sheet, settings: Reading) -> Sheet:
    sheet.private = getattr(settings, "individuals", False)
    skip_empty_rows(sheet)
    _skip_footer(sheet)
    if ROW_NUMBER in settings.columns.names() and not sheet.has(ROW_NUMBER):
        sheet.columns.append(Column.of(ROW_NUMBER, pd.Series(np.cumsum(sheet.kept))))
    if settings.split:
        _split(sheet, settings.split)
    across = settings.across and folded(settings.across.name)
    _filter(sheet, settings, [name for name in {**settings.where, **settings.skip} if folded(name) != across])
    if settings.across:
        sheet = _lengthened(sheet.rest(), settings, settings.across)
        _filter(sheet, settings, [name for name in {**settings.where, **settings.skip} if folded(name) == across])
    return sheet.rest()


def skip_empty_rows(sheet: Sheet) -> None:
    empty = sheet.kept.copy()
    for column in sheet.columns:
        if empty.any():
            empty &= column.blank()
    sheet.leave_out(empty, "")
    if not sheet.kept.any():
        raise InputError(f"{sheet.file} has no rows below its header.\nCheck that the export worked.")


def _skip_footer(sheet: Sheet) -> None:
    """A row at the foot that opens with a word such as Total or Source, which that column has nowhere else."""
    foot = np.arange(max(len(sheet.lines) - FOOTER_ROWS, 0), len(sheet.lines))
    worded = [column for column in sheet.columns[:3] if not column.is_numeric]
    for row in foot[sheet.kept[foot]].tolist():
        column = next((each for each in worded if each.text(row)), None)
        if column is None or not (is_total(text := column.text(row)) or FOOTNOTE.match(text)):
            continue
        if (alone := column.codes == column.codes[row]).sum() == 1:
            sheet.leave_out(alone, "a row of totals" if is_total(text) else "a note below the table")


def _split(sheet: Sheet, split: Split) -> None:
    packed = sheet[split.column]
    parts = [text.split(split.separator, len(split.into) - 1) for text in packed.words]
    sheet.columns[sheet.place(split.column) + 1 : sheet.place(split.column) + 1] = [
        replace(packed.rewritten(["".join(each[place : place + 1]) for each in parts]), name=name)
        for place, name in enumerate(split.into)
    ]


def _filter(sheet: Sheet, settings: Reading, names: list[str]) -> None:
    for name in names:
        column = sheet[name]
        for key, given in (("where", settings.where), ("skip", settings.skip)):
            if name in given:
                values = set(map(_comparable, given[name]))
                listed = np.array([_comparable(text) in values for text in column.words], dtype=bool)[column.codes]
                sheet.leave_out(listed if key == "skip" else ~listed, f"filtered out by {key}: {name}")


def _comparable(text: str) -> str:
    return re.sub(r"^(\d+)\.0+$", r"\1", folded(text))


def _lengthened(sheet: Sheet, settings: Reading, across: Across) -> Sheet:
    """ProUCL's d_ columns, which say whether the column of the same name was detected, go along with theirs."""
    first = sheet.place(across.first) if across.first else 0
    last = sheet.place(across.last) if across.last else len(sheet.columns) - 1
    first, last = sorted((first, last))
    named = [name for name in settings.headers() if name not in (across.first, across.last)]
    free = {id(column) for column in sheet.unnamed([*named, *(settings.split.into if settings.split else [])])}
    by_name = {folded(column.name): column for column in sheet.columns}
    detected = {name[2:]: column for name, column in by_name.items() if name[:2] == "d_" and name[2:] in by_name}
    free -= set(map(id, detected.values()))
    wide = [column for column in sheet.columns[first : last + 1] if id(column) in free]
    if not wide:
        raise InputError(f"{sheet.file} has no columns between across.first and across.last.\nCorrect them.")

    count, moved = len(sheet.lines), set(map(id, [*wide, *detected.values()]))
    rows, headers = np.tile(np.arange(count), len(wide)), pa.array([column.name for column in wide], pa.string())
    columns = [replace(column, codes=column.codes[rows]) for column in sheet.columns if id(column) not in moved]
    columns.append(Column(across.name, np.arange(len(wide), dtype=np.int32).repeat(count), headers))
    columns.append(Column.stacked(value_name(settings), wide))
    if detected:
        unsaid = Column("", np.zeros(count, dtype=np.int8), pa.array([""]))
        marks = [detected.get(folded(column.name), unsaid) for column in wide]
        columns.append(Column.stacked(f"d_{value_name(settings)}", marks))
    return replace(sheet, columns=columns, lines=sheet.lines[rows])
