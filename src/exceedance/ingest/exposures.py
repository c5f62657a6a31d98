"""Temperatures and indicators of influenza, from the deaths' file or from one of their own."""

import re
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.reading import ExposureReading, MortalityReading
from exceedance.core import periods
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables
from exceedance.core.text import quoted
from exceedance.ingest.gather import Gathered
from exceedance.ingest.numbers import plain_numbers
from exceedance.ingest.repeated import refuse_repeated
from exceedance.ingest.reshape import sheets
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.timing.dates import Kind
from exceedance.ingest.timing.frequency import frequencies
from exceedance.ingest.timing.times import keep_timed, read_times

#: In the column `exposure`. An indicator of influenza goes by its own header.
TEMPERATURE = ""
DAYS = {"daily": 1, "weekly": 7}
#: The air in no inhabited place has been colder or hotter than this, in Celsius.
POSSIBLE = (-70, 60)
#: Nowhere are a tenth of all days over this many degrees Celsius.
NOT_CELSIUS = 48
FAHRENHEIT = re.compile(r"fahrenheit|(?<![a-z])(?:deg)?f(?![a-z])", re.IGNORECASE)


def read(settings: ExposureReading, degrees: str | None) -> Tables:
    """A file of exposures: its `keys`, its `exposures`, and the account of its lines."""
    rows = Gathered()
    for sheet in sheets(settings):
        times = read_times(sheet, settings, settings.columns)
        cells = {f"key{place}": sheet[name].categorical() for place, name in enumerate(settings.columns.by)}
        values = exposure_cells(sheet, settings)
        keep_timed(sheet, times, ~np.logical_and.reduce([np.isnan(each) for each in values.values()]), settings)
        sheet.leave_out(times.of_kind(Kind.UNKNOWN), "of unknown date")
        rows.add(
            sheet, cells | values | {"time": times.rows(), "kind": times.column.spread(times.kind.astype(np.int8))}
        )
    rows.close()
    keys = rows.number_series(settings.columns.by)
    rows.sort("time")
    refuse_repeated(rows, None, settings, None)
    exposures = exposure_table(rows, frequencies(rows, len(keys), settings), settings, degrees)
    return {"keys": keys, "exposures": exposures, **rows.accounts()}


def exposure_cells(sheet: Sheet, settings: MortalityReading | ExposureReading) -> dict[str, Any]:
    """Each exposure's numbers. An empty cell is a gap."""

    def never_negative(name: str) -> np.ndarray:
        values = plain_numbers(sheet, name, settings)
        sheet.refuse(values < 0, sheet[name], "is negative", "Correct it, or list it under missing.")
        return values

    columns = settings.columns
    factor = never_negative(columns.consultations) if columns.consultations else 1
    cells = {_column(name): never_negative(name) * factor for name in columns.influenza}
    if columns.temperature:
        cells[_column(TEMPERATURE)] = plain_numbers(sheet, columns.temperature, settings)
    return cells


def exposure_table(
    rows: Gathered, frequency: np.ndarray, settings: MortalityReading | ExposureReading, degrees: str | None
) -> pd.DataFrame:
    """A row for each known value, with the first of its `days`. Temperatures are in Celsius."""
    days = pd.Series(frequency).map(DAYS).to_numpy()[rows["sid"]]
    if np.isnan(days).all():
        raise InputError(
            f"{', '.join(rows.files)}: temperature and influenza need daily or weekly rows, and these are "
            f"{frequency[0] or 'irregular'}.\nGive daily or weekly ones, or leave the exposures out."
        )
    week = periods.first_day(periods.period_of(rows["time"], "weekly", settings.calendar), "weekly", settings.calendar)
    place = {"sid": rows["sid"], "time": np.where(days == 7, week, rows["time"]).astype("datetime64[s]"), "days": days}
    parts = [{"exposure": name, "value": rows[_column(name)]} for name in settings.columns.influenza]
    if settings.columns.temperature:
        celsius, is_fahrenheit = _in_celsius(rows, settings.columns.temperature, degrees)
        parts.append({"exposure": TEMPERATURE, "value": celsius, "is_fahrenheit": is_fahrenheit})
    table = pd.concat(pd.DataFrame({**place, "is_fahrenheit": False, **part}).dropna() for part in parts)
    # Each release of a count may repeat its day's exposures.
    return table.drop_duplicates(["sid", "exposure", "time"], keep="last").astype({"days": np.int8})


def _column(exposure: str) -> str:
    return f"exposure {exposure}"


def _in_celsius(rows: Gathered, header: str, degrees: str | None) -> tuple[np.ndarray, bool]:
    """The temperatures, and whether they were in Fahrenheit."""
    values = rows[_column(TEMPERATURE)]
    looks_fahrenheit = bool(FAHRENHEIT.search(header) or pd.Series(values).quantile(0.9) > NOT_CELSIUS)
    is_fahrenheit = degrees == "fahrenheit" if degrees else looks_fahrenheit
    celsius = (values - 32) / 1.8 if is_fahrenheit else values
    if (impossible := (celsius < POSSIBLE[0]) | (celsius > POSSIBLE[1])).any():
        row = int(impossible.argmax())
        raise InputError(
            f"{rows.place(row)}: {values[row]:g} in column {quoted([header])} is no temperature of the air in "
            f"{'Fahrenheit' if is_fahrenheit else 'Celsius'}. Rows with this fault: {impossible.sum():,}.\n"
            "Correct it, or list it under missing. If the unit is wrong, set degrees: celsius or degrees: fahrenheit."
        )
    return celsius, is_fahrenheit
