"""Limits that allow for a trend or a season in the background."""

import numpy as np
import pandas as pd

from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.stats.groups import moments, ratio

#: With fewer degrees of freedom left, the plain limit stands.
LEAST_DF = 3


def allowing_for(
    kind: str, site: Site, samples: Samples, exponent: np.ndarray, source: np.ndarray, rows: np.ndarray
) -> pd.DataFrame:
    """The mean, sd, size and df that the samples numbered `source` give at the times of observations `rows`.

    `size` is the number of values whose plain mean would be as precise. A row is NaN where no allowance can be made,
    as in a season that the background lacks.
    """
    used = samples.informative
    owner = used.owner
    count = used.count
    values = to_model_scale(used.halved, exponent[used.owner])
    if kind == "trend":
        n, level, total = moments(owner, values, count)
        _, middle, spread = moments(owner, used.time, count)
        offset = used.time - middle[owner]
        ahead = site.time[rows] - middle[source]
        slope = ratio(np.bincount(owner, offset * (values - level[owner]), count), spread)
        squares = total - slope**2 * spread
        df = n - 2
        squares[squares <= 1e-12 * total] = 0
        mean = level[source] + slope[source] * ahead
        # A falling line runs on below zero, where no concentration follows it.
        mean = np.where((samples.nonnegative & (exponent != 0))[source], np.maximum(mean, 0), mean)
        size = 1 / (ratio(np.ones(count), n)[source] + ratio(ahead**2, spread[source]))
    else:
        seasons = site.season.max() + 1
        cells = moments(owner * seasons + site.season[used.rows], values, count * seasons)
        sizes, means, within = (each.reshape(count, seasons) for each in cells)
        squares = within.sum(axis=1)
        df = np.maximum(sizes - 1, 0).sum(axis=1)
        mean = means[source, site.season[rows]]
        size = sizes[source, site.season[rows]]
    adjusted = pd.DataFrame({"mean": mean, "sd": np.sqrt(ratio(squares, df))[source], "size": size, "df": df[source]})
    return adjusted.astype(float).where(
        adjusted["mean"].notna() & (adjusted["sd"] > 0) & (adjusted["df"] >= LEAST_DF), axis=0
    )
