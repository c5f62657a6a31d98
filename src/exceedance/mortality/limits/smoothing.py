"""The excess through an event as a smooth curve, for a study of a past window. It decides nothing."""

import numpy as np
import pandas as pd

from exceedance.mortality.observations.stretches import Runs, consecutive
from exceedance.stats.groups import ratio

#: Moving sums over this many periods on each side are taken twice, which gives triangular weights.
HALF_WIDTH = {"daily": 5, "weekly": 1, "monthly": 1}


def smoothed_p_score(limits: pd.DataFrame, series: pd.DataFrame) -> np.ndarray:
    usable = (limits["excess"].notna() & ~limits["unfinished"]).to_numpy()
    first, last = consecutive(np.ones(len(limits), dtype=bool), limits["sid"].to_numpy(), limits["method"].array.codes)
    runs = Runs(first, last + 1)
    half = Runs.of(series, limits).each(series["frequency"].map(HALF_WIDTH).fillna(0).to_numpy(int))
    row = np.arange(len(limits))
    start = np.maximum(row - half, runs.each(runs.starts))
    stop = np.minimum(row + half + 1, runs.each(runs.stops))

    def smoothed(values: np.ndarray) -> np.ndarray:
        for _ in range(2):
            running = np.append(0, np.cumsum(values))
            values = running[stop] - running[start]
        return values

    excess = smoothed(np.where(usable, limits["excess"], 0))
    expected = smoothed(np.where(usable, limits["expected"], 0))
    return np.where(usable & (half > 0), 100 * ratio(excess, expected), np.nan)
