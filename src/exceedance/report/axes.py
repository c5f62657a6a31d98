"""Where a series' rows lie along the axis of its chart, as positions and in words."""

import numpy as np
import pandas as pd

from exceedance.report import times
from exceedance.report.numbers import round_for_display
from exceedance.report.view import View


class Axes:
    def __init__(self, view: View) -> None:
        self.view = view
        self.timed = view.settings.is_timed
        self.words = view.chart_words()
        self.column, self.dates, self.title = view.axis()
        self._frequency_codes, self._frequencies = pd.factorize(view.frequencies)

    def positions(self, rows: pd.DataFrame) -> np.ndarray:
        return times.positions(rows[self.column].to_numpy())

    def names(self, rows: pd.DataFrame) -> list[str]:
        """Where each row lies, in words."""
        if self.timed:
            return self.view.when(rows["time"].to_numpy(), rows["sid"].to_numpy())
        return [text and f"{self.title} {text}" for text in round_for_display(rows[self.column]).texts()]

    def distinct(self, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """A code for each row, and the position and name of each code. Many series share few times."""
        codes = pd.factorize(rows[self.column].to_numpy(), use_na_sentinel=False)[0]
        if len(self._frequencies) > 1:
            codes = pd.factorize(codes * len(self._frequencies) + self._frequency_codes[rows["sid"].to_numpy()])[0]
        examples = np.zeros(codes.max(initial=-1) + 1, dtype=int)
        examples[codes] = np.arange(len(codes))
        chosen = rows[["sid", self.column]].take(examples)
        return codes, self.positions(chosen), self.names(chosen)
