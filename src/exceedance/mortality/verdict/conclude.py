"""The last step, which needs every series at once: each one's state and rank, and the analysis's verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.cautions import Caution, about_series, cautions_in, check_judged, retired_series
from exceedance.core.labels import are_totals
from exceedance.core.tables import Tables, key_names
from exceedance.core.verdict import Tone, Verdict, count_states, leading_series
from exceedance.mortality.backtest.replay import score_backtest
from exceedance.mortality.feed import plausibility
from exceedance.mortality.feed.delivery import is_current, late_series
from exceedance.mortality.limits import drift
from exceedance.mortality.verdict.chance import chance_table, q_values
from exceedance.mortality.verdict.states import JUDGED, ranks, settle_states
from exceedance.mortality.verdict.study import Study, study_of

#: What the flag step hands on for this step alone.
WORKING_TABLES = ("recent", "alarm_times")


@dataclass(frozen=True)
class MortalityVerdict(Verdict):
    #: The series of all deaths, if there is one.
    lead: int | None
    study: Study


def conclude(tables: Tables, settings: Mortality) -> tuple[Tables, MortalityVerdict]:
    """The blocks' tables arrive joined, without `limits`."""
    series = tables["series"]
    # A column that only one model gives is absent from the blocks without that model.
    series = series.fillna(dict.fromkeys(series.select_dtypes("str"), ""))
    series = series.assign(q_value=q_values(series["p_value"].to_numpy()))
    series = settle_states(series, retired_series(tables["keys"], settings.retired), settings)
    watched = is_current(series) & ~series["retired"].to_numpy()
    series = series.assign(rank=ranks(series, settings), drift=drift.drift_scores(series, watched))
    ended = {name: _end_with_series(tables[name], series) for name in ("events", "episodes")}
    tables = tables | {"series": series, **ended, "chance": chance_table(series, settings)}

    lead = _all_deaths(tables["keys"])
    study = study_of(tables, settings, lead)
    verdict = MortalityVerdict(
        finding=_finding(series, lead, study),
        signal=bool(series["signal"].any()),
        counts=count_states(series["state"]),
        leading=leading_series(series),
        cautions=_feed_cautions(tables, watched) + drift.cautions(tables, settings.counted, study.leads),
        lead=lead,
        study=study,
    )
    kept = {name: table for name, table in tables.items() if name not in WORKING_TABLES}
    return score_backtest(kept, settings), verdict


def _finding(series: pd.DataFrame, lead: int | None, study: Study) -> Tone:
    if series["signal"].any():
        return "alarm"
    # An alarm at a level that is no signal.
    if (series["state"] == "alarm").any():
        return "watch"
    if study.unanswered and (series["verdict"] != "not_assessed").any():
        return "watch"
    if study.leads:
        return "watch" if study.needs_a_look else "clear"
    if not series["state"].isin(JUDGED).any():
        return "unknown"
    # Among the groups, some are beyond a limit by chance.
    if lead is not None and series["outside"].iloc[lead]:
        return "watch"
    return "clear"


def _feed_cautions(tables: Tables, watched: np.ndarray) -> list[Caution]:
    series = tables["series"]
    live = watched & ~series["stopped"].to_numpy()
    judged = live & series["is_judged"].to_numpy()
    no_longer = live & ~judged & (series["assessed"] > 0).to_numpy()
    return [
        *cautions_in(tables),
        *check_judged(tables, judged, no_longer),
        *about_series("late", tables, late_series(series)),
        *plausibility.cautions(tables, watched),
    ]


def _all_deaths(keys: pd.DataFrame) -> int | None:
    """The one series that is a total in every key that has several groups."""
    is_whole = np.ones(len(keys), dtype=bool)
    for name in key_names(keys):
        is_whole &= are_totals(keys[name]) | (keys[name].nunique() == 1)
    return int(is_whole.argmax()) if is_whole.sum() == 1 else None


def _end_with_series(spans: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """An event or an episode does not go on in a series that has stopped, or whose monitored period is over."""
    has_ended = (series["state"] == "stopped") | (series["latest"] > series["monitor_end"])
    return spans.assign(ongoing=spans["ongoing"] & ~has_ended.to_numpy()[spans["sid"]])
