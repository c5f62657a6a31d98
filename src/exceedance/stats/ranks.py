"""Limits that are order statistics, and so hold for any continuous distribution."""

from typing import Any

import numpy as np
from scipy import special

from exceedance.stats.plans import RetestPlan, at_least
from exceedance.stats.retesting import NEGLIGIBLE, any_failure


def rank_failure_chance(
    n: int,
    rank: int,
    plan: RetestPlan,
    occasions: float = 1,
    median_of: int = 1,
    shift: float = 0,
    two_sided: bool = False,
) -> float:
    """The chance that some occasion fails a limit at the `rank`-th most extreme of n values.

    The share of the population beyond the limit is Beta(j, n + 1 - j), where j counts the ranks of both sides. A
    `shift` is in standard deviations of a normal population, and is set against the nearer limit alone.
    """
    if two_sided and not shift and (plan.samples > 1 or median_of > 1):
        # Each side is a test of its own, and the two are all but independent.
        return 1 - (1 - rank_failure_chance(n, rank, plan, occasions, median_of)) ** 2
    j = rank * 2 if two_sided and not shift else rank
    a = j
    b = n + 1 - j
    low, high = special.logit([special.betaincinv(a, b, NEGLIGIBLE), special.betaincinv(b, a, NEGLIGIBLE)])
    odds = np.linspace(low, -high, 400)
    log_weights = a * special.log_expit(odds) + b * special.log_expit(-odds)
    weights = np.exp(log_weights - log_weights.max())
    q = special.ndtr(special.ndtri(special.expit(odds)) + shift)
    majority = median_of // 2 + 1
    test_fails = plan.fails(at_least(majority, median_of, q))
    return float((any_failure(test_fails, occasions) * weights).sum() / weights.sum())


def percentile_rank(n: int, percentile: float, confidence: float) -> tuple[int, float]:
    """The highest rank, from 1 at the smallest value, that is under a percentile with the confidence; 0 if none is.

    Also returns the confidence achieved.
    """
    achieved = special.bdtrc(np.arange(-1, n), n, percentile)
    rank = int(np.flatnonzero(achieved >= confidence)[-1])
    return rank, float(achieved[rank])


def percentile_place(n: int, percentile: float, confidence: float) -> float:
    """The place between two ranks that has just this confidence, after Nyblom (1992). The lower rank must exist."""
    rank, achieved = percentile_rank(n, percentile, confidence)
    next_achieved = special.bdtrc(rank, n, percentile)
    spare = (n - rank) * percentile * (achieved - confidence)
    lacking = rank * (1 - percentile) * (confidence - next_achieved)
    return rank + spare / (spare + lacking)


def maximum_coverage(n: Any, confidence: float) -> Any:
    """The share of the population that lies under the largest of n values, with the confidence."""
    return (1 - confidence) ** (1 / n)
