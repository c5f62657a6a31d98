"""A file in which some series' weeks start on Monday and others' on Sunday.

A Sunday is then no end of an ISO week. Such a series is fitted on the ISO weeks that share six of its days, and gets
its own dates back when it is published.
"""

import numpy as np
import pandas as pd

from exceedance.core.periods import DAY
from exceedance.core.tables import Tables
from exceedance.mortality.observations.stretches import Runs

MONDAY = 0
SUNDAY = 6


def in_one_calendar(tables: Tables, calendar: str) -> Tables:
    """Give each series its `calendar`, and move the dates of one that is not in the analysis's."""
    series = tables["series"].assign(calendar=calendar)
    rows = tables["observations"]
    runs = Runs.of(series, rows)
    weekly = (series["frequency"] == "weekly").to_numpy() & (runs.sizes > 0)
    weekday = np.full(len(series), -1)
    weekday[weekly] = pd.DatetimeIndex(rows["time"].to_numpy()[runs.stops[weekly] - 1]).day_of_week
    if calendar == "iso" and MONDAY in weekday and SUNDAY in weekday:
        from_sunday = runs.each(weekday == SUNDAY) & (rows["time"].dt.day_of_week == SUNDAY)
        series.loc[weekday == SUNDAY, "calendar"] = "mmwr"
        rows = rows.assign(time=rows["time"].mask(from_sunday, rows["time"] + DAY))
    return tables | {"series": series, "observations": rows}


def with_own_dates(tables: Tables, calendar: str) -> Tables:
    """The tables with each series' weeks dated by its own calendar again."""
    series = tables["series"]
    moved = series["sid"][series["calendar"] != calendar]
    if moved.empty:
        return tables
    moved_back = dict(tables)
    for name, table in tables.items():
        if "sid" in table:
            is_moved = table["sid"].isin(moved)
            dates = table.select_dtypes("datetime")
            moved_back[name] = table.assign(**{each: dates[each].mask(is_moved, dates[each] - DAY) for each in dates})
    return moved_back
