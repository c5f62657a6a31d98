"""The tiles and the table that open a study of a past window."""

from exceedance.mortality.report.view import MOST_GROUPS, MortalityView
from exceedance.mortality.verdict.study import largest_first
from exceedance.report import common
from exceedance.report.listing import Listing
from exceedance.report.numbers import interval, number, percent
from exceedance.report.parts import Table, Tile
from exceedance.report.phrases import Phrases
from exceedance.report.words import agree

WORDS = Phrases(__file__, "body.txt")
MOST_LARGEST = 10


def tiles(view: MortalityView) -> list[Tile]:
    """The excess of all deaths in the first window, and how many groups have one."""
    tiles = []
    for row in view.study.of_all_deaths.head(1).to_dict("records"):
        label = f"excess {view.counted}, in the periods counted" if row["missing"] else f"excess {view.counted}"
        tone = "watch" if row["excess_lower"] > 0 else "plain"
        limits = interval(number(row["excess_lower"], 0, True), number(row["excess_upper"], 0, True))
        tiles += [
            Tile(number(row["excess"], 0, True), label, tone),
            Tile(limits, f"its {percent(view.settings.level)} limits"),
            Tile(number(row["p_score"], 1, True) + "%", f"against the {view.counted} expected"),
        ]
    if len(view.series) > 1:
        raised = view.study.raised["sid"].nunique()
        tiles.append(Tile(f"{raised:,}", f"{agree(raised, 'series has', 'series have')} a clear excess"))
        tiles += common.tiles(view, [], ["not_assessed", "stopped"])
    return tiles


def groups(view: MortalityView) -> Table | None:
    """Each group's excess or, of very many, the largest."""
    if len(view.series) == 1:
        return None
    totals = view.study.totals
    if len(totals) <= MOST_GROUPS:
        title = "The excess in each group"
        listing = Listing(view, view.in_natural_order(totals), MOST_GROUPS)
    else:
        title = "The largest excesses"
        listing = Listing(view, largest_first(totals), MOST_LARGEST)
    add_excess(view, listing.series()).span("Period")
    listing.each("Periods not counted", "missing", lambda missing: f"{missing:,}" if missing else "")
    return listing.table(title, WORDS.excess_note(), "totals.csv")


def add_excess(view: MortalityView, listing: Listing) -> Listing:
    """The columns of an excess: in deaths, with its limits, and as a percentage."""
    listing.number(f"Excess {view.counted}", "excess", 0, True)
    listing.range(f"{percent(view.settings.level)} limits", "excess_lower", "excess_upper", 0, True)
    return listing.number("Excess", "p_score", 1, True, "%")
