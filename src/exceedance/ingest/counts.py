"""Counts that are not simply one to a period: split weeks, yearly totals among weeks, and running totals."""

import numpy as np
import pandas as pd

from exceedance.core.errors import InputError
from exceedance.core.periods import DAY, PER_YEAR, period_of, year_and_place
from exceedance.ingest.gather import Gathered
from exceedance.ingest.timing.dates import Kind

#: A year's row is its total where it is this many times the usual count of the shorter periods. Quarters give 4.
YEAR_TO_PART = 2
#: A series looks like running totals where it rises this often, and falls at most this share as often.
FEWEST_RISES = 12
FALLS_PER_RISE = 0.05
#: Running totals start again where they fall under this share of the one before. A smaller fall is a correction.
RESTART_SHARE = 0.5


def leave_out_yearly_totals(rows: Gathered) -> None:
    yearly = rows["kind"] == Kind.YEARLY
    if yearly.any() and not yearly.all():
        usual = pd.Series(rows["value"][~yearly]).groupby(rows["sid"][~yearly]).median().reindex(rows["sid"]).to_numpy()
        is_total = (rows["value"] > YEAR_TO_PART * usual) | (np.isnan(rows["value"]) & ~np.isnan(usual))
        rows.leave_out(yearly & is_total, "a year's total among shorter periods")


def join_split_weeks(rows: Gathered) -> None:
    """Add up the parts of each week that is split at New Year. One that lacks a part has no count."""
    days = rows.columns.pop("part_days")
    if not days.any():
        return
    continues = (np.diff(rows["sid"]) == 0) & (rows["time"][1:] == rows["time"][:-1]) & (days[1:] > 0) & (days[:-1] > 0)
    week = np.cumsum(np.append(False, ~continues))
    is_whole = np.isin(np.bincount(week, days), (0, 7))
    value = np.where(is_whole, np.bincount(week, rows["value"]), np.nan)
    provisional = np.bincount(week, rows["provisional"]) > 0
    rows.take(np.append(True, ~continues))
    rows.columns |= {"value": value, "provisional": provisional}


def refuse_running_totals(rows: Gathered, frequency: np.ndarray) -> None:
    """Yearly counts can rise for decades as a population grows, so they are not suspected."""
    sid = rows["sid"]
    value = rows["value"]
    within = sid[1:] == sid[:-1]
    bounds = np.searchsorted(sid, np.arange(len(frequency) + 1, dtype=sid.dtype))
    rises, falls = (
        np.diff(np.searchsorted(np.flatnonzero(within & moved), bounds))
        for moved in (value[1:] > value[:-1], value[1:] < value[:-1])
    )
    if not (falls * 4 < rises).any():
        return
    step = np.diff(value)
    month = rows["time"].astype("datetime64[M]").astype(np.int64) % 12
    restarts = (value[1:] < RESTART_SHARE * value[:-1]) & (month[1:] == 0)
    falls -= np.bincount(sid[1:][within & restarts], minlength=len(frequency))
    # Deaths never come at an even pace.
    even = np.bincount(sid[2:][(step[1:] == step[:-1]) & (step[1:] > 0)], minlength=len(frequency))
    running = (rises >= FEWEST_RISES) & (falls <= FALLS_PER_RISE * rises) & (even < rises / 2) & (frequency != "yearly")
    if running.sum() > np.count_nonzero(rises >= FEWEST_RISES) / 2:
        raise InputError(
            f"{rows.place(int(np.searchsorted(sid, running.argmax())))}: from here on the counts only rise, so they "
            "look like running totals.\nSet cumulative: true if they are, and cumulative: false if they are not.",
            key="cumulative",
        )


def refuse_negative_delays(rows: Gathered, frequency: np.ndarray) -> None:
    """Either date may stand for any day of its period, so a registration may come up to one period early."""
    registrations = np.sort(pd.unique(rows["registered"]))
    spacing = np.median(np.diff(registrations)) / DAY if len(registrations) > 1 else 1
    period_days = np.array([np.ceil(366 / PER_YEAR.get(each, 1)) for each in frequency])
    days_early = (rows["time"] - rows["registered"]) / DAY
    if (impossible := days_early >= np.maximum(period_days, spacing)[rows["sid"]]).any():
        row = int(impossible.argmax())
        raise InputError(
            f"{rows.place(row)}: the deaths are registered on {str(rows['registered'][row])[:10]}, "
            f"{days_early[row]:.0f} days before they occur.\nCorrect one of the dates."
        )


def undo_running_totals(rows: Gathered, frequency: np.ndarray, calendar: str) -> None:
    """A period's count is its rise on the period before. It has none after a gap, or where a correction lowers it."""
    sid = rows["sid"]
    total = rows["value"]
    number, place = np.zeros((2, len(sid)), dtype=np.int64)
    for each in set(frequency) - {""}:
        alike = (frequency == each)[sid]
        number[alike] = period_of(rows["time"][alike], each, calendar)
        place[alike] = year_and_place(number[alike], each, calendar)[1]
    follows = np.append(False, (np.diff(sid) == 0) & (np.diff(number) == 1))
    before = np.where(follows, np.roll(total, 1), np.nan)
    restarts = (total < RESTART_SHARE * before) & (place == 1)
    year_to_date = np.bincount(sid, restarts)[sid] > 0
    count = np.where(year_to_date & (place == 1), total, total - before)
    rows.columns["value"] = np.where(count >= 0, count, np.nan)
