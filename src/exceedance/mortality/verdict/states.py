"""Each series' one state now, and its rank. Nothing else sets or changes either."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.mortality.feed.delivery import grace_of, is_current, periods_behind

#: The states of a series whose latest count was compared with its limits.
JUDGED = ("alarm", "above", "below", "within")
#: What the flag step found of each series when it was last heard from, and the column that it becomes.
WHEN_LAST_HEARD = {"last_status": "state", "last_time": "state_time", "last_alarm": "signal", "last_outside": "outside"}


def settle_states(series: pd.DataFrame, retired: np.ndarray) -> pd.DataFrame:
    """A series' state is its alarm, or else the status of its latest count, unless it has stopped."""
    behind = periods_behind(series["latest"].to_numpy(), series)
    series = series.assign(stopped=behind > grace_of(series), retired=retired)
    # A series that covers the whole monitored period has a state in it, even if it stopped afterwards.
    covers_the_period = series["latest"] > series["monitor_end"]
    # Some series always lag, and their alarms would otherwise never be heard.
    alarm_stands = series["last_alarm"] & is_current(series) & ~retired
    is_cut_short = series["stopped"] & ~covers_the_period & ~alarm_stands
    return series.rename(columns=WHEN_LAST_HEARD).assign(
        state=series["last_status"].mask(series["last_alarm"], "alarm").mask(is_cut_short, "stopped"),
        state_time=np.where(is_cut_short, series["latest"], series["last_time"]),
        signal=series["last_alarm"] & ~is_cut_short,
        outside=series["last_outside"] & ~is_cut_short,
        recent=series["recent"].mask(is_cut_short, 0),
    )


def ranks(series: pd.DataFrame, settings: Mortality) -> np.ndarray:
    """Alarms by their evidence. Then series beyond a limit, and the rest, by the z-score of their whole excess."""
    signal = series["signal"].to_numpy()
    is_stopped = series["state"] == "stopped"
    is_assessed = series["verdict"] != "not_assessed"
    tier = np.select([signal, series["outside"], is_stopped, is_assessed], [0, 1, 3, 2], 4)
    evidence = np.where(signal, series["alarm_p"], 0)
    order = np.lexsort([-settings.sign * series["z"].to_numpy(), evidence, tier])
    return np.argsort(order) + 1
