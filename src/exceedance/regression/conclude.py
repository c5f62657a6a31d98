"""Rank the lines: the one with the largest share of its observations outside the limits comes first."""

import numpy as np

from exceedance.cautions import caution_table, cautions_in, unjudged
from exceedance.config.regression import Regression
from exceedance.tables import Tables


def conclude(tables: Tables, settings: Regression) -> Tables:
    series = tables["series"]
    share = series["outside"].to_numpy() / np.maximum(series["n"].to_numpy(), 1)
    order = np.lexsort([-share, (series["reason"] != "").to_numpy()])
    is_fitted = (series["reason"] == "").to_numpy()
    cautions = caution_table(cautions_in(tables) + unjudged(tables, is_fitted, no_longer=np.zeros_like(is_fitted)))
    return tables | {"series": series.assign(rank=np.argsort(order) + 1), "cautions": cautions}
