"""Rank the lines: the one with the largest share of its observations outside the limits comes first."""

import numpy as np

from exceedance.cautions import NOTHING_ASSESSED, caution_table, raised_on_reading
from exceedance.config.regression import Regression
from exceedance.tables import Tables


def conclude(tables: Tables, settings: Regression) -> Tables:
    series = tables["series"]
    share = series["outside"].to_numpy() / np.maximum(series["n"].to_numpy(), 1)
    order = np.lexsort([-share, (series["reason"] != "").to_numpy()])
    cautions = caution_table(raised_on_reading(tables) + ([NOTHING_ASSESSED] if (series["reason"] != "").all() else []))
    return tables | {"series": series.assign(rank=np.argsort(order) + 1), "cautions": cautions}
