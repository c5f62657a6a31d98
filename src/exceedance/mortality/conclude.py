"""What needs every series at once: false discovery rates, ranks, chance, and who has stopped reporting."""

import numpy as np
import pandas as pd

from exceedance import periods
from exceedance.cautions import Caution, about, caution_table, retired_series
from exceedance.config.mortality import Mortality
from exceedance.mortality.fitting.backtest import pooled
from exceedance.mortality.flagging.feed import EVIDENCE, feed_cautions
from exceedance.stats.sides import tails_of
from exceedance.tables import Tables

FALSE_DISCOVERY_RATE = 0.05
#: A series has stopped when it lacks more than this many of the periods that others have.
GRACE = {"daily": 7, "weekly": 1, "monthly": 1, "quarterly": 1, "yearly": 1}
#: An alarm in a series that has been silent for longer than this is history, and calls for no caution.
STALE_DAYS = 92


def conclude(tables: Tables, settings: Mortality) -> Tables:
    series = tables["series"]
    # A column that only one model gives is absent from the blocks without that model.
    series = series.fillna(dict.fromkeys(series.select_dtypes("str"), ""))
    overdue = _periods_overdue(series)
    retired = retired_series(tables["keys"], settings.retired)
    series = series.assign(q_value=q_values(series["p_value"].to_numpy()), stopped=overdue > 0, retired=retired)
    # A series that covers the whole monitored period has a state in it, even if it stopped afterwards.
    is_cut_short = series["stopped"] & ~(series["latest"] > series["monitor_end"])
    is_recent = series["latest"].max() - series["latest"] < pd.Timedelta(days=STALE_DAYS)
    late_alarms = (is_cut_short & is_recent & series["signal"] & ~retired).to_numpy()
    series = series.assign(
        state=series["state"].mask(is_cut_short, "stopped"),
        state_time=np.where(is_cut_short, series["latest"], series["state_time"]),
        signal=series["signal"] & ~is_cut_short,
        outside=series["outside"] & ~is_cut_short,
        recent=series["recent"].mask(is_cut_short, 0),
    )
    has_ended = (series["stopped"] | (series["latest"] > series["monitor_end"])).to_numpy()
    episodes = tables["episodes"]
    tables = tables | {"episodes": episodes.assign(ongoing=episodes["ongoing"] & ~has_ended[episodes["sid"]])}

    raised = list(feed_cautions(tables | {"series": series}, newly_stopped=overdue == 1))
    if late_alarms.any():
        raised.insert(
            0, Caution("late_alarm", f"In alarm when last heard, but now late: {about(tables, late_alarms)}.")
        )
    cautions = caution_table(raised)
    ranked = series.drop(columns=["recent", *EVIDENCE]).assign(rank=_ranks(series, settings))
    return pooled(tables | {"series": ranked, "chance": _chance(series, settings), "cautions": cautions}, settings)


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's: the least false discovery rate at which each series would be called a signal."""
    q = p_values.copy()
    tested = ~np.isnan(p_values)
    # One test is its own false discovery rate, which spares a small run the slow import.
    if tested.sum() > 1:
        from statsmodels.stats.multitest import fdrcorrection

        q[tested] = fdrcorrection(p_values[tested])[1]
    return q


def _periods_overdue(series: pd.DataFrame) -> np.ndarray:
    """How many periods each series lacks beyond its grace."""
    latest = series["latest"].to_numpy()
    overdue = np.zeros(len(series), dtype=int)
    for frequency, grace in GRACE.items():
        if (alike := (series["frequency"] == frequency).to_numpy() & ~np.isnat(latest)).any():
            calendar = series["calendar"].to_numpy()[alike]
            newest = periods.period_of(latest[~np.isnat(latest)].max(), frequency, calendar[0])
            iso, mmwr = (periods.period_of(latest[alike], frequency, each) for each in ("iso", "mmwr"))
            own = np.where(calendar == "iso", iso, mmwr)
            # The period that holds the newest date of a finer series is not over yet.
            overdue[alike] = max(own.max(), newest - 1) - grace - own
    return overdue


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
