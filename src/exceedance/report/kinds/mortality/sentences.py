"""Sentences about one series of deaths, for the verdict and the cards."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.report import times
from exceedance.report.digest import Digest
from exceedance.report.listing import interval, judged
from exceedance.report.numbers import number, percent
from exceedance.report.words import agree, capital
from exceedance.text import count


def period_word(digest: Digest) -> str:
    words = {times.PERIODS.get(each) for each in set(digest.frequencies[~digest.not_assessed])}
    return str(words.pop()) if len(words) == 1 else "period"


def side(digest: Digest) -> str:
    return digest.settings.signal_statuses[0]


def change(digest: Digest) -> str:
    return "rise" if digest.settings.sign > 0 else "fall"


def at(digest: Digest, sids: Any, moments: Any) -> str:
    """ "in week 3 of 2020", or "in the latest week of each series" where their times differ."""
    frequencies = set(digest.frequencies[sids])
    distinct = pd.unique(pd.Series(moments).to_numpy())
    is_one = len(frequencies) == 1 and len(set(digest.when(distinct, sids[0]))) == 1
    when = digest.when(distinct[:1], sids[0])[0] if is_one else f"the latest {period_word(digest)} of each series"
    return f"{'on' if frequencies == {'daily'} else 'in'} {when}"


def alarm_words(digest: Digest, sid: int) -> str:
    """Which kind of alarm a series is in, since when, and its excess."""
    row = digest.series.iloc[sid]
    start = digest.span([row["alarm_start"]], sid)
    at_least = "at least " if row["alarm_may_be_older"] else ""
    if at_least:
        kind = f"a {change(digest)} since {start} or earlier"
    elif row["alarm_kind"] == "sustained":
        kind = f"a sustained {change(digest)} since {start}"
    else:
        timing = f"since {start}" if row["alarm_start"] != row["alarm_end"] else at(digest, [sid], [row["alarm_start"]])
        kind = f"{'a spike' if digest.settings.sign > 0 else 'a dip'} {timing}"
    if pd.isna(row["alarm_excess"]):
        return kind
    return f"{kind}, with {at_least}{_deaths_beyond(row['alarm_excess'])} so far"


def count_sentence(digest: Digest, rows: pd.DataFrame, subject: str = "deaths") -> str:
    """One row of limits in words."""
    row = rows.iloc[0]
    when = capital(at(digest, [row["sid"]], rows["time"]))
    if row["status"] == "not_assessed":
        return f"{when}, {'the count' if subject == 'deaths' else subject} could not be judged: {row['note']}."
    observed, lower, upper = (each[0] for each in judged(rows))
    so_far = " so far" if row["unfinished"] else ""
    estimate = "an estimated " if row.get("reported", np.inf) < row["observed"] else ""
    return (
        f"{when}, {subject}{so_far} were {row['status']} the expected range: "
        f"{estimate}{observed.replace('suppressed', 'a hidden count')} against {number(row['expected'])} expected "
        f"({interval(lower, upper)})."
    )


def excess_sentence(digest: Digest, total: pd.Series, opening: str = "In all, ") -> str:
    """A total with its `sid`, `start` and `end`, in words."""
    if pd.isna(total["excess"]):
        return ""
    ends = interval(*(number(total[f"excess_{end}"], 0, True) for end in ("lower", "upper")))
    span = digest.span([total["start"], total["end"]], total["sid"])
    if total.get("missing"):
        periods = count(total["periods"] + total["missing"], times.PERIODS[digest.frequencies[total["sid"]]])
        span = f"only {total['periods']:,} of the {periods} in {span} can be counted, and those"
    return capital(
        f"{opening}{span} had {_deaths_beyond(total['excess'])} "
        f"({number(total['p_score'], 1, True)}%; {percent(digest.settings.level)} limits {ends})."
    )


def whole_period(digest: Digest) -> pd.DataFrame:
    """Each series' excess over its monitored period, as a total."""
    return digest.series.assign(start=digest.series["monitor_start"], end=digest.series["excess_end"])


def about(expected: float) -> str:
    return number(expected, 0 if expected >= 10 else 1 if expected >= 0.1 else 2)


def _deaths_beyond(excess: float) -> str:
    deaths = agree(round(abs(excess)), "death", "deaths")
    return f"{number(abs(excess), 0)} {'more' if excess >= 0 else 'fewer'} {deaths} than expected"
