"""Compare a previous limits.csv with today's limits, row by row."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from exceedance.baseline.windows import ROLES
from exceedance.findings import Findings
from exceedance.storage.csv import revived
from exceedance.tables import STATUSES, key_names, with_keys

COLUMNS = ("change", "series", "time", "before", "after")
#: A new unit or source revises every value, and nobody reads that list.
MOST_REVISIONS = 100_000
#: Limits are compared to six digits, as they are shown.
LIMIT_TOLERANCE = 1e-6
SEPARATOR = "\x1f"


class Labels:
    """Today's series as text, and the way to find them in a published table."""

    def __init__(self, keys: pd.DataFrame) -> None:
        self._keys, names = keys, key_names(keys)
        self.width = len(names)
        self.text = self.spelled(keys[names])
        self._index = pd.Index(self._identities(keys[names]))

    def match(self, table: pd.DataFrame, header: pd.Index) -> bool:
        """Whether a table published with this header had the same key columns."""
        ours = with_keys(table.iloc[:0], self._keys).columns[: self.width + 1]
        return list(ours) == list(revived(header.to_series()))[: self.width + 1]

    def sids_of(self, published: pd.DataFrame) -> np.ndarray:
        """Each row's series today, or -1."""
        return self._index.get_indexer(self._identities(published.apply(revived)))

    @staticmethod
    def spelled(keys: pd.DataFrame, separator: str = ", ") -> np.ndarray:
        return np.array([separator.join(row) for row in keys.to_numpy(dtype=object)], dtype=object)

    def _identities(self, keys: pd.DataFrame) -> list[str]:
        return [text.casefold() for text in self.spelled(keys, SEPARATOR)]


def listed(change: str, series: np.ndarray, time: Any = "", before: Any = "", after: Any = "") -> pd.DataFrame:
    cells = (
        np.broadcast_to(np.asarray(each, dtype=object), len(series)) for each in (change, series, time, before, after)
    )
    return pd.DataFrame(dict(zip(COLUMNS, cells, strict=True)), dtype=str)


def changed_rows(path: Path, findings: Findings, labels: Labels) -> Iterator[pd.DataFrame]:
    old, revisions = _read(path, labels), 0
    for limits in findings.limits_in_blocks():
        new = limits[limits["method"] == findings.settings.method[0]]
        if new.empty or not old:
            continue
        first, after = np.searchsorted(old["sid"], [new["sid"].iloc[0], new["sid"].iloc[-1] + 1])
        was = pd.DataFrame({name: values[first:after] for name, values in old.items()})
        both = _compact(new).merge(was, how="outer", on=["sid", "time"], suffixes=("", "_was"))
        for change, rows, before, after in _differences(both, findings):
            if change == "revised value":
                room, revisions = max(MOST_REVISIONS - revisions, 0), revisions + len(rows)
                rows, before, after = rows[:room], before[:room], after[:room]
            times = _times(rows["time"].to_numpy(), new["time"].dtype.kind == "M")
            yield listed(change, labels.text[rows["sid"]], times, before, after)
    if revisions > MOST_REVISIONS:
        yield listed("revised value", np.array([f"and {revisions - MOST_REVISIONS:,} more, not listed"]))


def _differences(both: pd.DataFrame, findings: Findings) -> Iterator[tuple[str, pd.DataFrame, Any, Any]]:
    settings = findings.settings
    wells = settings.kind == "groundwater"
    sides = ["above", "below"] if wells else ["below" if getattr(settings, "side", "") == "lower" else "above"]
    monitored, monitored_was = (both[name] == ROLES.index("monitored") for name in ("role", "role_was"))
    flagged, flagged_was = (both[name].isin(map(STATUSES.index, sides)) for name in ("status", "status_was"))
    judged = monitored & ~flagged & (both["status"] != STATUSES.index("not_assessed"))
    for change, chosen in (
        ("new signal", monitored & flagged & ~(monitored_was & flagged_was)),
        ("resolved signal", judged & monitored_was & flagged_was),
    ):
        rows = both[chosen]
        yield change, rows, _statuses(rows["status_was"]), _statuses(rows["status"])

    # A value after the previous run's last is news, not a revision.
    past = both["time"] <= both["time"].where(both["observed_was"].notna()).groupby(both["sid"]).transform("max")
    differs = (both["observed"] != both["observed_was"]) & (both["observed"].notna() | both["observed_was"].notna())
    differs |= (both["nondetect"] != both["nondetect_was"]) & both["observed"].notna()
    # To say what a value was before it was suppressed would publish it.
    rows = both[past & differs & both["suppressed"].ne(True)]
    before, after = (np.array(_values(rows[f"observed{run}"], rows[f"nondetect{run}"])) for run in ("_was", ""))
    yield "revised value", rows, before, after
    if wells:
        background = (rows[["role", "role_was"]] == ROLES.index("baseline")).any(axis=1).to_numpy()
        yield "background moved", rows[background], before[background], after[background]

    same = [np.isclose(both[side], both[f"{side}_was"], LIMIT_TOLERANCE, 0, True) for side in ("lower", "upper")]
    rows = both[monitored & monitored_was & ~(same[0] & same[1]) & both["suppressed"].ne(True)]
    rows = rows.drop_duplicates("sid", keep="last")
    yield "changed limit", rows, _limits(rows["lower_was"], rows["upper_was"]), _limits(rows["lower"], rows["upper"])


def _compact(limits: pd.DataFrame) -> pd.DataFrame:
    """Only what is compared, in few bytes: the whole previous run is held at once."""
    time = limits["time"].to_numpy()
    return pd.DataFrame(
        {
            "sid": limits["sid"].to_numpy(np.int32),
            "time": (time.astype("datetime64[D]") if time.dtype.kind == "M" else time).astype(np.float64),
            "role": pd.Categorical(limits["role"]).set_categories(ROLES).codes,
            "status": pd.Categorical(limits["status"]).set_categories(STATUSES).codes,
            "observed": limits["observed"].to_numpy(float),
            **{side: limits[side].to_numpy(np.float32) for side in ("lower", "upper")},
            **{mark: limits[mark].to_numpy(bool) if mark in limits else False for mark in ("nondetect", "suppressed")},
        }
    )


def _read(path: Path, labels: Labels) -> dict[str, np.ndarray]:
    head = pd.read_csv(path, nrows=1, dtype=str, keep_default_na=False)
    if head.empty:
        return {}
    keys, label = list(head.columns[: labels.width]), pa.dictionary(pa.int32(), pa.string())
    types = {
        **dict.fromkeys(keys, pa.string()),
        "time": pa.date32() if head["time"].str.contains("-").any() else pa.float64(),
        **dict.fromkeys(("role", "status", "method"), label),
        **dict.fromkeys(("observed", "lower", "upper"), pa.float64()),
        **{mark: pa.bool_() for mark in ("nondetect", "suppressed") if mark in head},
    }
    options = csv.ConvertOptions(column_types=types, include_columns=list(types))
    parts: dict[str, list[np.ndarray]] = {}
    with csv.open_csv(
        path, csv.ReadOptions(block_size=2**25), csv.ParseOptions(newlines_in_values=True), options
    ) as rows:
        for batch in rows:
            frame = batch.filter(pc.field("method") == head["method"][0]).to_pandas(date_as_object=False)
            # Rows come series by series, so a key is looked up only where it changes.
            starts = (frame[keys] != frame[keys].shift()).any(axis=1).to_numpy() | (frame.index == 0)
            sids = labels.sids_of(frame.loc[starts, keys])[np.cumsum(starts) - 1]
            for name, column in _compact(frame.drop(columns=keys).assign(sid=sids)).items():
                parts.setdefault(name, []).append(column.to_numpy())
    order = np.argsort(np.concatenate(parts["sid"]), kind="stable")
    return {name: np.concatenate(parts.pop(name))[order] for name in list(parts)}


def _times(times: np.ndarray, dated: bool) -> list[str]:
    return (
        list(times.astype(np.int64).astype("datetime64[D]").astype(str)) if dated else [f"{each:g}" for each in times]
    )


def _statuses(codes: pd.Series) -> list[str]:
    return ["" if np.isnan(code) else STATUSES[int(code)] for code in codes]


def _values(values: pd.Series, nondetects: pd.Series) -> list[str]:
    return [
        "missing" if np.isnan(value) else f"{'<' if nondetect else ''}{value:.12g}"
        for value, nondetect in zip(values, nondetects, strict=True)
    ]


def _limits(lower: pd.Series, upper: pd.Series) -> list[str]:
    pairs = zip(lower, upper, strict=True)
    return [" to ".join(f"{limit:.7g}" for limit in pair if not np.isnan(limit)) or "none" for pair in pairs]
