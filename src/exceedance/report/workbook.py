"""One workbook of the result tables. Text is always written as text, so no cell can act as a formula."""

from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from exceedance import __version__
from exceedance.core.tables import stack_frames, with_keys
from exceedance.report.common import WORDS
from exceedance.report.publication import published_tables
from exceedance.report.view import View

#: Results of up to this many cells go in whole. Of larger ones each sheet takes its leading series' rows.
WHOLE_CELLS = 750_000
SHEET_CELLS = 15_000
FIRST_SHEETS = ("series", "increases", "resamples", "events", "totals", "limits")
EXCEL_DAY_OF_1970 = 25_569
FIRST_EXCEL_DAY = np.datetime64("1900-03-01")


def write(view: View, title: str, verdict: str, path: Path) -> None:
    """A sheet of contents, then one for each table that has rows."""
    tables = {name: table for name, table in published_tables(view.findings).items() if len(table)}
    totals = {name: len(table) for name, table in tables.items()} | {"limits": view.limit_rows}
    cells = view.limit_rows * view.limits.shape[1] + sum(table.size for table in tables.values())
    if cells <= WHOLE_CELLS:
        tables["limits"] = stack_frames(list(view.findings.limits_in_blocks()))
    else:
        tables = {name: _leading_rows(view, table) for name, table in (tables | {"limits": view.limits}).items()}
    order = [name for name in dict.fromkeys([*FIRST_SHEETS, *tables]) if name in tables]

    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        # A workbook must name a date of creation; the clock's would make each run's bytes differ.
        book.set_properties({"title": title, "created": datetime(2000, 1, 1)})
        styles = {
            "title": book.add_format({"bold": True, "font_size": 14}),
            "heading": book.add_format({"bold": True, "bg_color": "#E8EEF4", "bottom": 1}),
            "date": book.add_format({"num_format": "yyyy-mm-dd"}),
        }
        contents = book.add_worksheet("Contents")
        for row, text in enumerate([title, verdict, f"Written by exceedance {__version__}."]):
            contents.write_string(row, 0, text, None if row else styles["title"])
        listing = [
            (
                name,
                len(tables[name]),
                totals[name],
                WORDS.sheet_note(name, len(tables[name]), totals[name], "sid" in tables[name]),
            )
            for name in order
        ]
        _fill(contents, pd.DataFrame(listing, columns=["sheet", "rows", "rows in all", "note"]), styles, top=4)
        for name in order:
            sheet = book.add_worksheet(name)
            table = with_keys(tables[name], view.tables["keys"])
            _fill(sheet, table, styles)
            sheet.freeze_panes(1, view.keys.shape[1] if "sid" in tables[name] else 0)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)


def _leading_rows(view: View, table: pd.DataFrame) -> pd.DataFrame:
    most = SHEET_CELLS // table.shape[1]
    if len(table) <= most or "sid" not in table:
        return table.head(most)
    rank = view.series["rank"].to_numpy()[table["sid"].to_numpy()]
    return view.by_rank(table[rank <= np.partition(rank, most)[most]]).head(most)


def _fill(sheet: Any, table: pd.DataFrame, styles: dict[str, Any], top: int = 0) -> None:
    for place, (name, column) in enumerate(table.items()):
        style = None
        width = 11
        if column.dtype.kind == "M" and not (column < FIRST_EXCEL_DAY).any():
            days = (column.to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
            cells = (days + EXCEL_DAY_OF_1970).tolist()
            put = sheet.write_number
            style = styles["date"]
        elif column.dtype.kind in "fiu":
            numbers = column.to_numpy(float, na_value=np.nan)
            cells = np.where(np.isfinite(numbers), numbers, np.nan).tolist()
            put = sheet.write_number
        elif column.dtype.kind == "b":
            cells = column.to_numpy(object, na_value="").tolist()
            put = sheet.write_boolean
        else:
            cells = column.astype("str").fillna("").tolist()
            put = sheet.write_string
            width = min(max(map(len, cells), default=0) + 1, 70)
        sheet.set_column(place, place, max(width, len(str(name)) + 4))
        sheet.write_string(top, place, str(name), styles["heading"])
        for row, cell in enumerate(cells, top + 1):
            if cell == cell and cell != "":
                put(row, place, cell, style)
