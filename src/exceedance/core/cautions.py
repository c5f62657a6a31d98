"""Reasons why a run gives no all-clear, even where it has no signal.

Each is an answer to one of four questions about the data. The words are in report/templates/cautions.txt.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from exceedance.core.tables import Tables, series_names
from exceedance.core.text import fold

#: For each question, the codes of what can be found.
QUESTIONS = {
    # Is every line accounted for, as data or as a note that was there before?
    "unread": ("new_notes", "nothing_new", "stray_date", "renamed_value"),
    # Did the new data bring what the last few issues brought?
    "missing": ("gone", "late", "gaps", "withdrawn", "unjudged", "nothing_judged", "absent_value"),
    # Is it plausible as a whole, across series and against the history already seen?
    "implausible": ("low", "high", "made_up", "repeated", "rewritten", "background"),
    # Does the model still describe it?
    "unfit": ("drift",),
}
KIND_OF = {code: kind for kind, codes in QUESTIONS.items() for code in codes}
MOST_NAMED = 3
#: Where a few series are lost in every issue, it is news only that this share of them is.
LOST_SHARE = 0.25


class Caution(NamedTuple):
    code: str
    #: The names and numbers that its sentence needs.
    facts: dict[str, Any]


def about(code: str, names: Sequence[str] | np.ndarray, **facts: Any) -> list[Caution]:
    """A caution about the series of these names, or none if there are none."""
    if not len(names):
        return []
    return [Caution(code, {"count": len(names), "names": list(names[:MOST_NAMED]), **facts})]


def about_series(code: str, tables: Tables, chosen: np.ndarray, **facts: Any) -> list[Caution]:
    return about(code, series_names(tables["keys"][chosen]), **facts)


def check_judged(tables: Tables, judged: np.ndarray, no_longer: np.ndarray) -> list[Caution]:
    """`judged` marks the series whose latest value was assessed, and `no_longer` those with only earlier ones."""
    if not judged.any():
        return [Caution("nothing_judged", {})]
    is_much = no_longer.sum() >= LOST_SHARE * (judged | no_longer).sum()
    return about_series("unjudged", tables, no_longer) if is_much else []


def caution_table(cautions: Iterable[Caution]) -> pd.DataFrame:
    """As they pass from step to step."""
    rows = [(code, json.dumps(facts)) for code, facts in cautions]
    return pd.DataFrame(rows, columns=list(Caution._fields), dtype="str")


def cautions_in(tables: Tables) -> list[Caution]:
    return [Caution(code, json.loads(facts)) for code, facts in tables["cautions"].itertuples(index=False)]


def are_retired(names: Sequence[str] | np.ndarray, retired: Sequence[str]) -> np.ndarray:
    """An entry retires every series whose name has all of its parts."""
    entries = [_parts(entry) for entry in retired]
    return np.array([any(entry <= _parts(name) for entry in entries) for name in names], dtype=bool)


def retired_series(keys: pd.DataFrame, retired: Sequence[str]) -> np.ndarray:
    return are_retired(series_names(keys), retired) if retired else np.zeros(len(keys), dtype=bool)


def _parts(name: str) -> set[str]:
    return {fold(part) for part in name.replace(" · ", ", ").split(", ")}
