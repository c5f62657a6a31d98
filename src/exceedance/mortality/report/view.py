"""A mortality analysis's findings, as its report reads them."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.findings import Findings
from exceedance.mortality.verdict.conclude import MortalityVerdict
from exceedance.report import naming, times
from exceedance.report.listing import value_and_limits
from exceedance.report.numbers import percent
from exceedance.report.view import View, marks
from exceedance.report.words import ChartWords, capital

if TYPE_CHECKING:
    from exceedance.report.charts.canvas import Canvas

#: The rows of a heat map.
MOST_MAPPED = 36
#: Up to this many groups are all listed, in their natural order.
MOST_GROUPS = 40


class When(NamedTuple):
    """The time that some series' figures are about."""

    #: In words, or "" where their times differ.
    name: str
    is_daily: bool


class Count(NamedTuple):
    """One row of the limits, with its numbers as the page shows them."""

    when: When
    status: str
    note: str
    #: "" where it is hidden.
    observed: str
    expected: float
    #: By what percentage a count in alarm is above the calm level, or else NaN.
    over_calm: float
    lower: str
    upper: str
    is_unfinished: bool
    is_estimated: bool


class MortalityView(View[Mortality, MortalityVerdict]):
    def __init__(self, findings: Findings[Mortality, MortalityVerdict], is_printed: bool = False) -> None:
        self.counted = findings.settings.counted
        super().__init__(findings, is_printed)
        self.lead = self.verdict.lead
        self.study = self.verdict.study
        self.window = self.study.window
        self.assessed = self.series[~self.not_assessed]
        #: The series in alarm at either level, the most urgent first.
        self.alarms = self.ranked[self.states[self.ranked] == "alarm"]
        #: The status that signals: "above", or "below" where a fall is looked for.
        self.side = self.settings.signal_statuses[0]
        self.other_side = "below" if self.side == "above" else "above"

    def name_series(self) -> list[str]:
        whole = f"All {self.counted}"
        if self.keys.columns.empty:
            return [whole] * len(self.series)
        return naming.of_groups(self.keys, whole)

    def measure(self, sid: int) -> str:
        return f"{capital(self.counted)} per {self.period_of(sid)}"

    def chart_words(self) -> ChartWords:
        level = percent(self.settings.level)
        return ChartWords("Expected range", f"{level} expected range", f"{level} interval for the mean")

    def charts(self) -> "Iterator[Canvas | None]":
        from exceedance.mortality.report.charts import charts

        return charts(self)

    def charted(self) -> list[int]:
        return [*self.drawn, *(sid for sids in self.mapped.values() for sid in sids.tolist())]

    @cached_property
    def latest(self) -> Any:
        known = self.series["latest"].dropna().to_numpy()
        return known.max() if len(known) else None

    def when(self, moments: Any, sids: Any = None) -> list[str]:
        """As periods of the series given, or else as days."""
        if sids is None:
            return times.names(moments)
        is_mmwr = self.text("calendar")[sids] == "mmwr"
        names = np.array(times.names(moments, self.frequencies[sids]), dtype=object)
        if np.any(is_mmwr):
            names = np.where(is_mmwr, times.names(moments, self.frequencies[sids], "mmwr"), names)
        return names.tolist()

    @cached_property
    def mapped(self) -> dict[str, np.ndarray]:
        """For each frequency, the leading series that a heat map shows."""
        assessed = self.ranked[~self.not_assessed[self.ranked]]
        mapped = {}
        for frequency in times.PERIODS:
            leading = assessed[self.frequencies[assessed] == frequency][:MOST_MAPPED]
            if len(leading) > 1:
                mapped[frequency] = self.natural[np.isin(self.natural, leading)]
        return mapped

    @cached_property
    def period(self) -> str:
        """What one period of the assessed series is called: "week", or "period" where they differ."""
        frequencies = set(self.frequencies[~self.not_assessed])
        return times.PERIODS[frequencies.pop()] if len(frequencies) == 1 else "period"

    @cached_property
    def has_unjudged_data(self) -> bool:
        """Whether the data goes on after the monitored period."""
        return self.latest is not None and bool(self.latest > self.series["monitor_end"].max())

    @cached_property
    def newest(self) -> str:
        """The newest period, in words."""
        return "" if self.latest is None else self.span([self.latest], int(self.series["latest"].idxmax()))

    @cached_property
    def told(self) -> int:
        """The series that the page tells most of: that of all deaths, unless only others are in alarm."""
        is_of_another = len(self.alarms) and self.lead not in self.alarms and not self.study.leads
        return int(self.ranked[0]) if is_of_another or self.lead is None else self.lead

    @cached_property
    def degrees(self) -> str:
        return " °F" if "fahrenheit" in self.text("degrees") else " °C"

    @cached_property
    def has_calm_level(self) -> bool:
        return not self.table("season_tolls").empty

    def event_in_alarm(self, sid: int) -> pd.Series:
        """The row of `events` that a series' latest alarm belongs to."""
        events = self.table("events")
        first, after = events["sid"].searchsorted([sid, sid + 1])
        starts = events["start"].to_numpy()[first:after]
        return events.iloc[first + starts.searchsorted(self.series["alarm_start"].to_numpy()[sid])]

    def period_of(self, sid: int) -> str:
        return times.PERIODS.get(self.frequencies[sid], "period")

    def time_of(self, sids: Any, moments: Any) -> When:
        """The time that these series share, given each one's own."""
        frequencies = set(self.frequencies[sids])
        names = set(self.when(pd.unique(pd.Series(moments).to_numpy()), sids[0]))
        is_shared = len(frequencies) == 1 and len(names) == 1
        return When(names.pop() if is_shared else "", frequencies == {"daily"})

    def count_in(self, rows: pd.DataFrame) -> Count:
        """The first of these rows of the limits."""
        rows = rows.head(1)
        row = rows.iloc[0]
        [observed], [lower], [upper] = value_and_limits(rows)
        is_hidden = marks(rows, "suppressed")[0] and pd.isna(row["observed"])
        return Count(
            when=self.time_of([row["sid"]], rows["time"]),
            status=row["status"],
            note=row["note"],
            observed="" if is_hidden else observed,
            expected=row["expected"],
            over_calm=100 * (row["observed"] / row["calm_expected"] - 1) if row["alarm"] else np.nan,
            lower=lower,
            upper=upper,
            is_unfinished=row["unfinished"],
            is_estimated=self.settings.has_delay and row["reported"] < row["observed"],
        )
