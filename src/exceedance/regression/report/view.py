"""A regression's findings, as its report reads them."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from exceedance.config.regression import Regression
from exceedance.core.verdict import Verdict
from exceedance.report import naming
from exceedance.report.numbers import number, percent
from exceedance.report.view import Axis, View
from exceedance.report.words import ChartWords, listed

if TYPE_CHECKING:
    from exceedance.report.charts.canvas import Canvas


class RegressionView(View[Regression, Verdict]):
    def name_series(self) -> list[str]:
        if self.keys.columns.empty:
            return [self.settings.columns.value] * len(self.series)
        return naming.join_keys(self.keys)

    def measure(self, sid: int) -> str:
        return self.settings.columns.value

    def chart_words(self) -> ChartWords:
        level = percent(self.settings.level)
        return ChartWords("Prediction limits", f"{level} prediction limits", f"{level} interval for the mean")

    def charts(self) -> "Iterator[Canvas | None]":
        from exceedance.regression.report.charts import charts

        return charts(self)

    def axis(self) -> Axis:
        """The predictor or, with several, the expected value."""
        if len(self.predictors) == 1:
            [(name, column)] = self.predictors.items()
            return Axis(column, False, name)
        return Axis("expected", False, f"Expected {self.settings.columns.value}")

    @cached_property
    def states(self) -> np.ndarray:
        return self.text("verdict")

    @cached_property
    def fitted(self) -> pd.DataFrame:
        """The series that have a line."""
        return self.series[~self.not_assessed]

    @cached_property
    def predictors(self) -> dict[str, str]:
        """Each predictor's name, and its column in the limits."""
        return dict(zip(self.settings.columns.x, self.limits.columns[1:], strict=False))

    def point(self, row: pd.Series) -> str:
        """Where a row of the limits lies: "speed 21"."""
        return listed([f"{name} {number(row[column])}" for name, column in self.predictors.items()], most=20)
