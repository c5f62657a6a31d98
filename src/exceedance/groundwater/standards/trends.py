"""Theil-Sen trends over each series' whole record."""

import numpy as np
import pandas as pd

from exceedance.core.tables import Tables
from exceedance.groundwater.site.labels import first_label
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site
from exceedance.stats.trend import mann_kendall, theil_sen, theil_sen_band

ALPHA = 0.05
LEAST_VALUES = 4
#: Every pair of values is compared, so a longer record, such as a logger's, is thinned evenly.
MOST_VALUES = 500


def trend_test(samples: Samples) -> np.ndarray:
    """Mann-Kendall's z and p for each sample. NaN where it is short or has nothing but nondetects."""
    samples = samples.thinned(MOST_VALUES)
    outcome = np.full((2, samples.count), np.nan)
    values = samples.halved
    for batch, index in samples.alike((samples.sizes >= LEAST_VALUES) & (samples.nondetects < samples.sizes)):
        outcome[:, batch] = mann_kendall(samples.time[index], values[index])
    return outcome


def trends(site: Site) -> Tables:
    """Each series' test of trend and its Theil-Sen line, on its routine results."""
    samples = site.samples(~site.column("resample") & site.so_far).comparable.thinned(MOST_VALUES)
    z, p = trend_test(samples)
    slopes = np.full((3, site.count), np.nan)
    bands = np.full((3, len(samples.owner)), np.nan)
    values = samples.halved
    real = p < ALPHA
    for batch, index in samples.alike(~np.isnan(p), pairwise=True):
        slopes[:, batch] = theil_sen(samples.time[index], values[index])
        index = index[real[batch]]
        batch = batch[real[batch]]
        bands[:, index] = theil_sen_band(samples.time[index], values[index], slopes[:, batch])
    bands = np.where(samples.nonnegative[samples.owner], np.maximum(bands, 0), bands)

    table = {
        "sid": site.series["sid"],
        "n": samples.sizes,
        **dict(zip(("slope", "slope_lower", "slope_upper"), slopes, strict=True)),
        "p_value": p,
        "direction": first_label({"none": ~real, "increasing": z > 0}, "decreasing"),
    }
    drawn = real[samples.owner]
    lines = {
        "sid": samples.owner[drawn].astype(np.int32),
        "time": site.times[samples.rows[drawn]],
        **dict(zip(("fit", "lower", "upper"), bands[:, drawn], strict=True)),
    }
    return {"trends": pd.DataFrame(table)[~np.isnan(p)].reset_index(drop=True), "trend_bands": pd.DataFrame(lines)}
