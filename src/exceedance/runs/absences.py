"""Series that the previous run had, or could judge, and that this one cannot speak for."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from exceedance import cautions
from exceedance.cautions import Caution, are_retired
from exceedance.runs.revisions import listed
from exceedance.storage.csv import revived

REMOVED = "removed series"
STILL_ABSENT = "still absent"
STOPPED = "stopped series"
UNASSESSED = "no longer assessed"
WITHDRAWN = "latest value withdrawn"
#: In the column `after`: a series that left the data, and that neither a setting nor `retired` accounts for.
ABSENT = "absent"
WHOLE_WELL = "the whole well has stopped"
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


def cautions_since(changes: pd.DataFrame, series: pd.DataFrame) -> Iterator[Caution]:
    def names(*kinds: str) -> pd.DataFrame:
        return changes[changes["change"].isin(kinds)].sort_values(
            "before", key=lambda each: each != SIGNAL, kind="stable"
        )

    gone = names(REMOVED, STILL_ABSENT).query("after == @ABSENT")
    if len(gone):
        signals = int((gone["before"] == SIGNAL).sum())
        with_signal = f", {signals:,} with a signal" if signals else ""
        listing = cautions.listed_series(gone["series"].tolist())
        yield Caution("gone", f"Gone from the data: {listing}{with_signal}.")
    stopped = names(STOPPED)
    is_grave = SIGNAL in set(stopped["before"]) or WHOLE_WELL in set(stopped["after"])
    if is_grave or (len(stopped) and cautions.is_news(len(stopped), series)):
        yield cautions.stopped(stopped["series"].tolist())
    assessed_now = int((series["verdict"] != "not_assessed").sum())

    def is_much(rows: pd.DataFrame, whole: int) -> bool:
        return SIGNAL in set(rows["before"]) or len(rows) >= max(cautions.LOST_SHARE * whole, 1)

    lost = names(UNASSESSED)
    if is_much(lost, assessed_now + len(lost)):
        yield cautions.lost(lost["series"].tolist())
    withdrawn = names(WITHDRAWN)
    if is_much(withdrawn, len(series)):
        listing = cautions.listed_series(withdrawn["series"].tolist())
        yield Caution(
            "withdrawn", f"The data ends earlier than it did in {listing}. Check that the file is the newest."
        )
    moved = names("background moved")["series"].unique()
    if len(moved) and names("changed setting").empty:
        listing = cautions.listed_series(moved.tolist())
        yield Caution("background", f"A frozen background has changed in {listing}. Check the dates of new results.")
