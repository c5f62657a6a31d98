"""The settings that differ from the previous run's."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from exceedance.config.base import without_hashes
from exceedance.core import changes

#: A change to any of these may remove series or values by design.
SELECTING_KEYS = (
    *("where", "skip", "columns", "across", "split", "sheet"),
    *("total_over", "standardise", "as_of", "monitor", "frequency"),
)
WORDING = ("title", "commentary")


def changed_settings(before: dict[str, Any], after: dict[str, Any]) -> pd.DataFrame:
    """A file counts by its name alone: new contents are new data, and not a new setting."""
    old = dict(_flatten(without_hashes(before)))
    new = dict(_flatten(without_hashes(after)))
    keys = [key for key in old | new if key not in WORDING and old.get(key, "") != new.get(key, "")]
    rows = [(changes.SETTING, key, "", old.get(key, ""), new.get(key, "")) for key in keys]
    return pd.DataFrame(rows, columns=changes.COLUMNS, dtype=str)


def reads_other_rows(before: dict[str, Any], after: dict[str, Any]) -> bool:
    """Whether a setting has changed which rows are read, or how they make series."""
    return any(before.get(key) != after.get(key) for key in SELECTING_KEYS)


def _flatten(value: Any, place: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, f"{place}.{key}" if place else key)
    elif value not in (None, []):
        yield place, json.dumps(value, ensure_ascii=False).replace('"', "")
