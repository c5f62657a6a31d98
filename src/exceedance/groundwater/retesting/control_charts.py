"""Shewhart-CUSUM control charts."""

import numpy as np
import pandas as pd

from exceedance.core.tables import NOT_ASSESSED
from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.retesting.comparison import Results
from exceedance.groundwater.site.site import Site


def control_charts(site: Site, judged: Results, status: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    """The `control_charts` table, and the observations at which the cumulative sum signals.

    z = (x - mean) / sd, and S = max(0, S + z - k). A value that signals is replaced in the sum by the next one if that
    clears it, or a single spike would verify itself.
    """
    chart = site.settings.control_chart
    series = site.series
    samples = site.samples((series["test"] == "control-chart").to_numpy()[site.sid] & (status != NOT_ASSESSED))
    mean = series["mean"].to_numpy()[samples.owner]
    sd = series["sd"].to_numpy()[samples.owner]
    exponent = series["exponent"].to_numpy()[samples.owner]
    floor = series["reporting_limit"].to_numpy()[samples.owner]
    z = np.nan_to_num((to_model_scale(samples.halved, exponent) - mean) / sd)
    # What is no increase by itself must not add up to one.
    unquantified = judged.nondetect[samples.rows] | (samples.value < floor)
    z = np.where(unquantified, np.minimum(z, 0), z)

    sums = np.zeros(len(z))
    signal = np.zeros(len(z), dtype=bool)
    running, before_signal = np.zeros((2, site.count))
    for step in range(samples.sizes.max(initial=0)):
        active = np.flatnonzero(samples.sizes > step)
        at = samples.starts[active] + step
        plain = np.maximum(running[active] + z[at] - chart.k, 0)
        replaced = np.maximum(before_signal[active] + z[at] - chart.k, 0)
        signal[at] = (z[at] > chart.scl) | (replaced > chart.h)
        sums[at] = running[active] = np.where(signal[at], plain, replaced)
        before_signal[active] = np.where(signal[at], before_signal[active], replaced)
    table = {
        "sid": samples.owner.astype(np.int32),
        "time": site.times[samples.rows],
        "z": z,
        "cusum": sums,
        "shewhart_limit": chart.scl,
        "cusum_limit": chart.h,
        "signal": signal,
    }
    return pd.DataFrame(table)[site.has_role("monitored")[samples.rows]].reset_index(drop=True), samples.rows[signal]
