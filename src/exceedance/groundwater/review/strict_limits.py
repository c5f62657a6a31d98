"""The limits that each series would have without its background's suspect values. They judge nothing."""

import numpy as np
import pandas as pd

from exceedance.groundwater.limits import methods
from exceedance.groundwater.limits.bases import at_times, tabulate
from exceedance.groundwater.site.samples import Samples
from exceedance.groundwater.site.site import Site


def limits_without(
    site: Site, samples: Samples, options: pd.DataFrame, is_suspect: np.ndarray, latest: np.ndarray
) -> dict[str, np.ndarray]:
    """Columns for `series`, NaN where there is no suspect. The arguments are each background as it is now."""
    limits = np.full((2, samples.count), np.nan)
    has_suspect = samples.where(is_suspect).sizes > 0
    # A constituent's wells share a scale, so they are fitted again together.
    chosen = np.flatnonzero(options["constituent"].isin(options["constituent"][has_suspect]))
    if len(chosen):
        rest = samples.where(~is_suspect).take(chosen)
        options = options.take(chosen).reset_index(drop=True)
        options["minimum"] -= samples.sizes[chosen] - rest.sizes
        table = tabulate(rest, options, site.settings.control_chart).table
        table = at_times(site, rest, table, np.arange(len(chosen)), latest[chosen])
        limits[:, chosen] = methods.in_data_units(table, methods.frequentist(table))[1:3]
    lower, upper = np.where(has_suspect, limits, np.nan)[:, site.source]
    return {"strict_lower": lower, "strict_upper": upper}
