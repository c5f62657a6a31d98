"""Join the sheets' rows into series, and account for every line."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from exceedance.core.errors import InputError
from exceedance.core.tables import Tables
from exceedance.core.text import fold, natural
from exceedance.ingest.column import combinations, narrow
from exceedance.ingest.filters import FILTERED
from exceedance.ingest.sheet import Sheet

MAX_SERIES = 2_000_000
#: More rows than this that one filter leaves out are counted, and not listed.
MOST_FILTERED = 1000


class Gathered:
    """The kept rows of every sheet, as columns. They are handled one at a time, since there may be no room for two."""

    def __init__(self) -> None:
        self.files: list[str] = []
        self.columns: dict[str, Any] = {}
        self._parts: dict[str, list[Any]] = {}
        self._dropped: list[tuple[int, str, np.ndarray]] = []

    def add(self, sheet: Sheet, columns: dict[str, Any]) -> None:
        file = np.full(len(sheet.lines), len(self.files), dtype=np.int16)
        for name, values in {"file": file, "line": sheet.lines, **columns}.items():
            self._parts.setdefault(name, []).append(values if sheet.kept.all() else values[sheet.kept])
        self._dropped += [(len(self.files), reason, lines) for reason, lines in sheet.dropped]
        self.files.append(sheet.file)

    def close(self) -> None:
        for name in list(self._parts):
            parts = self._parts.pop(name)
            if len(parts) == 1:
                self.columns[name] = parts[0]
            elif isinstance(parts[0], pd.Categorical):
                self.columns[name] = pd.api.types.union_categoricals(parts)
            else:
                self.columns[name] = np.concatenate(parts)
        if not len(self["line"]):
            reasons = "; ".join(dict.fromkeys(reason for _, reason, _ in self._dropped))
            raise InputError(
                f"{', '.join(self.files)}: no row is left to analyse ({reasons}).\n"
                "Check that columns, where and skip match the file."
            )

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def place(self, row: int) -> str:
        return f"{self.files[self['file'][row]]}, line {self['line'][row]}"

    def take(self, rows: np.ndarray) -> None:
        for name in self.columns:
            self.columns[name] = self.columns[name][rows]

    def leave_out(self, rows: np.ndarray, reason: str) -> None:
        if rows.any():
            files = self["file"][rows]
            lines = self["line"][rows]
            self._dropped += [(file, reason, lines[files == file]) for file in np.unique(files).tolist()]
            self.take(~rows)

    def number_series(self, names: Sequence[str]) -> pd.DataFrame:
        """Replace the columns key0, key1, ... by `sid`, and return the keys under `names`."""
        spelled = [self.columns.pop(f"key{place}") for place in range(len(names))]
        _refuse_too_many_series(spelled)
        unified = [unified_key(key) for key in spelled]
        sid, examples = combinations([codes for codes, _ in unified] or [np.zeros(len(self["line"]), dtype=np.int8)])
        self.columns["sid"] = sid
        keys = {name: labels.take(codes[examples]) for name, (codes, labels) in zip(names, unified, strict=True)}
        table = pd.DataFrame(keys, index=range(len(examples))).rename(columns={"sid": "sid_key"})
        table.insert(0, "sid", np.arange(len(examples), dtype=np.int32))
        return table

    def sort(self, name: str, then: str | None = None) -> None:
        """Order the rows by series, then by these columns."""
        if then:
            self.take(np.argsort(self[then], kind="stable"))
        sid = self["sid"]
        first = self[name]
        same = sid[1:] == sid[:-1]
        if (same & (first[1:] < first[:-1])).any() or np.count_nonzero(~same) > sid.max():
            codes = pd.factorize(first, sort=True)[0]
            codes += sid * np.int64(codes.max() + 1)
            order = np.argsort(codes, kind="stable")
            del codes, first
            self.take(order)
        elif (sid[1:] < sid[:-1]).any():
            self.take(np.argsort(sid, kind="stable"))

    def accounts(self) -> Tables:
        """The `dropped` and `inputs` tables. A line of a wide table is used if any of its cells is."""
        listed = [(file, reason, *_as_listed(reason, lines)) for file, reason, lines in self._dropped]
        reasons = list(dict.fromkeys(reason for _, reason, _ in self._dropped))
        sizes = [len(lines) for _, _, lines, _ in listed]
        file = np.repeat(np.array([each[0] for each in listed], dtype=int), sizes)
        why = np.repeat(np.array([reasons.index(each[1]) for each in listed], dtype=int), sizes)
        rows = np.repeat(np.array([each[3] for each in listed], dtype=int), sizes)
        line = np.concatenate([np.empty(0, np.int32), *(lines for _, _, lines, _ in listed)])
        once = combinations([file, line, why])[1] if len(line) else line
        counts = []
        for number in range(len(self.files)):
            kept = self["line"] if len(self.files) == 1 else self["line"][self["file"] == number]
            lost = np.concatenate([line[:0], *(lines for file, _, lines in self._dropped if file == number)])
            used = np.zeros(max(kept.max(initial=0), lost.max(initial=0)) + 1, dtype=np.int8)
            used[lost] = 1
            used[kept] = 2
            counts.append([np.count_nonzero(used), np.count_nonzero(used == 2), np.count_nonzero(used == 1)])
        dropped = {
            "file": pd.Categorical(self.files).take(file[once]),
            "line": line[once],
            "reason": pd.Categorical.from_codes(why[once], pd.Index(reasons, dtype="str")),
            "rows": rows[once],
        }
        inputs = pd.DataFrame(counts, columns=["rows", "used", "dropped"])
        return {"dropped": pd.DataFrame(dropped), "inputs": pd.DataFrame({"file": self.files, **inputs})}

    def observations(self, *names: str) -> pd.DataFrame:
        return pd.DataFrame({name: self[name] for name in ("sid", *names) if name in self.columns}, copy=False)


def _refuse_too_many_series(keys: list[pd.Categorical]) -> None:
    """Each spelling counts, since to match and sort millions of names takes half a minute."""
    if math.prod(len(key.categories) for key in keys) <= MAX_SERIES:
        return
    _, examples = combinations([key.codes for key in keys])
    if len(examples) > MAX_SERIES:
        raise InputError(f"The data has over {MAX_SERIES:,} series.\nCheck the columns that name a series.")


def _as_listed(reason: str, lines: np.ndarray) -> tuple[np.ndarray, int]:
    """The lines to list, and how many rows each stands for."""
    if len(lines) <= MOST_FILTERED or not reason.startswith(FILTERED):
        return lines, 1
    return lines.min(keepdims=True), int(np.count_nonzero(np.bincount(lines)))


def unified_key(key: pd.Categorical) -> tuple[np.ndarray, pd.Index]:
    """Each row's place among the distinct keys in natural order, and each key in its commonest spelling."""
    spellings = key.categories.tolist()
    names = [fold(text) for text in spellings]
    places = {name: place for place, name in enumerate(sorted(set(names), key=natural))}
    counts = np.bincount(key.codes, minlength=len(names)).tolist() if len(places) < len(names) else [0] * len(names)
    labels = [""] * len(places)
    for _, spelling, name in sorted(zip(counts, spellings, names, strict=True)):
        labels[places[name]] = spelling
    return narrow(np.array([places[name] for name in names]), len(places))[key.codes], pd.Index(labels, dtype="str")
