"""Limits of the form expected value + t x standard error, which are cut off at no deaths."""

from typing import Any

import numpy as np
from scipy import special

from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.summing import Limits
from exceedance.mortality.observations.panel import Panel

#: The smallest tail that a z-score shows, near the smallest number that can be stored.
TINY = 1e-300


def student_limits(df: np.ndarray, tails: tuple[float, float]) -> Limits:
    """`df` broadcasts against series x period, and is infinite for normal limits."""
    distinct, back = np.unique(df, return_inverse=True)
    t = special.stdtrit(distinct, tails[1])[back].reshape(df.shape)

    def limits(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        reach = t * np.sqrt(variance)
        return np.maximum(mean - reach, 0), np.maximum(mean + reach, 0)

    return limits


def student_score(df: np.ndarray, t: np.ndarray) -> np.ndarray:
    """The standard normal value with the same tail."""
    return np.copysign(special.ndtri(np.maximum(special.stdtr(df, -np.abs(t)), TINY)), t)


def student_forecast(
    panel: Panel,
    options: ForecastOptions,
    expected: np.ndarray,
    of_mean: np.ndarray,
    of_count: np.ndarray,
    df: np.ndarray,
    **rest: Any,
) -> Forecast:
    """From the variances of the expected value, and of a new count about it. `rest` are the other fields."""
    limits = student_limits(df, options.tails)
    z = student_score(df, (panel.counts - expected) / np.sqrt(of_count))
    return Forecast(np.maximum(expected, 0), *limits(expected, of_count), *limits(expected, of_mean), z=z, **rest)
