"""The codes of changes.csv: what can differ between one run and the next."""

from typing import Any

import numpy as np
import pandas as pd

COLUMNS = ("change", "series", "time", "before", "after")

# What became of the signals.
NEW_SIGNAL = "new signal"
NEW_LEVEL = "new level"
DISCONFIRMED = "disconfirmed exceedance"
CONTINUING = "continuing signal"
RESOLVED = "resolved signal"
ENDED_LEVEL = "ended level"
REDETERMINED = "changed determination"
ONSET = "moved onset"
# What the feed brought.
STILL_ABSENT = "still absent"
STOPPED = "stopped series"
LATE = "late series"
NEW_GAP = "new gap"
UNASSESSED = "no longer assessed"
WITHDRAWN = "latest value withdrawn"
MORE_NOTES = "more notes"
NOTHING_NEW = "no new value"
REWRITTEN = "rewritten history"
REMOVED = "removed series"
NEW_SERIES = "new series"
ADDED = "added period"
REVISED = "revised value"
# Why the limits moved.
SETTING = "changed setting"
BACKGROUND_MOVED = "background moved"
BACKGROUND_UPDATED = "background updated"
BASELINE_MOVED = "moved baseline"
STATUS = "changed status"
LIMIT = "changed limit"

#: The most urgent first.
ORDER = (
    *(NEW_SIGNAL, NEW_LEVEL, DISCONFIRMED, CONTINUING),
    *(STILL_ABSENT, STOPPED, LATE, NEW_GAP, UNASSESSED, WITHDRAWN, MORE_NOTES, NOTHING_NEW, REWRITTEN),
    *(BACKGROUND_MOVED, RESOLVED, ENDED_LEVEL, REDETERMINED, ONSET, SETTING, REMOVED, NEW_SERIES, ADDED, REVISED),
    *(BACKGROUND_UPDATED, BASELINE_MOVED, STATUS, LIMIT),
)
#: In the column `before`: the series had a signal.
SIGNAL = "signal"
#: In the column `after`: a series left the data, and neither a setting nor `retired` accounts for that.
ABSENT = "absent"
#: Likewise: a series can no longer be judged, and has lost part of its baseline.
SHRUNK = "a shorter baseline"


def change_rows(change: str, series: np.ndarray, time: Any = "", before: Any = "", after: Any = "") -> pd.DataFrame:
    """A row for each series. Every other cell is one value for all, or a value for each."""
    given = dict(zip(COLUMNS, (change, series, time, before, after), strict=True))
    cells = {name: np.broadcast_to(np.asarray(each, dtype=object), len(series)) for name, each in given.items()}
    return pd.DataFrame(cells, dtype=str)
