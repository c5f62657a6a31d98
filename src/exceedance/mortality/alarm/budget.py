"""One budget of false alarms for all the series of an analysis, spent anew in each period. See docs/alarm.md.

The fit step writes each block's part of the table `shared`. The flag step is given every block's.
"""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.periods import PER_YEAR
from exceedance.core.tables import Tables
from exceedance.mortality.alarm.evidence import SPIKE_DAYS
from exceedance.mortality.observations.panel import PeriodGrid
from exceedance.mortality.observations.stretches import NOT_A_TIME, pick

#: This share of the budget goes to the widest totals or, where there are none, to all series by their expected deaths.
#: The rest is shared equally.
LARGE_SHARE = 0.5
PERIOD = ["frequency", "period"]
#: In `owner`, for a row that stands for all the series of a block that are too ordinary to alarm.
THE_REST = -1
#: An alarm that sounds from the first monitored period may have begun earlier, if the count before was this high.
RAISED_Z = 1


def shared_evidence(
    series: pd.DataFrame, grid: PeriodGrid, alarm_p: np.ndarray, expected: np.ndarray, rate: float
) -> pd.DataFrame:
    """A row for each cell that could alarm, and one for the rest of each period. Arrays are series x period."""
    is_total = series["is_total"].to_numpy()
    expected = np.maximum(expected, 0)
    row, column = np.nonzero(alarm_p <= rate)
    could_alarm = {
        "owner": series["sid"].to_numpy()[row],
        "period": grid.numbers[column],
        "p": alarm_p[row, column],
        "series": 1,
        "total": is_total[row].astype(int),
        "expected": expected[row, column],
    }
    is_ordinary = alarm_p > rate
    judged = np.flatnonzero(is_ordinary.any(0))
    is_ordinary = is_ordinary[:, judged]
    rest = {
        "owner": THE_REST,
        "period": grid.numbers[judged],
        "p": 1.0,
        "series": is_ordinary.sum(0),
        "total": is_ordinary[is_total].sum(0),
        "expected": np.nansum(expected[:, judged], axis=0, where=is_ordinary),
    }
    tests = pd.concat([pd.DataFrame(could_alarm), pd.DataFrame(rest)], ignore_index=True)
    return tests.assign(frequency=frequency_code(grid.frequency))


def pool(shared: pd.DataFrame, settings: Mortality) -> Tables:
    """The step between fit and flag: the table `alarms`, for every block."""
    return {"alarms": in_alarm(shared, settings.false_alarm_rate)}


def in_alarm(shared: pd.DataFrame, rate: float) -> pd.DataFrame:
    """The rows that Benjamini and Hochberg's weighted procedure rejects, in each period by itself (equation A5)."""
    sums = shared.groupby(PERIOD)[["series", "total", "expected"]].transform("sum")
    by_size = shared["expected"] / sums["expected"].clip(lower=1e-12)
    large = (shared["total"] / sums["total"]).where(sums["total"] > 0, by_size)
    weight = (1 - LARGE_SHARE) / sums["series"] + LARGE_SHARE * large
    # Series of each frequency have periods of their own, and an equal part of the budget.
    weight /= shared["frequency"].nunique()

    tests = shared.assign(q=shared["p"] / weight)[shared["owner"] != THE_REST].sort_values("q", kind="stable")
    rank = tests.groupby(PERIOD).cumcount() + 1
    last_rejected = rank.where(tests["q"] <= rate * rank, 0).groupby([tests[name] for name in PERIOD]).transform("max")
    return tests[rank <= last_rejected]


def alarms(limits: pd.DataFrame, raised: pd.DataFrame, rate: float) -> np.ndarray:
    """Which rows of a block's limits are among those `raised` in the whole analysis."""
    sid = limits["sid"].to_numpy()
    raised = raised[raised["owner"].between(sid[0], sid[-1])] if len(sid) else raised
    rows = np.flatnonzero(limits["alarm_p"].to_numpy() <= rate)
    cells = pd.MultiIndex.from_arrays([sid[rows], limits["period"].to_numpy()[rows]])
    alarm = np.zeros(len(limits), dtype=bool)
    alarm[rows] = cells.isin(pd.MultiIndex.from_frame(raised[["owner", "period"]]))
    return alarm


def frequency_code(frequency: str) -> int:
    return list(PER_YEAR).index(frequency)


def describe_alarms(limits: pd.DataFrame, rows: np.ndarray, frequency: pd.Series) -> dict[str, np.ndarray]:
    """For each series, the rise that is in alarm at its row: its kind, its first and last period, and its excess.

    It starts where the counts turned high within the window that first raised the alarm. A row of -1 has none.
    """
    sid = limits["sid"].to_numpy()
    alarm = limits["alarm"].to_numpy()
    z = limits["z"].to_numpy()
    excess = limits["excess"].to_numpy()
    periods = limits["alarm_periods"].to_numpy()
    monitored = (limits["role"] == "monitored").to_numpy()
    unjudged = monitored & limits["alarm_p"].isna().to_numpy()
    first = np.full(len(rows), -1)
    total = np.full(len(rows), np.nan)
    may_be_older = np.zeros(len(rows), dtype=bool)
    for place in np.flatnonzero(rows >= 0):
        raised = earlier = rows[place]
        # A period that could not be judged does not end an alarm.
        while earlier > 0 and sid[earlier - 1] == sid[raised] and (alarm[earlier - 1] or unjudged[earlier - 1]):
            earlier -= 1
            raised = earlier if alarm[earlier] else raised
        may_be_older[place] = earlier == 0 or not monitored[earlier - 1] or sid[earlier - 1] != sid[raised]
        span = slice(raised + 1 - int(periods[raised]), raised + 1)
        window = np.where(unjudged[span], 0, np.nan_to_num(z[span]))
        # The likeliest onset is the one after which the z-scores' sum is largest for its length.
        from_each_onset = np.abs(np.cumsum(window[::-1])) / np.sqrt(np.arange(1, len(window) + 1))
        first[place] = raised - from_each_onset.argmax()
        rise = slice(first[place], rows[place] + 1)
        total[place] = np.nansum(excess[rise], where=~unjudged[rise])
        may_be_older[place] &= first[place] > 0 and z[first[place] - 1] * np.sign(window.sum()) > RAISED_Z
    days = (rows - first + 1) * 365.25 / frequency.map(PER_YEAR).to_numpy(float)
    is_spike = (rows == first) | (days <= SPIKE_DAYS)
    return {
        "alarm_kind": np.where(rows < 0, "", np.where(is_spike, "spike", "sustained")),
        "alarm_start": pick(limits["time"].to_numpy(), first, NOT_A_TIME),
        "alarm_end": pick(limits["time"].to_numpy(), rows, NOT_A_TIME),
        "alarm_excess": total,
        "alarm_may_be_older": may_be_older,
    }
