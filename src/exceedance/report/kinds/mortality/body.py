"""The overview of a mortality report, and each series' place in it."""

import numpy as np

from exceedance.report import times
from exceedance.report.digest import Digest, marked
from exceedance.report.kinds import common
from exceedance.report.kinds.mortality.opening import alarm_words, excess_sentence, period_word
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Charts, Part, Section, Table, Text, present
from exceedance.report.words import sentences
from exceedance.text import count

#: Up to this many monitored periods are all listed. Of more, only those outside the range are.
ALL_LISTED = 12


def findings(digest: Digest) -> list[Section]:
    assessed = digest.by_rank(digest.series[~digest.not_assessed])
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
        and Listing(digest, assessed)
        .series()
        .outcome(f"Latest {period_word(digest)}", "latest_status")
        .add(
            f"{period_word(digest).title()}s above",
            (f"{a:,} of {n:,}" for a, n in assessed[["above", "assessed"]].head(25).to_numpy()),
            "number",
        )
        .time("Added up to", "excess_end")
        .number("Excess deaths", "excess", 0, True)
        .range(f"{level} limits", "excess_lower", "excess_upper", 0, True)
        .number("Excess", "p_score", 1, True, "%")
        .table("The monitored period as a whole", "Limits that include 0 mean no clear excess.", "series.csv"),
        listing.each("Now", "ongoing", lambda ongoing: "Ongoing" if ongoing else "", "text").table(
            "Episodes",
            "An episode is a run of periods above the expected range. Ongoing ones come first.",
            "episodes.csv",
        ),
    )
    return [Section("overview", "Overview", parts)]


def card(digest: Digest, sid: int) -> list[Part]:
    row = digest.series.iloc[sid]
    last = digest.last_monitored(sid)
    if digest.not_assessed[sid]:
        return [Charts(f"series-{sid}")]
    basis = (
        f"The baseline has {count(row['n'], 'value')}, from "
        f"{digest.span([row['baseline_start'], row['baseline_end']], sid)}."
    )
    detects = [
        f"An excess of {share:.0%} in one {times.PERIODS[digest.frequencies[sid]]} would be flagged four times in five."
        for share in digest.rows("detectable", sid).get("detectable", ())
        if share > 0
    ]
    return present(
        len(digest.series) > 1 and row["signal"] and Text(f"It shows {alarm_words(digest, sid)}.", "In alarm."),
        len(digest.series) > 1 and Text(excess_sentence(digest, sid)),
        Charts(f"series-{sid}"),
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
        Charts(f"cumulative-{sid}"),
        _totals(digest, sid),
        Text(sentences(basis, *detects, _sensitivity(digest, sid)), style="note"),
        *common.methods_compared(digest, sid, f"in {digest.span(last['time'], sid)}", Listing(digest, last)),
    )


def _periods(digest: Digest, sid: int) -> Table | None:
    rows = digest.rows("limits", sid)
    rows = rows[(rows["role"] == "monitored") & (rows["observed"].notna() | marked(rows, "suppressed"))]
    every = len(rows) <= ALL_LISTED
    if not every and len(digest.series) > 1:
        return None
    listing = Listing(digest, rows if every else rows[rows["status"].isin(["above", "below"])][::-1], ALL_LISTED)
    listing.time("When").observed("Deaths").number("Reported so far", "reported").number("Expected", "expected")
    listing.limits("Expected range").observed("Per 100,000", "_rate").number("Expected rate", "expected_rate")
    listing.limits("Its range", "_rate").outcome("Result", "status")
    return listing.table(
        "The monitored periods" if every else "Periods outside the range, latest first", source="limits.csv"
    )


def _ahead(digest: Digest, sid: int) -> Table | None:
    rows = digest.rows("limits", sid)
    listing = Listing(digest, rows[(rows["role"] == "predicted") & rows["expected"].notna()], ALL_LISTED)
    listing.time("When").number("Expected", "expected").limits("Expected range")
    return listing.table(f"The {period_word(digest)}s ahead", source="limits.csv")


def _totals(digest: Digest, sid: int) -> Table | None:
    rows = digest.rows("totals", sid)
    if digest.frequencies[sid] == "yearly":
        rows = rows[rows["window"] != "year"]
    recurring = rows[rows["window"].isin(["year", "season"])].sort_values("start")
    rows = rows.drop(recurring.index[:-ALL_LISTED])
    listing = (
        Listing(digest, rows, len(rows))
        .span("Period")
        .number("Deaths", "observed", 0)
        .range("Known to lie in", "observed_lower", "observed_upper", 0)
        .number("Expected", "expected", 0)
    )
    listing.number("Excess deaths", "excess", 0, True)
    listing.range(f"{percent(digest.settings.level)} limits", "excess_lower", "excess_upper", 0, True)
    listing.number("Excess", "p_score", 1, True, "%").number("Per 100,000", "excess_rate", 1, True)
    notes = [
        ", ".join(
            f"{each:,} {what}"
            for each, what in ((missing, "missing or unfinished"), (unsettled, "provisional"))
            if each
        )
        for missing, unsettled in listing.rows[["missing", "provisional"]].to_numpy()
    ]
    return listing.add("Periods", notes).table("Totals", source="totals.csv")


def _sensitivity(digest: Digest, sid: int) -> str:
    rows = digest.rows("sensitivity", sid)
    if len(rows) < 2 or np.isnan(digest.series["excess"].iloc[sid]):
        return ""
    ends = [rows.loc[at] for at in (rows["excess"].idxmin(), rows["excess"].idxmax())]
    least, most = (f"{number(row['excess'], 0, True)} ({row['model']}, {number(row['years'])} years)" for row in ends)
    return f"Under {len(rows)} other reasonable models and baselines, the total excess runs from {least} to {most}."
