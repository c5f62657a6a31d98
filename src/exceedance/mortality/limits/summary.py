"""Each series' results over its monitored period, and what its newest count showed.

The series' state is settled later, in verdict/states.py, when it is known whether it has stopped.
"""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.mortality import Mortality
from exceedance.core.tables import ABOVE, BELOW, NOT_ASSESSED, STATUSES, WITHIN
from exceedance.mortality.alarm.budget import LEVELS
from exceedance.mortality.alarm.events import event_at
from exceedance.mortality.limits.totals import CUMULATIVE
from exceedance.mortality.observations.stretches import NOT_A_TIME, Runs, pick
from exceedance.stats.resampling import tail_remark
from exceedance.stats.sides import tails_of

FRONT = ["sid", "frequency", "model", "n", "baseline_start", "baseline_end", "why"]
SHOCK_KEPT = "the baseline holds a known shock, since too little lies outside it: the range may be too high"
NO_COUNT = "no count in the monitored period"
NONE_JUDGED = "no monitored period could be judged"
MOSTLY_HIDDEN = "most of its counts are hidden, and could lie on either side of a limit"


class _Counted:
    """The monitored rows of the deciding method that have a count. Masks have an entry for each of them."""

    def __init__(self, series: pd.DataFrame, limits: pd.DataFrame, deciding: np.ndarray) -> None:
        self.limits = limits
        self.rows = np.flatnonzero(deciding & limits["observed"].notna().to_numpy())
        self.runs = Runs.of(series, limits[["sid"]].take(self.rows))
        self.status = limits["status"].array.codes[self.rows]

    def __getitem__(self, column: str) -> np.ndarray:
        return self.limits[column].to_numpy()[self.rows]

    def last_row(self, mask: np.ndarray) -> np.ndarray:
        """Each series' last such row of the limits, or -1."""
        return self.runs.last(mask, self.rows, -1)

    def at(self, rows: np.ndarray, column: str, empty: object = np.nan) -> np.ndarray:
        return pick(self.limits[column].to_numpy(), rows, empty)

    def status_at(self, rows: np.ndarray) -> np.ndarray:
        return np.take(STATUSES, pick(self.limits["status"].array.codes, rows, NOT_ASSESSED))


def summarise_series(
    series: pd.DataFrame, limits: pd.DataFrame, events: pd.DataFrame, deciding: np.ndarray, settings: Mortality
) -> pd.DataFrame:
    """`deciding` marks the monitored rows of the first method."""
    counted = _Counted(series, limits, deciding)
    runs = counted.runs
    tallies = {
        "assessed": runs.count(counted.status != NOT_ASSESSED),
        "above": runs.count(counted.status == ABOVE),
        "below": runs.count(counted.status == BELOW),
    }
    is_mostly_hidden = runs.count(counted["undecided"]) > tallies["assessed"]
    is_judged = (tallies["assessed"] > 0) & ~is_mostly_hidden
    verdict = np.select([tallies["above"] > 0, tallies["below"] > 0, is_judged], [ABOVE, BELOW, WITHIN], NOT_ASSESSED)
    why_not = np.select([is_mostly_hidden, runs.sizes > 0], [MOSTLY_HIDDEN, NONE_JUDGED], NO_COUNT)
    reason = series["reason"].to_numpy(dtype=object)

    # An incomplete latest period must not hide a signal in the last complete one.
    is_latest = np.arange(len(counted.rows)) >= runs.each(runs.last_row(~counted["incomplete"]))
    columns = {
        "verdict": np.take(STATUSES, verdict),
        "reason": np.where((reason == "") & (verdict == NOT_ASSESSED), why_not, reason),
        **_when_last_heard(counted, is_latest, verdict != NOT_ASSESSED, settings),
        **_latest_alarm(counted, is_latest, events),
        **tallies,
        **_latest_count(counted, is_latest, settings),
        **_whole_excess(counted),
        "remark": _remarks(series, settings),
        "looks_ahead": Runs.of(series, limits).count((limits["role"] == "predicted").to_numpy()) > 0,
    }
    others = series.drop(columns=["offset", "replayed", "is_total"])
    return pd.DataFrame({**series[FRONT], "verdict": None, "reason": None, **others, **columns})


def _when_last_heard(
    counted: _Counted, is_latest: np.ndarray, is_assessed: np.ndarray, settings: Mortality
) -> dict[str, np.ndarray]:
    is_beyond = is_latest & (counted.status == STATUSES.index(settings.signal_statuses[0]))
    alarm_row = counted.last_row(is_latest & counted["alarm"])
    # A state rests on the row in alarm, or else one beyond its limit, or else the last that is finished.
    choices = [alarm_row, counted.last_row(is_beyond), counted.last_row(~counted["unfinished"])]
    row = np.select([each >= 0 for each in choices], choices, counted.last_row(is_latest))
    return {
        "last_status": np.where(is_assessed, counted.status_at(row), "not_assessed"),
        "last_time": counted.at(row, "time", NOT_A_TIME),
        "last_outside": counted.runs.count(is_beyond) > 0,
    }


def _latest_alarm(counted: _Counted, is_latest: np.ndarray, events: pd.DataFrame) -> dict[str, np.ndarray]:
    """Its level and evidence, and its event so far."""
    row = counted.last_row(is_latest & counted["alarm"])
    level = counted.limits["alarm_level"].array.codes[counted.rows]
    place = np.full(len(row), -1)
    place[row >= 0] = event_at(events, counted.limits[["sid", "time"]].take(row[row >= 0]))

    def least(column: str) -> np.ndarray:
        return counted.runs.reduce(np.fmin, np.where(is_latest, counted[column], np.nan), np.nan)

    return {
        "alarm_level": np.take(LEVELS, counted.runs.reduce(np.maximum, level * is_latest, 0)),
        "alarm_p": least("alarm_p"),
        "calm_p": least("calm_p"),
        "alarm_kind": pick(events["kind"].to_numpy(object), place, ""),
        "alarm_start": pick(events["start"].to_numpy(), place, NOT_A_TIME),
        "alarm_end": counted.at(row, "time", NOT_A_TIME),
        "alarm_excess": pick(events["excess"].to_numpy(), place, np.nan),
        "alarm_may_be_older": pick(events["may_be_older"].to_numpy(), place, False),
    }


def _latest_count(counted: _Counted, is_latest: np.ndarray, settings: Mortality) -> dict[str, np.ndarray]:
    row = counted.last_row(is_latest)
    is_tested = is_latest & (counted.status != NOT_ASSESSED)
    tests = counted.runs.count(is_tested)
    strongest = counted.runs.reduce(np.fmax, np.where(is_tested, settings.sign * counted["z"], np.nan), np.nan)
    return {
        "latest_status": counted.status_at(row),
        "latest_observed": counted.at(row, "observed"),
        "latest_expected": counted.at(row, "expected"),
        "latest_z": counted.at(row, "z"),
        "latest_provisional": counted.at(row, "provisional", False),
        "recent": tests,
        # Bonferroni's bound, over the last complete period and those after it.
        "p_value": np.minimum(special.ndtr(-strongest) * tests, 1),
    }


def _whole_excess(counted: _Counted) -> dict[str, np.ndarray]:
    has_no_limit = np.isnan(counted["cumulative_excess_lower"]) & np.isnan(counted["cumulative_excess_upper"])
    row = counted.last_row(~has_no_limit)
    sums = {name: counted.at(row, f"cumulative_{name}") for name in CUMULATIVE}
    return sums | {"excess_end": counted.at(row, "time", NOT_A_TIME)}


def _remarks(series: pd.DataFrame, settings: Mortality) -> list[str]:
    given = series.get("remark", [""] * len(series))
    kept = np.where(series["shock_kept"], SHOCK_KEPT, "").tolist()
    drawn = [""] * len(series)
    if "bootstrap" in settings.method:
        tail = tails_of(settings.level, settings.side)[0]
        drawn = [tail_remark(n, settings.draws, tail) if n else "" for n in series["n"].tolist()]
    return ["; ".join(filter(None, each)) for each in zip(given, kept, drawn, strict=True)]
