"""The last step: rank the series, and give the site its verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.cautions import retired_series
from exceedance.core.tables import Tables
from exceedance.core.verdict import Tone, Verdict, count_states, leading_series
from exceedance.groundwater.retesting.retests import VERDICTS
from exceedance.groundwater.verdict.feed import feed_cautions
from exceedance.stats.groups import ratio


@dataclass(frozen=True)
class OpenPoints:
    """What keeps a site that has no verified increase from an all-clear, besides its series' states."""

    #: Series that stopped with a verified increase or an open exceedance.
    left_open: int
    #: Series whose latest result is beyond their standard, with no decision yet.
    doubtful: int
    #: Background outliers that could clear a well, and await a ruling.
    outliers: int


@dataclass(frozen=True)
class SiteVerdict(Verdict):
    #: How many series have each outcome against their standard.
    against_standards: dict[str, int]
    open_points: OpenPoints


def conclude(tables: Tables, settings: Groundwater) -> tuple[Tables, SiteVerdict]:
    """Each series' state is already settled, since a site is one block."""
    series = tables["series"]
    series = series.assign(rank=_ranks(series, settings), retired=retired_series(tables["keys"], settings.retired))
    tables = tables | {"series": series}
    against_standards = count_states(series["standard_state"])
    open_points = _open_points(tables)
    verdict = SiteVerdict(
        finding=_finding(series, open_points, settings),
        signal=bool(series["signal"].any()) or "above_standard" in against_standards,
        counts=count_states(series["state"]),
        leading=leading_series(series),
        cautions=feed_cautions(tables),
        against_standards=against_standards,
        open_points=open_points,
    )
    return tables, verdict


def _ranks(series: pd.DataFrame, settings: Groundwater) -> np.ndarray:
    """Signals at the latest event first, then past exceedances, each by how far the last value is out."""
    signal = series["signal"].to_numpy()
    gravity = pd.Categorical(series["latest_verdict"].where(signal, series["verdict"]), VERDICTS).codes
    value = series["latest_value"].mask(series["latest_nondetect"]).to_numpy()
    how_far_out = np.fmax(ratio(value, series["upper"].to_numpy()), ratio(series["lower"].to_numpy(), value))
    # Beyond detection monitoring, a level above its standard matters most.
    leads = (series["standard_state"] == "above_standard").to_numpy() & (settings.programme != "detection")
    is_background = series["position"] == "background"
    order = np.lexsort([-np.nan_to_num(how_far_out), is_background, gravity, ~signal, ~leads])
    return np.argsort(order) + 1


def _open_points(tables: Tables) -> OpenPoints:
    series = tables["series"]
    is_open = series["latest_verdict"].isin(["verified", "awaiting_resample"])
    doubtful = 0
    if (assessment := tables.get("assessment")) is not None:
        doubtful = int((assessment["latest_fails"] & (assessment["outcome"] != "above_standard")).sum())
    return OpenPoints(int((series["stopped"] & is_open).sum()), doubtful, len(tables["outliers"]))


def _finding(series: pd.DataFrame, points: OpenPoints, settings: Groundwater) -> Tone:
    states = set(series["state"])
    standards = set(series["standard_state"])
    exceeds_again = (series["signal"] & (series["verdict"] == "verified")).any()
    if "verified" in states or exceeds_again or "above_standard" in standards:
        return "alarm"
    if states & {"awaiting_resample", "explained"} or points.left_open or points.doubtful or points.outliers:
        return "watch"
    # A remedy is presumed unfinished until it is shown to be complete.
    if settings.programme == "corrective-action" and standards & {"undecided", "not_assessed"}:
        return "watch"
    if states & {"no_exceedance", "disconfirmed"} or "below_standard" in standards:
        return "clear"
    return "unknown"
