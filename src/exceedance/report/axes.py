"""What a series is drawn against, and in which unit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.config.project import AnyAnalysis
from exceedance.config.regression import Regression
from exceedance.report import times
from exceedance.report.digest import Digest
from exceedance.report.numbers import percent, rounded


@dataclass(frozen=True)
class Words:
    """What a kind calls the parts of its chart."""

    limits: str
    band: str
    mean_band: str
    value: str = "Observed"
    expected: str = "Expected"
    baseline: str = "Baseline"
    above: str = "Above"
    below: str = "Below"
    #: Whether the limit is a line too, and whether values with no role get a mark of their own.
    outlines_limit: bool = False
    marks_left_out: bool = False


def words_for(settings: AnyAnalysis) -> Words:
    match settings:
        case Mortality():
            level = percent(settings.level)
            return Words("Expected range", f"{level} expected range", f"{level} interval for the mean")
        case Groundwater():
            return Words(
                "Limit",
                "Within the limit",
                "Interval for the background’s mean",
                value="Result",
                expected="Typical background",
                baseline="Background",
                above="Above the limit",
                below="Below the limit",
                outlines_limit=True,
                marks_left_out=True,
            )
        case Regression():
            level = percent(settings.level)
            return Words("Prediction limits", f"{level} prediction limits", f"{level} interval for the mean")


class Axes:
    """Series run along time. A regression runs along its predictor or, with several, along its expected value."""

    def __init__(self, digest: Digest) -> None:
        self.digest = digest
        settings = digest.settings
        self.timed = settings.is_timed
        self.words = words_for(settings)
        if self.timed:
            self.column = "time"
            self.dates = digest.limits["time"].dtype.kind == "M"
            self.title = "" if self.dates else "Sampling event"
        elif len(settings.columns.x) == 1:
            self.column = digest.limits.columns[1]
            self.dates = False
            self.title = settings.columns.x[0]
        else:
            self.column = "expected"
            self.dates = False
            self.title = f"Expected {settings.columns.value}"
        self._units = digest.text("unit")
        self._frequency_codes, self._frequencies = pd.factorize(digest.frequencies)

    def measure(self, sid: int) -> str:
        """The title of the value axis."""
        if not self.timed:
            return str(self.digest.settings.columns.value)
        if isinstance(self.digest.settings, Groundwater):
            return f"Result, {self._units[sid] or 'unit not given'}"
        return f"Deaths per {times.PERIODS.get(self.digest.frequencies[sid], 'period')}"

    def positions(self, rows: pd.DataFrame) -> np.ndarray:
        return times.positions(rows[self.column].to_numpy())

    def names(self, rows: pd.DataFrame) -> list[str]:
        """Where each row lies, in words."""
        if self.timed:
            return self.digest.when(rows["time"].to_numpy(), rows["sid"].to_numpy())
        return [text and f"{self.title} {text}" for text in rounded(rows[self.column]).texts()]

    def distinct(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """A code for each row, and the position and name of each code. Many series share few times."""
        codes = pd.factorize(rows[self.column].to_numpy(), use_na_sentinel=False)[0]
        if len(self._frequencies) > 1:
            codes = pd.factorize(codes * len(self._frequencies) + self._frequency_codes[rows["sid"].to_numpy()])[0]
        examples = np.zeros(codes.max(initial=-1) + 1, dtype=int)
        examples[codes] = np.arange(len(codes))
        chosen = rows[["sid", self.column]].take(examples)
        return codes, self.positions(chosen), self.names(chosen)
