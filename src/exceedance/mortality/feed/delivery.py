"""Whether each series has brought its newest count: how far it lags, and whether that is further than usual."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from exceedance.core import periods
from exceedance.core.cautions import LOST_SHARE

#: A series has stopped when it lacks more than this many of the periods that others have.
GRACE = {"daily": 7, "weekly": 1, "monthly": 1, "quarterly": 1, "yearly": 1}
#: A series that has been silent for longer than this, and for longer than its grace, is history.
STALE_DAYS = 92
#: A series is steady with at most this many recent gaps. Any other may lack a count by chance, as when one is withheld.
STEADY_GAPS = 1
#: A feed is ragged by nature where this many series fall behind in a usual issue or, with no issue to go by, where its
#: series end at this many different times.
RAGGED = 3


def periods_behind(latest: np.ndarray, series: pd.DataFrame) -> np.ndarray:
    """How many periods each series lacks that another has, or NaN. `latest` is the time of each one's last count."""
    has_count = ~np.isnat(latest)
    behind = np.full(len(series), np.nan)
    for frequency, alike in _frequencies(series, has_count).items():
        own = _period_numbers(latest, series, frequency)[alike]
        newest = periods.period_of(latest[has_count].max(), frequency, series["calendar"].iloc[alike.argmax()])
        # The period that holds the newest date of a finer series is not over yet.
        behind[alike] = max(own.max(), newest - 1) - own
    return behind


def grace_of(series: pd.DataFrame) -> np.ndarray:
    """How many periods each series may lack before it counts as stopped."""
    return series["frequency"].map(GRACE).to_numpy(float)


def is_current(series: pd.DataFrame) -> np.ndarray:
    """Whether each series has been heard from lately enough that its last state still speaks of the present."""
    silence = series["latest"].max() - series["latest"]
    return ((silence < pd.Timedelta(days=STALE_DAYS)) | ~series["stopped"]).to_numpy()


def late_series(series: pd.DataFrame, issues: Sequence[np.ndarray] = ()) -> np.ndarray:
    """The series that are further behind than usual. `issues` has their `latest` in earlier issues, oldest first."""
    latest = series["latest"].to_numpy()
    behind = periods_behind(latest, series)
    per_year = series["frequency"].map(periods.PER_YEAR)
    # Among weekly series, a monthly one falls behind whenever the month turns.
    keeps_the_pace = (series["recent_gaps"] <= STEADY_GAPS) & (per_year == per_year.max())
    leeway = np.where(keeps_the_pace, 0, grace_of(series))
    has_just_stopped = behind <= grace_of(series) + 1
    if not issues:
        # One file cannot tell a series that has been behind for long from one that always is.
        ends = np.unique(behind[behind > leeway])
        return (behind > leeway) & has_just_stopped & ~series["retired"].to_numpy() & (len(ends) < RAGGED)

    awaited = (is_current(series) | has_just_stopped) & ~series["retired"].to_numpy()
    was_behind = np.array([periods_behind(each, series) for each in issues])
    has_delivered_since = np.array([each < latest for each in issues])
    usual = _usual_lag(was_behind, has_delivered_since)
    overdue = behind - usual
    if awaited.any():
        # Where most series have moved on and still seem overdue, the one that leads them has come early.
        usually_brought = np.median(_periods_brought(issues[-1], series)[awaited])
        overdue -= np.clip(np.median(np.nan_to_num(overdue[awaited])), 0, usually_brought)
    late = awaited & (overdue > leeway)

    slips = ((np.diff(was_behind, axis=0) > 0) & awaited).sum(axis=1)
    is_ragged = len(slips) > 0 and np.median(slips) >= RAGGED
    has_slipped = late & (behind > was_behind[-1])
    if is_ragged and has_slipped.sum() < slips.max() + LOST_SHARE * awaited.sum():
        return np.zeros(len(series), dtype=bool)
    return late


def _periods_brought(latest_then: np.ndarray, series: pd.DataFrame) -> np.ndarray:
    days = (series["latest"].to_numpy() - latest_then) / periods.DAY
    per_year = series["frequency"].map(periods.PER_YEAR).to_numpy(float)
    return np.fmax(np.round(days / 365.25 * per_year), 0)


def _usual_lag(was_behind: np.ndarray, has_delivered_since: np.ndarray) -> np.ndarray:
    """The second longest lag that each series has come back from, since the longest may itself have been a fault.

    A series that has not come back from two keeps the lag that it had in the first issue.
    """
    made_good = np.where(has_delivered_since, was_behind, -np.inf)
    second_longest = np.sort(made_good, axis=0)[-2] if len(made_good) > 1 else -np.inf
    first = np.nan_to_num(was_behind[0])
    return np.where(np.isfinite(second_longest), second_longest, first)


def _frequencies(series: pd.DataFrame, chosen: np.ndarray) -> dict[str, np.ndarray]:
    alike = {frequency: chosen & (series["frequency"] == frequency).to_numpy() for frequency in GRACE}
    return {frequency: members for frequency, members in alike.items() if members.any()}


def _period_numbers(latest: np.ndarray, series: pd.DataFrame, frequency: str) -> np.ndarray:
    known = np.where(np.isnat(latest), np.datetime64(0, "s"), latest)
    iso = periods.period_of(known, frequency, "iso")
    mmwr = periods.period_of(known, frequency, "mmwr")
    return np.where(series["calendar"] == "iso", iso, mmwr)
