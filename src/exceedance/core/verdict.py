"""What an analysis concludes. It is settled before anything is drawn or written, and holds no words."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from exceedance.core.cautions import Caution

#: From the gravest. `plain` is for an analysis that has no signals to give, and `unknown` where nothing was judged.
Tone = Literal["alarm", "watch", "clear", "plain", "unknown"]


@dataclass(frozen=True)
class Verdict:
    #: What the results show, were the feed beyond doubt.
    finding: Tone
    #: Whether a scheduler should wake someone.
    signal: bool
    #: How many series are in each state now.
    counts: dict[str, int]
    #: The series with a signal, the most urgent first.
    leading: np.ndarray
    cautions: list[Caution]

    @property
    def tone(self) -> Tone:
        """A caution withholds an all-clear, but never softens an alarm."""
        if self.cautions and self.finding != "alarm":
            return "watch"
        return self.finding


def count_states(states: pd.Series) -> dict[str, int]:
    """In the order of the states' names."""
    counts = states.astype("str").value_counts().sort_index()
    return {str(state): int(number) for state, number in counts.items()}


def leading_series(series: pd.DataFrame) -> np.ndarray:
    """The `sid` of each series with a signal, in order of rank."""
    signals = series[series["signal"].to_numpy(bool)]
    return signals.sort_values("rank")["sid"].to_numpy(np.int64)
