"""The first screen of a mortality report."""

import numpy as np
import pandas as pd

from exceedance.core.labels import are_totals
from exceedance.mortality.report import causes, events, study
from exceedance.mortality.report.view import MOST_GROUPS, Count, MortalityView
from exceedance.mortality.verdict.states import JUDGED
from exceedance.report import common, times
from exceedance.report.listing import Listing
from exceedance.report.numbers import number
from exceedance.report.parts import Headline, Table, Tile
from exceedance.report.phrases import Phrases
from exceedance.report.view import marks
from exceedance.report.words import capital

WORDS = Phrases(__file__, "opening.txt")
#: The first screen lists this many alarms, and this many totals of very many series.
MOST_LISTED = 10


def headline(view: MortalityView) -> Headline:
    """A study leads with its window, and a bulletin with its latest period."""
    is_study = view.study.leads
    frequencies = [each for each in times.PERIODS if each in view.frequencies]
    judged = np.flatnonzero(np.isin(view.states, JUDGED))
    return Headline(
        scope=WORDS.scope(view, frequencies),
        verdict=WORDS.verdict(view, judged, _counts_of_all_deaths(view)),
        tone=view.verdict.tone,
        details=WORDS.sentences_of(
            "details", view=view, told=[events.tell(view), causes.tell(view)], coverage=_yearly_coverage(view)
        ),
        tiles=study.tiles(view) if is_study else _tiles(view),
        signals=None if is_study and view.has_unjudged_data else _alarms(view),
        terms=WORDS.terms_of("terms", view=view),
        groups=study.groups(view) if is_study else _groups(view),
    )


def _counts_of_all_deaths(view: MortalityView) -> list[Count]:
    """In the latest complete period, and in any provisional one that the state rests on."""
    if view.lead is None:
        return []
    rows = view.rows("limits", view.lead)
    complete = rows[(rows["role"] == "monitored") & rows["observed"].notna() & ~rows["unfinished"]]
    of_the_state = rows[rows["time"] == view.series["state_time"].iloc[view.lead]]
    told = pd.concat([complete.tail(1), of_the_state]).drop_duplicates("time")
    return [view.count_in(told.iloc[[place]]) for place in range(len(told))]


def _yearly_coverage(view: MortalityView) -> dict[str, float]:
    """Each model's in the backtest."""
    scores = view.table("backtest")
    if scores.empty:
        return {}
    yearly = scores[scores["frequency"] == "yearly"]
    return dict(zip(yearly["model"], yearly["coverage"], strict=True))


def _tiles(view: MortalityView) -> list[Tile]:
    if len(view.series) > 1:
        return common.tiles(view, ["alarm", view.side, "within"], [view.other_side, "not_assessed", "stopped"])
    if view.assessed.empty:
        return []
    row = view.assessed.iloc[0]
    tone = "alarm" if view.verdict.signal else "plain"
    tiles = [Tile(f"{row[view.side]:,} of {row['assessed']:,}", f"{view.period}s {view.side} the range", tone)]
    if pd.notna(row["excess"]):
        tiles.append(Tile(number(row["excess"], 0, True), f"excess {view.counted} in the monitored period"))
    if pd.notna(row["p_score"]):
        tiles.append(Tile(number(row["p_score"], 1, True) + "%", f"against the {view.counted} expected"))
    return tiles


def _groups(view: MortalityView) -> Table | None:
    """Of very many series, only the widest totals."""
    sids = view.natural
    if len(sids) > MOST_GROUPS:
        is_total = np.any([are_totals(column) for _, column in view.keys.items()], axis=0)
        sids = sids[is_total[sids]][:MOST_LISTED]
    if len(view.series) == 1 or not len(sids):
        return None
    rows = view.focus.assign(state=view.states).take(sids)
    listing = Listing(view, rows, len(sids)).series("Group").outcome("State", "state")
    if rows["time"].nunique(dropna=False) > 1:
        listing.time("When")
    listing.observed(capital(view.counted)).limits("Expected range").number("Excess", "p_score", 0, True, "%")
    listing.number("Calm level", "calm_expected")
    return _note_provisional(listing).table(WORDS.groups_title(view, view.time_of(sids, rows["time"])))


def _alarms(view: MortalityView) -> Table | None:
    if len(view.series) == 1 or not len(view.alarms):
        return None
    sids = view.alarms[:MOST_LISTED]
    told = pd.DataFrame([view.event_in_alarm(sid) for sid in sids], sids, ["kind", "start", "toll", "excess"])
    rows = view.focus.take(sids).assign(**told, alarm_level=view.series["alarm_level"])
    listing = Listing(view, rows, MOST_LISTED, len(view.alarms)).series()
    if view.has_calm_level:
        listing.each("Level", "alarm_level", capital, "text").time("Since", "start").number(
            "Toll so far", "toll", 0, True
        )
    else:
        listing.each("Kind", "kind", capital, "text").time("Since", "start")
        listing.number(f"Excess {view.counted} so far", "excess", 0, True)
    listing.time("Latest").observed().number("Calm level", "calm_expected").limits("Expected range")
    return _note_provisional(listing).table("Alarms, strongest first", source="series.csv")


def _note_provisional(listing: Listing) -> Listing:
    return listing.add("Note", np.where(marks(listing.rows, "provisional"), "Provisional", "").tolist())
