"""The method narrative for an engineer to certify, and the tables behind it."""

import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.groundwater import results, standards
from exceedance.report.kinds.groundwater.plots import plots
from exceedance.report.kinds.groundwater.statement import statement
from exceedance.report.kinds.groundwater.worksheets import worksheets
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, p_value, percent
from exceedance.report.parts import Charts, Part, Section, Text, present, under
from exceedance.report.words import capital, sentence

MOST_LIMITS = 120


def appendices(digest: Digest) -> list[Section]:
    settings = digest.settings
    is_one = (~digest.not_assessed & ~digest.background).sum() == 1
    method = [
        *under("The statistical method", *statement(digest)),
        *(common.methods_explained(digest) if settings.method != ["frequentist"] or is_one else []),
        *_design(digest),
        *_updates(digest),
        *_wells(digest),
    ]
    sections = [Section("method", "Method", method), Section("checks", "Background checks", _checks(digest))]
    if not digest.is_complete:
        return [*sections, Section("limits", "Limits", _limits(digest))]
    return [
        Section("results", "Results", results.results(digest)),
        *sections,
        Section("limits", "Limits", worksheets(digest)),
        Section("intervals", "Confidence intervals", standards.appendix(digest)),
        Section("left-out", "Values set aside", results.left_out(digest)),
        Section("plots", "Plots", plots(digest)),
        Section("data", "All data", results.all_data(digest)),
    ]


def _updates(digest: Digest) -> list[Part]:
    listing = Listing(digest, digest.table("updates"), MOST_LIMITS).each("Constituent", "constituent", str, "name")
    listing.each("Well", "well", lambda well: well or "Upgradient wells", "text").time("Results up to", "end")
    listing.time("In force after", "in_force_after").prose("Note", "note")
    return present(listing.table("Background updates", "No earlier determination changes.", "updates.csv"))


def _design(digest: Digest) -> list[Part]:
    return under(
        "False positives and power",
        len(digest.table("design")) and Text(digest.tables["site"]["statement"].iloc[0]),
        len(digest.table("design")) and Charts("power"),
        Listing(digest, digest.table("design"), 60)
        .each("Constituent", "constituent", str, "name")
        .each("Plan", "plan", str, "time")
        .each("Its share", "target_rate", percent)
        .each("By design", "achieved_rate", percent)
        .each("Power, 3 sd", "power_3sd", percent)
        .each("4 sd", "power_4sd", percent)
        .each("What would fix it", "remedy", sentence, "prose")
        .table(
            "The yearly false positive rate of each constituent", "Power is that of its weakest limit.", "design.csv"
        ),
    )


def _limits(digest: Digest) -> list[Part]:
    rows = digest.series.assign(constituent=digest.keys["constituent"])[
        (digest.text("model") != "") & ~digest.background
    ]
    shared = (rows["background"] != "").all()
    rows = (
        rows.sort_values(["constituent", "baseline_end"]).drop_duplicates(
            ["constituent", "background", "n", "model", "lower", "upper"]
        )
        if shared
        else digest.by_rank(rows)
    )
    listing = Listing(digest, rows, MOST_LIMITS)
    (listing.each("Constituent", "constituent", str, "name") if shared else listing.series()).number("n", "n")
    if shared:
        listing.time("Up to", "baseline_end")
    listing.each("Not detected", "nondetect_share", lambda share: f"{share:.0%}")
    listing.each("Model", "model", lambda name: capital(name.replace("double-quantification", "all nondetect")), "text")
    listing.each("Shapiro-Wilk p", "shapiro_p", p_value).each("K", "multiplier", lambda each: number(each, 2))
    listing.each("Confidence", "confidence", percent).range("Limit", "lower", "upper").text("Unit", "unit")
    note = (
        f"The backgrounds run from {digest.span(pd.concat([rows['baseline_start'], rows['baseline_end']]))}. A limit "
        "is the mean plus K standard deviations, on the model’s scale."
    )
    return present(listing.table("The basis of each limit", note, "series.csv"))


def _wells(digest: Digest) -> list[Part]:
    listing = Listing(digest, digest.table("wells"), 100).each("Well", "well", str, "name")
    listing.each("Position", "position", capital, "text").number("Samples", "samples")
    listing.number("As background", "baseline_samples").number("Monitored", "monitored_samples")
    return under(
        "The wells", listing.span("Sampled", "first", "last").table("Samples at each well", source="wells.csv")
    )


def _checks(digest: Digest) -> list[Part]:
    rows = digest.table("checks")
    if rows.empty:
        return []
    outcome = rows["outcome"].astype("str")
    counts = pd.DataFrame({"tested": outcome != "not_tested", "flagged": outcome.isin(["flag", "proposed"])})
    counts = counts.groupby(rows["check"].astype("str"), sort=False).sum().reset_index()
    notable = rows if len(rows) <= 12 else digest.by_rank(rows[outcome == "flag"])
    listing = Listing(digest, notable, 30).series()
    listing.add("Check", (f"{capital(check)} ({test})" for check, test in listing.rows[["check", "test"]].to_numpy()))
    listing.number("Statistic", "statistic").each("p", "p_value", p_value).number("Threshold", "threshold")
    listing.outcome("Outcome", "outcome").each("Detail", "detail", sentence, "prose")
    return present(
        Text(
            "These checks change no limit by themselves. An outlier stays in its background until it is excluded with "
            "a reason, unless it would clear a well in an open one. A pooled background is listed under its first well."
        ),
        len(rows) > 12
        and Listing(digest, counts)
        .each("Check", "check", capital, "text")
        .number("Backgrounds tested", "tested")
        .number("Flagged, or update proposed", "flagged")
        .table("All checks"),
        listing.range("Adjusted limit", "offered_lower", "offered_upper").table(
            "Checks" if len(rows) <= 12 else "Flagged checks", source="checks.csv"
        ),
    )
