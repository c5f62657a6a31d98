"""Open a file for `init`, and propose the keys that say where its table is."""

import re
from dataclasses import replace

import numpy as np

from exceedance.config.base import File
from exceedance.core.text import quoted
from exceedance.ingest.column import Column
from exceedance.ingest.formats.files import open_sheets
from exceedance.ingest.formats.header import EVERY_SHEET, Sought
from exceedance.ingest.laboratory.qualifiers import holds_only_marks
from exceedance.ingest.reshape import SHEET_NAME, skip_empty_rows, skip_margins
from exceedance.ingest.sheet import SeveralSheets, Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.init.survey import RESULT, Proposal, kinds_of

#: A row of dates is looked for this far below the first full row, and a row of wells this far from it.
HEADER_REACH = 6
FEWEST_DATES = 3
WELL_LABEL = re.compile(r"well|location|station|\bloc\b|borehole|point", re.IGNORECASE)
#: A key that is written once for each group is empty on at least this share of the rows, and among the first columns.
EMPTY_SHARE = 0.4
KEY_COLUMNS = 4


def table_in(file: File, sought: Sought, proposal: Proposal) -> Sheet:
    """The rows of data, with the sheets that are alike stacked under one header."""
    try:
        sheets = open_sheets(file, sought)
    except SeveralSheets as several:
        chosen = several.titles if several.are_alike else several.titles[:1]
        doubt = (
            f"{quoted(chosen, 6)} have the same columns"
            if several.are_alike
            else f"the others are {quoted(several.titles[1:], 6)}"
        )
        proposal.suggest("sheet", EVERY_SHEET if several.are_alike else chosen[0], doubt)
        sought = replace(sought, sheets=chosen)
        sheets = open_sheets(file, sought)
    if lines := _header_lines(sheets[0]):
        proposal.suggest("header", lines, "the header is on these lines")
        sheets = open_sheets(file, replace(sought, header_lines=lines))
    return _stacked([_rows_of_data(sheet) for sheet in sheets])


def filled_down(sheet: Sheet) -> list[str]:
    """Fill in the keys that are written only on the first row of each group, and return their names."""
    names = []
    for place, column in enumerate(sheet.columns[:KEY_COLUMNS]):
        blank = column.blank()
        is_key = not any(re.fullmatch(RESULT, text) and not re.fullmatch(r"\d{4}", text) for text in column.words[:50])
        if is_key and not blank[:3].all() and blank.mean() >= EMPTY_SHARE and not holds_only_marks(column):
            sheet.columns[place] = column.filled_down()
            names.append(column.name)
    return names


def _rows_of_data(sheet: Sheet) -> Sheet:
    skip_empty_rows(sheet)
    skip_margins(sheet)
    if len(sheet.columns) > 2:
        filled = sum((~column.blank()).astype(np.int16) for column in sheet.columns)
        if np.any(filled > 1):
            sheet.leave_out(np.asarray(filled == 1), "a note")
    return sheet.rest()


def _stacked(sheets: list[Sheet]) -> Sheet:
    first = sheets[0]
    if len(sheets) == 1:
        return first
    columns = []
    for place, column in enumerate(first.columns):
        parts = [sheet.columns[place] for sheet in sheets if place < len(sheet.columns)]
        if len(parts) == len(sheets):
            columns.append(replace(Column.stacked(column.name, parts), headers=column.headers))
    titles = Column.stacked(SHEET_NAME, [Column.constant("", sheet.title, len(sheet.lines)) for sheet in sheets])
    return replace(first, columns=[*columns, titles], lines=np.concatenate([sheet.lines for sheet in sheets]))


def _header_lines(sheet: Sheet) -> list[int]:
    """The lines of a header that has several rows, or that is not the first full row. [] for a plain one."""
    rows = sheet.above | {sheet.header_line: ["".join(column.headers) for column in sheet.columns]}
    for row, line in enumerate(sheet.lines[:HEADER_REACH].tolist()):
        rows[line] = [column.text(row) for column in sheet.columns]
    for line, cells in rows.items():
        worded = [text if not re.fullmatch(r"[\d.,]*", text) else "" for text in cells]
        dated = np.flatnonzero(kinds_of(worded) < Kind.YEARLY)
        if len(dated) >= max(FEWEST_DATES, np.count_nonzero(cells) / 2):
            if wells := _line_of_wells(rows, line, dated):
                return _with_lines_of_text(rows, sorted([wells, line]), dated)
            return [] if line == sheet.header_line else [line]
    upper = sheet.above.get(sheet.header_line - 1, [])
    completes = any(text and not column.is_headed for text, column in zip(upper, sheet.columns, strict=False))
    return [sheet.header_line - 1, sheet.header_line] if completes and np.count_nonzero(upper) > 1 else []


def _line_of_wells(rows: dict[int, list[str]], date_line: int, dated: np.ndarray) -> int | None:
    """A row near the dates that names the group each stands in.

    One labelled as wells is preferred, then the nearest.
    """
    dates = [rows[date_line][place] for place in dated]
    candidates = []
    for line, cells in rows.items():
        labels = {cells[place] for place in dated if place < len(cells)} - {""}
        is_named = any(WELL_LABEL.search(text) for text in cells[: dated[0]])
        are_names = bool(labels) and (is_named or not any(re.fullmatch(RESULT, text.casefold()) for text in labels))
        are_groups = len(labels) < len(dated) and len(set(dates)) < len(dates)
        spans_dates = line < date_line and len(labels) > 1 and (are_groups or len(labels) <= len(dated) / 2)
        if 0 < abs(line - date_line) <= HEADER_REACH and are_names and (is_named or spans_dates):
            candidates.append((not is_named, abs(line - date_line), line))
    return min(candidates)[-1] if candidates else None


def _with_lines_of_text(rows: dict[int, list[str]], lines: list[int], dated: np.ndarray) -> list[int]:
    """With the last of any further header rows, such as sample numbers or "Result" beside "Q"."""
    last = lines[-1]
    for line in (each for each in rows if each > lines[-1]):
        cells = [rows[line][place].casefold() for place in dated if place < len(rows[line])]
        if not all(cells) or any(re.fullmatch(rf"{RESULT}|n[sam]|-+", text) for text in cells):
            break
        last = line
    return sorted({*lines, last})
