"""Rank the lines, and give the analysis its verdict."""

import numpy as np

from exceedance.config.regression import Regression
from exceedance.core.cautions import cautions_in, check_judged
from exceedance.core.tables import Tables
from exceedance.core.verdict import Verdict, count_states, leading_series


def conclude(tables: Tables, settings: Regression) -> tuple[Tables, Verdict]:
    """The line with the largest share of its values outside the limits comes first. No line has a signal."""
    series = tables["series"]
    is_fitted = (series["reason"] == "").to_numpy()
    share_outside = series["outside"].to_numpy() / np.maximum(series["n"].to_numpy(), 1)
    order = np.lexsort([-share_outside, ~is_fitted])
    series = series.assign(rank=np.argsort(order) + 1)
    verdict = Verdict(
        finding="plain" if is_fitted.any() else "unknown",
        signal=False,
        counts=count_states(series["verdict"]),
        leading=leading_series(series),
        cautions=cautions_in(tables) + check_judged(tables, is_fitted, no_longer=np.zeros_like(is_fitted)),
    )
    return tables | {"series": series}, verdict
