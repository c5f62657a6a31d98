"""The first screen of a groundwater report: the result of the unit's programme, in the regulation's words."""

from exceedance.groundwater.report.increases import standing_increases
from exceedance.groundwater.report.reviews import open_reviews
from exceedance.groundwater.report.standards import leading_levels
from exceedance.groundwater.report.view import STANDARD_STATES, SiteView
from exceedance.report import common
from exceedance.report.parts import Headline, Tile
from exceedance.report.phrases import Phrases

WORDS = Phrases(__file__, "opening.txt")
#: The states of a series whose latest result was compared with its limit.
JUDGED = ("verified", "awaiting_resample", "review", "explained", "disconfirmed", "no_exceedance")


def headline(view: SiteView) -> Headline:
    """Detection monitoring leads with the increases. The later programmes lead with the standards."""
    has_limits = bool((~view.not_assessed & ~view.background).any())
    compared = sum(map(view.number_in, STANDARD_STATES))
    standards_lead = view.settings.programme != "detection" or (compared > 0 and not has_limits)
    judged = sum(map(view.number_in, JUDGED))
    if standards_lead:
        signals = leading_levels(view)
    else:
        signals = standing_increases(view, "Exceedances that stand now", brief=True)
    if not (view.number_in("above_standard") if standards_lead else view.number_in("verified")):
        signals = open_reviews(view, brief=True) or signals
    return Headline(
        scope=WORDS.scope(view, view.span(view.tables["site"][["event_start", "latest"]].to_numpy().ravel())),
        verdict=WORDS.verdict(view, standards_lead, has_limits, judged, compared),
        tone=view.verdict.tone,
        details=_details(view),
        tiles=_tiles(view, standards_lead),
        signals=signals,
        terms=WORDS.terms_of(
            "terms", has_standards=not view.table("assessment").empty, has_reviews=view.number_in("review") > 0
        ),
    )


def advice(view: SiteView) -> list[str]:
    """What to change in the config."""
    checks = view.table("checks")
    raised = set(checks["check"][checks["outcome"].isin(["flag", "proposed"])]) if len(checks) else set()
    return WORDS.sentences_of("advice", view=view, raised=raised)


def _details(view: SiteView) -> list[str]:
    series = view.series
    had_an_increase = (series["verdict"] == "verified") & ~series["state"].isin(["verified", "explained"])
    had_an_increase &= ~view.increased_in_review
    return WORDS.sentences_of(
        "details",
        view=view,
        earlier=int(had_an_increase.sum()),
        again=int((had_an_increase & (series["state"] == "awaiting_resample")).sum()),
        without_standard=int(((series["standard_state"] == "") & ~view.background).sum()),
    )


def _tiles(view: SiteView, standards_lead: bool) -> list[Tile]:
    of_limits = common.tiles(
        view, ["verified", "awaiting_resample", "no_exceedance"], ["review", "explained", "disconfirmed"]
    )
    if standards_lead:
        return [*common.tiles(view, STANDARD_STATES), *of_limits[:2], *common.tiles(view, [], ["review"])]
    return [*of_limits, *common.tiles(view, [], ["above_standard", "not_assessed", "not_sampled", "stopped"])]
