"""Compare a previous limits.csv with today's limits, row by row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from exceedance.baseline.windows import ROLES
from exceedance.config.groundwater import Groundwater
from exceedance.findings import Findings
from exceedance.runs.previous import Labels, PreviousRows, compact
from exceedance.tables import STATUSES

COLUMNS = ("change", "series", "time", "before", "after")
#: A new unit or source revises every value, and nobody reads that list.
MOST_REVISIONS = 100_000
#: Limits are compared to six digits, as they are shown.
LIMIT_TOLERANCE = 1e-6


def listed(change: str, series: np.ndarray, time: Any = "", before: Any = "", after: Any = "") -> pd.DataFrame:
    cells = (
        np.broadcast_to(np.asarray(each, dtype=object), len(series)) for each in (change, series, time, before, after)
    )
    return pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)), dtype=str)


def changed_rows(old: PreviousRows, findings: Findings, labels: Labels) -> Iterator[pd.DataFrame]:
    revisions = 0
    for limits in findings.limits_in_blocks():
        new = limits[limits["method"] == findings.settings.method[0]]
        if new.empty or not old.places:
            continue
        was = old.of(range(new["sid"].iloc[0], new["sid"].iloc[-1] + 1))
        both = compact(new).merge(was, how="outer", on=["sid", "time"], suffixes=("", "_was"))
        for change, rows, before, after in _differences(both, findings):
            if change == "revised value":
                room = max(MOST_REVISIONS - revisions, 0)
                revisions = revisions + len(rows)
                rows = rows[:room]
                before = before[:room]
                after = after[:room]
            times = _times(rows["time"].to_numpy(), new["time"].dtype.kind == "M")
            yield listed(change, labels.text[rows["sid"]], times, before, after)
    if revisions > MOST_REVISIONS:
        yield listed("revised value", np.array([f"and {revisions - MOST_REVISIONS:,} more, not listed"]))


def _differences(both: pd.DataFrame, findings: Findings) -> Iterator[tuple[str, pd.DataFrame, Any, Any]]:
    sides = findings.settings.signal_statuses
    monitored, monitored_was = (both[name] == ROLES.index("monitored") for name in ("role", "role_was"))
    flagged, flagged_was = (both[name].isin(map(STATUSES.index, sides)) for name in ("status", "status_was"))
    judged = monitored & ~flagged & (both["status"] != STATUSES.index("not_assessed"))
    for change, chosen in (
        ("new signal", monitored & flagged & ~(monitored_was & flagged_was)),
        ("resolved signal", judged & monitored_was & flagged_was),
    ):
        # A count beyond its range is no signal by itself.
        rows = both[chosen & isinstance(findings.settings, Groundwater)]
        yield change, rows, _statuses(rows["status_was"]), _statuses(rows["status"])

    # A value after the previous run's last is news, not a revision.
    past = both["time"] <= both["time"].where(both["observed_was"].notna()).groupby(both["sid"]).transform("max")
    differs = (both["observed"] != both["observed_was"]) & (both["observed"].notna() | both["observed_was"].notna())
    differs |= (both["nondetect"] != both["nondetect_was"]) & both["observed"].notna()
    # That a count has become small would say how it moved.
    rows = both[past & differs & both["suppressed"].ne(True)]
    before, after = (np.array(_values(rows[f"observed{run}"], rows[f"nondetect{run}"])) for run in ("_was", ""))
    yield "revised value", rows, np.where(rows["suppressed_was"].eq(True), "hidden", before), after
    if isinstance(findings.settings, Groundwater):
        background = (rows[["role", "role_was"]] == ROLES.index("baseline")).any(axis=1).to_numpy()
        yield "background moved", rows[background], before[background], after[background]

    same = [np.isclose(both[side], both[f"{side}_was"], LIMIT_TOLERANCE, 0, True) for side in ("lower", "upper")]
    rows = both[monitored & monitored_was & ~(same[0] & same[1]) & both["suppressed"].ne(True)]
    rows = rows.drop_duplicates("sid", keep="last")
    yield "changed limit", rows, _limits(rows["lower_was"], rows["upper_was"]), _limits(rows["lower"], rows["upper"])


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
