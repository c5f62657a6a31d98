"""How many of the flags among all series chance alone would give."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.stats.sides import tails_of

FALSE_DISCOVERY_RATE = 0.05


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's: the least false discovery rate at which each series would be called a signal."""
    q = p_values.copy()
    tested = ~np.isnan(p_values)
    # One test is its own false discovery rate, which spares a small run the slow import.
    if tested.sum() > 1:
        from statsmodels.stats.multitest import fdrcorrection

        q[tested] = fdrcorrection(p_values[tested])[1]
    return q


def chance_table(series: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    """A row for the latest period, and one for the whole monitored period."""
    tail = tails_of(settings.level, settings.side)[0]
    outside = series["outside"].to_numpy()
    recent = series["recent"].to_numpy()
    assessed = series["assessed"].sum()
    is_discovery = outside & (series["q_value"] <= FALSE_DISCOVERY_RATE)
    return pd.DataFrame(
        {
            "scope": ["latest", "monitored"],
            "tests": [np.count_nonzero(recent), assessed],
            "flagged": [outside.sum(), series[settings.signal_statuses[0]].sum()],
            "expected_by_chance": [np.minimum(tail * recent, 1).sum(), tail * assessed],
            "discoveries": [is_discovery.sum(), np.nan],
        }
    )
