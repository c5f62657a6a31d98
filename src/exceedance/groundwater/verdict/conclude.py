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
    #: The `sid` of each series whose latest result is beyond its standard, with no decision yet.
    doubtful: list[int]
    #: Series at a significant level that a demonstration explains.
    explained_levels: int
    #: Past detection monitoring, the constituents that lack a standard, though others of their group have one.
    without_standard: list[str]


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
    open_points = _open_points(tables, settings)
    verdict = SiteVerdict(
        finding=_finding(series, open_points, settings),
        signal=bool(series["signal"].any())
        or against_standards.get("above_standard", 0) > open_points.explained_levels,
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


def _open_points(tables: Tables, settings: Groundwater) -> OpenPoints:
    series = tables["series"]
    is_open = series["latest_verdict"].isin(["verified", "awaiting_resample"])
    doubtful = []
    explained_levels = 0
    if (assessment := tables.get("assessment")) is not None:
        is_reviewed = assessment["sid"].isin(tables["reviews"].query("code == 'over_standard' and ruling == ''")["sid"])
        is_undecided = assessment["latest_fails"] & (assessment["outcome"] != "above_standard")
        doubtful = assessment["sid"][is_undecided & ~is_reviewed].tolist()
        explained_levels = int(assessment["explained"].sum())
    without_standard = [] if settings.programme == "detection" else _without_standard(tables)
    return OpenPoints(int((series["stopped"] & is_open).sum()), doubtful, explained_levels, without_standard)


def _without_standard(tables: Tables) -> list[str]:
    """A group in which none has a standard, such as Appendix III, needs none."""
    series = tables["series"]
    has_standard = series["standard_state"] != ""
    is_assessed = series["group"].isin(series["group"][has_standard])
    lacks = is_assessed & ~has_standard & (series["position"] == "compliance") & ~series["stopped"]
    return tables["keys"]["constituent"][lacks].unique().tolist()


def _finding(series: pd.DataFrame, points: OpenPoints, settings: Groundwater) -> Tone:
    states = set(series["state"])
    standards = set(series["standard_state"])
    exceeds = series["signal"] & series["latest_verdict"].isin(["verified", "awaiting_resample"])
    has_increase = (exceeds & (series[["verdict", "latest_verdict"]] == "verified").any(axis=1)).any()
    if has_increase or (series["standard_state"] == "above_standard").sum() > points.explained_levels:
        return "alarm"
    has_open_points = points.left_open or points.doubtful or points.explained_levels or points.without_standard
    if states & {"awaiting_resample", "review", "explained"} or has_open_points:
        return "watch"
    # A remedy is presumed unfinished until it is shown to be complete.
    if settings.programme == "corrective-action" and standards & {"undecided", "not_assessed"}:
        return "watch"
    if states & {"no_exceedance", "disconfirmed"} or "below_standard" in standards:
        return "clear"
    return "unknown"
