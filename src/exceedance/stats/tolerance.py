"""Normal tolerance limits, mean + K sd. One-sided, they are also the confidence limits of a percentile."""

from typing import Any

import numpy as np
from scipy import special
from scipy.optimize import brentq

from exceedance.stats.multipliers import bonferroni


def percentile_multiplier(n: Any, df: Any, percentile: Any, confidence: Any) -> Any:
    """K such that mean + K sd is above the percentile with the confidence."""
    return special.nctdtrit(df, special.ndtri(percentile) * np.sqrt(n), confidence) / np.sqrt(n)


def tolerance_multiplier(
    n: int, coverage: float, confidence: float | None, two_sided: bool = False, df: float | None = None
) -> float:
    """K for limits that hold `coverage` of the population with the confidence, or on average where that is None."""
    df = n - 1 if df is None else df
    if confidence is None:
        return float(bonferroni(n, df, coverage, 1, 1, two_sided))
    if not two_sided:
        return float(percentile_multiplier(n, df, coverage, confidence))
    # About a mean that is off by z / sqrt(n), the squared half-width with that coverage is a noncentral chi-square.
    z = np.linspace(-8, 8, 161)
    weights = np.exp(-(z**2) / 2)
    needed = special.chndtrix(coverage, 1, z**2 / n)
    return brentq(lambda k: np.average(special.chdtrc(df, df * needed / k**2), weights=weights) - confidence, 1e-3, 1e6)
