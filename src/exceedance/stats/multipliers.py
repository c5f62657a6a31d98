"""The K of a normal prediction limit, mean + K sd."""

from math import isfinite
from numbers import Real
from typing import Any

import numpy as np
from scipy import special

from exceedance.core.errors import InputError
from exceedance.stats.plans import RetestPlan
from exceedance.stats.retesting import Comparison, solve_multiplier


def prediction_multiplier(
    n: int, level: float, future: int = 1, mean_of: int = 1, side: str = "upper", multiplicity: str = "bonferroni"
) -> float:
    """K for a limit that holds all of the next `future` values, or means of `mean_of` values, with chance `level`.

    `n` is the size of the background. `side` is upper, lower or two-sided; `multiplicity` is bonferroni or exact.
    """
    _check_numbers(level, n=(n, 2), future=(future, 1), mean_of=(mean_of, 1))
    _check_choice("side", side, ("upper", "lower", "two-sided"))
    _check_choice("multiplicity", multiplicity, ("bonferroni", "exact"))
    if multiplicity == "bonferroni" or future == 1:
        return float(bonferroni(n, n - 1, level, future, mean_of, side == "two-sided"))
    return solve_multiplier(
        Comparison(n, n - 1, RetestPlan.named("none"), future, int(mean_of), side == "two-sided"), level
    )


def retest_multiplier(
    n: int, level: float, plan: str = "1-of-2", occasions: int = 1, mean_of: int = 1, df: float | None = None
) -> float:
    """K for a one-sided limit that passes the retesting `plan` on all `occasions` with chance `level`.

    `plan` is k-of-m, california-M (M samples in all), modified-california or none. `df` is that of a pooled standard
    deviation, and n - 1 by default.
    """
    _check_numbers(level, n=(n, 2 if df is None else 1), occasions=(occasions, 1), mean_of=(mean_of, 1))
    if df is not None and not (isinstance(df, Real) and 1 <= float(df) < np.inf):
        raise InputError(f"df must be a number of at least 1, not {df!r}.")
    return solve_multiplier(
        Comparison(n, n - 1 if df is None else df, RetestPlan.named(plan), occasions, int(mean_of)), level
    )


def bonferroni(n: Any, df: Any, level: Any, future: Any, mean_of: Any, two_sided: Any) -> Any:
    """t(1 - alpha / k, df) sqrt(1 / p + 1 / n), with alpha halved for two sides."""
    return -special.stdtrit(df, (1 - level) / (future * (1 + two_sided))) * np.sqrt(1 / mean_of + 1 / n)


def _check_numbers(level: Any, **counts: tuple[Any, int]) -> None:
    if not (isinstance(level, Real) and 1e-9 <= float(level) <= 1 - 1e-12):
        raise InputError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    for name, (count, least) in counts.items():
        if not (isinstance(count, Real) and isfinite(count) and count % 1 == 0 and float(count) >= least):
            raise InputError(f"{name} must be a whole number of at least {least}, not {count!r}.")


def _check_choice(name: str, given: str, choices: tuple[str, ...]) -> None:
    if given not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {given!r}.")
