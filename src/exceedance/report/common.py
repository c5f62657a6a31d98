"""Parts of the page that the kinds share."""

from collections.abc import Sequence

from exceedance.report.listing import Listing
from exceedance.report.numbers import percent
from exceedance.report.parts import Charts, Part, Tile, present
from exceedance.report.phrases import Phrases
from exceedance.report.view import View
from exceedance.report.words import capital, outcome

WORDS = Phrases(__file__, "common.txt")
TILES = {"above": "Above the range, with no alarm", "below": "Below the range", "within": "Within the range"}


def tiles(view: View, always: Sequence[str], if_any: Sequence[str] = ()) -> list[Tile]:
    """A count of the series in each of these states."""
    shown = [*always, *filter(view.number_in, if_any)]
    return [_tile(state, view.number_in(state)) for state in shown]


def compare_methods(view: View, sid: int, where: str, rows: Listing) -> list[Part]:
    """Each method's answer at one point, its predictive draws, and its parameters."""
    level = percent(view.settings.level) if view.settings.level else ""
    has_several = len(view.settings.method) > 1
    rows.method().observed().number("Expected", "expected")
    rows.limits(f"{level} prediction limits".strip().capitalize())
    rows.range("Interval for the mean", "mean_lower", "mean_upper")
    if rows.rows["observed"].notna().any():
        rows.outcome("Result", "status")

    parameters = Listing(view, view.rows("parameters", sid, every_method=True), most=60)
    parameters.each("Parameter", "parameter", capital, "name")
    if has_several:
        parameters.method()
    parameters.number("Estimate", "estimate").range(f"{level} interval".strip().capitalize(), "lower", "upper")
    shows_parameters = has_several or view.method == "bayesian" or not view.settings.is_timed
    return present(
        has_several and rows.table(f"The methods side by side, {where}", WORDS.deciding_method(view.method)),
        Charts(f"predictive-{sid}"),
        shows_parameters and parameters.table("The fitted model", WORDS.parameters_note(), "parameters.csv"),
    )


def _tile(state: str, number: int) -> Tile:
    name, tone = outcome(state)
    return Tile(f"{number:,}", TILES.get(state, name), tone if number else "plain", state)
