"""Bring a sheet to one row per value: split packed keys, filter, and turn a wide table long."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from exceedance.config.reading import Reading, Split
from exceedance.core.errors import InputError
from exceedance.core.text import fold, is_total
from exceedance.ingest.column import Column, match_texts
from exceedance.ingest.filters import Filters
from exceedance.ingest.formats import shared
from exceedance.ingest.formats.cell_formats import UNSAVED
from exceedance.ingest.formats.files import open_sheets, sheet_of
from exceedance.ingest.formats.header import Sought
from exceedance.ingest.sheet import COMMENT, FOOTNOTE, Sheet
from exceedance.ingest.wide import lengthen

#: The name of a wide table's cells, where the config gives none.
VALUE = "value"
#: Names for what a table may have no column for: the order of its rows, and the name of its worksheet.
ROW_NUMBER = "row number"
SHEET_NAME = "sheet"
#: In the RDB format, the row under the header gives each column's width and type.
COLUMN_FORMAT = re.compile(r"\d+[sdn]")
FOOTNOTE_OPENING = re.compile(
    r"(sources?|notes?|footnotes?|copyright|last updated?|extracted|generated)\b|[#*] |©", re.IGNORECASE
)
FOOTER_ROWS = 20
#: A second header is known by repeating the name of one of the first so many columns.
HEADER_CLUES = 3


def sheets(settings: Reading, frame: pd.DataFrame | None = None, filters: Filters | None = None) -> Iterator[Sheet]:
    """Each input, ready for its cells to be read. A caller who gives `filters` can then ask what they met."""
    filters = filters or Filters(settings)
    if frame is not None:
        yield _reshape(sheet_of(frame), settings, filters)
    for file in settings.input:
        sought = Sought(settings.headers(), settings.sheet, settings.header, settings.encoding)
        for sheet in shared.once(open_sheets, file, sought):
            yield _reshape(sheet, settings, filters)


def value_name(settings: Reading) -> str:
    return getattr(settings.columns, "value", None) or VALUE


def _reshape(sheet: Sheet, settings: Reading, filters: Filters) -> Sheet:
    sheet.private = getattr(settings, "individuals", False)
    skip_empty_rows(sheet)
    skip_margins(sheet)
    for name in settings.fill_down:
        sheet.columns[sheet.place(name)] = sheet[name].filled_down()
    named = set(map(fold, settings.headers()))
    if ROW_NUMBER in named and not sheet.has(ROW_NUMBER):
        sheet.columns.append(Column.of(ROW_NUMBER, pd.Series(np.cumsum(sheet.kept))))
    if SHEET_NAME in named and sheet.title and not sheet.has(SHEET_NAME):
        sheet.columns.append(Column.constant(SHEET_NAME, sheet.title, len(sheet.lines)))
    if settings.split:
        _split(sheet, settings.split)
    from_headers = set(map(fold, settings.across.name if settings.across else ()))
    filters.apply(sheet, [name for name in filters.names if fold(name) not in from_headers])
    if settings.across:
        sheet = lengthen(sheet.rest(), settings, settings.across, value_name(settings))
        filters.apply(sheet, [name for name in filters.names if fold(name) in from_headers])
    if sheet.title:
        _refuse_unsaved_formulas(sheet, [*settings.columns.names(), value_name(settings)])
    sheet = sheet.rest()
    filters.note_kept(sheet)
    return sheet


def _refuse_unsaved_formulas(sheet: Sheet, names: list[str]) -> None:
    for column in (sheet[name] for name in names if sheet.has(name)):
        remedy = "Open the workbook in a spreadsheet program and save it, which works the formulas out."
        unsaved = column.spread(match_texts(column.texts, UNSAVED))
        sheet.refuse(unsaved, column, "is a formula with no stored value", remedy)


def skip_empty_rows(sheet: Sheet) -> None:
    empty = sheet.kept.copy()
    for column in sheet.columns:
        if empty.any():
            empty &= column.blank()
    sheet.leave_out(empty, "")
    if not sheet.kept.any():
        raise InputError(f"{sheet.file} has no rows below its header.\nCheck that the export worked.")


def skip_margins(sheet: Sheet) -> None:
    """Leave out what stands between the header and the data, or below the data."""
    if len(sheet.columns) > 1 and all(COLUMN_FORMAT.fullmatch(column.text(0)) for column in sheet.columns):
        sheet.leave_out(np.arange(len(sheet.lines)) == 0, "a row of column formats")
    if sheet.columns and not sheet.columns[0].is_numeric:
        sheet.leave_out(sheet.columns[0].spread(match_texts(sheet.columns[0].texts, r"# \D.*|#")), COMMENT)
    _skip_footer(sheet)
    _refuse_other_headers(sheet)
    _skip_repeated_headers(sheet)


def _refuse_other_headers(sheet: Sheet) -> None:
    """A block that is pasted below under a header of its own may have other units, or its columns in another order."""
    worded = [column for column in sheet.columns if not column.is_numeric and column.is_headed]
    for column in worded[:HEADER_CLUES]:
        repeats = match_texts(column.texts, re.escape(column.name))
        for row in np.flatnonzero(column.spread(repeats))[:FOOTER_ROWS].tolist() if repeats.any() else ():
            differing = [each for each in worded if each.text(row) and fold(each.text(row)) != fold(each.name)]
            if differing and not any(re.match(r"[<>]?\d", each.text(row)) for each in sheet.columns):
                remedy = "Save that block as a file of its own, or give it the same columns and units as the first."
                sheet.stop(row, differing[0], "stands in a second header, which differs from the first.", remedy)


def _skip_repeated_headers(sheet: Sheet) -> None:
    """As where each week's export is added to the end of one file."""
    repeats = sheet.kept.copy()
    for column in sheet.columns:
        if column.is_numeric or not repeats.any():
            return
        if column.is_headed:
            repeats &= column.spread(match_texts(column.texts, re.escape(column.name)))
    sheet.leave_out(repeats, "the header again")


def _skip_footer(sheet: Sheet) -> None:
    """A row at the foot that opens with a word such as Total or Source, which that column has nowhere else."""
    foot = np.arange(max(len(sheet.lines) - FOOTER_ROWS, 0), len(sheet.lines))
    worded = [column for column in sheet.columns[:3] if not column.is_numeric]
    for row in foot[sheet.kept[foot]].tolist():
        column = next((each for each in worded if each.text(row)), None)
        if column is None or not (is_total(text := column.text(row)) or FOOTNOTE_OPENING.match(text)):
            continue
        if (alone := column.codes == column.codes[row]).sum() == 1:
            sheet.leave_out(alone, "a row of totals" if is_total(text) else FOOTNOTE)


def _split(sheet: Sheet, split: Split) -> None:
    packed = sheet[split.column]
    parts = [text.split(split.separator, len(split.into) - 1) for text in packed.words]
    sheet.columns[sheet.place(split.column) + 1 : sheet.place(split.column) + 1] = [
        replace(packed.rewritten(["".join(each[place : place + 1]) for each in parts]), name=name)
        for place, name in enumerate(split.into)
    ]
