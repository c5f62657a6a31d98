"""The overview of a mortality report, and each series' place in it."""

import numpy as np

from exceedance.report import times
from exceedance.report.digest import Digest, marked
from exceedance.report.kinds import common
from exceedance.report.kinds.mortality.sentences import alarm_words, period_word
from exceedance.report.kinds.mortality.study import MOST_GROUPS
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Charts, Part, Section, Table, Text, present
from exceedance.report.words import sentence, sentences
from exceedance.text import count

#: Up to this many monitored periods are all listed. Of more, only those outside the range are.
ALL_LISTED = 12


def findings(digest: Digest) -> list[Section]:
    ordered = digest.in_natural_order if len(digest.series) <= MOST_GROUPS else digest.by_rank
    assessed = ordered(digest.series[~digest.not_assessed])
    level = percent(digest.settings.level)
    episodes = digest.table("episodes").sort_values(["ongoing", "excess"], ascending=False, kind="stable")
    listing = (
        Listing(digest, episodes, most=12).series().span("When").number(f"{period_word(digest).title()}s", "periods")
    )
    listing.number("Observed", "observed").number("Excess deaths", "excess", 0, True)
    listing.number("Excess", "p_score", 0, True, "%").number("Highest z-score", "peak_z", 1)
    parts = present(
        Charts("heatmap"),
        len(digest.series) > 1
        and Listing(digest, assessed, MOST_GROUPS)
        .series()
        .number("Excess deaths", "excess", 0, True)
        .range(f"{level} limits", "excess_lower", "excess_upper", 0, True)
        .number("Excess", "p_score", 1, True, "%")
        .add(
            f"{period_word(digest).title()}s above",
            (f"{a:,} of {n:,}" for a, n in assessed[["above", "assessed"]].head(MOST_GROUPS).to_numpy()),
            "number",
        )
        .time("Added up to", "excess_end")
        .table("The monitored period as a whole", "Limits that include 0 mean no clear excess.", "series.csv"),
        listing.each("Now", "ongoing", lambda ongoing: "Ongoing" if ongoing else "", "text").table(
            "Episodes",
            "An episode is a run of periods above the expected range. Ongoing ones come first.",
            "episodes.csv",
        ),
    )
    return [Section("overview", "Overview", parts)]


def facts(digest: Digest, sids: np.ndarray) -> list[list[Part]]:
    rows = digest.series.take(sids)
    totals = _totals(digest, sids)
    columns = (rows[name].tolist() for name in ("sid", "n", "why", "alarm_kind", "signal"))
    return [
        present(
            alarm
            and len(digest.series) > 1
            and Text(f"It shows {alarm_words(digest, sid)}.", "In alarm." if signal else "In alarm when last heard."),
            totals.get(sid),
            span
            and Text(sentences(f"The baseline has {count(n, 'value')}, from {span}.", sentence(why)), style="note"),
        )
        for span, sid, n, why, alarm, signal in zip(
            digest.spans(rows, "baseline_start", "baseline_end"), *columns, strict=True
        )
    ]


def extras(digest: Digest, sid: int) -> list[Part]:
    if digest.not_assessed[sid]:
        return []
    last = digest.last_monitored(sid)
    detects = [
        f"An excess of {share:.0%} in one {times.PERIODS[digest.frequencies[sid]]} would be flagged four times in five."
        for share in digest.rows("detectable", sid).get("detectable", ())
        if share > 0
    ]
    return present(
        _periods(digest, sid),
        _ahead(digest, sid),
        Listing(digest, digest.rows("second_opinion", sid), ALL_LISTED)
        .time("When")
        .observed("Deaths")
        .number("Expected", "expected")
        .limits("Expected range")
        .outcome("Result", "status")
        .table(
            "The same years under the calibrated model",
            "Its range allows for a trend that may bend. It decides no flag here.",
            "second_opinion.csv",
        ),
        Text(sentences(*detects, _sensitivity(digest, sid)), style="note"),
        *common.methods_compared(digest, sid, f"in {digest.span(last['time'], sid)}", Listing(digest, last)),
    )


def _periods(digest: Digest, sid: int) -> Table | None:
    rows = digest.rows("limits", sid)
    rows = rows[(rows["role"] == "monitored") & (rows["observed"].notna() | marked(rows, "suppressed"))]
    every = len(rows) <= ALL_LISTED
    listing = Listing(digest, rows if every else rows[rows["status"].isin(["above", "below"])][::-1], ALL_LISTED)
    listing.time("When").outcome("Result", "status").observed("Deaths").number("Reported so far", "reported").number(
        "Expected", "expected"
    )
    listing.limits("Expected range").observed("Per 100,000", "_rate").number("Expected rate", "expected_rate")
    listing.limits("Its range", "_rate")
    return listing.table(
        "The monitored periods" if every else "Periods outside the range, latest first", source="limits.csv"
    )


def _ahead(digest: Digest, sid: int) -> Table | None:
    rows = digest.rows("limits", sid)
    listing = Listing(digest, rows[(rows["role"] == "predicted") & rows["expected"].notna()], ALL_LISTED)
    listing.time("When").number("Expected", "expected").limits("Expected range")
    return listing.table(f"The {period_word(digest)}s ahead", source="limits.csv")


def _totals(digest: Digest, sids: np.ndarray) -> dict[int, Table]:
    rows = digest.rows_of("totals", sids)
    # A year's total of yearly counts is its count.
    rows = rows[(rows["window"] != "year") | (digest.frequencies[rows["sid"]] != "yearly")]
    listing = Listing(digest, rows, None).span("Period").number("Excess deaths", "excess", 0, True)
    listing.range(f"{percent(digest.settings.level)} limits", "excess_lower", "excess_upper", 0, True)
    listing.number("Excess", "p_score", 1, True, "%").number("Per 100,000", "excess_rate", 1, True)
    listing.number("Deaths", "observed", 0).range("Known to lie in", "observed_lower", "observed_upper", 0)
    listing.number("Expected", "expected", 0)
    notes = [
        ", ".join(
            f"{each:,} {what}"
            for each, what in ((missing, "missing or unfinished"), (unsettled, "provisional"))
            if each
        )
        for missing, unsettled in listing.rows[["missing", "provisional"]].to_numpy()
    ]
    return listing.add("Periods", notes).by_series("Totals")


def _sensitivity(digest: Digest, sid: int) -> str:
    rows = digest.rows("sensitivity", sid)
    if len(rows) < 2 or np.isnan(digest.series["excess"].iloc[sid]):
        return ""
    ends = [rows.loc[at] for at in (rows["excess"].idxmin(), rows["excess"].idxmax())]
    least, most = (f"{number(row['excess'], 0, True)} ({row['model']}, {number(row['years'])} years)" for row in ends)
    return f"Under {len(rows)} other reasonable models and baselines, the total excess runs from {least} to {most}."
