"""The chance that a normal prediction limit is failed under a retesting plan, and the multiplier that fixes it.

With Z standard normal and S^2 a chi-square over its degrees of freedom, the limit mean + K sd lies Z / sqrt(n) + K S
above the true mean. Given both, results are independent. The expectation over Z and log S is taken by the trapezoid
rule, which converges geometrically for such smooth, vanishing integrands.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.optimize import brentq

from exceedance.stats.plans import RetestPlan

NEGLIGIBLE = 1e-15


class Comparison(NamedTuple):
    """How a limit is made and used. `n` is the number of values behind its mean, and need not be whole."""

    n: float
    df: float
    plan: RetestPlan
    occasions: float = 1
    mean_of: int = 1
    two_sided: bool = False


def any_failure(test_fails: Any, occasions: float) -> Any:
    """1 - (1 - f)^r, without losing small chances to rounding."""
    return -np.expm1(occasions * np.log1p(-np.minimum(test_fails, 1 - NEGLIGIBLE)))


def failure_chance(comparison: Comparison, multiplier: float, shift: float = 0) -> float:
    """The chance that some occasion fails when the mean has risen by `shift` standard deviations."""
    error, spread, weights = _nodes(comparison.n, comparison.df, comparison.mean_of)
    root = np.sqrt(comparison.mean_of)
    centre = root * (shift - error)
    reach = root * multiplier * spread
    test_fails = comparison.plan.fails(special.ndtr(centre - reach))
    if comparison.two_sided:
        # Resamples verify only on the side of the first exceedance, so each side is a test of its own.
        test_fails = test_fails + comparison.plan.fails(special.ndtr(-centre - reach))
    return float((any_failure(test_fails, comparison.occasions) * weights).sum())


def solve_multiplier(comparison: Comparison, level: float) -> float:
    """The K at which every occasion passes with probability `level`. Generous plans can make it negative."""

    # On these scales the equation is nearly a straight line, however few the degrees of freedom.
    def gap(stretched: float) -> float:
        chance = failure_chance(comparison, np.sinh(stretched))
        return special.ndtri(min(max(chance, 1e-300), 1 - 1e-13)) + special.ndtri(level)

    low = 0.0
    high = 2.5
    while gap(high) > 0:
        low = high
        high = 2 * high
    while gap(low) < 0 and low > -40:
        high = low
        low = 2 * low - 1
    return float(np.sinh(brentq(gap, low, high, xtol=1e-10)))


@lru_cache(maxsize=16)
def _nodes(n: float, df: float, mean_of: int) -> tuple[NDArray[np.float64], ...]:
    """Errors of the mean down the rows, values of S along the columns, and their joint weights."""
    z = np.linspace(-8, 8, 1 + int(np.ceil(16 / np.clip(0.2 * np.sqrt(n / mean_of), 0.01, 0.7))))
    squares = np.array([special.gammaincinv(df / 2, NEGLIGIBLE), special.gammainccinv(df / 2, NEGLIGIBLE)]) * 2 / df
    log_s = np.arange(np.log(squares[0]) / 2, np.log(squares[1]) / 2, min(0.07, 0.3 / np.sqrt(df)))
    weights = np.exp(df * (log_s - np.expm1(2 * log_s) / 2) - z[:, None] ** 2 / 2)
    return z[:, None] / np.sqrt(n), np.exp(log_s), weights / weights.sum()
