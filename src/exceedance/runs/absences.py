"""Series that the previous run had, or could judge, and that this one cannot speak for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from exceedance.cautions import are_retired
from exceedance.findings import Findings
from exceedance.mortality.flagging.delivery import late_series
from exceedance.runs.previous import Labels
from exceedance.runs.revisions import listed
from exceedance.storage.csv import as_published, revived

REMOVED = "removed series"
STILL_ABSENT = "still absent"
STOPPED = "stopped series"
LATE = "late series"
NEW_GAP = "new gap"
UNASSESSED = "no longer assessed"
WITHDRAWN = "latest value withdrawn"
#: In the column `after`: a series that left the data, and that neither a setting nor `retired` accounts for.
ABSENT = "absent"
#: Likewise: a series that can no longer be judged, and has lost part of its baseline.
SHRUNK = "a shorter baseline"
#: In the column `before`.
SIGNAL = "signal"
#: A change to any of these may remove series by design.
SELECTING_KEYS = (
    "where",
    "skip",
    "columns",
    "across",
    "split",
    "sheet",
    "total_over",
    "standardise",
    "as_of",
    "monitor",
    "frequency",
)


def removed(names: np.ndarray, had_signal: np.ndarray, retired: list[str], by_design: bool) -> pd.DataFrame:
    fate = np.where(are_retired(names, retired), "retired", "left out by a setting" if by_design else ABSENT)
    return listed(REMOVED, names, before=np.where(had_signal, SIGNAL, ""), after=fate)


def still_absent(
    recorded: Path, reporting: np.ndarray, present: np.ndarray, retired: list[str]
) -> Iterator[pd.DataFrame]:
    """A series that has gone, or stopped on a signal, is listed again in every run until it returns or is retired."""
    if not recorded.is_file():
        return
    changes = pd.read_csv(recorded, dtype=str, keep_default_na=False).apply(revived)
    changes = changes[~are_retired(changes["series"].tolist(), retired)]

    def lacking_from(names: np.ndarray) -> pd.Series:
        return ~changes["series"].str.casefold().isin([name.casefold() for name in names])

    had_gone = changes["change"].isin([REMOVED, STILL_ABSENT]) & (changes["after"] == ABSENT)
    yield changes[had_gone & lacking_from(present)].assign(change=STILL_ABSENT)
    had_stopped = (changes["change"] == STOPPED) & (changes["before"] == SIGNAL)
    yield changes[had_stopped & lacking_from(reporting) & ~lacking_from(present)]


def late(issues: list[Path], findings: Findings, labels: Labels) -> pd.DataFrame:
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
    return listed(LATE, labels.text[is_late], as_published(series[["latest"]])["latest"][is_late])
