"""What needs every series at once: false discovery rates, ranks, chance, and who has stopped reporting."""

import numpy as np
import pandas as pd

from exceedance.cautions import Caution, about_series, caution_table, cautions_in, retired_series, unjudged
from exceedance.config.mortality import Mortality
from exceedance.mortality.fitting.backtest import pooled
from exceedance.mortality.flagging import plausibility
from exceedance.mortality.flagging.delivery import grace_of, is_current, late_series, periods_behind
from exceedance.stats.sides import tails_of
from exceedance.tables import Tables

FALSE_DISCOVERY_RATE = 0.05


def conclude(tables: Tables, settings: Mortality) -> Tables:
    series = tables["series"]
    # A column that only one model gives is absent from the blocks without that model.
    series = series.fillna(dict.fromkeys(series.select_dtypes("str"), ""))
    stopped = periods_behind(series["latest"].to_numpy(), series) > grace_of(series)
    retired = retired_series(tables["keys"], settings.retired)
    series = series.assign(q_value=q_values(series["p_value"].to_numpy()), stopped=stopped, retired=retired)
    # A series that covers the whole monitored period has a state in it, even if it stopped afterwards.
    is_cut_short = series["stopped"] & ~(series["latest"] > series["monitor_end"])
    # Some series always lag, and their alarms would otherwise never be heard.
    is_cut_short &= ~(series["signal"] & is_current(series) & ~retired)
    series = series.assign(
        state=series["state"].mask(is_cut_short, "stopped"),
        state_time=np.where(is_cut_short, series["latest"], series["state_time"]),
        signal=series["signal"] & ~is_cut_short,
        outside=series["outside"] & ~is_cut_short,
        recent=series["recent"].mask(is_cut_short, 0),
    )
    has_ended = (is_cut_short | (series["latest"] > series["monitor_end"])).to_numpy()
    episodes = tables["episodes"]
    tables = tables | {"episodes": episodes.assign(ongoing=episodes["ongoing"] & ~has_ended[episodes["sid"]])}

    cautions = caution_table(_cautions(tables | {"series": series}))
    del tables["recent"]
    ranked = series.drop(columns=["recent", *plausibility.EVIDENCE]).assign(rank=_ranks(series, settings))
    return pooled(tables | {"series": ranked, "chance": _chance(series, settings), "cautions": cautions}, settings)


def _cautions(tables: Tables) -> list[Caution]:
    series = tables["series"]
    watched = is_current(series) & ~series["retired"].to_numpy()
    live = watched & ~series["stopped"].to_numpy()
    judged = live & series["is_judged"].to_numpy()
    no_longer = live & ~judged & (series["assessed"] > 0).to_numpy()
    return [
        *cautions_in(tables),
        *unjudged(tables, judged, no_longer),
        *about_series("late", tables, late_series(series)),
        *plausibility.cautions(tables, watched),
    ]


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's: the least false discovery rate at which each series would be called a signal."""
    q = p_values.copy()
    tested = ~np.isnan(p_values)
    # One test is its own false discovery rate, which spares a small run the slow import.
    if tested.sum() > 1:
        from statsmodels.stats.multitest import fdrcorrection

        q[tested] = fdrcorrection(p_values[tested])[1]
    return q


def _ranks(series: pd.DataFrame, settings: Mortality) -> np.ndarray:
    """Alarms by their evidence. Then series beyond a limit, and the rest, by the z-score of their whole excess."""
    sign = -1 if settings.side == "lower" else 1
    signal = series["signal"].to_numpy()
    tier = np.select(
        [signal, series["outside"], series["state"] == "stopped", series["verdict"] != "not_assessed"], [0, 1, 3, 2], 4
    )
    order = np.lexsort([-sign * series["z"].to_numpy(), np.where(signal, series["alarm_p"], 0), tier])
    return np.argsort(order) + 1


def _chance(series: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    tail = tails_of(settings.level, settings.side)[0]
    signal = series["outside"].to_numpy()
    recent = series["recent"].to_numpy()
    assessed = series["assessed"].sum()
    return pd.DataFrame(
        {
            "scope": ["latest", "monitored"],
            "tests": [np.count_nonzero(recent), assessed],
            "flagged": [signal.sum(), series[settings.signal_statuses[0]].sum()],
            "expected_by_chance": [np.minimum(tail * recent, 1).sum(), tail * assessed],
            "discoveries": [(signal & (series["q_value"] <= FALSE_DISCOVERY_RATE)).sum(), np.nan],
        }
    )
