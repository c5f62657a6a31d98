"""What every mortality model is asked, and what it answers.

A model is a function (Panel, ForecastOptions) -> Forecast.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TypeVar

import numpy as np

from exceedance.config.base import Prior
from exceedance.stats.scan import Errors

RunningTotal = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class ForecastOptions:
    #: The cumulative probabilities of the lower and upper limit. The caller blanks a side that was not asked for.
    tails: tuple[float, float] = (0.025, 0.975)
    method: str = "frequentist"
    draws: int = 4000
    #: Fresh random streams, one for each series.
    streams: Callable[[], Sequence[np.random.Generator]] = tuple
    prior: Prior | None = None
    #: Whether to fit seasonal waves: one answer, or one for each series.
    season: np.ndarray | bool = True


def moved_limit(limit: np.ndarray, moved: np.ndarray) -> np.ndarray:
    """A limit that was a whole count stays one, or the count at it would fall outside by a fraction."""
    return np.where(limit == np.rint(limit), np.rint(moved), moved)


@dataclass(frozen=True)
class Search:
    """What a model that allows for shocks found in its baseline."""

    #: The chance that a period is ordinary: series x period.
    is_ordinary: np.ndarray
    #: The chance that the level jumped at each step of the trend, and by how much on the log scale: series x step.
    jumped: np.ndarray
    jump: np.ndarray
    #: Each period's step.
    steps: np.ndarray


@dataclass(frozen=True)
class Prediction:
    """Arrays are series x period, in deaths, for baseline periods too; NaN where the model has no answer."""

    expected: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    _: KW_ONLY
    #: How unusual each count is, on a standard normal scale.
    z: np.ndarray
    #: How the counts' errors hang together, where the model says. Otherwise the alarm measures it in the baseline.
    errors: Errors | None = None


AnyPrediction = TypeVar("AnyPrediction", bound=Prediction)


@dataclass(frozen=True)
class Forecast(Prediction):
    """The prediction for an ordinary year, and all else that a model answers."""

    mean_lower: np.ndarray
    mean_upper: np.ndarray
    _: KW_ONLY
    #: Given a mask of periods, the limits for the running total over the masked periods up to each one.
    running_total: RunningTotal
    #: For each series, why it could not be fitted, or "".
    reasons: np.ndarray
    search: Search | None = None
    #: Works out the prediction for calm times, where the model has one.
    calm: Callable[[], Prediction] | None = None
    #: Further columns for the series table, such as the dispersion.
    details: dict[str, np.ndarray] = field(default_factory=dict)
    #: Further columns for the limits table.
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    #: The counts to add up, where the procedure rounds them.
    counts: np.ndarray | None = None
    #: Periods in which the model's own rules allow no alarm, under the note that says why.
    muted: dict[str, np.ndarray] = field(default_factory=dict)
    #: The parameters' names, and their estimate, lower and upper limit, each series x name.
    parameters: tuple[Sequence[str], np.ndarray] | None = None
    #: A histogram of the count in each series' last monitored period: series x edge, and series x bin.
    predictive: tuple[np.ndarray, np.ndarray] | None = None
