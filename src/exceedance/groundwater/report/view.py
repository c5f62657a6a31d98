"""A site's findings, as its report reads them."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.findings import Findings
from exceedance.groundwater.verdict.conclude import SiteVerdict
from exceedance.report import naming, times
from exceedance.report.view import LEADING_DRAWN, View
from exceedance.report.words import ChartWords

if TYPE_CHECKING:
    from exceedance.report.charts.canvas import Canvas

#: A filing needs a plot of each increase, so up to this many series are drawn.
INCREASES_DRAWN = 40
#: A report is complete up to this many series, and at any size where it is printed.
MOST_FILED = 3000
#: The outcomes of a series that has been compared with its standard.
STANDARD_STATES = ("above_standard", "undecided", "below_standard")
#: In place of a basis: the series is judged by its own past.
NO_POOL = -1


class SiteView(View[Groundwater, SiteVerdict]):
    def __init__(self, findings: Findings[Groundwater, SiteVerdict], is_printed: bool = False) -> None:
        super().__init__(findings, is_printed)
        self.is_complete = is_printed or len(self.series) <= MOST_FILED
        #: The one row of site.csv.
        self.site = self.tables["site"].iloc[0]
        self.units = self.text("unit")

    def name_series(self) -> list[str]:
        return naming.join_keys(self.keys)

    def measure(self, sid: int) -> str:
        return f"Result, {self.units[sid] or 'unit not given'}"

    def chart_words(self) -> ChartWords:
        return ChartWords(
            limits="Limit",
            band="Within the limit",
            mean_band="Interval for the background’s mean",
            value="Result",
            expected="Typical background",
            baseline="Background",
            above="Above the limit",
            below="Below the limit",
            outlines_limit=True,
            marks_left_out=True,
        )

    def charts(self) -> "Iterator[Canvas | None]":
        from exceedance.groundwater.report.charts import charts

        return charts(self)

    def most_drawn(self) -> int:
        increases = np.isin(self.text("verdict"), ("verified", "awaiting_resample")).sum()
        return int(np.clip(increases, LEADING_DRAWN, INCREASES_DRAWN))

    def references(self, sids: np.ndarray) -> dict[str, Any]:
        standards = self.rows_of("assessment", sids).set_index("sid")
        ends = standards.reindex(index=sids, columns=["standard_lower", "standard"]).to_numpy(float)
        bases = self.pool_of(sids)
        pooled = np.unique(bases[bases != NO_POOL]).tolist()
        return {
            "levels": [levels[~np.isnan(levels)].tolist() for levels in ends],
            "poolOf": bases.tolist(),
            "pools": {basis: self.pool(basis)[["x", "observed"]].to_numpy().tolist() for basis in pooled},
        }

    @cached_property
    def latest(self) -> Any:
        return next(iter(self.tables["site"]["latest"].dropna().to_numpy()), None)

    def number_in(self, state: str) -> int:
        """How many series are in a state, or have that outcome against their standard."""
        if state in STANDARD_STATES:
            return self.verdict.against_standards.get(state, 0)
        return super().number_in(state)

    def in_state(self, state: str) -> np.ndarray:
        """Those series, in order of rank."""
        states = self.text("standard_state") if state in STANDARD_STATES else self.states
        return self.ranked[states[self.ranked] == state]

    @cached_property
    def increased_in_review(self) -> np.ndarray:
        """Which series have a verified increase now, beside a review of their standard."""
        increases = self.table("increases").query("latest and not explained and outcome == 'verified'")
        return (self.states == "review") & self.series["sid"].isin(increases["sid"]).to_numpy()

    @cached_property
    def period_start(self) -> Any:
        """Where the reporting period starts: at `monitor.start`, or else with the latest event."""
        monitored = self.limits["time"][self.limits["role"] == "monitored"]
        if self.settings.monitor.start and len(monitored):
            return monitored.min()
        return self.site["event_start"]

    def pool_of(self, sids: np.ndarray) -> np.ndarray:
        """The basis of each series' latest result, where that is a pool of upgradient wells."""
        is_pooled = (self.text("background")[sids] != "") & ~self.background[sids]
        if not is_pooled.any():
            return np.full(len(sids), NO_POOL)
        return np.where(is_pooled, self.focus["basis"].take(sids).fillna(NO_POOL), NO_POOL).astype(int)

    def pool(self, basis: int) -> pd.DataFrame:
        """That basis's values, each with its position `x` on a chart."""
        values = self.tables["background_values"]
        start, stop = values["basis"].searchsorted([basis, basis + 1])
        rows = values.iloc[start:stop].dropna(subset="observed")
        return rows.assign(x=times.positions(rows["time"]))

    def in_filing_order(self, table: pd.DataFrame) -> pd.DataFrame:
        sids = table["sid"].to_numpy()
        constituents = self.keys["constituent"].take(sids)
        wells = self.keys["well"].take(sids)
        return table.take(filing_order(self.text("group")[sids], constituents, wells))


def filing_order(groups: Any, constituents: Any, wells: Any) -> np.ndarray:
    """By group, with constituents in none last, then by constituent, then by well."""
    ranks = [naming.natural_ranks(each) for each in (wells, constituents, groups)]
    return np.lexsort([*ranks, np.asarray(groups) == ""])
