"""What the charts and the page both read from an analysis's findings, gathered once."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.findings import Findings
from exceedance.report import naming, times
from exceedance.schema import TABLE_NAMES
from exceedance.tables import key_names, stacked

#: Up to this many series all get a chart in the page.
ALL_DRAWN = 12
#: Past that, the leading series get one. A filed groundwater report needs a plot of each increase, so it takes more.
LEADING_DRAWN = 6
INCREASES_DRAWN = 40
#: Rows of a heat map.
MAPPED = 36
#: A groundwater report is complete up to this many series, and at any size where it is printed.
MOST_FILED = 3000
#: The states of a series against its standard.
STANDARD_STATES = ("above_standard", "undecided", "below_standard")


class Digest:
    def __init__(self, findings: Findings, is_printed: bool = False) -> None:
        self.findings = findings
        #: Loosely typed: each kind's module reads its own keys.
        self.settings: Any = findings.settings
        self.tables = findings.tables
        #: A row for each series, at the position of its `sid`.
        self.series = findings.tables["series"].reset_index(drop=True)
        self.method: str = self.settings.method[0]
        self.ranked = np.argsort(self.series["rank"].to_numpy(), kind="stable")
        #: Whether the report is a filing that stands alone, with every row and every appendix.
        self.is_complete = isinstance(self.settings, Groundwater) and (is_printed or len(self.series) <= MOST_FILED)
        self._texts: dict[str, np.ndarray] = {}

    @cached_property
    def keys(self) -> pd.DataFrame:
        keys = self.tables["keys"]
        return keys[key_names(keys)].reset_index(drop=True)

    @cached_property
    def labels(self) -> np.ndarray:
        if self.keys.columns.empty:
            whole = naming.WHOLE if isinstance(self.settings, Mortality) else self.settings.columns.value
            return np.full(len(self.series), whole, dtype=object)
        named = naming.of_groups if isinstance(self.settings, Mortality) else naming.joined
        return np.array(named(self.keys), dtype=object)

    @cached_property
    def natural(self) -> np.ndarray:
        """The series in the order that people expect."""
        return naming.natural_order(self.keys)

    @cached_property
    def lead(self) -> int | None:
        """The series of all deaths, if there is one."""
        is_whole = np.ones(len(self.series), dtype=bool)
        for _, column in self.keys.items():
            is_whole &= naming.are_totals(column) | (column.nunique() == 1)
        return int(is_whole.argmax()) if is_whole.sum() == 1 and isinstance(self.settings, Mortality) else None

    @cached_property
    def window(self) -> tuple[Any, Any] | None:
        """The first and last time of the past window that a study of deaths asks about. A bulletin has none."""
        if not isinstance(self.settings, Mortality) or self.latest is None:
            return None
        if len(asked := self.tables["totals"].query("window == 'given' and periods > 0")):
            return asked["start"].min(), asked["end"].max()
        if self.settings.monitor.end and self.series["monitor_end"].max() <= self.latest:
            ends_with_data = self.series["monitor_end"].max() == self.latest
            if not (ends_with_data and self._scanned.has_ahead):
                return self.series["monitor_start"].min(), self.series["monitor_end"].max()
        return None

    @cached_property
    def period_start(self) -> Any:
        """Where a site's reporting period starts: at `monitor.start`, or else with the latest event."""
        monitored = self.limits["time"][self.limits["role"] == "monitored"]
        return (
            monitored.min()
            if self.settings.monitor.start and len(monitored)
            else self.tables["site"]["event_start"].iloc[0]
        )

    @cached_property
    def states(self) -> np.ndarray:
        return self.text("state" if self.settings.is_timed else "verdict")

    def in_state(self, state: str) -> np.ndarray:
        """The series that are in it now, in order of rank."""
        states = self.text("standard_state") if state in STANDARD_STATES else self.states
        return self.ranked[states[self.ranked] == state]

    def number_in(self, state: str) -> int:
        return len(self.in_state(state))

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
        """The series that get a chart in the page: all deaths, then the signals."""
        lead = [] if self.lead is None else [self.lead]
        if len(self.series) <= ALL_DRAWN:
            return list(dict.fromkeys([*lead, *self.signals.tolist(), *self.natural.tolist()]))
        increases = np.isin(self.text("verdict"), ("verified", "awaiting_resample")).sum()
        most = min(max(increases, LEADING_DRAWN), INCREASES_DRAWN)
        return list(dict.fromkeys([*lead, *self.ranked[:most].tolist()]))[:most]

    @cached_property
    def mapped(self) -> dict[str, np.ndarray]:
        """For each frequency, the leading series that a heat map shows."""
        if "frequency" not in self.series:
            return {}
        assessed = self.ranked[~self.not_assessed[self.ranked]]
        frequencies = self.frequencies[assessed]
        by_frequency = {frequency: assessed[frequencies == frequency][:MAPPED] for frequency in times.PERIODS}
        return {name: self.natural[np.isin(self.natural, sids)] for name, sids in by_frequency.items() if len(sids) > 1}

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
        """Every method's limits for the series that are drawn or mapped, and for all in a complete report."""
        return self._scanned.limits

    @property
    def focus(self) -> pd.DataFrame:
        """For each series, at its `sid`, the row of limits that its state rests on."""
        return self._scanned.focus

    @property
    def limit_rows(self) -> int:
        return self._scanned.rows

    def text(self, column: str) -> np.ndarray:
        """A column of `series`, or blanks where this kind has no such column."""
        if column not in self._texts:
            given = self.series[column] if column in self.series else pd.Series("", index=self.series.index)
            self._texts[column] = given.to_numpy(dtype=object, na_value="")
        return self._texts[column]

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

    def rows_of(self, name: str, sids: np.ndarray) -> pd.DataFrame:
        """The rows of consecutive series."""
        table = self.table(name)
        start, stop = table["sid"].searchsorted([sids[0], sids[-1] + 1])
        return self.deciding(table.iloc[start:stop])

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

    def in_natural_order(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.take(np.argsort(np.argsort(self.natural)[table["sid"].to_numpy()], kind="stable"))

    def in_filing_order(self, table: pd.DataFrame) -> pd.DataFrame:
        sids = table["sid"].to_numpy()
        keys = (self.keys[name].take(sids) for name in ("constituent", "well"))
        return table.take(self.filing_order(self.text("group")[sids], *keys))

    def filing_order(self, groups: Any, *keys: Any) -> np.ndarray:
        """By group, with constituents in none last, and then by each key."""
        ranks = [naming.natural_ranks(each) for each in (groups, *keys)]
        return np.lexsort([*ranks[::-1], np.asarray(groups) == ""])

    def when(self, moments: Any, sids: Any = None) -> list[str]:
        """Times in words: as periods of the series given, or else as days."""
        if sids is None or "calendar" not in self.series:
            return times.names(moments)
        calendars = self.text("calendar")[sids]
        worded = np.array(times.names(moments, self.frequencies[sids]), dtype=object)
        if np.any(calendars == "mmwr"):
            worded = np.where(calendars == "mmwr", times.names(moments, self.frequencies[sids], "mmwr"), worded)
        return worded.tolist()

    def spans(self, rows: pd.DataFrame, start: str, end: str) -> list[str]:
        first, last = (self.when(rows[name].to_numpy(), rows["sid"].to_numpy()) for name in (start, end))
        return list(map(times.between, first, last))

    def span(self, moments: Any, sid: int | None = None) -> str:
        """From the first to the last of some times, in words."""
        known = pd.Series(moments).dropna().to_numpy()
        return times.between(*self.when([known.min(), known.max()], sid)) if len(known) else ""

    @cached_property
    def _scanned(self) -> "Scanned":
        wanted = np.full(len(self.series), self.is_complete)
        wanted[np.concatenate([self.drawn, *self.mapped.values()]).astype(int)] = True
        kept = []
        focus = []
        total = 0
        has_ahead = False
        for block in self.findings.limits_in_blocks():
            kept.append(block.take(np.flatnonzero(wanted[block["sid"].to_numpy()])))
            focus.append(self._focus_of(block))
            total += len(block)
            has_ahead |= bool((block["role"] == "predicted").any())
        every = stacked(focus).set_index("sid").reindex(np.arange(len(self.series)))
        return Scanned(stacked(kept), every.rename_axis("sid").reset_index(), total, has_ahead)

    def _focus_of(self, block: pd.DataFrame) -> pd.DataFrame:
        """A series with no time for its state has its last value."""
        sids = block["sid"].to_numpy()
        shown = ~np.isnan(block["observed"].to_numpy()) | marked(block, "suppressed") | marked(block, "nondetect")
        if self.settings.is_timed:
            shown &= ~(block["time"].to_numpy() > self.series["state_time"].to_numpy()[sids])
        candidates = np.flatnonzero(shown & (block["method"] == self.method).to_numpy())
        return block.take(candidates[np.diff(sids[candidates], append=-1) != 0])


class Scanned(NamedTuple):
    """What one pass over the limits keeps."""

    limits: pd.DataFrame
    focus: pd.DataFrame
    rows: int
    has_ahead: bool


def marked(rows: pd.DataFrame, column: str) -> np.ndarray:
    """A true-or-false column that only some analyses have."""
    return rows[column].to_numpy(bool, na_value=False) if column in rows else np.zeros(len(rows), dtype=bool)
