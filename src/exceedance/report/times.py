"""Times in words, whatever the locale."""

from typing import Any

import numpy as np

from exceedance.core import periods

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
PERIODS = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter", "yearly": "year"}
DAYS = {frequency: 365.25 / count for frequency, count in periods.PER_YEAR.items()}


def names(times: Any, frequencies: Any = "daily", calendar: str = "iso") -> list[str]:
    """`3 Mar 2020`, `week 11 of 2020`, `Mar 2020`, `Q1 2020`, `2020` or `event 17`; "" for a missing time."""
    times = np.atleast_1d(np.asarray(times))
    if times.dtype.kind != "M":
        return ["" if time != time else f"event {time:.10g}" for time in times.astype(float).tolist()]
    worded = np.full(len(times), "", dtype=object)
    frequencies = np.broadcast_to(np.asarray(frequencies, dtype=object), times.shape)
    for frequency in dict.fromkeys(frequencies.tolist()):
        rows = (frequencies == frequency) & ~np.isnat(times)
        distinct, place = np.unique(times[rows], return_inverse=True)
        worded[rows] = np.array(_names(distinct, frequency, calendar), dtype=object)[place]
    return worded.tolist()


def between(first: str, last: str) -> str:
    """A span from the names of its ends: `weeks 3–9 of 2020`, `Mar to Jun 2020`, `events 1–12`."""
    if first == last or not (first and last):
        return first or last
    start = first.split()
    end = last.split()
    if start[0] == end[0] in ("week", "event") and start[2:] == end[2:]:
        return " ".join([f"{start[0]}s", f"{start[1]}–{end[1]}", *end[2:]])
    if len(start) > 1 and start[-1] == end[-1]:
        return f"{' '.join(start[:-1])} to {last}"
    return f"{first} to {last}"


def positions(times: Any) -> np.ndarray:
    """Times as numbers on an axis: days since 1970, or event numbers."""
    times = np.asarray(times)
    if times.dtype.kind != "M":
        return times.astype(float)
    return np.where(np.isnat(times), np.nan, times.astype("datetime64[D]").astype(np.int64))


def ticks(first: float, last: float, most: int = 7) -> tuple[np.ndarray, list[str]]:
    """Round dates for an axis that runs between two days."""
    ends = np.array([np.ceil(first), np.floor(last)]).astype("datetime64[D]")
    for unit, steps in (("D", (1, 2, 7, 14)), ("M", (1, 2, 3, 6)), ("Y", (1, 2, 5, 10, 20, 50, 100, 2000))):
        low, high = ends.astype(f"datetime64[{unit}]").astype(np.int64)
        numbers = np.arange(low, high + 1)
        days = numbers.astype(f"datetime64[{unit}]").astype("datetime64[D]")
        for step in steps:
            chosen = days[((numbers + 1970 * (unit == "Y")) % step == 0) & (days >= ends[0])]
            if len(chosen) <= most + 3 * (unit == "Y"):
                labels = names(chosen, {"D": "daily", "M": "monthly", "Y": "yearly"}[unit])
                if unit == "D":
                    labels[1:] = [label[:-5] for label in labels[1:]]
                return positions(chosen), labels
    return np.array([]), []


def _names(times: np.ndarray, frequency: str, calendar: str) -> list[str]:
    if frequency not in PERIODS or frequency == "daily":
        days = np.datetime_as_string(times, unit="D").tolist()
        return [f"{int(day[-2:])} {MONTHS[int(day[-5:-3]) - 1]} {day[:-6]}" for day in days]
    years, places = periods.year_and_place(periods.period_of(times, frequency, calendar), frequency, calendar)
    pattern = {"weekly": "week {1} of {0}", "monthly": "{2} {0}", "quarterly": "Q{1} {0}", "yearly": "{0}"}[frequency]
    return [
        pattern.format(year, place, MONTHS[(place - 1) % 12])
        for year, place in zip(years.tolist(), places.tolist(), strict=True)
    ]
