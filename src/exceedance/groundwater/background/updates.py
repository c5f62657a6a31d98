"""The file of background updates: dated versions of each frozen background.

A row takes a background's results up to `end` into it. Results up to `in_force_after` keep the version before.
"""

import numpy as np
import pandas as pd

from exceedance.config.base import File
from exceedance.config.reading import Columns, Reading, TimedColumns
from exceedance.core.errors import InputError
from exceedance.groundwater.site.site import Site
from exceedance.ingest.formats.files import open_sheets
from exceedance.ingest.formats.header import Sought
from exceedance.ingest.reshape import skip_empty_rows
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.ingest.timing.times import read_times
from exceedance.storage.csv import revive

COLUMNS = ["well", "constituent", "end", "in_force_after", "note"]


def read_updates(site: Site, file: File) -> tuple[pd.DataFrame, np.ndarray]:
    """The `updates` table, and for each observation the time after which an update has it in a background, or NaN."""
    sheet = open_sheets(file, Sought(COLUMNS))[0]
    skip_empty_rows(sheet)
    sheet = sheet.rest()
    ends = _times(site, sheet, "end")
    in_force = _times(site, sheet, "in_force_after")
    remedy = "Give a later time: a result cannot be judged by a background that holds it."
    sheet.refuse(in_force < ends, sheet["in_force_after"], "is before the row's end", remedy)

    joined = np.full(len(site.sid), np.nan)
    record = site.record
    rows = []
    for row, (end, after) in enumerate(zip(ends, in_force, strict=True)):
        well, constituent = revive(pd.Series([sheet[name].text(row) for name in ("well", "constituent")]))
        try:
            series = _suppliers(site, well, constituent)
        except InputError as error:
            raise InputError(f"{sheet.file}, line {sheet.lines[row]}: {error}") from None
        own = record.take(series).rows
        taken = own[site.times[own] <= end]
        joined[taken] = np.fmin(joined[taken], site.as_time(np.array([after])))
        rows.append((well, constituent, sheet["note"].text(row) if sheet.has("note") else ""))
    table = pd.DataFrame(rows, columns=["well", "constituent", "note"], dtype="str")
    return table.assign(end=ends, in_force_after=in_force)[COLUMNS], joined


def _suppliers(site: Site, well: str, constituent: str) -> np.ndarray:
    """The series whose results the row is about: one well's own or, with no well, the pooled wells'."""
    of_constituent = site.constituents.among([constituent])
    is_own = (site.options["background"] == "").to_numpy() & ~site.in_pool
    series = np.flatnonzero(of_constituent & (site.wells.among([well]) & is_own if well else site.in_pool))
    if not len(series):
        raise InputError(
            f"{constituent} has no {f'background of its own at {well}' if well else 'pooled background'}.\n"
            "Name the well for an intrawell background, and leave it empty for a pooled one."
        )
    return series


def _times(site: Site, sheet: Sheet, name: str) -> np.ndarray:
    if not len(sheet.lines):
        return site.times[:0]
    settings = Reading(columns=Columns(), dates=site.settings.dates)
    times = read_times(sheet, settings, TimedColumns(time=name), events=not site.dated)
    is_wrong = ~times.of_kind(Kind.DATE) | ((times.value.dtype.kind == "M") != site.dated)
    wanted = "a date, such as 2024-06-30" if site.dated else "an event number"
    sheet.refuse(is_wrong, times.column, "is not a time of the data's kind", f"Give {wanted}.")
    return times.rows()
