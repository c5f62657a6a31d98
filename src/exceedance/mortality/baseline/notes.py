"""Why a period is left out of a baseline, as limits.csv says it."""

import pandas as pd

SHOCK = "a shock: far higher than an ordinary year brings"
DIP = "a dip: far lower than an ordinary year brings, as when reports are missing"
OUTDATED = "before a lasting change of level"
BEFORE = "before the baseline"
#: The notes that the counts themselves can lead to. A period's code is its note's place here.
FOUND = ("", SHOCK, DIP, OUTDATED, BEFORE)
OUTSIDE = "outside the baseline and the monitored period"
PROVISIONAL = "provisional"
UNREPORTED = "zeros from before reporting began"
BY_CALENDAR = "left out by the calendar: "


def is_set_aside(notes: pd.Series) -> pd.Series:
    """Which periods lie in a baseline's window, and were left out of it as a shock or an earlier level."""
    return notes.isin([SHOCK, DIP, OUTDATED]) | notes.astype("str").str.startswith(BY_CALENDAR)
