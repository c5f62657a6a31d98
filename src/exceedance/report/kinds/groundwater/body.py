"""The overview of a groundwater report, and each series' place in it."""

import numpy as np
import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.groundwater.opening import followed, increases
from exceedance.report.listing import Listing, badge
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Cell, Charts, Part, Section, Text, VerdictMatrix, present
from exceedance.report.words import OUTCOMES, capital, sentence, sentences
from exceedance.text import count

MOST_WELLS = 30
MOST_CONSTITUENTS = 60
#: A filed report lists every increase, up to this many.
MOST_INCREASES = 150


def findings(digest: Digest) -> list[Section]:
    latest = increases(digest, "All exceedances at the latest event", latest=True, most=MOST_INCREASES)
    due = digest.by_rank(digest.table("resamples"))
    overview = present(
        len(digest.series) > 1 and _grid(digest),
        Charts("map"),
        latest and latest.total > 10 and latest,
        Listing(digest, due, MOST_INCREASES)
        .series()
        .time("Exceeded")
        .each("Plan", "plan", str, "time")
        .number("Resamples taken", "taken")
        .number("Still allowed", "remaining")
        .time("Last sampled", "last_sampled")
        .table("Resamples now due", "Each must be an independent sample.", "resamples.csv"),
        increases(digest, "Earlier verified increases", latest=False, most=40),
    )
    return [Section("overview", "Overview", overview), Section("standards", "Standards", _standards(digest))]


def _grid(digest: Digest) -> VerdictMatrix:
    series = digest.series
    keys = digest.keys
    states = np.where(
        digest.background,
        "background",
        np.where(digest.stopped & ~digest.not_assessed, "stopped", series["latest_verdict"].astype("str")),
    )
    cells = {
        (well, constituent): Cell(badge(state).text, sid, badge(state).tone)
        for sid, (well, constituent, state) in enumerate(zip(keys["well"], keys["constituent"], states, strict=True))
    }
    shown = {}
    notes = []
    for name, most in (("well", MOST_WELLS), ("constituent", MOST_CONSTITUENTS)):
        every = keys[name].unique()
        leading = set(keys[name].take(digest.ranked).unique()[:most])
        shown[name] = [each for each in every if each in leading]
        notes += (
            [f"Showing {most} of {len(every):,} {name}s, those that most need attention."] if len(every) > most else []
        )
    return VerdictMatrix(
        "Every well and constituent at the latest event",
        sentences(*notes, "An empty cell was never sampled."),
        "Constituent",
        shown["well"],
        [
            (name, [cells.get((well, name)) for well in shown["well"]])
            for name in sorted(shown["constituent"], key=str.casefold)
        ],
        [badge(state) for state in OUTCOMES if state in states],
    )


def _standards(digest: Digest) -> list[Part]:
    rows = digest.table("assessment")
    if rows.empty:
        return []
    counts = rows["outcome"].value_counts()
    listed = rows["outcome"].isin(["above_standard", "undecided"]) | rows["latest_fails"]
    raised = rows[(rows["source"] == "background") & rows["fixed_standard"].notna()]
    raised = raised.assign(constituent=digest.keys["constituent"].to_numpy()[raised["sid"]])
    raised = raised.assign(unit=digest.text("unit")[raised["sid"]]).drop_duplicates(["constituent", "standard"])
    rows = rows.assign(ratio=-rows["estimate"] / rows["standard"])[listed]
    rows = rows.sort_values(["outcome", "latest_fails", "ratio"], ascending=[True, False, True], kind="stable")
    return present(
        Text(
            f"Of {count(int(counts.sum()), 'series')} with a protection standard, those that clearly fail it number "
            f"{counts.get('above_standard', 0):,} and those that clearly meet it {counts.get('below_standard', 0):,}, "
            f"with {counts.get('undecided', 0):,} undecided and {counts.get('not_assessed', 0):,} too short to tell. "
            "A well fails when its lower confidence limit is above the standard, or its latest four results all are. "
            "It meets the standard when neither its upper limit nor any of those results is above it."
        ),
        _assessed(digest, rows, MOST_INCREASES, named=True).table(
            "Failing the standard, or undecided", source="assessment.csv"
        ),
        Listing(digest, raised, MOST_CONSTITUENTS)
        .each("Constituent", "constituent", str, "name")
        .number("Fixed standard", "fixed_standard")
        .number("Raised to", "standard")
        .text("Unit", "unit")
        .table("Standards raised to the background’s tolerance limit", source="assessment.csv"),
    )


def _assessed(digest: Digest, rows: pd.DataFrame, most: int, named: bool) -> Listing:
    if rows.empty:
        return Listing(digest, rows)
    outcome = rows["outcome"].astype("str")
    of_range = outcome.replace({"above_standard": "outside_range", "below_standard": "inside_range"})
    rows = rows.assign(
        unit=digest.text("unit")[rows["sid"]], outcome=outcome.where(rows["standard_lower"].isna(), of_range)
    )
    listing = Listing(digest, rows, most)
    return (
        (listing.series() if named else listing)
        .range("Standard", "standard_lower", "standard")
        .each("From", "source", lambda source: source.replace("column", "data file"), "text")
        .number("Level", "estimate")
        .text("As", "parameter")
        .range("Confidence limits", "lower", "upper")
        .each("At", "confidence", percent)
        .text("Unit", "unit")
        .outcome("Outcome", "outcome")
    )


def card(digest: Digest, sid: int) -> list[Part]:
    row = digest.series.iloc[sid]
    last = digest.last_monitored(sid)
    checks = digest.rows("checks", sid)
    trend = digest.rows("trends", sid)
    remarks = [
        sentence(f"{check}: {detail}")
        for check, detail in checks.loc[checks["outcome"] == "flag", ["check", "detail"]].to_numpy()
    ]
    for slope, direction in trend.loc[trend["direction"] != "none", ["slope", "direction"]].to_numpy():
        per = "a year" if isinstance(digest.latest, np.datetime64) else "an event"
        remarks.append(f"The whole record is {direction}, by {number(abs(slope))} {row['unit']} {per} (Theil-Sen).")
    return present(
        Charts(f"series-{sid}"),
        len(digest.drawn) <= 4
        and followed(digest, digest.rows("increases", sid), 12, named=False).table(
            "Exceedances", source="increases.csv"
        ),
        _assessed(digest, digest.rows("assessment", sid), 1, named=False).table(
            "Against the standard", sentences(*map(sentence, digest.rows("assessment", sid).get("note", ())))
        ),
        Text(sentences(_basis(digest, sid, row), *remarks), style="note"),
        *common.methods_compared(digest, sid, f"at {digest.span(last['time'])}", Listing(digest, last)),
    )


def _basis(digest: Digest, sid: int, row: pd.Series) -> str:
    if not row["model"] or digest.background[sid]:
        return ""
    source = f" from {row['background']}" if row["background"] else ""
    return sentences(
        f"{capital(row['model'].replace('-', ' '))} limit on {count(row['n'], 'background value')}{source}, "
        f"{digest.span([row['baseline_start'], row['baseline_end']])}: {row['why']}.",
        pd.notna(row["multiplier"]) and f"K = {number(row['multiplier'], 2)}.",
        pd.notna(row["confidence"]) and f"Confidence {percent(row['confidence'])}.",
        row["plan"] not in ("", "none") and f"Retesting {row['plan']}.",
    )
