"""Each series' frequency: as its periods are written, or else from the spacing of its dates."""

from itertools import pairwise

import numpy as np
import pandas as pd

from exceedance.config.reading import Reading
from exceedance.core.errors import InputError
from exceedance.core.periods import period_of, year_and_place
from exceedance.ingest.gather import Gathered
from exceedance.ingest.timing.dates import Kind

NAMED = {Kind.WEEKLY: "weekly", Kind.MONTHLY: "monthly", Kind.QUARTERLY: "quarterly", Kind.YEARLY: "yearly"}
#: Weekly dates may slip now and then, as around a holiday.
WEEKLY_SHARE = 0.8
#: The days between the dates of the next longer period, and how many of them in a row show a change to it.
LONGER_GAPS = {"daily": (7, 31), "weekly": (28, 31), "monthly": (89, 366)}
CHANGED_RUN = 3
#: Totals for the longer period are at least this many times the counts before them. Mere gaps leave counts as they
#: were.
CHANGED_RATIO = 2.5
LEAST_CHANGED_COUNT = 10
NO_GAP = 10**6
#: Rows are looked at this many at a time, to bound the memory taken.
STEP = 2**18


def frequencies(rows: Gathered, count: int, settings: Reading) -> np.ndarray:
    """`rows` are in order of series and time. A series with no regular spacing gets ""."""
    sid = rows["sid"]
    time = rows["time"]
    kind = rows["kind"]
    if (mixed := (sid[1:] == sid[:-1]) & (kind[1:] != kind[:-1])).any():
        raise InputError(
            f"{rows.place(mixed.argmax() + 1)}: the time is another kind of period than on "
            f"{rows.place(mixed.argmax())}, in the same series.\n"
            "Keep one kind with where or skip, or add the column that tells them apart to columns.by."
        )
    starts = np.searchsorted(sid, np.arange(count + 1, dtype=sid.dtype))
    # A series with one date, or with no rows for its zeros, takes the spacing of all the dates together.
    sparse = getattr(settings, "absent", "") == "zero"
    overall = "daily"
    if not (listed := getattr(settings, "individuals", False)) and (
        sparse or len(sid) != np.count_nonzero(time[1:] != time[:-1]) + 1 or np.diff(starts).min() < 2
    ):
        dates = np.sort(pd.unique(time))
        overall = _frequency_by_spacing(np.zeros(len(dates), int), dates, 1)[0]
    by_series = np.full(count, overall, dtype=object)
    cuts = np.unique(np.concatenate([sid[::STEP], [count]]))
    for first, after in pairwise(cuts):
        part = slice(starts[first], starts[after])
        if not (sparse or listed):
            by_series[first:after] = _frequency_by_spacing(sid[part] - first, time[part], after - first, overall)
        if getattr(settings.columns, "week", None):
            _refuse_months_as_weeks(rows, part, settings.calendar)
    written = np.where(starts[1:] > starts[:-1], kind[np.minimum(starts[:-1], len(sid) - 1)], Kind.DATE)
    for each, name in NAMED.items():
        by_series[written == each] = name
    return by_series


def refuse_changed_spacing(rows: Gathered, frequency: np.ndarray) -> None:
    """A daily series that turns weekly would have its weekly totals judged as days."""
    sid = rows["sid"]
    value = rows["value"]
    for name, (shortest, longest) in LONGER_GAPS.items():
        if name not in frequency:
            continue
        gaps = np.diff(rows["time"].view(np.int64))
        longer = np.flatnonzero((gaps >= shortest * 86_400) & (gaps <= longest * 86_400)) + 1
        longer = longer[(sid[longer] == sid[longer - 1]) & (frequency == name)[sid[longer]]]
        reach = CHANGED_RUN - 1
        starts = longer[:-reach][longer[reach:] - longer[:-reach] == reach]
        if not len(starts):
            continue
        is_shorter = ~np.isin(np.arange(len(sid)), longer)
        usual = pd.Series(value[is_shorter]).groupby(sid[is_shorter]).median().reindex(sid[starts]).to_numpy()
        lowest = np.min([value[starts + step] for step in range(CHANGED_RUN)], axis=0)
        if (changed := lowest > np.maximum(CHANGED_RATIO * usual, LEAST_CHANGED_COUNT)).any():
            row = starts[changed.argmax()]
            raise InputError(
                f"{rows.place(row)}: from here on the dates of a {name} series lie {gaps[row - 1] // 86_400} days "
                "apart, and its counts are totals for the longer period.\nAdd up the earlier counts to that period, or "
                "analyse the two parts apart."
            )


def _frequency_by_spacing(sid: np.ndarray, time: np.ndarray, count: int, alone: str = "yearly") -> np.ndarray:
    """`alone` is the frequency of a series with one date."""
    days = (time.view(np.int64) // 86_400).astype(np.int32)
    gaps = np.diff(days)
    real = (sid[1:] == sid[:-1]) & (gaps > 0)
    owner = sid[1:][real]
    gaps = gaps[real]
    smallest = np.full(count, NO_GAP)
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    smallest[owner[starts]] = np.minimum.reduceat(gaps, starts)
    uneven = gaps % 7 > 0
    in_weeks = np.bincount(owner[uneven], minlength=count) <= (1 - WEEKLY_SHARE) * np.bincount(owner, minlength=count)
    rules = {
        "yearly": smallest >= 360,
        "quarterly": (smallest >= 89) & (smallest <= 92),
        "monthly": (smallest >= 28) & (smallest <= 31) & ~in_weeks,
        "weekly": (smallest <= 7) & in_weeks,
        "daily": smallest <= 2,
    }
    frequency = np.select(list(rules.values()), list(rules), "").astype(object)
    frequency[smallest == NO_GAP] = alone
    return frequency


def _refuse_months_as_weeks(rows: Gathered, part: slice, calendar: str) -> None:
    codes, dates = pd.factorize(rows["time"][part])
    week = year_and_place(period_of(dates, "weekly", calendar), "weekly", calendar)[1].astype(np.int8)[codes]
    starts = np.flatnonzero(np.diff(rows["sid"][part], prepend=-1))
    monthly = (np.maximum.reduceat(week, starts) == 12) & (np.diff(starts, append=len(week)) >= 24)
    if monthly.any():
        raise InputError(
            f"{rows.place(part.start + starts[monthly.argmax()])}: the weeks of this series end at 12 in every year, "
            "so they look like months.\nName the column under month. If another column says which is meant, name the "
            "two under period and frequency."
        )
