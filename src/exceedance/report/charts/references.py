"""What a well's chart shows besides its own results: its standard, and the upgradient values that it is judged by."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.report import times
from exceedance.report.digest import Digest

POOLED = "Upgradient wells"


def standards(digest: Digest, sids: np.ndarray) -> np.ndarray:
    """Series x the two ends of a standard, or NaN."""
    rows = digest.rows_of("assessment", sids).set_index("sid")
    return rows.reindex(index=sids, columns=["standard_lower", "standard"]).to_numpy(float)


def pool_numbers(digest: Digest, sids: np.ndarray) -> np.ndarray:
    """The basis of each series' latest result where it is a pooled one, and else -1."""
    is_pooled = (digest.text("background")[sids] != "") & ~digest.background[sids]
    if not is_pooled.any():
        return np.full(len(sids), -1)
    return np.where(is_pooled, digest.focus["basis"].take(sids).fillna(-1), -1).astype(int)


def pool(digest: Digest, basis: int) -> pd.DataFrame:
    values = digest.tables["background_values"]
    start, stop = values["basis"].searchsorted([basis, basis + 1])
    rows = values.iloc[start:stop].dropna(subset="observed")
    return rows.assign(x=times.positions(rows["time"]))


def packed(digest: Digest, sids: np.ndarray) -> dict[str, Any]:
    numbers = pool_numbers(digest, sids)
    return {
        "levels": [[level for level in ends if level == level] for ends in standards(digest, sids).tolist()],
        "poolOf": numbers.tolist(),
        "pools": {
            basis: pool(digest, basis)[["x", "observed"]].to_numpy().tolist()
            for basis in np.unique(numbers[numbers >= 0]).tolist()
        },
    }
