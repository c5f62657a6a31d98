"""What the charts and the page both read from an analysis's findings, gathered once."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.findings import Findings
from exceedance.report import times
from exceedance.report.words import capital
from exceedance.schema import TABLE_NAMES
from exceedance.tables import key_names, stacked

#: Up to this many series all get a chart in the page.
ALL_DRAWN = 12
#: Past that, the leading series get one. A filed groundwater report needs a plot of each increase, so it takes more.
LEADING_DRAWN = 6
INCREASES_DRAWN = 40
#: Rows of a heat map.
MAPPED = 30


class Digest:
    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        #: Loosely typed: each kind's module reads its own keys.
        self.settings: Any = findings.settings
        self.tables = findings.tables
        #: A row for each series, at the position of its `sid`.
        self.series = findings.tables["series"].reset_index(drop=True)
        self.method: str = self.settings.method[0]
        self.ranked = np.argsort(self.series["rank"].to_numpy(), kind="stable")

    @cached_property
    def keys(self) -> pd.DataFrame:
        keys = self.tables["keys"]
        return keys[key_names(keys)].reset_index(drop=True)

    @cached_property
    def labels(self) -> np.ndarray:
        """Each series' name: its key as typed."""
        if self.keys.columns.empty:
            whole = "All deaths" if isinstance(self.settings, Mortality) else self.settings.columns.value
            return np.full(len(self.series), whole, dtype=object)
        # A bare "0" or "All" says nothing without the name of its column.
        columns = [
            [
                _named(name, text) if isinstance(self.settings, Mortality) else text or "(blank)"
                for text in column.tolist()
            ]
            for name, column in self.keys.items()
        ]
        return np.array([" · ".join(parts) for parts in zip(*columns, strict=True)], dtype=object)

    @cached_property
    def background(self) -> np.ndarray:
        """Series of upgradient wells, which set limits and are not judged."""
        return self.text("position") == "background"

    @cached_property
    def not_assessed(self) -> np.ndarray:
        return (self.text("verdict") == "not_assessed") & ~self.background

    @cached_property
    def signals(self) -> np.ndarray:
        """The series with a signal, in order of rank."""
        return self.ranked[self.series["signal"].to_numpy(bool)[self.ranked]]

    @cached_property
    def above_standard(self) -> int:
        return int(self.table("assessment").get("outcome", pd.Series()).eq("above_standard").sum())

    @cached_property
    def stopped(self) -> np.ndarray:
        return self.series["stopped"].to_numpy(bool)

    @cached_property
    def drawn(self) -> list[int]:
        """The series that get a chart in the page, signals first."""
        if len(self.series) <= ALL_DRAWN:
            return list(dict.fromkeys([*self.signals.tolist(), *range(len(self.series))]))
        increases = np.isin(self.text("verdict"), ("verified", "awaiting_resample")).sum()
        return self.ranked[: min(max(increases, LEADING_DRAWN), INCREASES_DRAWN)].tolist()

    @cached_property
    def mapped(self) -> dict[str, np.ndarray]:
        """For each frequency, the leading series that a heat map shows."""
        if "frequency" not in self.series:
            return {}
        assessed = self.ranked[~self.not_assessed[self.ranked]]
        frequencies = self.frequencies[assessed]
        by_frequency = {frequency: np.sort(assessed[frequencies == frequency][:MAPPED]) for frequency in times.PERIODS}
        return {frequency: sids for frequency, sids in by_frequency.items() if len(sids) > 1}

    @cached_property
    def frequencies(self) -> np.ndarray:
        return self.text("frequency")

    @cached_property
    def latest(self) -> Any:
        """The time of the newest value, or None."""
        if "site" in self.tables:
            return next(iter(self.tables["site"]["latest"].dropna().to_numpy()), None)
        known = self.series["latest"].dropna().to_numpy() if "latest" in self.series else ()
        return np.max(known) if len(known) else None

    @property
    def limits(self) -> pd.DataFrame:
        """Every method's limits for the series that are drawn or mapped."""
        return self._scanned[0]

    @property
    def focus(self) -> pd.DataFrame:
        """For each series, at its `sid`, the row of limits that its signal rests on, or else its last value."""
        return self._scanned[1]

    @property
    def limit_rows(self) -> int:
        return self._scanned[2]

    def text(self, column: str) -> np.ndarray:
        """A column of `series`, or blanks where this kind has no such column."""
        if column not in self.series:
            return np.full(len(self.series), "", dtype=object)
        return self.series[column].to_numpy(dtype=object, na_value="")

    def table(self, name: str) -> pd.DataFrame:
        """A table by name, with no rows where the analysis has none. A name that is not declared is a mistake."""
        if name not in TABLE_NAMES:
            raise KeyError(name)
        return self.tables[name] if name in self.tables else pd.DataFrame({"sid": np.array([], dtype=np.int32)})

    def rows(self, name: str, sid: int, every_method: bool = False) -> pd.DataFrame:
        """One series' rows of a table, by the method that decides the flags."""
        table = self.limits if name == "limits" else self.table(name)
        rows = table[table["sid"].to_numpy() == sid]
        return rows if every_method else self.deciding(rows)

    def last_monitored(self, sid: int) -> pd.DataFrame:
        """Each method's row of limits for a series' last monitored time."""
        rows = self.rows("limits", sid, every_method=True)
        rows = rows[rows["role"] == "monitored"]
        return rows[rows["time"] == rows["time"].max()]

    def deciding(self, table: pd.DataFrame) -> pd.DataFrame:
        several = len(self.settings.method) > 1 and "method" in table
        return table[table["method"] == self.method] if several else table

    def by_rank(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.take(np.argsort(self.series["rank"].to_numpy()[table["sid"].to_numpy()], kind="stable"))

    def when(self, moments: Any, sids: Any = None) -> list[str]:
        """Times in words: as periods of the series given, or else as days."""
        if sids is None or "calendar" not in self.series:
            return times.names(moments)
        iso, mmwr = (times.names(moments, self.frequencies[sids], calendar) for calendar in ("iso", "mmwr"))
        return np.where(self.text("calendar")[sids] == "iso", iso, mmwr).tolist()

    def span(self, moments: Any, sid: int | None = None) -> str:
        """From the first to the last of some times, in words."""
        known = pd.Series(moments).dropna().to_numpy()
        return times.between(*self.when([known.min(), known.max()], sid)) if len(known) else ""

    @cached_property
    def _scanned(self) -> tuple[pd.DataFrame, pd.DataFrame, int]:
        wanted = np.zeros(len(self.series), dtype=bool)
        wanted[np.concatenate([self.drawn, *self.mapped.values()]).astype(int)] = True
        kept = []
        focus = []
        total = 0
        for block in self.findings.limits_in_blocks():
            kept.append(block.take(np.flatnonzero(wanted[block["sid"].to_numpy()])))
            focus.append(self._focus_of(block))
            total += len(block)
        every = stacked(focus).set_index("sid").reindex(np.arange(len(self.series)))
        return stacked(kept), every.rename_axis("sid").reset_index(), total

    def _focus_of(self, block: pd.DataFrame) -> pd.DataFrame:
        sids = block["sid"].to_numpy()
        deciding = (block["method"] == self.method).to_numpy()
        watched = (block["role"] == "monitored").to_numpy()
        shown = ~np.isnan(block["observed"].to_numpy()) | marked(block, "suppressed") | marked(block, "nondetect")
        chosen = np.full(len(self.series), -1)
        signal = self.series["signal"].to_numpy(bool)[sids]
        beyond = flagged(block, self.settings) & (signal | marked(self.series, "outside")[sids])
        causes = [beyond & ~signal, marked(block, "alarm") & signal] if "alarm" in block else [beyond]
        # Each later choice overrules the one before, and within one the last row of a series wins.
        for rows in (shown, shown & watched, shown & watched & ~marked(block, "unfinished"), *causes):
            candidates = np.flatnonzero(rows & deciding)
            last = candidates[np.diff(sids[candidates], append=-1) != 0]
            chosen[sids[last]] = last
        return block.take(chosen[chosen >= 0])


def _named(key: str, text: str) -> str:
    return f"{capital(key)}: {text or '(blank)'}" if text in ("", "All") or text[0].isdigit() else text


def marked(rows: pd.DataFrame, column: str) -> np.ndarray:
    """A true-or-false column that only some analyses have."""
    return rows[column].to_numpy(bool, na_value=False) if column in rows else np.zeros(len(rows), dtype=bool)


def flagged(rows: pd.DataFrame, settings: Any) -> np.ndarray:
    """The monitored rows that count as exceedances."""
    return (rows["status"].isin(settings.signal_statuses) & (rows["role"] == "monitored")).to_numpy()
