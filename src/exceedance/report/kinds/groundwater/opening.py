"""The first screen of a groundwater report: the result of the unit's programme, in the regulation's words."""

import numpy as np
import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.groundwater.increases import standing
from exceedance.report.kinds.groundwater.standards import leading_levels
from exceedance.report.numbers import number
from exceedance.report.parts import Headline, Tile
from exceedance.report.words import agree, listed, sentences
from exceedance.text import count

PROGRAMMES = {
    "detection": "Detection monitoring (40 CFR 257.94 or 258.54)",
    "assessment": "Assessment monitoring (40 CFR 257.95 or 258.55)",
    "corrective-action": "Corrective action (40 CFR 257.98 or 258.58)",
}
TERMS = {
    "Series": "One constituent at one well.",
    "Limit": "The level that clean water should stay within, worked out from background results.",
    "SSI": "A statistically significant increase over background: a result beyond its limit that retesting verified.",
    "GWPS": "The groundwater protection standard: a fixed level such as the maximum contaminant level (MCL), or the "
    "background where that is higher.",
    "SSL": "A statistically significant level: the well’s lower confidence limit is above the GWPS.",
}


def headline(digest: Digest) -> Headline:
    has_limits = bool((~digest.not_assessed & ~digest.background).any())
    has_standards = bool((~np.isin(digest.text("standard_state"), ["", "not_assessed"])).any())
    standards_lead = digest.settings.programme != "detection" or (has_standards and not has_limits)
    against_limits = _against_limits(digest) if has_limits or not has_standards else ""
    against_standards = _against_standards(digest, standards_lead)
    parts = [against_standards, against_limits] if standards_lead else [against_limits, against_standards]
    outliers = len(digest.table("outliers"))
    awaiting_ruling = (
        f"{count(outliers, 'background outlier')} that can clear a well {agree(outliers, 'awaits', 'await')} a ruling."
    )
    return Headline(
        _scope(digest),
        sentences(*parts, outliers and awaiting_ruling),
        _tone(digest),
        [text for text in _details(digest) if text],
        _tiles(digest, standards_lead),
        leading_levels(digest) if standards_lead else standing(digest, "Exceedances that stand now", brief=True),
        [
            (term, meaning)
            for term, meaning in TERMS.items()
            if len(digest.table("assessment")) or term not in ("GWPS", "SSL")
        ],
    )


def _scope(digest: Digest) -> str:
    wells, constituents = (digest.keys[name].nunique() for name in ("well", "constituent"))
    site = digest.tables["site"].iloc[0]
    is_a_filing = site["in_force"] or digest.settings.programme != "detection"
    event = digest.span(digest.tables["site"][["event_start", "latest"]].to_numpy().ravel())
    return sentences(
        is_a_filing and f"{PROGRAMMES[digest.settings.programme]}.",
        f"{count(constituents, 'constituent')} at {count(wells, 'well')}.",
        event and f"The latest event is {event}.",
    )


def _against_limits(digest: Digest) -> str:
    series = digest.series
    judged = sum(map(digest.number_in, ("verified", "awaiting_resample", "explained", "disconfirmed", "no_exceedance")))
    if (digest.not_assessed | digest.background).all():
        return common.nothing_assessed(digest)
    verified = digest.in_state("verified")
    awaiting = digest.number_in("awaiting_resample")
    explained = digest.number_in("explained")
    is_retested = digest.tables["site"]["in_force"].iloc[0]
    increase = "verified increase" if is_retested else "exceedance"
    abbreviated = f" ({agree(len(verified), 'SSI', 'SSIs')})" if is_retested else ""
    findings = [f"{count(len(verified), increase)}{abbreviated}"] if len(verified) else []
    if awaiting:
        findings.append(f"{count(awaiting, 'exceedance')} that {agree(awaiting, 'awaits', 'await')} a resample")

    if not judged:
        finding = "The latest results could not be compared with their limits."
    elif findings:
        finding = f"The latest results show {listed(findings)}, among {count(judged, 'series')}{common.gaps(digest)}."
    elif len(series) == 1 and not explained:
        is_clean = series["verdict"].iloc[0] != "verified"
        finding = f"The latest result shows no {increase}{', and neither does any before it' if is_clean else ''}."
    else:
        unexplained = "unexplained " if explained else ""
        among = f"in the {count(judged, 'series')} assessed{common.gaps(digest)}"
        finding = f"The latest results show no {unexplained}{increase} {among}."
    left_open = _left_open(digest)
    return sentences(
        finding,
        explained
        and f"In {count(explained, 'series')} an increase goes on that an alternative source demonstration explains.",
        left_open and f"{count(left_open, 'series')} stopped with a verified increase or an open exceedance.",
    )


def _left_open(digest: Digest) -> int:
    return int((digest.stopped & digest.series["latest_verdict"].isin(["verified", "awaiting_resample"])).sum())


def _doubtful(digest: Digest) -> int:
    rows = digest.table("assessment")
    return int((rows["latest_fails"] & (rows["outcome"] != "above_standard")).sum()) if len(rows) else 0


def _against_standards(digest: Digest, leads: bool) -> str:
    rows = digest.table("assessment")
    over = digest.in_state("above_standard")
    undecided, meeting = (digest.number_in(each) for each in ("undecided", "below_standard"))
    compared = len(over) + undecided + meeting
    doubtful = _doubtful(digest)
    beyond = "outside" if len(over) and rows["standard_lower"][rows["sid"].isin(over)].notna().any() else "above"
    at_ssl = f"at a statistically significant level (SSL) {beyond} the protection standard"
    if leads and not compared:
        finding = "No series has enough results to be compared with a protection standard."
    elif leads and len(over):
        subject = f"{len(over):,} of {count(compared, 'series')} {agree(len(over), 'is', 'are')}"
        finding = f"{subject} {at_ssl}: {common.named(digest, over)}."
    elif leads:
        finding = f"None of the {count(compared, 'series')} compared is {at_ssl}."
    else:
        finding = f"{count(len(over), 'series')} {agree(len(over), 'is', 'are')} {at_ssl}." if len(over) else ""
    too_short = len(rows) - compared
    return sentences(
        finding,
        digest.settings.programme == "corrective-action"
        and compared
        and f"The standard is shown to be met in {meeting:,}, and for three years in "
        f"{rows['met_for_three_years'].sum():,} of those; {undecided:,} {agree(undecided, 'is', 'are')} not yet shown "
        "to meet it.",
        leads
        and compared
        and too_short
        and f"{too_short:,} more {agree(too_short, 'has', 'have')} too few results to tell.",
        doubtful and f"In {count(doubtful, 'series')} the latest result is beyond its standard, with no decision yet.",
    )


def _tone(digest: Digest) -> str:
    series = digest.series
    again = (series["signal"] & (series["verdict"] == "verified")).any()
    # A remedy is presumed unfinished until it is shown to be complete.
    unproven = (
        digest.settings.programme == "corrective-action"
        and series["standard_state"].isin(["undecided", "not_assessed"]).any()
    )
    open_points = [
        digest.number_in("awaiting_resample"),
        _doubtful(digest),
        _left_open(digest),
        len(digest.table("outliers")),
    ]
    tones = {
        "alarm": digest.number_in("verified") or again or digest.above_standard,
        "watch": any(open_points) or unproven or digest.number_in("explained"),
        "clear": any(map(digest.number_in, ("no_exceedance", "disconfirmed", "below_standard"))),
    }
    return next((tone for tone, holds in tones.items() if holds), "unknown")


def _details(digest: Digest) -> list[str]:
    series = digest.series
    site = digest.tables["site"].iloc[0]
    had_one = (series["verdict"] == "verified") & ~series["state"].isin(["verified", "explained"])
    again = int((had_one & series["signal"]).sum())
    increase = "a verified increase" if site["in_force"] else "an exceedance"
    repeat = f", and {again:,} of those {agree(again, 'exceeds', 'exceed')} again" if again else ""
    verified = digest.in_state("verified")
    without = int(((series["standard_state"] == "") & ~digest.background).sum())
    return [
        f"Verified now: {common.named(digest, verified)}."
        if len(verified) and digest.settings.programme != "detection"
        else "",
        f"{count(int(had_one.sum()), 'series')} had {increase} at an earlier event{repeat}." if had_one.any() else "",
        f"{count(without, 'series')} {agree(without, 'has', 'have')} no protection standard."
        if without and digest.settings.programme != "detection"
        else "",
        _outliers(digest, digest.table("outliers")),
        "" if site["meets_target"] else "The design does not meet its target for false positives: see the method.",
    ]


def _outliers(digest: Digest, rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    named = [
        f"{number(value)} ({digest.labels[sid]}, {when})"
        for sid, value, when in zip(rows["sid"], rows["observed"], digest.when(rows["time"].to_numpy()), strict=True)
    ]
    return (
        f"Background outliers that can clear a well: {listed(named)}. Only where one would do so is it held out of a "
        "standard or an open background. A frozen background keeps it."
    )


def _tiles(digest: Digest, standards_lead: bool) -> list[Tile]:
    of_limits = common.tiles(digest, ["verified", "awaiting_resample", "no_exceedance"], ["explained", "disconfirmed"])
    if standards_lead:
        return [*common.tiles(digest, ["above_standard", "undecided", "below_standard"]), *of_limits[:2]]
    return [*of_limits, *common.tiles(digest, [], ["above_standard", "not_assessed", "not_sampled", "stopped"])]


def advice(digest: Digest) -> list[str]:
    """What to change in the config. It is for the terminal, since the report is to be signed."""
    checks = digest.table("checks")
    raised = set(checks["check"][checks["outcome"].isin(["flag", "proposed"])]) if len(checks) else set()
    hints = {
        "Rule on each background outlier: list it under baseline.exclude with a reason, or under baseline.keep.": len(
            digest.table("outliers")
        ),
        "The dates do not match design.events_per_year. Correct it.": "The recent dates"
        in digest.tables["site"]["statement"].iloc[0],
        "A background has a trend or a season. Unless the site causes it, `adjust` allows for it.": raised
        & {"trend", "seasonality"},
        "Some backgrounds can be updated: run `exceedance update`.": "update" in raised,
    }
    return [hint for hint, applies in hints.items() if applies]
