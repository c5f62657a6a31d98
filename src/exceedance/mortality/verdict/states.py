"""Each series' one state now, and its rank. Nothing else sets or changes either."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.mortality.feed.delivery import grace_of, is_current, periods_behind

#: The states of a series whose latest count was compared with its limits.
JUDGED = ("alarm", "above", "below", "within")
#: What the flag step found of each series when it was last heard from, and the column that it becomes.
WHEN_LAST_HEARD = {"last_status": "state", "last_time": "state_time", "last_outside": "outside"}


def settle_states(series: pd.DataFrame, retired: np.ndarray, settings: Mortality) -> pd.DataFrame:
    """A series' state is its alarm, or else the status of its latest count, unless it has stopped."""
    behind = periods_behind(series["latest"].to_numpy(), series)
    series = series.assign(stopped=behind > grace_of(series), retired=retired)
    # A series that covers the whole monitored period has a state in it, even if it stopped afterwards.
    covers_the_period = series["latest"] > series["monitor_end"]
    # Some series always lag, and their alarms would otherwise never be heard.
    had_alarm = series["alarm_level"] != ""
    alarm_stands = had_alarm & is_current(series) & ~retired
    is_cut_short = series["stopped"] & ~covers_the_period & ~alarm_stands
    return series.rename(columns=WHEN_LAST_HEARD).assign(
        state=series["last_status"].mask(had_alarm, "alarm").mask(is_cut_short, "stopped"),
        state_time=np.where(is_cut_short, series["latest"], series["last_time"]),
        signal=series["alarm_level"].isin(settings.signal_levels) & ~is_cut_short,
        outside=series["last_outside"] & ~is_cut_short,
        recent=series["recent"].mask(is_cut_short, 0),
    )


def ranks(series: pd.DataFrame, settings: Mortality) -> np.ndarray:
    """Alarms by their level and evidence. Then series beyond a limit, and the rest, by the z-score of their excess."""
    in_alarm = series["state"] == "alarm"
    is_exceptional = in_alarm & (series["alarm_level"] == "exceptional")
    is_stopped = series["state"] == "stopped"
    is_assessed = series["verdict"] != "not_assessed"
    tier = np.select([is_exceptional, in_alarm, series["outside"], is_stopped, is_assessed], [0, 1, 2, 4, 3], 5)
    evidence = np.select([is_exceptional, in_alarm], [series["alarm_p"], np.fmin(series["alarm_p"], series["calm_p"])])
    order = np.lexsort([-settings.sign * series["z"].to_numpy(), evidence, tier])
    return np.argsort(order) + 1
