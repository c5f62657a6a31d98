"""Rank the series: signals at the latest event first, then past exceedances, each by how far the last value is out."""

import numpy as np
import pandas as pd

from exceedance.cautions import caution_table, retired_series
from exceedance.config.groundwater import Groundwater
from exceedance.groundwater.flagging.feed import EVIDENCE, feed_cautions
from exceedance.groundwater.flagging.retests import VERDICTS
from exceedance.stats.groups import ratio
from exceedance.tables import Tables


def conclude(tables: Tables, settings: Groundwater) -> Tables:
    series = tables["series"]
    verdict, latest = (pd.Categorical(series[name], VERDICTS).codes for name in ("verdict", "latest_verdict"))
    signal = series["signal"].to_numpy()
    value = series["latest_value"].mask(series["latest_nondetect"]).to_numpy()
    out = np.fmax(ratio(value, series["upper"].to_numpy()), ratio(series["lower"].to_numpy(), value))
    leads = (series["standard_state"] == "above_standard").to_numpy() & (settings.programme != "detection")
    order = np.lexsort(
        [-np.nan_to_num(out), series["position"] == "background", np.where(signal, latest, verdict), ~signal, ~leads]
    )
    series = series.assign(rank=np.argsort(order) + 1, retired=retired_series(tables["keys"], settings.retired))
    cautions = caution_table(feed_cautions(tables | {"series": series}))
    return tables | {"series": series.drop(columns=EVIDENCE), "cautions": cautions}
