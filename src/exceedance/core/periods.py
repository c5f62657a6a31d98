"""Calendars. A period is a day, week, month, quarter or year, numbered so that neighbours differ by one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exceedance.core.errors import InputError

Days = NDArray[np.datetime64]
Integers = NDArray[np.int64]

DAY = np.timedelta64(1, "D")
PER_YEAR = {"daily": 365.25, "weekly": 365.25 / 7, "monthly": 12.0, "quarterly": 4.0, "yearly": 1.0}
MONTHS = {"monthly": 1, "quarterly": 3, "yearly": 12}
# Day 0, 1970-01-01, was a Thursday: three days into an ISO week (from Monday), four into an MMWR week (from Sunday).
DAYS_INTO_WEEK = {"iso": 3, "mmwr": 4}


def to_deciding_day(frequency: str) -> np.timedelta64:
    """From a period's first day to the one that decides its year: a week's fourth."""
    return 3 * DAY if frequency == "weekly" else 0 * DAY


def period_of(times: Any, frequency: str, calendar: str) -> Integers:
    """The period that holds each date."""
    days = np.asarray(times).astype("datetime64[D]")
    if frequency in MONTHS:
        return days.astype("datetime64[M]").astype(np.int64) // MONTHS[frequency]
    numbers = days.astype(np.int64)
    return (numbers + DAYS_INTO_WEEK[calendar]) // 7 if frequency == "weekly" else numbers


def first_day(periods: Any, frequency: str, calendar: str) -> Days:
    periods = np.asarray(periods, dtype=np.int64)
    if frequency in MONTHS:
        return (periods * MONTHS[frequency]).astype("datetime64[M]").astype("datetime64[D]")
    return (periods * 7 - DAYS_INTO_WEEK[calendar] if frequency == "weekly" else periods).astype("datetime64[D]")


def first_period(years: Any, frequency: str, calendar: str) -> Integers:
    """The first period of each year. In both calendars, week 1 is the week that holds 4 January."""
    new_year = (np.asarray(years, dtype=np.int64) - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    return period_of(new_year + to_deciding_day(frequency), frequency, calendar)


def year_and_place(periods: Any, frequency: str, calendar: str) -> tuple[Integers, Integers]:
    """Each period's year (for weeks, the week-year) and its number within that year, from 1."""
    deciding_day = first_day(periods, frequency, calendar) + to_deciding_day(frequency)
    years = deciding_day.astype("datetime64[Y]").astype(np.int64) + 1970
    return years, periods - first_period(years, frequency, calendar) + 1


def span(moment: str, frequency: str, calendar: str) -> tuple[np.datetime64, np.datetime64]:
    """The first and last day of a moment from the config. On weekly data a bare year is that week-year."""
    if "W" in moment:
        year, week = map(int, moment.split("-W"))
        period = first_period(year, "weekly", calendar) + week - 1
        if period >= first_period(year + 1, "weekly", calendar):
            raise InputError(f"The config names {moment}, but {year} has 52 {calendar.upper()} weeks.\nUse {year}-W52.")
        start, after = first_day([period, period + 1], "weekly", calendar)
    elif "-" in moment:
        unit = "daily" if moment.count("-") == 2 else "monthly"
        period = period_of(np.datetime64(moment), unit, calendar)
        start, after = first_day([period, period + 1], unit, calendar)
    elif len(moment) == 4 and moment.isdigit():
        start, after = first_day(first_period([int(moment), int(moment) + 1], frequency, calendar), frequency, calendar)
    else:
        raise InputError(
            f'The config names the time "{moment}", but the data has dates.\n'
            "Write it as 2020, 2020-03, 2020-W11 or 2020-03-15."
        )
    return start, after - DAY
