"""One budget of false alarms for all the series of an analysis, spent anew in each period. See docs/alarm.md.

The fit step writes each block's part of the table `shared`. The flag step is given every block's.
"""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.periods import PER_YEAR
from exceedance.core.tables import Tables
from exceedance.mortality.alarm.watch import either_p
from exceedance.mortality.observations.panel import PeriodGrid

#: This share of the budget goes to the widest totals or, where there are none, to all series by their expected deaths.
#: The rest is shared equally.
LARGE_SHARE = 0.5
PERIOD = ["frequency", "period"]
#: In `owner`, for a row that stands for all the series of a block that are too ordinary to alarm.
THE_REST = -1
LEVELS = ("", "raised", "exceptional")
RAISED = LEVELS.index("raised")
EXCEPTIONAL = LEVELS.index("exceptional")


def shared_evidence(
    series: pd.DataFrame, grid: PeriodGrid, alarm_p: np.ndarray, calm_p: np.ndarray, expected: np.ndarray, rate: float
) -> pd.DataFrame:
    """A row for each cell that could alarm, and one for the rest of each period. Arrays are series x period."""
    is_total = series["is_total"].to_numpy()
    expected = np.maximum(expected, 0)
    p = either_p(alarm_p, calm_p)
    row, column = np.nonzero(p <= rate)
    could_alarm = {
        "owner": series["sid"].to_numpy()[row],
        "period": grid.numbers[column],
        "p": p[row, column],
        "alarm_p": alarm_p[row, column],
        "series": 1,
        "total": is_total[row].astype(int),
        "expected": expected[row, column],
    }
    is_ordinary = p > rate
    judged = np.flatnonzero(is_ordinary.any(0))
    is_ordinary = is_ordinary[:, judged]
    rest = {
        "owner": THE_REST,
        "period": grid.numbers[judged],
        "p": 1.0,
        "alarm_p": 1.0,
        "series": is_ordinary.sum(0),
        "total": is_ordinary[is_total].sum(0),
        "expected": np.nansum(expected[:, judged], axis=0, where=is_ordinary),
    }
    tests = pd.concat([pd.DataFrame(could_alarm), pd.DataFrame(rest)], ignore_index=True)
    return tests.assign(frequency=frequency_code(grid.frequency))


def pool(shared: pd.DataFrame, settings: Mortality) -> Tables:
    """The step between fit and flag: the table `alarms`, for every block."""
    rate = settings.false_alarm_rate
    shared = shared.reset_index(drop=True)
    raised = in_alarm(shared, rate)
    is_exceptional = raised.index.isin(in_alarm(shared.assign(p=shared["alarm_p"]), rate).index)
    # Where the model's own ordinary year is a calm one, that is all that its evidence shows.
    is_exceptional &= not settings.expects_calm
    return {"alarms": raised.assign(level=np.where(is_exceptional, EXCEPTIONAL, RAISED))}


def in_alarm(shared: pd.DataFrame, rate: float) -> pd.DataFrame:
    """The rows that Benjamini and Hochberg's weighted procedure rejects, in each period by itself (equation A5)."""
    sums = shared.groupby(PERIOD)[["series", "total", "expected"]].transform("sum")
    by_size = shared["expected"] / sums["expected"].clip(lower=1e-12)
    large = (shared["total"] / sums["total"]).where(sums["total"] > 0, by_size)
    weight = (1 - LARGE_SHARE) / sums["series"] + LARGE_SHARE * large
    # Series of each frequency have periods of their own, and an equal part of the budget.
    weight /= shared["frequency"].nunique()

    # Company lowers the bar for a series, but never under what it would need alone.
    tests = shared.assign(q=shared["p"] / weight)[shared["p"] <= rate].sort_values("q", kind="stable")
    rank = tests.groupby(PERIOD).cumcount() + 1
    last_rejected = rank.where(tests["q"] <= rate * rank, 0).groupby([tests[name] for name in PERIOD]).transform("max")
    return tests[rank <= last_rejected]


def alarm_levels(limits: pd.DataFrame, raised: pd.DataFrame | None, rate: float) -> pd.Categorical:
    """The level of each row of a block's limits, from the alarms `raised` in the whole analysis."""
    codes = np.zeros(len(limits), dtype=np.int8)
    rows = np.flatnonzero(either_p(limits["alarm_p"].to_numpy(), limits["calm_p"].to_numpy()) <= rate)
    if raised is not None and len(rows):
        sid = limits["sid"].to_numpy()
        levels = raised[raised["owner"].between(sid[0], sid[-1])].set_index(["owner", "period"])["level"]
        cells = pd.MultiIndex.from_arrays([sid[rows], limits["period"].to_numpy()[rows]])
        codes[rows] = levels.reindex(cells, fill_value=0)
    return pd.Categorical.from_codes(codes, LEVELS, validate=False)


def frequency_code(frequency: str) -> int:
    return list(PER_YEAR).index(frequency)
