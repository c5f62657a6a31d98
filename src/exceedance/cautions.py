"""Reasons why a run gives no all-clear, even where it has no signal."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from exceedance.tables import Tables, key_names
from exceedance.text import count, folded

CautionKind = Literal[
    "gone", "stopped", "withdrawn", "unassessed", "collapse", "unit", "stray_date", "background", "late_alarm", "filter"
]
MOST_NAMED = 3
#: Much less than before is assessed where this share of the series can no longer be.
LOST_SHARE = 0.25
#: Where this many series have stopped already, and none is retired, the feed is ragged by nature. It is then
#: news only that most of the rest stop.
RAGGED = 3
HOW_TO_RETIRE = "If a series has ended for good, list it under retired."
#: What to change in the config. It goes to the terminal, and not into a report.
ADVICE = {
    "gone": HOW_TO_RETIRE,
    "stopped": HOW_TO_RETIRE,
    "filter": "Check the spelling under where. Add a new value to where, or to skip if it is rightly left out.",
    "collapse": "If the latest deaths are still being registered, set provisional.",
}


class Caution(NamedTuple):
    kind: CautionKind
    sentence: str


def caution_table(cautions: Iterable[Caution]) -> pd.DataFrame:
    return pd.DataFrame(list(cautions), columns=list(Caution._fields), dtype="str")


def series_names(keys: pd.DataFrame) -> np.ndarray:
    """Each series' key as text: "MW-3, Zinc"."""
    return np.array([", ".join(row) for row in keys[key_names(keys)].to_numpy(dtype=object)], dtype=object)


def are_retired(names: Sequence[str] | np.ndarray, retired: Sequence[str]) -> np.ndarray:
    """An entry retires every series whose name has all of its parts."""
    entries = [_parts(entry) for entry in retired]
    return np.array([bool(entries) and any(entry <= _parts(name) for entry in entries) for name in names], dtype=bool)


def retired_series(keys: pd.DataFrame, retired: Sequence[str]) -> np.ndarray:
    return are_retired(series_names(keys), retired) if retired else np.zeros(len(keys), dtype=bool)


def listed_series(names: Sequence[str] | np.ndarray) -> str:
    """`2 series (MW-1, Zinc; MW-2, Zinc)`."""
    shown = "; ".join(names[:MOST_NAMED]) + ("; ..." if len(names) > MOST_NAMED else "")
    return f"{count(len(names), 'series')} ({shown})" if shown else "the series"


def about(tables: Tables, chosen: np.ndarray) -> str:
    return listed_series(series_names(tables["keys"][chosen]))


def is_news(newly_stopped: int, series: pd.DataFrame) -> bool:
    """Whether it deserves a caution that so many of these series have just stopped."""
    stopped = series["stopped"] & ~series["retired"]
    earlier = int(stopped.sum()) - newly_stopped
    live = int((~series["stopped"]).sum())
    return newly_stopped > 0 and (earlier < RAGGED or newly_stopped >= live)


def stopped(names: Sequence[str] | np.ndarray) -> Caution:
    return Caution("stopped", f"Data has stopped coming for {listed_series(names)}.")


def lost(names: Sequence[str] | np.ndarray) -> Caution:
    return Caution(
        "unassessed", f"The latest data cannot be assessed in {listed_series(names)}, though earlier data could."
    )


NOTHING_ASSESSED = Caution("unassessed", "Nothing in the latest data could be assessed.")


def raised_on_reading(tables: Tables) -> list[Caution]:
    return [Caution(*row) for row in tables["cautions"].itertuples(index=False)]


def _parts(name: str) -> set[str]:
    return {folded(part) for part in name.replace(" · ", ", ").split(", ")}
