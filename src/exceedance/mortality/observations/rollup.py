"""Put counts on whole periods: cut at `as_of`, fill in absent zeros, and add short periods up to longer ones."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.config.reading import DELAYS
from exceedance.core import periods
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables, by_series, stack_frames
from exceedance.mortality.observations import combining
from exceedance.mortality.observations.stretches import Runs, by_frequency

#: The most periods that all series together may span, gaps included.
MAX_PERIODS = 200_000_000
PART_PERIOD = "in a first or last period that the data covers only in part"


def up_to_date(tables: Tables, settings: Mortality) -> Tables:
    """Without what could not have been known at `as_of`."""
    if not settings.as_of:
        return tables
    series = tables["series"]
    rows = tables["observations"]
    known = np.zeros(len(rows), dtype=bool)
    for frequency, at in by_frequency(series, rows):
        last_day = periods.span(settings.as_of, frequency, settings.calendar)[1]
        known[at] = rows["time"].to_numpy()[at] <= last_day
        for name in rows.columns.intersection(DELAYS):
            known[at] &= rows[name].to_numpy()[at] <= last_day
    if not known.any():
        raise InputError(f"as_of is {settings.as_of}, and no count was known by then.\nGive a later time.")
    return tables | {"observations": rows[known].reset_index(drop=True)}


def to_whole_periods(tables: Tables, settings: Mortality) -> Tables:
    series = tables["series"].copy()
    rows = tables["observations"]
    series.loc[_irregular(series, rows, settings.calendar), "frequency"] = ""
    if settings.absent == "zero" or settings.individuals:
        rows = _with_zeros(series, rows, settings)
    wanted = settings.frequency or ("weekly" if settings.individuals else None)
    if wanted is None:
        return tables | {"series": series, "observations": rows}
    parts = []
    left = np.ones(len(rows), dtype=bool)
    for frequency, at in list(by_frequency(series, rows)):
        if frequency == wanted or (settings.individuals and not settings.frequency and frequency != "daily"):
            continue
        if periods.PER_YEAR[frequency] < periods.PER_YEAR[wanted] or (frequency == "weekly" and wanted != "yearly"):
            raise InputError(
                f"frequency is {wanted}, but {frequency} counts do not add up to {wanted} ones.\n"
                "Leave out frequency, or keep the series that suit it with where."
            )
        parts.append(_sum_periods(rows[at], frequency, wanted, settings.calendar))
        series.loc[series["frequency"] == frequency, "frequency"] = wanted
        left[at] = False
    rows = by_series(stack_frames([*parts, rows[left]]))
    if rows.empty:
        raise InputError(f"The data does not cover one whole period at frequency: {wanted}.\nGive more data.")
    return tables | {"series": series, "observations": rows}


def account_for_part_periods(tables: Tables, as_read: Tables, settings: Mortality) -> Tables:
    """List the file's rows that adding up has left out, at either end of a series."""
    series = tables["series"]
    if series["frequency"].equals(as_read["series"]["frequency"]):
        return tables
    whole = tables["observations"].groupby("sid")["time"].agg(["min", "max"]).reindex(series["sid"])
    rows = as_read["observations"]
    wanted = settings.frequency or "weekly"
    is_left_out = np.zeros(len(rows), dtype=bool)
    for frequency, at in by_frequency(as_read["series"], rows):
        sid = rows["sid"].to_numpy()[at]
        number = _longer_period(rows["time"].to_numpy()[at], frequency, wanted, settings.calendar)
        start = periods.first_day(number, wanted, settings.calendar)
        is_inside = (start >= whole["min"].to_numpy()[sid]) & (start <= whole["max"].to_numpy()[sid])
        is_left_out[at] = ~is_inside & (series["frequency"].to_numpy() == wanted)[sid] & (frequency != wanted)
    left_out = rows[is_left_out].drop_duplicates(["file", "line"])
    # In a list of individuals, a day's first line stands for all of that day's.
    left_out = left_out.assign(rows=left_out["value"].astype(int) if settings.individuals else 1)
    inputs = tables["inputs"]
    dropped = left_out[["line", "rows"]].assign(file=inputs["file"].to_numpy()[left_out["file"]], reason=PART_PERIOD)

    # A line of a wide table is used if any of its cells is.
    still_used = rows[~is_left_out & rows["line"].isin(left_out["line"])]
    unused = pd.concat([still_used.assign(rows=0), left_out]).drop_duplicates(["file", "line"])
    lost = np.bincount(unused["file"], unused["rows"], len(inputs)).astype(int)
    inputs = inputs.assign(used=inputs["used"] - lost, dropped=inputs["dropped"] + lost)
    return tables | {"inputs": inputs, "dropped": stack_frames([tables["dropped"], dropped[tables["dropped"].columns]])}


def _irregular(series: pd.DataFrame, rows: pd.DataFrame, calendar: str) -> np.ndarray:
    """The series with two dates in one period. Data that spans too much stops the run."""
    runs = Runs.of(series, rows)
    time = rows["time"].to_numpy()
    held = runs.sizes > 0
    clash = np.zeros(len(series), dtype=bool)
    spanned = 0.0
    for frequency, per_year in periods.PER_YEAR.items():
        if (alike := held & (series["frequency"] == frequency).to_numpy()).any():
            spanned += (
                (time[runs.stops[alike] - 1] - time[runs.starts[alike]]).astype(float).sum() / 86_400 * per_year / 365
            )
    if spanned > MAX_PERIODS:
        raise InputError(f"The series span over {MAX_PERIODS:,} periods in all.\nLook for a mistyped year.")
    for frequency, at in by_frequency(series, rows):
        # Only dates that are closer than the longest period can share one.
        sid = rows["sid"].to_numpy()[at]
        dates = time[at]
        close = np.flatnonzero(np.diff(dates) < np.timedelta64(round(365.25 / periods.PER_YEAR[frequency] + 0.49), "D"))
        one = periods.period_of(dates[close], frequency, calendar)
        other = periods.period_of(dates[close + 1], frequency, calendar)
        clash[sid[close[(one == other) & (sid[close] == sid[close + 1])]]] = True
    return clash


def _with_zeros(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    """Every series gets every period from the file's first to its last."""
    parts = [rows[~series["frequency"].isin(periods.PER_YEAR).to_numpy()[rows["sid"]]]]
    for frequency, at in by_frequency(series, rows):
        given = rows[at]
        sids = series["sid"].to_numpy()[(series["frequency"] == frequency).to_numpy()]
        number = periods.period_of(given["time"], frequency, settings.calendar)
        first = number.min()
        count = int(np.ptp(number)) + 1
        if count * len(sids) > MAX_PERIODS:
            raise InputError(f"With absent rows as zeros there are over {MAX_PERIODS:,}.\nLook for a mistyped year.")
        dates = periods.first_day(first + np.arange(count + 1), frequency, settings.calendar).astype("datetime64[s]")
        dates = np.minimum(
            dates[:-1] + (given["time"].to_numpy() - dates[number - first]).max(), dates[1:] - periods.DAY
        )
        cell = np.searchsorted(sids, given["sid"]) * count + number - first
        whole = {"sid": sids.repeat(count), "time": np.tile(dates, len(sids))}
        for name in rows.columns.drop(list(whole)):
            whole[name] = np.full(len(sids) * count, np.nan if name == "population" else 0, dtype=rows[name].dtype)
            whole[name][cell] = given[name]
        if "population" in whole:
            people = pd.DataFrame(whole["population"].reshape(-1, count))
            whole["population"] = people.ffill(axis=1).bfill(axis=1).to_numpy().ravel()
        parts.append(pd.DataFrame(whole, copy=False))
    return by_series(stack_frames(parts))


def _longer_period(times: np.ndarray, frequency: str, wanted: str, calendar: str) -> np.ndarray:
    """The `wanted` period that each shorter one falls in. A week belongs to the year of its middle day."""
    days = periods.first_day(periods.period_of(times, frequency, calendar), frequency, calendar)
    return periods.period_of(days + periods.to_deciding_day(frequency), wanted, calendar)


def _sum_periods(rows: pd.DataFrame, frequency: str, wanted: str, calendar: str) -> pd.DataFrame:
    """A period that lacks a part has no count, and at either end of a series it has no row."""
    sid = rows["sid"].to_numpy()
    number = _longer_period(rows["time"].to_numpy(), frequency, wanted, calendar)
    starts = np.flatnonzero((np.diff(sid, prepend=-1) != 0) | (np.diff(number, prepend=number[0]) != 0))
    runs = Runs(starts, np.append(starts[1:], len(sid)))
    sid = sid[starts]
    number = number[starts]
    first_days = [periods.first_day(each, wanted, calendar) for each in (number, number + 1)]
    first, after = (
        periods.period_of(each + periods.to_deciding_day(frequency), frequency, calendar) for each in first_days
    )
    whole = runs.sizes == after - first
    summed = {"sid": sid, "time": first_days[0].astype("datetime64[s]"), **combining.over_time(rows, runs, whole)}
    at_an_end = (np.diff(sid, prepend=-1) != 0) | (np.diff(sid, append=-1) != 0)
    return pd.DataFrame(summed, copy=False)[whole | ~at_an_end]
