"""What became of each series' signal between two runs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from exceedance.findings import Findings
from exceedance.runs.previous import Labels
from exceedance.runs.revisions import listed
from exceedance.storage.csv import as_published

NEW = "new signal"
CONTINUING = "continuing signal"
RESOLVED = "resolved signal"
DISCONFIRMED = "disconfirmed exceedance"
REDETERMINED = "changed determination"
#: Silence resolves nothing: a series must have been judged again.
SILENT = ("not_assessed", "stopped")


def of_series(old: pd.DataFrame, new: pd.DataFrame, names: np.ndarray, told: np.ndarray) -> Iterator[pd.DataFrame]:
    """`old` and `new` are the same series' rows as published. Those that are `told` have their news already."""
    had = (old["signal"] == "true").to_numpy() & ~told
    has = (new["signal"] == "true").to_numpy() & ~told
    judged = ~new["state"].isin(SILENT).to_numpy() & ~new["withdrawn"].to_numpy()
    # Runs from before 0.2.0 have no state.
    before = next(old[name] for name in ("state", "latest_verdict", "latest_status") if name in old)
    has_ended = had & ~has & judged
    # With no newer value, a signal ends only because the same period is now judged otherwise.
    has_news = (new["latest"] != old["latest"]).to_numpy()
    changes = {NEW: has & ~had, CONTINUING: has & had, RESOLVED: has_ended & has_news}
    for change, rows in (changes | {REDETERMINED: has_ended & ~has_news}).items():
        yield listed(change, names[rows], new["state_time"][rows], before[rows], new["state"][rows])


def of_increases(previous: Path, old_latest: pd.Series, findings: Findings, labels: Labels) -> pd.DataFrame:
    """Each exceedance that is new, or has another outcome.

    `old_latest` is each series' last time in that run, by sid.
    """
    old = pd.read_csv(previous / "increases.csv", dtype=str, keep_default_na=False)
    old = old.assign(sid=labels.sids_of(old.iloc[:, : labels.width]))
    increases = findings.tables["increases"]
    new = as_published(increases[["time", "direction", "outcome", "decided"]]).assign(sid=increases["sid"].to_numpy())
    same = ["sid", "time", "direction"]
    both = new.merge(old[[*same, "outcome"]].drop_duplicates(same), "left", same, suffixes=("", "_was"))
    both = both.fillna({"outcome_was": ""}).assign(explained=increases["explained"].to_numpy())
    both = both[(both["outcome"] != both["outcome_was"]) & ~both["explained"]]

    time = both["decided"].mask(both["decided"] == "", both["time"])
    read = pd.to_datetime if increases["time"].dtype.kind == "M" else pd.to_numeric
    is_past = read(time) <= read(both["sid"].map(old_latest), errors="coerce")
    was_open = both["outcome_was"] == "awaiting_resample"
    change = np.select([is_past & ~was_open, both["outcome"] == "disconfirmed"], [REDETERMINED, DISCONFIRMED], NEW)
    rows = listed("", labels.text[both["sid"]], time, both["outcome_was"], both["outcome"])
    rows = rows.assign(change=pd.array(change, dtype="str"), sid=both["sid"].to_numpy())
    if findings.settings.monitor.start or findings.settings.monitor.end:  # type: ignore[union-attr]
        return rows
    # With no reporting period to hide it, an exceedance that is gone has been withdrawn.
    gone = old[old["sid"] >= 0].merge(new[same], "left_anti", same)
    withdrawn = listed(REDETERMINED, labels.text[gone["sid"]], gone["time"], gone["outcome"], "no_exceedance")
    return pd.concat([rows, withdrawn.assign(sid=gone["sid"].to_numpy())])
