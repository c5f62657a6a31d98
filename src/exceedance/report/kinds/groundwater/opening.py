"""The first screen of a groundwater report."""

import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.listing import Listing
from exceedance.report.numbers import number
from exceedance.report.parts import Headline, Table, Tile
from exceedance.report.words import agree, listed
from exceedance.text import count


def headline(digest: Digest) -> Headline:
    series = digest.series
    site = digest.tables["site"].iloc[0]
    now = series.loc[series["signal"], "latest_verdict"]
    verified, awaiting = (int((now == each).sum()) for each in ("verified", "awaiting_resample"))
    judged = int((~digest.not_assessed & ~digest.background).sum())
    wells, constituents = (digest.keys[name].nunique() for name in ("well", "constituent"))
    increase = "verified increase" if site["in_force"] else "exceedance"
    findings = [count(verified, increase)] if verified else []
    findings += (
        [f"{count(awaiting, 'exceedance')} that {agree(awaiting, 'awaits', 'await')} a resample"] if awaiting else []
    )
    earlier = int(
        ((series["verdict"] == "verified") & (~series["signal"] | (series["latest_verdict"] != "verified"))).sum()
    )
    again = int((series["signal"] & (series["verdict"] == "verified")).sum()) - verified
    unjudged = int(((series["latest_verdict"] == "not_assessed") & ~digest.not_assessed & ~digest.background).sum())
    over = digest.above_standard
    compared = digest.table("assessment").get("outcome", pd.Series()).ne("not_assessed").sum()

    assessment = digest.table("assessment")
    beyond = "outside" if "standard_lower" in assessment and assessment["standard_lower"].notna().any() else "above"

    if compared and not judged:
        verdict = (
            f"Of {count(compared, 'series')} compared with a standard, {over:,} {agree(over, 'is', 'are')} "
            f"clearly {beyond} it."
        )
    elif not judged:
        verdict = common.nothing_assessed(digest)
    elif findings:
        verdict = f"The latest results show {listed(findings)}, among {count(judged, 'series')}{common.gaps(digest)}."
    elif judged == unjudged:
        verdict = "The latest results could not be compared with their limits."
    elif len(series) == 1:
        verdict = f"The latest result shows no {increase}" + ("." if earlier else ", and neither does any before it.")
    else:
        verdict = (
            f"The latest results show no {increase} in the {count(judged, 'series')} assessed{common.gaps(digest)}."
        )
    if over and judged:
        verdict += f" {count(over, 'series')} {agree(over, 'is', 'are')} clearly {beyond} the protection standard."
    doubtful = (
        int((assessment["latest_fails"] & (assessment["outcome"] != "above_standard")).sum()) if len(assessment) else 0
    )
    if doubtful:
        verdict += f" In {count(doubtful, 'series')} the latest result is beyond its standard, with no decision yet."
    if left := int((digest.stopped & series["latest_verdict"].isin(["verified", "awaiting_resample"])).sum()):
        verdict += f" {count(left, 'series')} stopped with a verified increase or an open exceedance."
    outliers = digest.table("outliers")
    if len(outliers):
        awaits = agree(len(outliers), "awaits", "await")
        verdict += f" {count(len(outliers), 'background outlier')} that can clear a well {awaits} a ruling."
    repeat = f", and {again:,} of those {agree(again, 'exceeds', 'exceed')} again" if again else ""
    details = [
        (
            f"{count(earlier, 'series')} had {'a' if site['in_force'] else 'an'} {increase} at an earlier "
            f"event{repeat}."
            if earlier
            else ""
        ),
        (
            f"In {count(unjudged, 'series')} the latest result could not be compared with the limit."
            if 0 < unjudged < judged
            else ""
        ),
        _outliers(digest, outliers),
        (site["statement"] if site["in_force"] and judged else ""),
    ]
    tiles = [
        Tile(
            f"{verified:,}",
            f"{increase}{agree(verified, '', 's')} at the latest event",
            "alarm" if verified else "plain",
        )
    ]
    tiles += (
        [Tile(f"{awaiting:,}", "awaiting a resample", "watch" if awaiting else "plain")] if site["in_force"] else []
    )
    terms = [
        ("Series", "One constituent at one well."),
        ("Limit", "The level that clean water should stay within, worked out from background results."),
        (
            "Verified increase",
            "A result beyond its limit that resamples confirmed: a statistically significant increase.",
        ),
        ("Power", "The chance of finding a real rise."),
    ]
    tones = {
        "alarm": verified or again or over,
        "watch": awaiting or doubtful or left or len(outliers),
        "clear": judged > unjudged,
    }
    return Headline(
        f"{count(constituents, 'constituent')} at {count(wells, 'well')}"
        + (f", sampled up to {digest.span([digest.latest])}." if digest.latest is not None else "."),
        verdict,
        next((tone for tone, holds in tones.items() if holds), "unknown"),
        [text for text in details if text],
        [*tiles, Tile(f"{judged:,}", "series assessed"), *common.gap_tiles(digest)],
        increases(digest, "Exceedances at the latest event", latest=True, most=10),
        terms[: 2 + site["in_force"] + ("Power" in site["statement"])],
    )


def _outliers(digest: Digest, rows: pd.DataFrame) -> str:
    if rows.empty:
        return ""
    named = [
        f"{number(value)} ({digest.labels[sid]}, {when})"
        for sid, value, when in zip(rows["sid"], rows["observed"], digest.when(rows["time"].to_numpy()), strict=True)
    ]
    return (
        f"Background outliers that can clear a well: {listed(named, 5)}. Such a value is held out of a standard and of "
        "an open background, but a frozen background keeps it. List each under baseline.exclude with a reason, or "
        "accept it under baseline.keep."
    )


def increases(digest: Digest, title: str, latest: bool, most: int) -> Table | None:
    """The exceedances that are verified or still open, at the latest event or before it."""
    rows = digest.table("increases")
    rows = rows[(rows["latest"] == latest) & (rows["outcome"] != "disconfirmed")]
    return followed(digest, digest.by_rank(rows), most).table(title, source="increases.csv")


def followed(digest: Digest, rows: pd.DataFrame, most: int, named: bool = True) -> Listing:
    rows = rows.assign(
        unit=digest.text("unit")[rows["sid"]],
        lower=rows["limit"].where(rows["direction"] == "below"),
        upper=rows["limit"].where(rows["direction"] == "above"),
    )
    listing = Listing(digest, rows, most)
    (listing.series() if named else listing).time("Exceeded").observed("Result").limits("Limit").text("Unit", "unit")
    return (
        listing.text("Resamples", "resample_values")
        .time("Decided", "decided")
        .time("Continued to", "continued_to")
        .outcome("Outcome", "outcome")
    )
