"""Tables of exceedances, and of what became of them."""

import pandas as pd

from exceedance.groundwater.report.view import SiteView
from exceedance.report.listing import Listing
from exceedance.report.numbers import number
from exceedance.report.parts import Part, Table, present
from exceedance.report.phrases import Phrases

WORDS = Phrases(__file__, "body.txt")
#: The first screen lists this many. A report that is not complete lists the other number.
BRIEF = 10
MOST_INCREASES = 150


def standing_increases(view: SiteView, title: str, brief: bool = False) -> Table | None:
    """The increases that are verified or open now, each with its series' latest result."""
    rows = view.table("increases")
    rows = rows[rows["latest"] & (rows["outcome"] != "disconfirmed") & ~rows["explained"]]
    rows = view.by_rank(rows)
    latest = view.focus.take(rows["sid"]).assign(
        outcome=rows["outcome"].array, since=rows["time"].array, unit=view.text("unit")[rows["sid"]]
    )
    listing = Listing(view, latest.rename(columns={"since": "start"}), BRIEF if brief else MOST_INCREASES, brief=brief)
    listing.series().outcome("Outcome", "outcome").observed("Latest result").limits("Limit").text("Unit", "unit")
    return (
        listing.time("Sampled")
        .time("First exceeded", "start")
        .table(title, source="the overview" if brief else "increases.csv")
    )


def increase_tables(view: SiteView) -> list[Part]:
    """What stands, what is due, what is explained, and the whole record."""
    rows = view.by_rank(view.table("increases"))
    due = view.by_rank(view.table("resamples"))
    now = standing_increases(view, "All exceedances that stand now")
    is_listed = (rows["outcome"] != "disconfirmed") | (rows["decided"] >= view.period_start)
    return present(
        now and (now.total > BRIEF or view.settings.programme != "detection") and now,
        _due(view, due[~view.stopped[due["sid"]]]).table("Resamples now due", WORDS.resamples_note(), "resamples.csv"),
        _due(view, due[view.stopped[due["sid"]]]).table(
            "Exceedances left open when sampling stopped", source="resamples.csv"
        ),
        _demonstrations(view, rows[rows["demonstration"] != ""]),
        add_outcomes(Listing(view, with_limits(view, rows[is_listed]), MOST_INCREASES).series()).table(
            "Each verified or open exceedance on record, and those lately disconfirmed",
            WORDS.calibrated_note() if rows["calibrated_limit"].notna().any() else "",
            "increases.csv",
        ),
    )


def with_limits(view: SiteView, rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of increases, with the columns that a listing of results expects."""
    return rows.assign(
        unit=view.text("unit")[rows["sid"]],
        lower=rows["limit"].where(rows["direction"] == "below"),
        upper=rows["limit"].where(rows["direction"] == "above"),
        outcome=rows["outcome"].astype("str").mask(rows["explained"], "explained"),
    )


def add_outcomes(listing: Listing) -> Listing:
    rows = listing.rows
    listing.outcome("Outcome", "outcome").time("Exceeded").observed("Result").limits("Limit").text("Unit", "unit")
    listing.text("Resamples", "resample_values")
    listing.add("Until", listing.view.when(rows["continued_to"].fillna(rows["decided"]).to_numpy()), "time")
    opinions = (
        "" if pd.isna(limit) else f"{beyond:.0f} of {results} beyond {number(limit)}"
        for limit, beyond, results in zip(
            rows["calibrated_limit"], rows["beyond_calibrated"], rows["results"], strict=True
        )
    )
    return listing.add("Calibrated limit", opinions)


def _due(view: SiteView, rows: pd.DataFrame) -> Listing:
    listing = Listing(view, rows, MOST_INCREASES).series().time("Exceeded").each("Plan", "plan", str, "time")
    listing.number("Resamples taken", "taken").number("Still allowed", "remaining")
    return listing.time("Last sampled", "last_sampled")


def _demonstrations(view: SiteView, rows: pd.DataFrame) -> Table | None:
    listing = Listing(view, with_limits(view, rows), MOST_INCREASES).series()
    listing.add("Now", map(WORDS.demonstration_now, listing.rows["explained"]))
    listing.time("Exceeded").prose("Demonstration", "demonstration").each("Dated", "demonstrated", str, "time")
    listing.add("Timing", map(WORDS.timing, listing.rows["days_late"]))
    listing.number("Covers results to", "covers").text("Unit", "unit")
    return listing.table("Alternative source demonstrations", WORDS.demonstrations_note(), "increases.csv")
