"""The cautions that only earlier runs can show. They follow from changes.csv alone, so that `verify` gives them too."""

from dataclasses import replace

import pandas as pd

from exceedance.core import changes
from exceedance.core.cautions import LOST_SHARE, Caution, about
from exceedance.core.findings import Findings


def with_changes(findings: Findings, rows: pd.DataFrame) -> Findings:
    """The findings with these changes, and with their cautions in the verdict: one of each code."""
    known = findings.verdict.cautions
    if findings.settings.kind == "mortality":
        # The earlier issues replace the data's own guess at who is late.
        known = [caution for caution in known if caution.code != "late"]
    codes = {caution.code for caution in known}
    found = _cautions(_Changes(rows), findings.tables["series"])
    new = [caution for caution in found if caution.code not in codes]
    return replace(findings, changes=rows, verdict=replace(findings.verdict, cautions=new + known))


class _Changes:
    """The rows of changes.csv, with those of series that had a signal first."""

    def __init__(self, rows: pd.DataFrame) -> None:
        rows = rows.assign(had_signal=rows["before"] == changes.SIGNAL)
        self._rows = rows.sort_values("had_signal", ascending=False, kind="stable")

    def of(self, *kinds: str) -> pd.DataFrame:
        return self._rows[self._rows["change"].isin(kinds)]


def _cautions(rows: _Changes, series: pd.DataFrame) -> list[Caution]:
    gone = rows.of(changes.REMOVED, changes.STILL_ABSENT)
    gone = gone[gone["after"] == changes.ABSENT]
    stopped_on_a_signal = rows.of(changes.STOPPED).query("had_signal")
    moved = rows.of(changes.BACKGROUND_MOVED)
    undone = rows.of(changes.REDETERMINED).query("before in ['verified', 'awaiting_resample'] and after != 'verified'")
    if not rows.of(changes.SETTING).empty:
        # The user has asked for another past.
        moved = moved[:0]
        undone = undone[:0]
    return [
        *_unread(rows),
        *about("gone", _names(gone), signals=int(gone["had_signal"].sum())),
        *about("withdrawn", _names(rows.of(changes.WITHDRAWN))),
        *about("late", _names(stopped_on_a_signal, rows.of(changes.LATE))),
        *about("gaps", _names(rows.of(changes.NEW_GAP))),
        *about("unjudged", _names(_lost_series(rows, series))),
        *about("rewritten", _names(undone, rows.of(changes.REWRITTEN))),
        *about("background", _names(moved)),
    ]


def _unread(rows: _Changes) -> list[Caution]:
    cautions = []
    for row in rows.of(changes.MORE_NOTES).head(1).to_dict("records"):
        more = int(row["after"]) - int(row["before"])
        cautions.append(Caution("new_notes", {"count": more, "file": row["series"], "line": row["time"]}))
    if not rows.of(changes.NOTHING_NEW).empty:
        cautions.append(Caution("nothing_new", {}))
    return cautions


def _lost_series(rows: _Changes, series: pd.DataFrame) -> pd.DataFrame:
    lost = rows.of(changes.UNASSESSED)
    still_assessed = (series["verdict"] != "not_assessed").sum()
    if len(lost) >= LOST_SHARE * (len(lost) + still_assessed):
        return lost
    # A few series pass in and out of assessment by their own values, through no fault of the feed.
    return lost[lost["had_signal"] | (lost["after"] == changes.SHRUNK)]


def _names(*rows: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(pd.concat(rows)["series"]))
