"""Tables of the series that are held for review, and of the rulings that ended a review."""

import pandas as pd

from exceedance.groundwater.report.increases import BRIEF, MOST_INCREASES
from exceedance.groundwater.report.view import SiteView
from exceedance.report.listing import Listing
from exceedance.report.parts import Part, Table, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import sentence

WORDS = Phrases(__file__, "body.txt")


def open_reviews(view: SiteView, brief: bool = False) -> Table | None:
    listing = _listing(view, view.by_rank(view.table("reviews").query("ruling == ''")), brief)
    listing.add("What to do", map(WORDS.what_to_do, listing.rows["code"]), "prose")
    return listing.table("Held for review", "" if brief else WORDS.reviews_note(), "reviews.csv")


def review_tables(view: SiteView) -> list[Part]:
    ruled = _listing(view, view.by_rank(view.table("reviews").query("ruling != ''")), brief=False)
    ruled.prose("Ruling", "ruling").each("Dated", "ruled", str, "time")
    return present(open_reviews(view), ruled.table("Reviews that a ruling has ended", source="reviews.csv"))


def _listing(view: SiteView, rows: pd.DataFrame, brief: bool) -> Listing:
    rows = rows.assign(unit=view.text("unit")[rows["sid"]])
    listing = Listing(view, rows, BRIEF if brief else MOST_INCREASES, brief=brief).series()
    return listing.each("Why", "reason", sentence, "prose").time("Sampled").observed("Result").text("Unit", "unit")
