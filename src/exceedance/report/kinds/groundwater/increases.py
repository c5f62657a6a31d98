"""Tables of exceedances, and of what became of them."""

import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.listing import Listing
from exceedance.report.numbers import number
from exceedance.report.parts import Part, Table, present

#: The first screen lists this many. A report that is not complete lists the other number.
BRIEF = 10
MOST_INCREASES = 150
CALIBRATED_NOTE = (
    "A calibrated limit allows for the drift and heavy tails of real unaffected wells. It is given for information, "
    "and changes no determination."
)


def standing(digest: Digest, title: str, brief: bool = False) -> Table | None:
    """The increases that are verified or open now, each with its series' latest result."""
    rows = digest.table("increases")
    rows = rows[rows["latest"] & (rows["outcome"] != "disconfirmed") & ~rows["explained"]]
    rows = digest.by_rank(rows)
    latest = digest.focus.take(rows["sid"]).assign(
        outcome=rows["outcome"].array, since=rows["time"].array, unit=digest.text("unit")[rows["sid"]]
    )
    listing = Listing(
        digest, latest.rename(columns={"since": "start"}), BRIEF if brief else MOST_INCREASES, brief=brief
    )
    listing.series().outcome("Outcome", "outcome").observed("Latest result").limits("Limit").text("Unit", "unit")
    return (
        listing.time("Sampled")
        .time("First exceeded", "start")
        .table(title, source="the overview" if brief else "increases.csv")
    )


def increase_tables(digest: Digest) -> list[Part]:
    rows = digest.by_rank(digest.table("increases"))
    due = digest.by_rank(digest.table("resamples"))
    now = standing(digest, "All exceedances that stand now")
    is_listed = (rows["outcome"] != "disconfirmed") | (rows["decided"] >= digest.period_start)
    return present(
        now and (now.total > BRIEF or digest.settings.programme != "detection") and now,
        _due(digest, due[~digest.stopped[due["sid"]]]).table(
            "Resamples now due", "Each must be an independent sample.", "resamples.csv"
        ),
        _due(digest, due[digest.stopped[due["sid"]]]).table(
            "Exceedances left open when sampling stopped", source="resamples.csv"
        ),
        _demonstrations(digest, rows[rows["demonstration"] != ""]),
        followed(Listing(digest, with_limits(digest, rows[is_listed]), MOST_INCREASES).series()).table(
            "Each verified or open exceedance on record, and those lately disconfirmed",
            CALIBRATED_NOTE if rows["calibrated_limit"].notna().any() else "",
            "increases.csv",
        ),
    )


def with_limits(digest: Digest, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        unit=digest.text("unit")[rows["sid"]],
        lower=rows["limit"].where(rows["direction"] == "below"),
        upper=rows["limit"].where(rows["direction"] == "above"),
        outcome=rows["outcome"].astype("str").mask(rows["explained"], "explained"),
    )


def followed(listing: Listing) -> Listing:
    rows = listing.rows
    listing.outcome("Outcome", "outcome").time("Exceeded").observed("Result").limits("Limit").text("Unit", "unit")
    listing.text("Resamples", "resample_values")
    listing.add("Until", listing.digest.when(rows["continued_to"].fillna(rows["decided"]).to_numpy()), "time")
    opinions = (
        "" if pd.isna(limit) else f"{beyond:.0f} of {results} beyond {number(limit)}"
        for limit, beyond, results in zip(
            rows["calibrated_limit"], rows["beyond_calibrated"], rows["results"], strict=True
        )
    )
    return listing.add("Calibrated limit", opinions)


def _due(digest: Digest, rows: pd.DataFrame) -> Listing:
    listing = Listing(digest, rows, MOST_INCREASES).series().time("Exceeded").each("Plan", "plan", str, "time")
    listing.number("Resamples taken", "taken").number("Still allowed", "remaining")
    return listing.time("Last sampled", "last_sampled")


def _demonstrations(digest: Digest, rows: pd.DataFrame) -> Table | None:
    listing = Listing(digest, with_limits(digest, rows), MOST_INCREASES).series()
    listing.add(
        "Now", ("Within that level" if each else "Lapsed: that level was passed" for each in listing.rows["explained"])
    )
    listing.time("Exceeded").prose("Demonstration", "demonstration").each("Dated", "demonstrated", str, "time")
    listing.number("Covers results to", "covers").text("Unit", "unit")
    note = "The determination stands. The increase signals again once a result passes the level that was covered."
    return listing.table("Alternative source demonstrations", note, "increases.csv")
