"""The method narrative for an engineer to certify, and the tables behind it."""

import pandas as pd

from exceedance.groundwater.report import results, standards
from exceedance.groundwater.report.plots import plots
from exceedance.groundwater.report.statement import statement
from exceedance.groundwater.report.view import SiteView
from exceedance.groundwater.report.worksheets import worksheets
from exceedance.report import common
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, p_value, percent
from exceedance.report.parts import Charts, Part, Section, Text, present, under
from exceedance.report.phrases import Phrases
from exceedance.report.words import capital, sentence

WORDS = Phrases(__file__, "appendices.txt")
MOST_LIMITS = 120


def appendices(view: SiteView) -> list[Section]:
    """The method and the checks. A complete report also has every result, worksheet and plot."""
    settings = view.settings
    is_one = (~view.not_assessed & ~view.background).sum() == 1
    method = [
        *statement(view),
        *(common.WORDS.parts("methods", settings=settings) if settings.method != ["frequentist"] or is_one else []),
        *_design(view),
        *_updates(view),
        *_wells(view),
    ]
    sections = [Section("method", "Method", method), Section("checks", "Background checks", _checks(view))]
    if not view.is_complete:
        return [*sections, Section("limits", "Limits", _limits(view))]
    return [
        Section("results", "Results", results.results(view)),
        *sections,
        Section("limits", "Limits", worksheets(view)),
        Section("intervals", "Confidence intervals", standards.appendix(view)),
        Section("left-out", "Values set aside", results.left_out(view)),
        Section("plots", "Plots", plots(view)),
        Section("data", "All data", results.all_data(view)),
    ]


def _updates(view: SiteView) -> list[Part]:
    listing = Listing(view, view.table("updates"), MOST_LIMITS).each("Constituent", "constituent", str, "name")
    listing.each("Well", "well", lambda well: well or "Upgradient wells", "text").time("Results up to", "end")
    listing.time("In force after", "in_force_after").prose("Note", "note")
    return present(listing.table("Background updates", WORDS.updates_note(), "updates.csv"))


def _design(view: SiteView) -> list[Part]:
    return under(
        "False positives and power",
        len(view.table("design")) and Text(view.tables["site"]["statement"].iloc[0]),
        len(view.table("design")) and Charts("power"),
        Listing(view, view.table("design"), 60)
        .each("Constituent", "constituent", str, "name")
        .each("Plan", "plan", str, "time")
        .each("Its share", "target_rate", percent)
        .each("By design", "achieved_rate", percent)
        .each("Power, 3 sd", "power_3sd", percent)
        .each("4 sd", "power_4sd", percent)
        .each("What would fix it", "remedy", sentence, "prose")
        .table("The yearly false positive rate of each constituent", WORDS.design_note(), "design.csv"),
    )


def _limits(view: SiteView) -> list[Part]:
    rows = view.series.assign(constituent=view.keys["constituent"])[(view.text("model") != "") & ~view.background]
    shared = (rows["background"] != "").all()
    rows = (
        rows.sort_values(["constituent", "baseline_end"]).drop_duplicates(
            ["constituent", "background", "n", "model", "lower", "upper"]
        )
        if shared
        else view.by_rank(rows)
    )
    listing = Listing(view, rows, MOST_LIMITS)
    (listing.each("Constituent", "constituent", str, "name") if shared else listing.series()).number("n", "n")
    if shared:
        listing.time("Up to", "baseline_end")
    listing.each("Not detected", "nondetect_share", lambda share: f"{share:.0%}")
    listing.each("Model", "model", lambda name: capital(name.replace("double-quantification", "all nondetect")), "text")
    listing.each("Shapiro-Wilk p", "shapiro_p", p_value).each("K", "multiplier", lambda each: number(each, 2))
    listing.each("Confidence", "confidence", percent).range("Limit", "lower", "upper").text("Unit", "unit")
    note = WORDS.limits_note(view.span(pd.concat([rows["baseline_start"], rows["baseline_end"]])))
    return present(listing.table("The basis of each limit", note, "series.csv"))


def _wells(view: SiteView) -> list[Part]:
    listing = Listing(view, view.table("wells"), 100).each("Well", "well", str, "name")
    listing.each("Position", "position", capital, "text").number("Samples", "samples")
    listing.number("As background", "baseline_samples").number("Monitored", "monitored_samples")
    return under(
        "The wells", listing.span("Sampled", "first", "last").table("Samples at each well", source="wells.csv")
    )


def _checks(view: SiteView) -> list[Part]:
    rows = view.table("checks")
    if rows.empty:
        return []
    outcome = rows["outcome"].astype("str")
    counts = pd.DataFrame({"tested": outcome != "not_tested", "flagged": outcome.isin(["flag", "proposed"])})
    counts = counts.groupby(rows["check"].astype("str"), sort=False).sum().reset_index()
    notable = rows if len(rows) <= 12 else view.by_rank(rows[outcome == "flag"])
    listing = Listing(view, notable, 30).series()
    listing.add("Check", (f"{capital(check)} ({test})" for check, test in listing.rows[["check", "test"]].to_numpy()))
    listing.number("Statistic", "statistic").each("p", "p_value", p_value).number("Threshold", "threshold")
    listing.outcome("Outcome", "outcome").each("Detail", "detail", sentence, "prose")
    return present(
        Text(WORDS.checks()),
        view.site["tests"] and Text(WORDS.replay(view.site), "Replay."),
        len(rows) > 12
        and Listing(view, counts)
        .each("Check", "check", capital, "text")
        .number("Backgrounds tested", "tested")
        .number("Flagged, or update proposed", "flagged")
        .table("All checks"),
        listing.range("Adjusted limit", "offered_lower", "offered_upper").table(
            "Checks" if len(rows) <= 12 else "Flagged checks", source="checks.csv"
        ),
    )
