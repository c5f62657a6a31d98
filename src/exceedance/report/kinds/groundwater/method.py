"""The method narrative for an engineer to certify, and the tables behind it."""

import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, p_value, percent
from exceedance.report.parts import Charts, Part, Section, Text, present, under
from exceedance.report.words import capital, listed, sentence, sentences
from exceedance.text import count

MOST_LIMITS = 120
RULES = (
    "A result equal to its limit passes, and a resample verifies only on the same side. A nondetect whose reporting "
    "limit is above the limit is neither a pass nor an exceedance, and nor is a detect too low for a background of "
    "nondetects to have seen. Blanks and rejected results are left out, and a field duplicate is never a resample."
)
CHOICE = (
    "Each background takes the first model that the Shapiro-Wilk test accepts: normal, then the ladder of powers "
    "(square root, square, cube root, cube, logarithm, and the fourth to sixth powers). A model whose limit would be "
    "over three times the background’s largest value is passed over. Up to 15% nondetects are taken at half their "
    "limit, and up to 50% are estimated by robust regression on order statistics. With more, or where no model is "
    "left, the limit is the largest background value. Where the background is all nondetects, two results in a row at "
    "or above its latest reporting limit verify an increase (the double quantification rule)."
)


def appendices(digest: Digest) -> list[Section]:
    return [
        Section("method", "Method", [*_narrative(digest), *_design(digest), *_limits(digest), *_wells(digest)]),
        Section("checks", "Background checks", _checks(digest)),
    ]


def _narrative(digest: Digest) -> list[Part]:
    settings = digest.settings
    site = digest.tables["site"].iloc[0]
    judged = digest.series[~digest.not_assessed & ~digest.background]
    pooled = judged["background"] != ""
    models = judged["model"].astype("str").value_counts()
    plans = [plan for plan in judged["plan"].astype("str").unique() if plan not in ("", "none")]
    used = [f"{model.replace('-', ' ')} for {number:,}" for model, number in models.items()]
    return [
        *under(
            "The statistical method",
            Text(
                sentences(
                    "Results are compared with prediction limits, following the US EPA’s Unified Guidance (2009).",
                    pooled.any()
                    and f"{count(int(pooled.sum()), 'series')} use the pooled background of "
                    f"{listed(judged.loc[pooled, 'background'].astype('str').unique().tolist())} (interwell).",
                    pooled.any()
                    and not settings.baseline.end
                    and "That background grows, and each result is judged by the values known on its day, or by the "
                    "first background that was long enough.",
                    (~pooled).any()
                    and f"In {count(int((~pooled).sum()), 'series')}, the well’s own past is its background "
                    "(intrawell).",
                    (judged["test"] == "control-chart").any()
                    and "Some use a Shewhart-CUSUM control chart in place of a limit.",
                    f"A background needs at least {settings.baseline.minimum} values.",
                )
            ),
            used
            and Text(
                sentences(settings.model == "auto" and CHOICE, f"The model is {listed(used, 6)} series."),
                "Distributions.",
            ),
            Text(
                f"The limits are designed for a site-wide false positive rate of {percent(site['target_rate'])} "
                "a year, over "
                f"{count(site['constituents'], 'constituent')}, {count(site['wells'], 'well')} and "
                f"{count(site['events_per_year'], 'event')} a year. Retesting is {listed(plans, 6) or 'not used'}. "
                "Under 1-of-m, an increase is verified only if the result and all of its m − 1 resamples exceed the "
                "limit. A resample is the next independent sample, or one that the file marks as such."
                if site["in_force"]
                else f"Each limit holds the next {count(settings.future, 'value')} with a confidence of "
                f"{percent(judged['confidence'].min())}. There is no retesting, and no site-wide error rate is "
                "controlled.",
                "Error rate.",
            ),
            Text(RULES, "Rules."),
        ),
        *(common.methods_explained(digest) if settings.method != ["frequentist"] or len(judged) == 1 else []),
    ]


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
    return under("The basis of each limit", listing.table("Limits", note, "series.csv"))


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
            "a reason, unless it would clear a well in an open one. A frozen background is "
            "updated only when its end is moved. A pooled background is listed under its "
            "first well."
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
