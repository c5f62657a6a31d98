"""Whether a series has drifted from its model: it has kept to one side for half a year, and further than it should."""

import numpy as np
import pandas as pd
from scipy import special

from exceedance.core.cautions import Caution, about
from exceedance.core.tables import Tables, series_names

#: The span that is looked at. No influenza season or heatwave fills it.
DRIFT_YEARS = 0.5
FEWEST_PERIODS = 2
#: The share of its periods that must lie on one side of the expected count.
ONE_SIDED_SHARE = 0.75
#: So must the sum of this last share of them.
NEWEST_SHARE = 0.1
#: The chance of a needless caution, for all series and both sides together.
DRIFT_CHANCE = 0.01


def last_half_year(judged: np.ndarray, per_year: float) -> np.ndarray:
    """Each series' last judged periods, or none where it has too few."""
    needed = max(round(DRIFT_YEARS * per_year), FEWEST_PERIODS)
    from_the_end = np.cumsum(judged[:, ::-1], axis=1)[:, ::-1]
    return judged & (from_the_end <= needed) & (from_the_end[:, :1] >= needed)


def keeps_to_one_side(excess: np.ndarray, lately: np.ndarray) -> np.ndarray:
    """For each series, whether most periods lie on the side of their sum, as the newest still do.

    Neither one spike nor an event that is over is a drift.
    """
    side = np.sign(excess.sum(1, where=lately, keepdims=True))
    periods = lately.sum(1, keepdims=True)
    is_newest = lately & (lately.cumsum(1) > (1 - NEWEST_SHARE) * periods)
    goes_on = np.sign(excess.sum(1, where=is_newest)) == side[:, 0]
    return goes_on & ((lately & (np.sign(excess) == side)).sum(1) >= ONE_SIDED_SHARE * periods[:, 0])


def drift_scores(series: pd.DataFrame, watched: np.ndarray) -> pd.Series:
    """The P-score of each `watched` series that has drifted."""
    chance = 2 * special.ndtr(-series["lately_z"].abs())
    return series["lately_p_score"].where(watched & (chance * watched.sum() < DRIFT_CHANCE))


def cautions(tables: Tables, counted: str, is_study: bool) -> list[Caution]:
    """One for each side, which names the furthest first. In a study, an excess is the answer and no fault."""
    drifted = tables["series"].dropna(subset="drift").sort_values("lately_z", key=abs, ascending=False)
    found = []
    for side in (-1,) if is_study else (-1, 1):
        rows = drifted[np.sign(drifted["drift"]) == side]
        if len(rows):
            names = series_names(tables["keys"].iloc[rows["sid"]])
            first = rows.iloc[0]
            is_yearly = first["frequency"] == "yearly"
            found += about("drift", names, p_score=float(first["drift"]), counted=counted, is_yearly=is_yearly)
    return found
