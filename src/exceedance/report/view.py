"""What the charts and the page read from any analysis's findings. Each kind adds its own in a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

import numpy as np
import pandas as pd

from exceedance.core.findings import Findings, S, V
from exceedance.core.tables import key_names, stack_frames
from exceedance.report import naming, times
from exceedance.report.words import ChartWords
from exceedance.schema import TABLE_NAMES

if TYPE_CHECKING:
    from exceedance.report.charts.canvas import Canvas

#: Up to this many series all get a chart in the page. Past that, the leading ones do.
ALL_DRAWN = 12
LEADING_DRAWN = 6


class Axis(NamedTuple):
    """What a series is drawn against."""

    #: A column of the limits.
    column: str
    is_dated: bool
    title: str


class Scan(NamedTuple):
    """What one pass over the limits keeps."""

    limits: pd.DataFrame
    focus: pd.DataFrame
    rows: int


class View(ABC, Generic[S, V]):
    #: Whether the report is a filing that stands alone, with every row and every appendix.
    is_complete = False
    #: The series that speaks for the whole analysis, and is drawn first.
    lead: int | None = None
    #: The first and last time of a past window that the analysis asks about.
    window: tuple[Any, Any] | None = None

    def __init__(self, findings: Findings[S, V], is_printed: bool = False) -> None:
        self.findings = findings
        self.is_printed = is_printed
        self.settings = findings.settings
        self.verdict = findings.verdict
        self.tables = findings.tables
        #: A row for each series, at the position of its `sid`.
        self.series = findings.tables["series"].reset_index(drop=True)
        self.keys = self.tables["keys"][key_names(self.tables["keys"])].reset_index(drop=True)
        #: The method that decides the flags.
        self.method: str = self.settings.method[0]
        self.ranked = np.argsort(self.series["rank"].to_numpy(), kind="stable")
        self.stopped = self.series["stopped"].to_numpy(bool)
        self._texts: dict[str, np.ndarray] = {}

    # What each kind supplies.

    @abstractmethod
    def name_series(self) -> list[str]:
        """A plain name for each series."""

    @abstractmethod
    def measure(self, sid: int) -> str:
        """The title of a series' value axis."""

    @abstractmethod
    def chart_words(self) -> ChartWords:
        """What the parts of a series' chart are called."""

    @abstractmethod
    def charts(self) -> "Iterator[Canvas | None]":
        """Every figure of the report."""

    def axis(self) -> Axis:
        is_dated = self.limits["time"].dtype.kind == "M"
        return Axis("time", is_dated, "" if is_dated else "Sampling event")

    def most_drawn(self) -> int:
        """How many series get a chart, where not all can."""
        return LEADING_DRAWN

    def charted(self) -> list[int]:
        """The series whose limits the figures need."""
        return self.drawn

    def references(self, sids: np.ndarray) -> dict[str, Any]:
        """For the page's script: the fixed levels and the pooled values that these series' charts show."""
        return {"levels": [[] for _ in sids], "poolOf": [-1] * len(sids), "pools": {}}

    @cached_property
    def latest(self) -> Any:
        """The time of the newest value, or None."""
        return None

    def when(self, moments: Any, sids: Any = None) -> list[str]:
        """Times in words, as times of the series given."""
        return times.names(moments)

    # The series.

    @cached_property
    def labels(self) -> np.ndarray:
        return np.array(self.name_series(), dtype=object)

    @cached_property
    def natural(self) -> np.ndarray:
        """The series in the order that people expect."""
        return naming.natural_order(self.keys)

    @cached_property
    def states(self) -> np.ndarray:
        return self.text("state")

    @cached_property
    def frequencies(self) -> np.ndarray:
        return self.text("frequency")

    @cached_property
    def background(self) -> np.ndarray:
        """The series that set limits for others, and are not judged."""
        return self.text("position") == "background"

    @cached_property
    def not_assessed(self) -> np.ndarray:
        return (self.text("verdict") == "not_assessed") & ~self.background

    @cached_property
    def drawn(self) -> list[int]:
        """The series that get a chart in the page: the lead, then the signals."""
        lead = [] if self.lead is None else [self.lead]
        if len(self.series) <= ALL_DRAWN:
            return list(dict.fromkeys([*lead, *self.verdict.leading.tolist(), *self.natural.tolist()]))
        most = self.most_drawn()
        return list(dict.fromkeys([*lead, *self.ranked[:most].tolist()]))[:most]

    def number_in(self, state: str) -> int:
        return self.verdict.counts.get(state, 0)

    def text(self, column: str) -> np.ndarray:
        """A column of `series`, or blanks where this kind has no such column."""
        if column not in self._texts:
            given = self.series.get(column, pd.Series("", index=self.series.index))
            self._texts[column] = given.to_numpy(dtype=object, na_value="")
        return self._texts[column]

    # The tables.

    @property
    def limits(self) -> pd.DataFrame:
        """Every method's limits for the series that are charted, and for all in a complete report."""
        return self._scan.limits

    @property
    def focus(self) -> pd.DataFrame:
        """For each series, at its `sid`, the row of limits that its state rests on."""
        return self._scan.focus

    @property
    def limit_rows(self) -> int:
        return self._scan.rows

    def table(self, name: str) -> pd.DataFrame:
        """A table by name, with no rows where the analysis has none. A name that is not declared is a mistake."""
        if name not in TABLE_NAMES:
            raise KeyError(name)
        if name in self.tables:
            return self.tables[name]
        return pd.DataFrame({"sid": np.array([], dtype=np.int32)})

    def rows(self, name: str, sid: int, every_method: bool = False) -> pd.DataFrame:
        """One series' rows of a table, by the method that decides the flags."""
        table = self.limits if name == "limits" else self.table(name)
        rows = table[table["sid"].to_numpy() == sid]
        return rows if every_method else self.by_first_method(rows)

    def rows_of(self, name: str, sids: np.ndarray) -> pd.DataFrame:
        """The rows of consecutive series."""
        table = self.table(name)
        start, stop = table["sid"].searchsorted([sids[0], sids[-1] + 1])
        return self.by_first_method(table.iloc[start:stop])

    def last_monitored(self, sid: int) -> pd.DataFrame:
        """Each method's row of limits for a series' last monitored time."""
        rows = self.rows("limits", sid, every_method=True)
        rows = rows[rows["role"] == "monitored"]
        return rows[rows["time"] == rows["time"].max()]

    def by_first_method(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of the method that decides the flags."""
        if len(self.settings.method) > 1 and "method" in table:
            return table[table["method"] == self.method]
        return table

    def by_rank(self, table: pd.DataFrame) -> pd.DataFrame:
        ranks = self.series["rank"].to_numpy()[table["sid"].to_numpy()]
        return table.take(np.argsort(ranks, kind="stable"))

    def in_natural_order(self, table: pd.DataFrame) -> pd.DataFrame:
        places = np.argsort(self.natural)[table["sid"].to_numpy()]
        return table.take(np.argsort(places, kind="stable"))

    def spans(self, rows: pd.DataFrame, start: str, end: str) -> list[str]:
        """For each row, the span between two of its columns, in words."""
        sids = rows["sid"].to_numpy()
        first = self.when(rows[start].to_numpy(), sids)
        last = self.when(rows[end].to_numpy(), sids)
        return list(map(times.between, first, last))

    def span(self, moments: Any, sid: int | None = None) -> str:
        """From the first to the last of some times, in words."""
        known = pd.Series(moments).dropna().to_numpy()
        if not len(known):
            return ""
        return times.between(*self.when([known.min(), known.max()], sid))

    @cached_property
    def _scan(self) -> Scan:
        wanted = np.full(len(self.series), self.is_complete)
        wanted[self.charted()] = True
        kept = []
        focus = []
        total = 0
        for block in self.findings.limits_in_blocks():
            kept.append(block.take(np.flatnonzero(wanted[block["sid"].to_numpy()])))
            focus.append(self._focus_of(block))
            total += len(block)
        every = stack_frames(focus).set_index("sid").reindex(np.arange(len(self.series)))
        return Scan(stack_frames(kept), every.rename_axis("sid").reset_index(), total)

    def _focus_of(self, block: pd.DataFrame) -> pd.DataFrame:
        """A series with no time for its state has its last value."""
        sids = block["sid"].to_numpy()
        shown = block["observed"].notna().to_numpy() | marks(block, "suppressed") | marks(block, "nondetect")
        if self.settings.is_timed:
            shown &= ~(block["time"].to_numpy() > self.series["state_time"].to_numpy()[sids])
        candidates = np.flatnonzero(shown & (block["method"] == self.method).to_numpy())
        is_last = np.diff(sids[candidates], append=-1) != 0
        return block.take(candidates[is_last])


def marks(rows: pd.DataFrame, column: str) -> np.ndarray:
    """A true-or-false column that only some analyses have."""
    if column in rows:
        return rows[column].to_numpy(bool, na_value=False)
    return np.zeros(len(rows), dtype=bool)
