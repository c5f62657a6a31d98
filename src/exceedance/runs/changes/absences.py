"""Series that the previous run had, or could judge, and that this one cannot speak for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from exceedance.core import changes
from exceedance.core.cautions import are_retired
from exceedance.core.changes import change_rows
from exceedance.core.findings import Findings
from exceedance.core.tables import series_names
from exceedance.mortality.feed.delivery import late_series
from exceedance.runs.changes.previous import Labels, Pair, read_changes
from exceedance.storage.csv import as_published, revive


def changed_cover(pair: Pair) -> Iterator[pd.DataFrame]:
    """The series that have gone or come, stopped, or can no longer be judged."""
    yield _removed_series(pair)
    is_new = ~np.isin(pair.findings.tables["series"]["sid"], pair.sids)
    yield change_rows(changes.NEW_SERIES, pair.labels.text[is_new])
    if pair.findings.settings.is_timed and not pair.by_design:
        yield from _fallen_silent(pair)
    yield from _still_absent(pair)


def late_rows(issues: list[Path], findings: Findings, labels: Labels) -> pd.DataFrame:
    """The series of deaths that are further behind than they were in these issues, which come newest first."""
    series = findings.tables["series"]
    latest_then = []
    for issue in reversed(issues):
        header = pd.read_csv(issue / "series.csv", nrows=0).columns
        if labels.match(series, header):
            read = [*header[: labels.width], "latest"]
            old = pd.read_csv(issue / "series.csv", usecols=read, dtype=str, keep_default_na=False)
            latest = pd.to_datetime(old["latest"]).set_axis(labels.sids_of(old.iloc[:, : labels.width]))
            latest_then.append(latest.drop(-1, errors="ignore").reindex(series["sid"]).to_numpy("datetime64[s]"))
    is_late = late_series(series, latest_then)
    return change_rows(changes.LATE, labels.text[is_late], as_published(series[["latest"]])["latest"][is_late])


def _removed_series(pair: Pair) -> pd.DataFrame:
    gone = pair.old[pair.sids_of_old < 0]
    names = _names_then(pair, gone)
    otherwise = "left out by a setting" if pair.by_design else changes.ABSENT
    fate = np.where(are_retired(names, pair.findings.settings.retired), "retired", otherwise)
    return change_rows(
        changes.REMOVED, names, before=np.where(gone["signal"] == "true", changes.SIGNAL, ""), after=fate
    )


def _fallen_silent(pair: Pair) -> Iterator[pd.DataFrame]:
    was = pair.was
    now = pair.series
    names = _names_then(pair, was)
    had_signal = was["signal"] == "true"
    signal_then = np.where(had_signal, changes.SIGNAL, "")
    is_watched = (was["stopped"] != "true") & ~now["retired"]
    is_lost = (was["verdict"] != "not_assessed") & (now["verdict"] == "not_assessed")
    # An alarm in deaths stands for three months, in which its series is named as late. An increase never lapses.
    left_on_a_signal = np.zeros(len(now), dtype=bool)
    if pair.findings.settings.kind == "groundwater":
        is_lost |= had_signal & (now["latest_verdict"] == "not_assessed")
        # A well that the config has since made a background is no longer to be judged.
        is_lost &= now["position"] != "background"
        left_on_a_signal = had_signal & ~_is_reporting(pair)[pair.sids] & ~now["signal"] & ~now["retired"]

    has_stopped = (is_watched & now["stopped"]) | (had_signal & (now["state"] == "stopped"))
    yield change_rows(
        changes.STOPPED, names[has_stopped], before=np.where(left_on_a_signal, signal_then, "")[has_stopped]
    )

    is_lost &= is_watched & ~now["stopped"]
    shrunk = np.where(now["n"] < was["n"].astype(float), changes.SHRUNK, "")
    yield change_rows(changes.UNASSESSED, names[is_lost], before=signal_then[is_lost], after=shrunk[is_lost])

    if "recent_gaps" in was:
        yield change_rows(changes.NEW_GAP, names[is_watched & (was["recent_gaps"] == "0") & (now["recent_gaps"] > 0)])

    withdrawn = is_watched & pair.ends_earlier
    yield change_rows(changes.WITHDRAWN, names[withdrawn], was["latest"][withdrawn], signal_then[withdrawn])


def _still_absent(pair: Pair) -> Iterator[pd.DataFrame]:
    """A series that has gone, or stopped on a signal, is listed again in every run until it returns or is retired."""
    if not (pair.folder / "changes.csv").is_file():
        return
    rows = read_changes(pair.folder / "changes.csv")
    rows = rows[~are_retired(rows["series"].tolist(), pair.findings.settings.retired)]

    def is_among(names: np.ndarray) -> pd.Series:
        return rows["series"].str.casefold().isin([name.casefold() for name in names])

    is_present = is_among(pair.labels.text)
    had_gone = rows["change"].isin([changes.REMOVED, changes.STILL_ABSENT]) & (rows["after"] == changes.ABSENT)
    yield rows[had_gone & ~is_present].assign(change=changes.STILL_ABSENT)
    had_stopped = (rows["change"] == changes.STOPPED) & (rows["before"] == changes.SIGNAL)
    yield rows[had_stopped & is_present & ~is_among(pair.labels.text[_is_reporting(pair)])]


def _is_reporting(pair: Pair) -> np.ndarray:
    """Which of today's series are up to date or, however far behind, have brought a newer value."""
    is_reporting = ~pair.findings.tables["series"]["stopped"].to_numpy()
    if pair.findings.settings.is_timed:
        is_reporting[pair.sids] |= (pair.was["latest"] != pair.now["latest"]).to_numpy()
    return is_reporting


def _names_then(pair: Pair, old_rows: pd.DataFrame) -> np.ndarray:
    return series_names(old_rows.iloc[:, : pair.labels.width].apply(revive))
