"""The method statement that an engineer certifies. Each sentence is there only if some limit in the report used it."""

from collections.abc import Iterator

import pandas as pd

from exceedance.config.groundwater import Override
from exceedance.groundwater.fitting.calibrated import CALIBRATED
from exceedance.groundwater.fitting.distributions import CEILING, DOUBLE_QUANTIFICATION, PERMIT
from exceedance.groundwater.fitting.scales import SCALES
from exceedance.report.digest import Digest
from exceedance.report.kinds.groundwater.worksheets import bases_in_report
from exceedance.report.numbers import percent
from exceedance.report.parts import Part, Text, present
from exceedance.report.words import listed, sentences
from exceedance.stats.plans import RetestPlan
from exceedance.text import count

SEARCH = (
    "The model is the first that the Shapiro-Wilk test accepts: normal, then the ladder of powers (square root, "
    "square, cube root, cube, logarithm, and the fourth to sixth powers). With over 50% nondetects, or where no "
    "model is left, the limit is nonparametric."
)
MODELS = {
    DOUBLE_QUANTIFICATION: "the background is all nondetects, so two results in a row at or above its latest reporting "
    "limit verify an increase (the double quantification rule)",
    PERMIT: "the permit fixes the limit",
    CALIBRATED: "the limit is calibrated: a level weighted to recent results, plus K times a spread that is shrunk "
    "toward that of the constituent’s other wells. K allows for the drift and heavy tails measured on real unaffected "
    "wells. This method is not one of the Unified Guidance’s",
}
NONDETECTS = {
    "half": "taken at half their reporting limit",
    "ros": "estimated by robust regression on order statistics",
    "kaplan-meier": "allowed for by the Kaplan-Meier mean and standard deviation",
}
RULES = (
    "A result equal to its limit passes, and a resample verifies only on the same side. A nondetect whose reporting "
    "limit is above the limit is neither a pass nor an exceedance, and nor is a detect too low for a background of "
    "nondetects to have seen. Blanks and rejected results are left out, and a field duplicate is never a resample."
)


def statement(digest: Digest) -> list[Part]:
    bases = bases_in_report(digest)
    paragraphs = {
        "Backgrounds.": _backgrounds(digest, bases),
        "Models.": _models(bases),
        "Nondetects.": _nondetects(bases),
        "Comparisons.": _comparisons(digest, bases),
        "Retesting.": _retesting(bases),
        "Error rate.": _error_rate(digest, bases),
        "Rules.": iter([RULES]),
    }
    return present(
        Text(
            f"This statement describes the {count(len(bases), 'limit')} that the report uses. Except where it says "
            "otherwise, they follow the US EPA’s Unified Guidance (2009)."
        ),
        *(Text(sentences(*texts), lead) for lead, texts in paragraphs.items() if len(bases)),
        Text(sentences(*_standards(digest)), "Standards."),
        Text(sentences(*map(_override, digest.settings.overrides)), "Choices for particular series."),
    )


def _for(chosen: pd.Series) -> str:
    return "For every limit" if chosen.all() else f"For {count(int(chosen.sum()), 'limit')}"


def _backgrounds(digest: Digest, bases: pd.DataFrame) -> Iterator[str]:
    has_one = bases["model"] != PERMIT
    for wells in bases["background"][has_one].unique():
        chosen = has_one & (bases["background"] == wells)
        whose = f"pooled from {wells} (interwell)" if wells else "the well’s own past (intrawell)"
        span = digest.span(pd.concat([bases["baseline_start"][chosen], bases["baseline_end"][chosen]]))
        yield f"{_for(chosen)} the background is {whose}, within {span}."
    if (bases["background"] != "").any() and not digest.settings.baseline.end:
        yield (
            "A pooled background with no end grows, and each result is judged by the values known on its day, or by "
            "the first background that was long enough."
        )
    if (updated := bases["version"] > 1).any():
        yield f"{_for(updated)} it has been updated. Each result is judged by the version that was in force on its day."
    yield f"A background needs at least {digest.settings.baseline.minimum} values."


def _models(bases: pd.DataFrame) -> Iterator[str]:
    searched = bases["named"].isin(["auto", "ladder"]) & (bases["model"] != PERMIT)
    if searched.any():
        yield SEARCH if searched.all() else f"{_for(searched)}, t{SEARCH[1:]}"
    if bases["named"].isin(["auto", CALIBRATED]).any():
        yield f"No limit that was not named in advance is over {CEILING} times the background’s largest value."
    for model in bases["model"].astype("str").value_counts().index:
        chosen = bases["model"] == model
        if model in SCALES:
            yield f"{_for(chosen)} {SCALES[model].words} {'is' if model == 'gamma' else 'are'} taken to be normal."
        elif model in MODELS:
            yield f"{_for(chosen)} {MODELS[model]}."
        for rank in sorted(bases["rank"][chosen].unique()) if model == "nonparametric" else ():
            which = "largest detect" if rank == 1 else f"value ranked {rank} from the largest"
            yield f"{_for(chosen & (bases['rank'] == rank))} the limit is nonparametric: the background’s {which}."
    if (pooled := bases["pooled_sd"]).any():
        yield f"{_for(pooled)} the standard deviation is pooled over the constituent’s wells."
    for kind, words in (("trend", "follows a linear trend"), ("season", "differs by season")):
        if (adjusted := bases["adjust"] == kind).any():
            yield f"{_for(adjusted)} the mean {words}."


def _nondetects(bases: pd.DataFrame) -> Iterator[str]:
    for method, words in NONDETECTS.items():
        if (chosen := bases["nondetect_method"] == method).any():
            yield f"{_for(chosen)} they are {words}."
    if (chosen := (bases["model"] == CALIBRATED) & (bases["nondetect_share"] > 0)).any():
        yield f"{_for(chosen)} they are taken at their reporting limit, and add to the spread."
    if (bases["nondetect_share"] > 0).any():
        yield "One whose reporting limit is above every detect does not shape a limit."


def _comparisons(digest: Digest, bases: pd.DataFrame) -> Iterator[str]:
    is_ranked = bases["model"] == "nonparametric"
    for size in sorted(bases["mean_of"].unique()):
        for chosen, summary in ((~is_ranked, "mean"), (is_ranked, "median")) if size > 1 else ((True, ""),):
            if (chosen := chosen & (bases["mean_of"] == size)).any():
                what = f"the {summary} of each {size} results" if size > 1 else "each single result"
                yield f"{_for(chosen)} {what} is compared."
    for side, words in (("two-sided", "a rise and a fall are both"), ("lower", "only a fall is")):
        if (chosen := bases["side"] == side).any():
            yield f"{_for(chosen)} {words} looked for."
    if (charted := bases["test"] == "control-chart").any():
        chart = digest.settings.control_chart
        yield (
            f"{_for(charted)} the test is a Shewhart-CUSUM control chart. It signals where a result is over "
            f"{chart.scl:g} standard deviations above the mean, or where the cumulative sum, less {chart.k:g} for each "
            f"result, is over {chart.h:g}."
        )


def _retesting(bases: pd.DataFrame) -> Iterator[str]:
    for name in bases["plan"].astype("str").value_counts().index:
        chosen = bases["plan"] == name
        plan = RetestPlan.named(name)
        if name == "none":
            yield f"{_for(chosen)} there is none: one exceedance is an increase."
            continue
        resamples = count(plan.samples - 1, "resample")
        if name.startswith("california"):
            rule = f"any of its {resamples} exceeds too"
        elif name == "modified-california":
            rule = "two of its three resamples exceed too"
        elif plan.passes == 1:
            rule = "its resample exceeds too" if plan.samples == 2 else f"all of its {resamples} exceed too"
        else:
            rule = f"{plan.failures} of up to {plan.samples} results exceed"
        spelled = name.replace("california", "California")
        yield f"{_for(chosen)} the plan is {spelled}: an exceedance is verified when {rule}."
    if (bases["plan"] != "none").any():
        yield "A resample is the next independent sample, or one that the laboratory’s file marks as such."


def _error_rate(digest: Digest, bases: pd.DataFrame) -> Iterator[str]:
    site = digest.tables["site"].iloc[0]
    if site["in_force"] and site["tests"]:
        yield (
            f"The limits are designed for a site-wide false positive rate of {percent(site['target_rate'])} a year, "
            f"over {count(site['constituents'], 'constituent')}, {count(site['wells'], 'well')} and "
            f"{count(site['events_per_year'], 'event')} a year."
        )
    elif not site["in_force"]:
        yield (
            f"Each limit holds the next {count(digest.settings.future, 'value')} with a confidence of at least "
            f"{percent(bases['confidence'].min())}. No site-wide error rate is controlled."
        )


def _standards(digest: Digest) -> Iterator[str]:
    rows = digest.table("assessment")
    if len(rows) and len(rows := rows[rows["parameter"] != ""]):
        kinds = rows.groupby(["parameter", "model"], observed=True).size().sort_values(ascending=False)
        used = [f"the {what} under a {model} model in {n:,}" for (what, model), n in kinds.items()]
        yield "Confidence limits are compared with the protection standard."
        yield f"They are for {listed(used, len(used))} series."
        if (rows["model"] == "lognormal").any() and (rows["parameter"] == "mean").any():
            yield "A lognormal mean has Land’s limits."


def _override(given: Override) -> str:
    chosen = given.model_dump(mode="json", exclude={"well", "constituent"})
    chosen |= {f"background {name}": value for name, value in chosen.pop("baseline", {}).items()}
    choices = [f"{name.replace('_', ' ')} {_spelled(value)}" for name, value in chosen.items()]
    whose = " at ".join(", ".join(names) for names in (given.constituent, given.well) if names)
    return f"{whose}: {'; '.join(choices)}."


def _spelled(value: object) -> str:
    if isinstance(value, dict):
        ends = " to ".join(f"{value[end]:g}" for end in ("lower", "value") if value.get(end) is not None)
        return f"{ends} {value['unit']}".strip() if ends else f"{value['start']} to {value['end']}"
    if isinstance(value, list):
        return ", ".join(map(_spelled, value)) or "none"
    return "yes" if value is True else "no" if value is False else str(value)
