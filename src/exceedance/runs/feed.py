"""The cautions that only earlier runs can show. They follow from changes.csv alone, so that `verify` gives them too."""

import pandas as pd

from exceedance.cautions import LOST_SHARE, Caution, about
from exceedance.findings import Findings
from exceedance.runs import absences, accounts, revisions, signals


def with_cautions_since(findings: Findings, changes: pd.DataFrame) -> Findings:
    """One caution of each code. For deaths, the earlier issues replace the data's own guess at who is late."""
    known = findings.cautions
    if findings.settings.kind == "mortality":
        known = [caution for caution in known if caution.code != "late"]
    codes = {caution.code for caution in known}
    new = [caution for caution in _cautions(changes, findings.tables["series"]) if caution.code not in codes]
    return findings.with_cautions(new + known)


def _cautions(changes: pd.DataFrame, series: pd.DataFrame) -> list[Caution]:
    # A series that had a signal is named first.
    changes = changes.sort_values("before", key=lambda each: each != absences.SIGNAL, kind="stable")

    def rows_of(*kinds: str) -> pd.DataFrame:
        return changes[changes["change"].isin(kinds)]

    def names(*rows: pd.DataFrame) -> list[str]:
        return list(dict.fromkeys(pd.concat(rows)["series"]))

    gone = rows_of(absences.REMOVED, absences.STILL_ABSENT).query("after == @absences.ABSENT")
    stopped_on_a_signal = rows_of(absences.STOPPED).query("before == @absences.SIGNAL")
    moved = rows_of(revisions.BACKGROUND_MOVED)
    undone = rows_of(signals.REDETERMINED).query("before in ['verified', 'awaiting_resample'] and after != 'verified'")
    if not rows_of("changed setting").empty:
        # The user has asked for another past.
        moved = moved[:0]
        undone = undone[:0]
    lost = rows_of(absences.UNASSESSED)
    if len(lost) < LOST_SHARE * (len(lost) + (series["verdict"] != "not_assessed").sum()):
        # A few series pass in and out of assessment by their own values, through no fault of the feed.
        lost = lost.query("before == @absences.SIGNAL or after == @absences.SHRUNK")
    return [
        *(_new_notes(row) for _, row in rows_of(accounts.MORE_NOTES).head(1).iterrows()),
        *(Caution("nothing_new", {}) for _ in rows_of(revisions.NOTHING_NEW).head(1).index),
        *about("gone", names(gone), signals=int((gone["before"] == absences.SIGNAL).sum())),
        *about("withdrawn", names(rows_of(absences.WITHDRAWN))),
        *about("late", names(stopped_on_a_signal, rows_of(absences.LATE))),
        *about("gaps", names(rows_of(absences.NEW_GAP))),
        *about("unjudged", names(lost)),
        *about("rewritten", names(undone, rows_of(revisions.REWRITTEN))),
        *about("background", names(moved)),
    ]


def _new_notes(row: pd.Series) -> Caution:
    more = int(row["after"]) - int(row["before"])
    return Caution("new_notes", {"count": more, "file": row["series"], "line": row["time"]})
