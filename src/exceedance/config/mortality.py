"""Settings of a mortality analysis."""

from typing import Literal

from exceedance.config.base import Analysis, Exclusion, Level, Moment, Side, Window
from exceedance.config.reading import MortalityReading
from exceedance.config.strata import Strata

Model = Literal[
    "auto",
    "calibrated",
    "linear",
    "mean",
    "naive",
    "drift",
    "quasi-poisson",
    "negative-binomial",
    "farrington",
    "euromomo",
    "karlinsky-kobak",
]


class Baseline(Window):
    exclude: list[Exclusion] = []
    #: Spans that stay in the baseline even where they look like a shock.
    keep: list[Window] = []


class Mortality(Analysis, MortalityReading, Strata):
    kind: Literal["mortality"]
    baseline: Baseline = Baseline()
    monitor: Window = Window()
    as_of: Moment | None = None
    model: Model = "auto"
    level: Level = 0.95
    side: Side = "two-sided"
    totals: list[Window] | None = None
    #: Whether the report shows a replay of the history and the excess under other baselines.
    backtest: bool | None = None
