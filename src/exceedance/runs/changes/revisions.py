"""Compare a previous limits.csv with today's limits, row by row."""

from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core import changes
from exceedance.core.changes import change_rows
from exceedance.core.findings import Findings
from exceedance.core.tables import STATUSES
from exceedance.core.windows import ROLES
from exceedance.runs.changes import accounts
from exceedance.runs.changes.previous import Labels, Pair, PreviousRows, compact

#: A period is listed that was not before, with or without a value.
NEW_ROW = "new row"
#: A new unit or source revises every value, and nobody reads that list.
MOST_REVISIONS = 100_000
#: Limits are compared to six digits, as they are shown.
LIMIT_TOLERANCE = 1e-6
#: A series' history is rewritten where this share of its settled values, and at least so many, are gone or have moved
#: by this share of themselves.
REWRITTEN_SHARE = 0.1
FEWEST_REWRITTEN = 3
LARGE_REVISION = 0.05
#: Counts of deaths are revised as a matter of course for this many days, but upward. So it is rewritten too where as
#: few of those have fallen by this share, and by more than their square root.
SETTLING_DAYS = 183
LARGE_FALL = 0.1
#: A feed that keeps a fixed number of years drops this many days at once.
DROPPED_DAYS = 371


def changed_values(pair: Pair) -> Iterator[pd.DataFrame]:
    """The periods that are new, and the values, statuses and limits that have changed."""
    findings = pair.findings
    # A site's results are given in their commonest unit, which a new event can change.
    same_unit = pair.was.get("unit", "") == pair.now.get("unit", "")
    comparable = pair.sids[np.full(len(pair.sids), not pair.by_design) & same_unit]
    with TemporaryFile() as scratch:
        rows = PreviousRows(pair.folder / "limits.csv", pair.labels, scratch)
        found = pd.concat(_changed_rows(rows, findings, pair.labels, _moved_baselines(pair), comparable))
    is_new_row = found["change"] == NEW_ROW
    yield found[~is_new_row]

    has_new_series = len(pair.sids) < len(findings.tables["series"])
    has_news = has_new_series or (found["change"] == changes.ADDED).any()
    if not (has_news or pair.by_design) and (is_new_row.any() or accounts.has_grown(pair.folder, findings)):
        yield change_rows(changes.NOTHING_NEW, np.array([""]))


def _moved_baselines(pair: Pair) -> np.ndarray:
    """The series of deaths whose baseline has other ends."""
    ends = ["baseline_start", "baseline_end"]
    has_moved = (pair.was[ends] != pair.now[ends]).any(axis=1)
    return pair.sids[has_moved & (pair.findings.settings.kind == "mortality")]


def _changed_rows(
    old: PreviousRows, findings: Findings, labels: Labels, moved: np.ndarray, comparable: np.ndarray
) -> Iterator[pd.DataFrame]:
    """`moved` are the series whose baselines have other ends, and `comparable` those whose past should stand."""
    yield change_rows(changes.ADDED, np.array([]))
    settling = SETTLING_DAYS if findings.settings.kind == "mortality" else 0
    revisions = 0
    added = []
    dated = findings.tables["series"]["latest"].dtype.kind == "M"
    for limits in findings.limits_in_blocks():
        new = limits[limits["method"] == findings.settings.method[0]]
        if new.empty or not old.places:
            continue
        was = old.of(range(new["sid"].iloc[0], new["sid"].iloc[-1] + 1))
        both = compact(new).merge(was, how="outer", on=["sid", "time"], suffixes=("", "_was"))
        last_known = (
            both["time"]
            .where(both["observed_was"].notna() | both["suppressed_was"].eq(True))
            .groupby(both["sid"])
            .transform("max")
        )
        both["is_past"] = both["time"] <= last_known
        added.append(
            both.loc[
                (both["time"] > last_known) & (both["observed"].notna() | both["suppressed"].eq(True)), ["sid", "time"]
            ]
        )
        is_new_row = (both["time"] > last_known) & both["role_was"].isna()
        if (is_new_row & (both["role"] != ROLES.index("predicted"))).any():
            yield change_rows(NEW_ROW, np.array([""]))
        both["is_settled"] = both["time"] <= last_known - settling
        yield _rewritten_series(both[both["is_past"] & both["sid"].isin(comparable)], labels, dated)
        yield _effect_of_moving(both[both["sid"].isin(moved)], labels)
        for change, rows, before, after in _differences(both, findings):
            if change == changes.REVISED:
                room = max(MOST_REVISIONS - revisions, 0)
                revisions = revisions + len(rows)
                rows = rows[:room]
                before = before[:room]
                after = after[:room]
            times = _times(rows["time"].to_numpy(), dated)
            yield change_rows(change, labels.text[rows["sid"]], times, before, after)
    if added:
        yield _added_periods(pd.concat(added), findings, dated)
    if revisions > MOST_REVISIONS:
        yield change_rows(changes.REVISED, np.array([f"and {revisions - MOST_REVISIONS:,} more, not listed"]))


def _added_periods(rows: pd.DataFrame, findings: Findings, dated: bool) -> pd.DataFrame:
    """A row for each new time and frequency, with the number of series that have it."""
    series = findings.tables["series"]
    frequency = series["frequency"].to_numpy(object)[rows["sid"]] if "frequency" in series else ""
    counts = rows.assign(frequency=frequency).groupby(["time", "frequency"]).size().reset_index(name="series")
    names = np.array([f"{number} series" for number in counts["series"]], dtype=object)
    return change_rows(changes.ADDED, names, _times(counts["time"].to_numpy(), dated), after=counts["frequency"])


def _rewritten_series(past: pd.DataFrame, labels: Labels, dated: bool) -> pd.DataFrame:
    """`after` is how many values have moved. A hidden count cannot be compared."""
    past = past[past["observed_was"].notna() & past["suppressed"].ne(True)]
    is_oldest = past["time"] < past.groupby("sid")["time"].transform("min") + (DROPPED_DAYS if dated else 1)
    past = past[past["observed"].notna() | ~is_oldest]
    was = past["observed_was"]
    fall = was - past["observed"]
    has_moved = ~(fall.abs() <= LARGE_REVISION * was.abs())
    has_fallen = fall > np.maximum(LARGE_FALL * was, np.sqrt(was.abs()))
    is_settled = past["is_settled"]
    counts = pd.DataFrame({"settled": is_settled, "moved": has_moved & is_settled, "fallen": has_fallen & ~is_settled})
    counts = counts.groupby(past["sid"]).sum()
    is_widely_moved = (counts["moved"] >= FEWEST_REWRITTEN) & (counts["moved"] > REWRITTEN_SHARE * counts["settled"])
    counts = counts[is_widely_moved | (counts["fallen"] >= FEWEST_REWRITTEN)]
    return change_rows(changes.REWRITTEN, labels.text[counts.index], after=counts["moved"] + counts["fallen"])


def _effect_of_moving(both: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """The deaths expected before and now, over the periods that both runs monitor."""
    columns = ["expected_was", "expected"]
    common = (both[["role", "role_was"]] == ROLES.index("monitored")).all(axis=1) & both[columns].notna().all(axis=1)
    sums = both[columns].astype(float).where(common).groupby(both["sid"]).sum(min_count=1)
    before, after = (["" if np.isnan(total) else f"{total:.6g}" for total in sums[name]] for name in columns)
    return change_rows(changes.BASELINE_MOVED, labels.text[sums.index], "", before, after)


def _differences(both: pd.DataFrame, findings: Findings) -> Iterator[tuple[str, pd.DataFrame, Any, Any]]:
    monitored = both["role"] == ROLES.index("monitored")
    monitored_was = both["role_was"] == ROLES.index("monitored")
    were_judged = (both[["status", "status_was"]] != STATUSES.index("not_assessed")).all(axis=1)
    rows = both[monitored & monitored_was & were_judged & (both["status"] != both["status_was"])]
    yield changes.STATUS, rows, _statuses(rows["status_was"]), _statuses(rows["status"])

    # A value after the previous run's last is news, not a revision.
    past = both["is_past"]
    differs = (both["observed"] != both["observed_was"]) & (both["observed"].notna() | both["observed_was"].notna())
    differs |= (both["nondetect"] != both["nondetect_was"]) & both["observed"].notna()
    # That a count has become small would say how it moved.
    rows = both[past & differs & both["suppressed"].ne(True)]
    before, after = (np.array(_values(rows[f"observed{run}"], rows[f"nondetect{run}"])) for run in ("_was", ""))
    yield changes.REVISED, rows, np.where(rows["suppressed_was"].eq(True), "hidden", before), after
    if isinstance(findings.settings, Groundwater):
        background = (rows[["role", "role_was"]] == ROLES.index("baseline")).any(axis=1).to_numpy()
        yield changes.BACKGROUND_MOVED, rows[background], before[background], after[background]

    same = [np.isclose(both[side], both[f"{side}_was"], LIMIT_TOLERANCE, 0, True) for side in ("lower", "upper")]
    rows = both[monitored & monitored_was & ~(same[0] & same[1]) & both["suppressed"].ne(True)]
    rows = rows.drop_duplicates("sid", keep="last")
    yield changes.LIMIT, rows, _limits(rows["lower_was"], rows["upper_was"]), _limits(rows["lower"], rows["upper"])


def _times(times: np.ndarray, dated: bool) -> list[str]:
    return (
        list(times.astype(np.int64).astype("datetime64[D]").astype(str)) if dated else [f"{each:g}" for each in times]
    )


def _statuses(codes: pd.Series) -> list[str]:
    return ["" if np.isnan(code) else STATUSES[int(code)] for code in codes]


def _values(values: pd.Series, nondetects: pd.Series) -> list[str]:
    return [
        "missing" if np.isnan(value) else f"{'<' if nondetect else ''}{value:.12g}"
        for value, nondetect in zip(values, nondetects, strict=True)
    ]


def _limits(lower: pd.Series, upper: pd.Series) -> list[str]:
    pairs = zip(lower, upper, strict=True)
    return [" to ".join(f"{limit:.7g}" for limit in pair if not np.isnan(limit)) or "none" for pair in pairs]
