"""A study of a past window, which asks for its excess rather than for the latest count."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.tables import Tables


@dataclass(frozen=True)
class Study:
    #: The first and last time asked about. A bulletin has none.
    window: tuple[Any, Any] | None
    #: The totals that were asked for, or else each series' over its monitored period.
    totals: pd.DataFrame
    #: Those of the series of all deaths, with the time of the `first_alarm` in each.
    of_all_deaths: pd.DataFrame
    #: How many windows were asked for that hold no count to judge.
    unanswered: int

    @property
    def leads(self) -> bool:
        """Whether the verdict is about the window."""
        return self.window is not None and not self.totals.empty

    @property
    def raised(self) -> pd.DataFrame:
        """The totals with a clear excess, the largest first."""
        return largest_first(self.totals[self.totals["excess_lower"] > 0])

    @property
    def largest(self) -> pd.Series:
        """The largest clear excess or, where there is none, the largest of all."""
        return largest_first(self.totals if self.raised.empty else self.raised).iloc[0]

    @property
    def needs_a_look(self) -> bool:
        """Whether the window has a clear excess, an alarm or a gap."""
        own = self.of_all_deaths
        return bool(len(self.raised) or own["first_alarm"].notna().any() or own["missing"].any())


def study_of(tables: Tables, settings: Mortality, lead: int | None) -> Study:
    """`lead` is the series of all deaths."""
    totals = _totals_to_tell(tables["totals"], settings)
    own = totals[totals["sid"] == lead]
    alarms = tables["alarm_times"]["time"][tables["alarm_times"]["sid"] == lead]
    first_alarms = [alarms[alarms.between(*ends)].min() for ends in zip(own["start"], own["end"], strict=True)]
    answered = len(totals.drop_duplicates(["start", "end"]))
    unanswered = max(len(settings.totals or ()) - answered, 0)
    return Study(_window(tables, settings), totals, own.assign(first_alarm=first_alarms), unanswered)


def largest_first(totals: pd.DataFrame) -> pd.DataFrame:
    """In falling order of excess."""
    return totals.sort_values("excess", ascending=False, kind="stable")


def _totals_to_tell(totals: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    rows = totals[totals["method"] == settings.method[0]]
    if settings.totals:
        rows = rows[rows["window"] == "given"]
    else:
        # A monitored period within one year has only that year's total.
        rows = rows[rows["window"].isin(["year", "whole"])].drop_duplicates("sid", keep="last")
    return rows[rows["excess"].notna() & (rows["periods"] > 0)]


def _window(tables: Tables, settings: Mortality) -> tuple[Any, Any] | None:
    asked = tables["totals"].query("window == 'given' and periods > 0")
    if len(asked):
        return asked["start"].min(), asked["end"].max()
    series = tables["series"]
    latest = series["latest"].max()
    end = series["monitor_end"].max()
    # Where `monitor.end` lies beyond the data, it asks for the periods ahead.
    has_ended = end < latest or (end == latest and not np.any(series["looks_ahead"]))
    if settings.monitor.end and has_ended:
        return series["monitor_start"].min(), end
    return None
