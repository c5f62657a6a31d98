"""Name the shocks and the changes of level that the calibrated model finds in a baseline."""

import numpy as np
import pandas as pd

from exceedance.mortality.baseline.notes import DIP, FOUND, SHOCK
from exceedance.mortality.models.forecast import Forecast, Search
from exceedance.mortality.observations.panel import Panel

#: A shock or a jump is named, and is acted on by the other models, once it is likelier than not.
EVEN_CHANCE = 0.5
#: In a noisy series, the trend may follow a small shock all the same. One within this z-score of the fit is not named.
NAMED_Z = 2
#: A smaller change of level, on the log scale, is left to a model's trend.
LEAST_CHANGE = 0.15


def shock_codes(panel: Panel, forecast: Forecast) -> np.ndarray:
    """Each cell's place in FOUND. A run of periods is a shock or a dip as a whole."""
    assert forecast.search
    is_aside = panel.baseline & (forecast.search.is_ordinary < EVEN_CHANCE) & ~np.isnan(forecast.expected)
    starts_a_run = np.diff(is_aside, axis=1, prepend=False)[is_aside]
    run = np.cumsum(starts_a_run)
    excess = np.bincount(run, panel.counts[is_aside] - forecast.expected[is_aside])
    z = np.bincount(run, forecast.z[is_aside]) / np.sqrt(np.maximum(np.bincount(run), 1))
    of_run = np.select(
        [(excess > 0) & (z > NAMED_Z), (excess < 0) & (z < -NAMED_Z)], [FOUND.index(SHOCK), FOUND.index(DIP)]
    )
    codes = np.zeros(is_aside.shape, dtype=np.int8)
    codes[is_aside] = of_run[run]
    return codes


def before_last_change(panel: Panel, search: Search) -> np.ndarray:
    """The periods before the last large jump."""
    is_change = (search.jumped > EVEN_CHANCE) & (search.jump > LEAST_CHANGE)
    changes_so_far = np.cumsum(is_change, axis=1)
    return panel.baseline & (changes_so_far < changes_so_far[:, -1:])[:, search.steps]


def leave_out(rows: pd.DataFrame, codes: np.ndarray) -> pd.DataFrame:
    """Exclude the rows that have a place in FOUND, with its note."""
    left_out = np.flatnonzero(codes)
    if not len(left_out):
        return rows
    role = rows["role"].array.copy()
    note = rows["note"].array.copy()
    role[left_out] = "excluded"
    note[left_out] = pd.Categorical.from_codes(note.categories.get_indexer(FOUND)[codes[left_out]], note.categories)
    return rows.assign(role=role, note=note)
