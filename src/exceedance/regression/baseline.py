"""Every observation is fitted, and each series gains a row for every point to predict."""

import numpy as np
import pandas as pd

from exceedance.config.regression import Regression
from exceedance.core.tables import Tables
from exceedance.core.windows import ROLES


def baseline(block: Tables, settings: Regression) -> Tables:
    """The step that gives every point to the fit, and adds a row for each point to predict."""
    observations = block["observations"]
    sids = block["series"]["sid"].to_numpy()
    predictors = [f"x{index}" for index in range(len(settings.columns.x))]
    points = np.reshape(settings.points(), (-1, len(predictors)))
    sid = np.concatenate([observations["sid"].to_numpy(), np.repeat(sids, len(points))])
    x = np.concatenate([observations[predictors].to_numpy(float), np.tile(points, (len(sids), 1))])
    value = np.concatenate([observations["value"].to_numpy(float), np.full(len(sids) * len(points), np.nan)])
    asked = np.arange(len(sid)) >= len(observations)

    # Observations are sorted, so that the file's row order cannot matter; points stay in the order asked.
    order = np.lexsort([value, *np.where(asked, 0, x.T[::-1]), asked, sid])
    role = np.select([asked, np.isnan(value)], [ROLES.index("predicted"), ROLES.index("excluded")])
    rows = {
        "sid": sid[order],
        **dict(zip(predictors, x[order].T, strict=True)),
        "role": pd.Categorical.from_codes(role[order], ROLES),
        "observed": value[order],
    }
    return block | {"observations": pd.DataFrame(rows, copy=False)}
