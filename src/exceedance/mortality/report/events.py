"""A series' events and seasons, as the page tells and lists them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from exceedance.mortality.alarm.tolls import OCTOBER, season_of
from exceedance.mortality.report.view import MortalityView
from exceedance.report.listing import Listing
from exceedance.report.numbers import percent
from exceedance.report.parts import Table
from exceedance.report.phrases import Phrases
from exceedance.report.words import capital

WORDS = Phrases(__file__, "events.txt")
MOST_LISTED = 12


class Season(NamedTuple):
    """A row of `season_tolls`, with its name."""

    #: "winter" or "summer" where that is sure, and otherwise its months.
    name: str
    years: str
    rank: int
    compared: int
    ongoing: bool


def event_to_tell(view: MortalityView, sid: int) -> Any:
    """The series' latest event with an alarm, or a study's largest. None where it had none."""
    events = view.rows_of("events", np.array([sid]))
    events = events[events["alarm_level"] != ""]
    if events.empty:
        return None
    is_largest_told = view.study.leads and sid not in view.alarms
    return events.loc[events["excess"].idxmax()] if is_largest_told and events["excess"].any() else events.iloc[-1]


def seasons_of(view: MortalityView, sid: int) -> pd.DataFrame:
    """A series' seasons, each with its `name` and `years`."""
    seasons = view.rows_of("season_tolls", np.array([sid]))
    if seasons.empty:
        return seasons
    from_october = (seasons["start"].dt.month == OCTOBER).to_numpy()
    level = seasons["calm_expected"] / seasons["periods"]
    # No setting gives the hemisphere. Deaths that peak between October and April are taken to show it.
    is_northern = view.counted == "deaths" and level[from_october].mean() > level[~from_october].mean()
    names = ("winter", "summer") if is_northern else ("October to April", "May to September")
    years = [WORDS.years(first.year, last.year) for first, last in zip(seasons["start"], seasons["end"], strict=True)]
    return seasons.assign(name=np.where(from_october, *names), years=years)


def season_at(view: MortalityView, sid: int, time: pd.Timestamp) -> Season | None:
    """The season that holds a time, where it is ranked."""
    seasons = seasons_of(view, sid)
    if len(seasons):
        seasons = seasons[seasons["start"] == season_of(np.array([time], dtype="datetime64[D]"))[0][0]]
    return Season(*seasons[list(Season._fields)].iloc[0]) if len(seasons) else None


def tell(view: MortalityView) -> str:
    """The event of the series that the page tells of: its span, its toll and its season's rank."""
    event = event_to_tell(view, view.told)
    return "" if event is None else WORDS.event(view, event, season_at(view, view.told, event["peak"]))


def all_events(view: MortalityView) -> Table | None:
    """Those in which the alarm sounded, in any of several series."""
    if len(view.series) == 1:
        return None
    events = view.table("events").query("alarm_level != ''")
    events = events.sort_values(["ongoing", "toll", "excess"], ascending=False, kind="stable")
    listing = _add_events(view, Listing(view, events, MOST_LISTED).series())
    return listing.table("Events", WORDS.all_events_note(), "events.csv")


def own_events(view: MortalityView, sid: int) -> Table | None:
    """Those of one series, with its baseline's."""
    listing = _add_events(view, Listing(view, view.rows("events", sid)[::-1], MOST_LISTED))
    return listing.table("Events, latest first", WORDS.own_events_note(view), "events.csv")


def season_against_season(view: MortalityView, sid: int) -> Table | None:
    """The seasons of the same kind as the latest."""
    seasons = seasons_of(view, sid)
    if len(seasons) < 2:
        return None
    seasons = like_seasons(view, sid, seasons)[::-1]
    listing = Listing(view, seasons, MOST_LISTED).text(capital(seasons["name"].iloc[0]), "years")
    listing.number(capital(view.counted), "observed", 0).number("Calm level", "calm_expected", 0)
    listing.number("Toll", "toll", 0, True).number("Over the calm level", "p_score", 1, True, "%")
    listing.each("Note", "ongoing", lambda ongoing: "So far" if ongoing else "", "text")
    return listing.table("Season against season", source="season_tolls.csv")


def like_seasons(view: MortalityView, sid: int, seasons: pd.DataFrame) -> pd.DataFrame:
    """Those of the same kind as the season of the event that is told, or else as the latest, and up to it."""
    event = event_to_tell(view, sid)
    if event is not None and (view.study.leads or sid in view.alarms) and (seasons["start"] <= event["peak"]).any():
        seasons = seasons[seasons["start"] <= event["peak"]]
    return seasons[seasons["name"] == seasons["name"].iloc[-1]]


def _add_events(view: MortalityView, listing: Listing) -> Listing:
    limits = f"{percent(view.settings.level)} limits"
    spans = view.spans(listing.rows, "start", "end")
    listing.add("When", map(capital, spans), "prose").time("Peak", "peak")
    if view.has_calm_level:
        listing.number("Toll", "toll", 0, True).range(limits, "toll_lower", "toll_upper", 0, True)
    listing.number("Over an ordinary year" if view.has_calm_level else "Excess", "excess", 0, True)
    if not view.has_calm_level:
        listing.range(limits, "excess_lower", "excess_upper", 0, True)
    alarms = zip(listing.rows["alarm_level"], listing.rows["ongoing"], strict=True)
    return listing.add("Alarm", (capital(WORDS.alarm_cell(*each)) for each in alarms), "prose")
