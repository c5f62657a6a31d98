"""The overview of a groundwater report, and each series' place in it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.groundwater import standards
from exceedance.report.kinds.groundwater.increases import followed, increase_tables, with_limits
from exceedance.report.listing import Listing, badge
from exceedance.report.numbers import percent, rounded
from exceedance.report.parts import Cell, Charts, Part, Section, Text, VerdictMatrix, present
from exceedance.report.words import OUTCOMES, capital, sentence, sentences
from exceedance.text import count

MOST_WELLS = 30
MOST_CONSTITUENTS = 60


def findings(digest: Digest) -> list[Section]:
    overview = present(*(_grids(digest) if len(digest.series) > 1 else ()), Charts("map"), *increase_tables(digest))
    sections = [Section("overview", "Overview", overview), Section("standards", "Standards", standards.section(digest))]
    return sections if digest.settings.programme == "detection" else sections[::-1]


def _grids(digest: Digest) -> Iterator[VerdictMatrix]:
    """A complete report has as many as its wells need."""
    keys = digest.keys
    states = np.where(digest.text("standard_state") == "above_standard", "above_standard", digest.text("state"))
    badges = {state: badge(state) for state in OUTCOMES if state in states}
    cells = {
        (well, constituent): Cell(badges[state].text, sid, badges[state].tone)
        for sid, (well, constituent, state) in enumerate(zip(keys["well"], keys["constituent"], states, strict=True))
    }
    ordered = keys.take(digest.in_filing_order(digest.series)["sid"])
    shown = {"well": keys["well"].take(digest.natural).unique(), "constituent": ordered["constituent"].unique()}
    notes = []
    for name, most in (("well", MOST_WELLS), ("constituent", MOST_CONSTITUENTS)):
        if len(shown[name]) > most and not digest.is_complete:
            notes.append(f"Showing {most} of {len(shown[name]):,} {name}s, those that most need attention.")
            shown[name] = shown[name][shown[name].isin(keys[name].take(digest.ranked).unique()[:most])]
    for first in range(0, len(shown["well"]), MOST_WELLS):
        wells = list(shown["well"][first : first + MOST_WELLS])
        yield VerdictMatrix(
            "Every well and constituent now",
            sentences(*notes, "An empty cell was never sampled."),
            "Constituent",
            wells,
            [(name, [cells.get((well, name)) for well in wells]) for name in shown["constituent"]],
            list(badges.values()),
        )


def facts(digest: Digest, sids: np.ndarray) -> list[list[Part]]:
    exceedances = followed(Listing(digest, with_limits(digest, digest.rows_of("increases", sids)), None))
    assessed = Listing(digest, standards.with_words(digest, digest.rows_of("assessment", sids)), None)
    tables = [
        exceedances.by_series("Exceedances"),
        standards.confidence_limits(assessed).each("Note", "note", sentence, "prose").by_series("Against the standard"),
    ]
    remarks = _remarks(digest, sids)
    return [
        present(*(each.get(sid) for each in tables), Text(sentences(basis, *remarks.get(sid, ())), style="note"))
        for sid, basis in zip(sids.tolist(), _bases(digest, sids), strict=True)
    ]


def extras(digest: Digest, sid: int) -> list[Part]:
    last = digest.last_monitored(sid)
    return common.methods_compared(digest, sid, f"at {digest.span(last['time'])}", Listing(digest, last))


def _remarks(digest: Digest, sids: np.ndarray) -> dict[int, list[str]]:
    remarks: dict[int, list[str]] = {}
    checks = digest.rows_of("checks", sids)
    for sid, check, detail in checks.loc[checks["outcome"] == "flag", ["sid", "check", "detail"]].to_numpy():
        remarks.setdefault(sid, []).append(sentence(f"{check}: {detail}"))
    trends = digest.rows_of("trends", sids)
    trends = trends[trends["direction"] != "none"]
    per = "a year" if isinstance(digest.latest, np.datetime64) else "an event"
    units = digest.text("unit")
    for sid, direction, slope in zip(
        trends["sid"], trends["direction"], rounded(trends["slope"].abs()).texts(), strict=True
    ):
        remarks.setdefault(sid, []).append(
            f"The whole record is {direction}, by {slope} {units[sid]} {per} (Theil-Sen)."
        )
    return remarks


def _bases(digest: Digest, sids: np.ndarray) -> Iterator[str]:
    rows = digest.series.take(sids)
    terms = zip(*(rounded(rows[name], digits=4).texts() for name in ("mean", "sd", "multiplier")), strict=True)
    columns = rows[["model", "n", "background", "why", "confidence", "plan", "position"]].to_dict("records")
    for row, span, (mean, sd, multiplier) in zip(
        columns, digest.spans(rows, "baseline_start", "baseline_end"), terms, strict=True
    ):
        source = f" from {row['background']}" if row["background"] else ""
        values = f" on {count(row['n'], 'background value')}{source}, {span}" if row["n"] else ""
        yield (
            sentences(
                f"{capital(row['model'].replace('-', ' '))} limit{values}: {row['why']}.",
                mean and f"Mean {mean} and sd {sd} on the model’s scale, and K = {multiplier}.",
                pd.notna(row["confidence"]) and f"Confidence {percent(row['confidence'])}.",
                row["plan"] not in ("", "none") and f"Retesting {row['plan']}.",
            )
            if row["model"] and row["position"] != "background"
            else ""
        )
