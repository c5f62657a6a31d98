"""Read a previous run's tables, and find today's series in them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from exceedance.core.findings import Findings
from exceedance.core.tables import STATUSES, key_names, series_names, with_keys
from exceedance.core.windows import ROLES
from exceedance.storage.csv import as_published, revive

SEPARATOR = "\x1f"
BATCH_BYTES = 2**23


class Labels:
    """Today's series as text, and the way to find them in a published table."""

    def __init__(self, keys: pd.DataFrame) -> None:
        self._keys = keys
        names = key_names(keys)
        self.width = len(names)
        self.text = series_names(keys)
        self._index = pd.Index(self._identities(keys[names]))

    def match(self, table: pd.DataFrame, header: pd.Index) -> bool:
        """Whether a table published with this header had the same key columns."""
        ours = with_keys(table.iloc[:0], self._keys).columns[: self.width + 1]
        return list(ours) == list(revive(header.to_series()))[: self.width + 1]

    def sids_of(self, published: pd.DataFrame) -> np.ndarray:
        """Each row's series today, or -1."""
        return self._index.get_indexer(self._identities(published.apply(revive)))

    def _identities(self, keys: pd.DataFrame) -> list[str]:
        return [text.casefold() for text in series_names(keys, SEPARATOR)]


class PreviousRows:
    """The rows are set aside in a scratch file, so that memory grows with the series and not with their rows."""

    def __init__(self, path: Path, labels: Labels, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._record = np.dtype([])
        #: Each series' stretches of the file, as a size and an offset.
        self.places: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for rows in _batches(path, labels):
            self._record = rows.dtype
            sids = rows["sid"]
            offset = scratch.tell()
            for start, stop in pairwise(np.flatnonzero(np.diff(sids, prepend=-2, append=-2)).tolist()):
                self.places[int(sids[start])].append(((stop - start) * rows.itemsize, offset + start * rows.itemsize))
            scratch.write(rows.tobytes())
        scratch.flush()

    def of(self, sids: range) -> pd.DataFrame:
        parts = (os.pread(self._scratch.fileno(), *place) for sid in sids for place in self.places.get(sid, ()))
        return pd.DataFrame(np.frombuffer(b"".join(parts), self._record))


@dataclass(frozen=True)
class Pair:
    """An analysis's series today, beside the same ones in the previous run."""

    findings: Findings
    labels: Labels
    #: That run's folder for the analysis, its series.csv as text, and each of those rows' series today or -1.
    folder: Path
    old: pd.DataFrame
    sids_of_old: np.ndarray
    #: Whether a setting has changed which rows are read, so that other data is no fault of the feed.
    by_design: bool

    @cached_property
    def sids(self) -> np.ndarray:
        """The series that both runs have."""
        return self.sids_of_old[self.sids_of_old >= 0]

    @cached_property
    def was(self) -> pd.DataFrame:
        """Their rows in the previous run, as text."""
        return self.old[self.sids_of_old >= 0].reset_index(drop=True)

    @cached_property
    def series(self) -> pd.DataFrame:
        """Their rows today."""
        return self.findings.tables["series"].iloc[self.sids].reset_index(drop=True)

    @cached_property
    def now(self) -> pd.DataFrame:
        """The same, as text."""
        return as_published(self.series)

    @cached_property
    def ends_earlier(self) -> np.ndarray:
        """Which of them have lost their latest value."""
        latest = self.series["latest"]
        read = pd.to_datetime if latest.dtype.kind == "M" else pd.to_numeric
        return latest.to_numpy() < read(self.was["latest"], errors="coerce").to_numpy()


def read_as_text(path: Path) -> pd.DataFrame:
    """A published table, with every cell as it is written."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def read_changes(path: Path) -> pd.DataFrame:
    """A changes.csv, as it was before it was written."""
    return read_as_text(path).apply(revive)


def compact(limits: pd.DataFrame) -> pd.DataFrame:
    """Only what is compared, as numbers of a fixed size."""
    time = limits["time"].to_numpy()
    return pd.DataFrame(
        {
            "sid": limits["sid"].to_numpy(np.int32),
            "time": (time.astype("datetime64[D]") if time.dtype.kind == "M" else time).astype(np.float64),
            "role": pd.Categorical(limits["role"]).set_categories(ROLES).codes,
            "status": pd.Categorical(limits["status"]).set_categories(STATUSES).codes,
            "observed": limits["observed"].to_numpy(float),
            **{side: limits[side].to_numpy(np.float32) for side in ("lower", "upper", "expected")},
            **{mark: limits[mark].to_numpy(bool) if mark in limits else False for mark in ("nondetect", "suppressed")},
        }
    )


def _batches(path: Path, labels: Labels) -> Iterator[np.ndarray]:
    head = pd.read_csv(path, nrows=1, dtype=str, keep_default_na=False)
    if head.empty:
        return
    keys = list(head.columns[: labels.width])
    label = pa.dictionary(pa.int32(), pa.string())
    types = {
        **dict.fromkeys(keys, pa.string()),
        "time": pa.date32() if head["time"].str.contains("-").any() else pa.float64(),
        **dict.fromkeys(("role", "status", "method"), label),
        **dict.fromkeys(("observed", "expected", "lower", "upper"), pa.float64()),
        **{mark: pa.bool_() for mark in ("nondetect", "suppressed") if mark in head},
    }
    options = csv.ConvertOptions(column_types=types, include_columns=list(types))
    with csv.open_csv(
        path, csv.ReadOptions(block_size=BATCH_BYTES), csv.ParseOptions(newlines_in_values=True), options
    ) as rows:
        for batch in rows:
            frame = batch.filter(pc.field("method") == head["method"][0]).to_pandas(date_as_object=False)
            # Rows come series by series, so a key is looked up only where it changes.
            starts = (frame[keys] != frame[keys].shift()).any(axis=1).to_numpy() | (frame.index == 0)
            sids = labels.sids_of(frame.loc[starts, keys])[np.cumsum(starts) - 1]
            yield compact(frame.drop(columns=keys).assign(sid=sids)).to_records(index=False)
