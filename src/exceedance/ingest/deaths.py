"""Counts of deaths or of people, or a list of individual deaths."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.reading import DELAYS, MortalityReading, PopulationReading
from exceedance.core.cautions import caution_table
from exceedance.core.tables import Tables
from exceedance.core.text import fold
from exceedance.ingest import counts
from exceedance.ingest.column import combinations
from exceedance.ingest.exposures import exposure_cells, exposure_table
from exceedance.ingest.filters import Filters
from exceedance.ingest.gather import Gathered
from exceedance.ingest.numbers import plain_numbers, read_numbers, refuse_unreadable
from exceedance.ingest.repeated import refuse_repeated
from exceedance.ingest.reshape import sheets, value_name
from exceedance.ingest.sheet import NOT_DATA, Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.ingest.timing.frequency import frequencies, refuse_changed_spacing
from exceedance.ingest.timing.strays import leave_out_strays
from exceedance.ingest.timing.times import HOW_TO_WRITE, Times, keep_timed, read_dates, read_times

#: After a count: p for provisional, and the other flags of statistical offices, which change nothing.
FLAGS = r"[(\[]?(?:[bdeprsu]{1,3}|\*+|provisional)[)\]]?"
PROVISIONAL_FLAG = r"[^p]*p.*"
SUPPRESSED = (
    r"(?:<|<=|≤|less than).*|\*+|[(\[]?[cuxz][)\]]?|: ?[a-z]+|.*(?:suppressed|confidential).*|1 ?(?:-|–|to) ?\d\d?"
)
YES = ("p", "provisional", "preliminary", "incomplete", "yes", "y", "true", "t", "1", "1.0", "x", "*")
NO = ("", "final", "complete", "no", "n", "false", "f", "0", "0.0")
MAX_COUNT = 1e11


def read(settings: MortalityReading | PopulationReading, frame: pd.DataFrame | None) -> Tables:
    rows = Gathered()
    filters = Filters(settings)
    for sheet in sheets(settings, frame, filters):
        rows.add(sheet, _cells(sheet, settings))
    del sheet
    rows.close()
    keys = rows.number_series(settings.columns.by)
    unplaced = rows["kind"] == Kind.UNKNOWN
    series = keys[["sid"]].assign(reason="")
    if unplaced.any():
        series["unplaced"] = np.bincount(rows["sid"][unplaced], rows["value"][unplaced], len(keys))
        rows.leave_out(unplaced, "of unknown date, and so in no period: series.csv counts it as unplaced")
        rows.close()
    delay = next((name for name in DELAYS if name in rows.columns), None)
    individuals = getattr(settings, "individuals", False)
    counts.leave_out_yearly_totals(rows)
    tables = {"keys": keys, "series": series}
    if isinstance(settings, MortalityReading):
        tables["cautions"] = caution_table([*filters.cautions(), *leave_out_strays(rows, individuals)])
    rows.sort("time", delay)
    tables |= rows.accounts()
    counts.join_split_weeks(rows)
    if individuals:
        _count_individuals(rows, delay)
    refuse_repeated(rows, delay, settings, frame)
    series["frequency"] = frequency = frequencies(rows, len(keys), settings)
    if delay == "registered":
        counts.refuse_negative_delays(rows, frequency)
    if isinstance(settings, MortalityReading) and not individuals:
        if settings.cumulative:
            counts.undo_running_totals(rows, frequency, settings.calendar)
        elif settings.cumulative is None and not delay:
            counts.refuse_running_totals(rows, frequency)
        refuse_changed_spacing(rows, frequency)
    if isinstance(settings, MortalityReading) and settings.columns.has_exposures:
        tables["exposures"] = exposure_table(rows, frequency, settings, getattr(settings, "degrees", None))
    return tables | {
        "observations": rows.observations("time", "value", "provisional", "population", *DELAYS, "file", "line")
    }


def _cells(sheet: Sheet, settings: MortalityReading | PopulationReading) -> dict[str, Any]:
    keys = enumerate(settings.columns.by)
    cells: dict[str, Any] = {f"key{place}": sheet[name].categorical() for place, name in keys}
    times = read_times(sheet, settings, settings.columns)
    if sheet.private:
        times, cells["value"], cells["provisional"] = _individuals(sheet, times, settings)
    else:
        cells["value"], cells["provisional"] = _counts(sheet, times, settings)
    cells |= {"time": times.rows(), "kind": times.column.spread(times.kind.astype(np.int8))}
    cells["part_days"] = times.column.spread(times.part_days.astype(np.int8))
    cells["provisional"] |= times.column.spread(times.provisional)
    if not isinstance(settings, MortalityReading):
        return cells
    columns = settings.columns
    cells |= exposure_cells(sheet, settings)
    if columns.population:
        cells["population"] = people = plain_numbers(sheet, columns.population, settings, counts=True)
        sheet.refuse(people < 0, sheet[columns.population], "is negative", "Correct it, or leave the cell empty.")
    if columns.provisional:
        marks = sheet[columns.provisional]
        unclear = marks.each(lambda text: fold(text) not in (*YES, *NO), bool)
        sheet.refuse(unclear, marks, "does not say whether the count is provisional", "Write yes or no.")
        cells["provisional"] |= marks.each(lambda text: fold(text) in YES, bool)
    for role in DELAYS:
        if name := getattr(columns, role):
            dates = read_dates(sheet, sheet[name], settings)
            sheet.refuse((dates.kind >= Kind.BLANK)[dates.column.codes], dates.column, "is not a date", HOW_TO_WRITE)
            cells[role] = dates.rows()
    return cells


def _counts(sheet: Sheet, times: Times, settings: MortalityReading | PopulationReading) -> tuple[np.ndarray, ...]:
    numbers = read_numbers(sheet, sheet[value_name(settings)], settings, counts=True)
    hidden = numbers.remarked(SUPPRESSED) & (np.isnan(numbers.values) | ~numbers.remarked(FLAGS))
    counted = ~np.isnan(numbers.values) & (numbers.bare | numbers.remarked(FLAGS))
    if settings.across:
        # A full grid has cells for 29 February and week 53 in every year, which some publishers fill with 0.
        sheet.leave_out(times.of_kind(Kind.UNREADABLE, Kind.NO_SUCH_WEEK) & numbers.rows(numbers.values == 0), NOT_DATA)
    keep_timed(sheet, times, numbers.rows(counted), settings)
    refuse_unreadable(sheet, numbers, ~(counted | hidden | numbers.missing))
    values = np.where(counted, numbers.values, np.nan)
    for faulty, problem in ((values < 0, "is a negative count"), (values > MAX_COUNT, "is too large for a count")):
        if faulty.any():
            sheet.refuse(numbers.rows(faulty), numbers.column, problem, "Correct it, or list it under missing.")
    return numbers.rows(values), numbers.rows(counted & numbers.remarked(PROVISIONAL_FLAG))


def _individuals(
    sheet: Sheet, times: Times, settings: MortalityReading | PopulationReading
) -> tuple[Times, np.ndarray, np.ndarray]:
    """Each row is one death, and one with no date is of unknown date."""
    filled = sum((~column.blank()).astype(int) for column in sheet.columns)
    worded = times.column.each(lambda text: not any(map(str.isdigit, text)), bool)
    sheet.leave_out(worded & ((filled == 1) & (len(sheet.columns) > 1) | times.of_kind(Kind.UNREADABLE)), NOT_DATA)
    times = replace(times, kind=np.where(times.kind == Kind.BLANK, Kind.UNKNOWN, times.kind))
    keep_timed(sheet, times, sheet.kept, settings)
    return times, np.ones(len(sheet.lines)), np.zeros(len(sheet.lines), dtype=bool)


def _count_individuals(rows: Gathered, delay: str | None) -> None:
    days = [pd.factorize(rows[name], sort=True)[0] for name in ("time", delay) if name]
    group, examples = combinations([rows["sid"], *days])
    provisional = np.bincount(group, rows["provisional"]) > 0
    rows.take(examples)
    rows.columns |= {"value": np.bincount(group).astype(float), "provisional": provisional}
