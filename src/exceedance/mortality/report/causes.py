"""What heat, cold and influenza explain, as the page tells and lists it."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.mortality.report import events
from exceedance.mortality.report.view import MOST_GROUPS, MortalityView
from exceedance.report.listing import Listing, values
from exceedance.report.numbers import interval, round_for_display
from exceedance.report.parts import Charts, Section, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import capital

WORDS = Phrases(__file__, "causes.txt")
MOST_SEASONS = 24
MOST_GAPS = 12


def sections(view: MortalityView) -> list[Section]:
    """For the series that the first screen tells of, and then for every series."""
    sid = view.told
    if not view.settings.causes or view.not_assessed[sid]:
        return []
    parts = present(
        Text(WORDS.effects(view, view.series.iloc[sid])),
        Charts("explained"),
        _days_ahead(view, sid),
        Charts("risk"),
        _by_season(view, sid),
        _by_series(view),
        _gaps(view),
    )
    return [Section("causes", "Causes", parts)]


def tell(view: MortalityView) -> str:
    """For the first screen: the range that the exposures explain, what lies ahead, and what is in doubt."""
    if not view.settings.causes or view.not_assessed[view.told]:
        return ""
    rows = view.rows("limits", view.told)
    monitored = rows[rows["role"].isin(["monitored", "predicted"])]
    gaps = view.rows("exposure_gaps", view.told)
    return WORDS.opening(
        view,
        latest=None if view.study.leads else _row(view.focus.iloc[view.told], "explained"),
        ahead=_ahead(rows),
        record=monitored[values(monitored, "heat_beyond_baseline") > 0],
        gaps=gaps[gaps["end"] >= monitored["time"].min()] if len(gaps) else gaps,
    )


def of_totals(view: MortalityView, sids: np.ndarray) -> dict[int, Table]:
    """A table for each series' card."""
    if not view.settings.causes:
        return {}
    return _add_causes(view, Listing(view, view.rows_of("totals", sids), None).span("Period")).by_series(_title(view))


def _row(row: pd.Series, column: str) -> Any:
    return row if pd.notna(row[column]) else None


def _ahead(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[(rows["role"] == "predicted") & ~np.isnan(values(rows, "heat_deaths"))]


def _title(view: MortalityView) -> str:
    return capital(WORDS.title(view))


def _add_causes(view: MortalityView, listing: Listing) -> Listing:
    for cause in view.settings.causes:
        numbers = (values(listing.rows, f"{cause}_deaths{end}") for end in ("", "_lower", "_upper"))
        cells = zip(*(round_for_display(each, 0).texts() for each in numbers), strict=True)
        listing.add(capital(cause), (deaths and f"{deaths} ({interval(*ends)})" for deaths, *ends in cells), "number")
    return listing.each("Periods not known", "exposure_missing", lambda missing: f"{missing:,.0f}" if missing else "")


def _days_ahead(view: MortalityView, sid: int) -> Table | None:
    listing = Listing(view, _ahead(view.rows("limits", sid))).time("When")
    listing.number("Temperature", "temperature", 1, unit=view.degrees)
    listing.number(f"{capital(view.counted)} to be expected", "explained", 0)
    listing.range("Range", "explained_lower", "explained_upper", 0).number("Due to heat", "heat_deaths", 0)
    listing.range("Limits", "heat_deaths_lower", "heat_deaths_upper", 0)
    return listing.table(f"The {view.period}s ahead", WORDS.ahead_note(), "limits.csv")


def _by_season(view: MortalityView, sid: int) -> Table | None:
    listing = Listing(view, events.seasons_of(view, sid)[::-1], MOST_SEASONS)
    names = (capital(WORDS.season(row)) for row in listing.rows.to_dict("records"))
    listing = _add_causes(view, listing.add("Season", names))
    return listing.table(f"{_title(view)}, by season", WORDS.limits_note(view), "season_tolls.csv")


def _by_series(view: MortalityView) -> Table | None:
    if len(view.series) == 1:
        return None
    listing = _add_causes(
        view, Listing(view, view.in_natural_order(view.study.totals), MOST_GROUPS).series().span("Period")
    )
    return listing.table(f"{_title(view)}, in each series", source="totals.csv")


def _gaps(view: MortalityView) -> Table | None:
    gaps = view.table("exposure_gaps")
    if gaps.empty:
        return None
    gaps = gaps.groupby(["start", "end", "exposure"], as_index=False).agg(days=("days", "first"), n=("sid", "size"))
    listing = Listing(view, gaps[::-1], MOST_GAPS).each("Not known", "exposure", capital, "text").span("When")
    listing.number("Days", "days")
    if len(view.series) > 1:
        listing.number("In how many series", "n")
    return listing.table("Gaps in the exposures", WORDS.gaps_note(), "exposure_gaps.csv")
