"""Runs of consecutive monitored periods above their limits."""

import numpy as np
import pandas as pd

from exceedance.mortality.observations.stretches import Runs, consecutive
from exceedance.stats.groups import ratio


def episodes(limits: pd.DataFrame, deciding: np.ndarray, hides_counts: bool) -> pd.DataFrame:
    """`deciding` marks the monitored rows of the first method. A gap ends an episode, as nothing is known of it."""
    above = deciding & (limits["status"] == "above").to_numpy()
    sid = limits["sid"].to_numpy()
    time = limits["time"]
    first, last = consecutive(above, sid)
    periods = last - first + 1
    runs = Runs(np.cumsum(periods) - periods, np.cumsum(periods))
    observed = runs.reduce(np.add, limits["observed"].to_numpy()[above], 0.0)
    expected = runs.reduce(np.add, limits["expected"].to_numpy()[above], 0.0)
    z = limits["z"].to_numpy()[above]
    peak_z = runs.reduce(np.fmax, z, np.nan)
    peak = runs.first(~(z < runs.each(peak_z)), np.flatnonzero(above), 0)

    # An episode goes on until a complete period shows that it has ended.
    settled = np.flatnonzero(deciding & limits["observed"].notna().to_numpy() & ~limits["incomplete"].to_numpy())
    next_settled = np.concatenate([sid[settled], [-1]])[np.searchsorted(settled, last, side="right")]
    hidden = {"hidden": runs.reduce(np.add, limits["hidden"].to_numpy()[above], 0)} if hides_counts else {}
    return pd.DataFrame(
        {
            "sid": sid[first],
            "start": time.to_numpy()[first],
            "end": time.to_numpy()[last],
            "periods": periods,
            "observed": observed,
            "expected": expected,
            "excess": observed - expected,
            "p_score": 100 * ratio(observed - expected, expected),
            "peak": time.to_numpy()[peak],
            "peak_z": peak_z,
            "ongoing": next_settled != sid[last],
            **hidden,
        },
        copy=False,
    )
