"""The overview of a mortality report, and each series' place in it."""

import numpy as np

from exceedance.mortality.report import causes, events
from exceedance.mortality.report.study import add_excess
from exceedance.mortality.report.view import MOST_GROUPS, MortalityView
from exceedance.report import common
from exceedance.report.listing import Listing
from exceedance.report.parts import Charts, Part, Section, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.view import marks
from exceedance.report.words import capital

WORDS = Phrases(__file__, "body.txt")
#: Up to this many monitored periods are all listed. Of more, only those outside the range are.
ALL_LISTED = 12


def findings(view: MortalityView) -> list[Section]:
    """The overview."""
    overview = present(Charts("heatmap"), events.all_events(view), _whole_period(view))
    return [Section("overview", "Overview", overview), *causes.sections(view)]


def facts(view: MortalityView, sids: np.ndarray) -> list[list[Part]]:
    """Each series' alarm, totals and baseline."""
    series = view.series.take(sids)
    totals = _totals(view, sids)
    by_cause = causes.of_totals(view, sids)
    spans = view.spans(series, "baseline_start", "baseline_end")
    cards = []
    for row, span in zip(series[["sid", "n", "why", "alarm_kind", "state"]].itertuples(), spans, strict=True):
        has_alarm = row.alarm_kind and len(view.series) > 1
        alarm = WORDS.parts("card_alarm", view=view, row=row) if has_alarm else []
        baseline = span and Text(WORDS.baseline(row, span), style="note")
        cards.append(present(*alarm, totals.get(row.sid), by_cause.get(row.sid), baseline))
    return cards


def extras(view: MortalityView, sid: int) -> list[Part]:
    """A series' periods one by one, and how far its result depends on the method."""
    if view.not_assessed[sid]:
        return []
    last = view.last_monitored(sid)
    robustness = WORDS.robustness(view, sid, view.rows("detectable", sid), view.rows("sensitivity", sid))
    return present(
        events.own_events(view, sid),
        Charts(f"seasons-{sid}"),
        events.season_against_season(view, sid),
        _periods(view, sid),
        _periods_ahead(view, sid),
        _second_opinion(view, sid),
        Text(robustness, style="note"),
        *common.compare_methods(view, sid, f"in {view.span(last['time'], sid)}", Listing(view, last)),
    )


def _whole_period(view: MortalityView) -> Table | None:
    if len(view.series) == 1:
        return None
    in_order = view.in_natural_order if len(view.series) <= MOST_GROUPS else view.by_rank
    listing = add_excess(view, Listing(view, in_order(view.assessed), MOST_GROUPS).series())
    above = [f"{above:,} of {judged:,}" for above, judged in listing.rows[["above", "assessed"]].to_numpy()]
    listing.add(f"{view.period.title()}s above", above, "number").time("Added up to", "excess_end")
    return listing.table("The monitored period as a whole", WORDS.excess_note(), "series.csv")


def _periods(view: MortalityView, sid: int) -> Table | None:
    rows = view.rows("limits", sid)
    has_count = rows["observed"].notna() | marks(rows, "suppressed")
    rows = rows[(rows["role"] == "monitored") & has_count]
    title = "The monitored periods"
    if len(rows) > ALL_LISTED:
        rows = rows[rows["status"].isin(["above", "below"])][::-1]
        title = "Periods outside the range, latest first"
    listing = Listing(view, rows, ALL_LISTED).time("When").outcome("Result", "status").observed(capital(view.counted))
    listing.number("Reported so far", "reported").number("Expected", "expected").limits("Expected range")
    listing.observed("Per 100,000", "_rate").number("Expected rate", "expected_rate").limits("Its range", "_rate")
    return listing.table(title, source="limits.csv")


def _periods_ahead(view: MortalityView, sid: int) -> Table | None:
    if not view.settings.monitor.end:
        return None
    rows = view.rows("limits", sid)
    listing = Listing(view, rows[(rows["role"] == "predicted") & rows["expected"].notna()], ALL_LISTED)
    listing.time("When").number("Expected", "expected").limits("Expected range")
    return listing.table(f"The {view.period}s ahead", source="limits.csv")


def _second_opinion(view: MortalityView, sid: int) -> Table | None:
    listing = Listing(view, view.rows("second_opinion", sid), ALL_LISTED).time("When").observed(capital(view.counted))
    listing.number("Expected", "expected").limits("Expected range").outcome("Result", "status")
    return listing.table("The same years under the calibrated model", WORDS.second_opinion_note(), "second_opinion.csv")


def _totals(view: MortalityView, sids: np.ndarray) -> dict[int, Table]:
    rows = view.rows_of("totals", sids)
    # A year's total of yearly counts is its count.
    rows = rows[(rows["window"] != "year") | (view.frequencies[rows["sid"]] != "yearly")]
    listing = add_excess(view, Listing(view, rows, None).span("Period"))
    listing.number("Per 100,000", "excess_rate", 1, True).number(capital(view.counted), "observed", 0)
    listing.range("Known to lie in", "observed_lower", "observed_upper", 0).number("Expected", "expected", 0)
    gaps = list(zip(rows["missing"], rows["provisional"], strict=True))
    notes = {each: WORDS.uncounted(*each) for each in set(gaps)}
    return listing.add("Periods", map(notes.__getitem__, gaps)).by_series("Totals")
