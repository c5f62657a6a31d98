"""Give each alarm to its event, once the budget has said which evidence raises one."""

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.mortality.alarm.budget import LEVELS
from exceedance.schema.mortality import TABLES


def with_alarms(events: pd.DataFrame, alarms: pd.DataFrame) -> pd.DataFrame:
    """The events that had an alarm or have a clear toll. `alarms` are the rows of the limits that are in alarm."""
    owner = event_at(events, alarms)
    level = np.zeros(len(events), dtype=np.int8)
    np.maximum.at(level, owner, alarms["alarm_level"].array.codes)
    first_alarm = alarms["time"].groupby(owner).min().reindex(range(len(events)))
    # One that began in the baseline might have sounded there.
    first_alarm = first_alarm.where(events["is_watched"].to_numpy())
    events = events.assign(alarm_level=pd.Categorical.from_codes(level, LEVELS), first_alarm=first_alarm.to_numpy())
    return events[(level > 0) | events["is_clear"]].reset_index(drop=True)


def event_at(events: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """For each row, the place of the last event that had begun by its series and time."""

    def in_order(sid: pd.Series, time: pd.Series) -> np.ndarray:
        return (sid.to_numpy(np.int64) << 32) + time.to_numpy("datetime64[D]").astype(np.int64)

    return np.searchsorted(in_order(events["sid"], events["start"]), in_order(rows["sid"], rows["time"]), "right") - 1


def no_events(settings: Mortality) -> pd.DataFrame:
    """The events of a block in which nothing could be fitted."""
    types = {"text": "str", "number": float, "whole": int, "flag": bool, "time": "datetime64[s]"}
    columns = TABLES["events"].columns | TABLES["events"].working
    wanted = {
        name: column for name, column in columns.items() if not column.when or (name == "hidden" and settings.suppress)
    }
    empty = {name: pd.Series(dtype=types[column.type]) for name, column in wanted.items()}
    return pd.DataFrame({"sid": np.zeros(0, dtype=np.int32), **empty})
