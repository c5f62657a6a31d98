"""The overview of a groundwater report, and each series' place in it."""

from collections.abc import Iterator

import numpy as np

from exceedance.groundwater.report import standards
from exceedance.groundwater.report.increases import add_outcomes, increase_tables, with_limits
from exceedance.groundwater.report.reviews import review_tables
from exceedance.groundwater.report.view import SiteView
from exceedance.report import common
from exceedance.report.listing import Listing, badge
from exceedance.report.numbers import round_for_display
from exceedance.report.parts import Cell, Charts, Part, Section, Text, VerdictMatrix, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import OUTCOMES, sentence

WORDS = Phrases(__file__, "body.txt")
MOST_WELLS = 30
MOST_CONSTITUENTS = 60


def findings(view: SiteView) -> list[Section]:
    """The increases and the standards, with those of the unit's programme first."""
    overview = present(
        *(_grids(view) if len(view.series) > 1 else ()), *review_tables(view), Charts("map"), *increase_tables(view)
    )
    sections = [Section("overview", "Overview", overview), Section("standards", "Standards", standards.section(view))]
    return sections if view.settings.programme == "detection" else sections[::-1]


def _grids(view: SiteView) -> Iterator[VerdictMatrix]:
    """A complete report has as many as its wells need."""
    keys = view.keys
    states = np.where(view.text("standard_state") == "above_standard", "above_standard", view.text("state"))
    badges = {state: badge(state) for state in OUTCOMES if state in states}
    cells = {
        (well, constituent): Cell(badges[state].text, sid, badges[state].tone)
        for sid, (well, constituent, state) in enumerate(zip(keys["well"], keys["constituent"], states, strict=True))
    }
    ordered = keys.take(view.in_filing_order(view.series)["sid"])
    shown = {"well": keys["well"].take(view.natural).unique(), "constituent": ordered["constituent"].unique()}
    cuts = []
    for name, most in (("well", MOST_WELLS), ("constituent", MOST_CONSTITUENTS)):
        if len(shown[name]) > most and not view.is_complete:
            cuts.append((name, most, len(shown[name])))
            shown[name] = shown[name][shown[name].isin(keys[name].take(view.ranked).unique()[:most])]
    for first in range(0, len(shown["well"]), MOST_WELLS):
        wells = list(shown["well"][first : first + MOST_WELLS])
        yield VerdictMatrix(
            "Every well and constituent now",
            WORDS.grid_note(cuts),
            "Constituent",
            wells,
            [(name, [cells.get((well, name)) for well in wells]) for name in shown["constituent"]],
            list(badges.values()),
        )


def facts(view: SiteView, sids: np.ndarray) -> list[list[Part]]:
    """Each series' exceedances, its standard, and what its limit rests on."""
    exceedances = add_outcomes(Listing(view, with_limits(view, view.rows_of("increases", sids)), None))
    assessed = Listing(view, standards.with_words(view, view.rows_of("assessment", sids)), None)
    tables = [
        exceedances.by_series("Exceedances"),
        standards.confidence_limits(assessed).each("Note", "note", sentence, "prose").by_series("Against the standard"),
    ]
    remarks = _remarks(view, sids)
    return [
        present(
            *(each.get(sid) for each in tables), Text(" ".join([basis, *remarks.get(sid, ())]).strip(), style="note")
        )
        for sid, basis in zip(sids.tolist(), _bases(view, sids), strict=True)
    ]


def extras(view: SiteView, sid: int) -> list[Part]:
    """The methods side by side, at the series' last result."""
    last = view.last_monitored(sid)
    return common.compare_methods(view, sid, f"at {view.span(last['time'])}", Listing(view, last))


def _remarks(view: SiteView, sids: np.ndarray) -> dict[int, list[str]]:
    remarks: dict[int, list[str]] = {}
    for sid, reason in view.rows_of("reviews", sids).query("ruling == ''")[["sid", "reason"]].to_numpy():
        remarks.setdefault(sid, []).append(sentence(f"held for review: {reason}"))
    checks = view.rows_of("checks", sids)
    for sid, check, detail in checks.loc[checks["outcome"] == "flag", ["sid", "check", "detail"]].to_numpy():
        remarks.setdefault(sid, []).append(sentence(f"{check}: {detail}"))
    trends = view.rows_of("trends", sids)
    trends = trends[trends["direction"] != "none"]
    is_dated = isinstance(view.latest, np.datetime64)
    slopes = round_for_display(trends["slope"].abs()).texts()
    for sid, direction, slope in zip(trends["sid"], trends["direction"], slopes, strict=True):
        remarks.setdefault(sid, []).append(WORDS.trend(direction, slope, view.units[sid], is_dated))
    return remarks


def _bases(view: SiteView, sids: np.ndarray) -> Iterator[str]:
    rows = view.series.take(sids)
    terms = zip(
        *(round_for_display(rows[name], digits=4).texts() for name in ("mean", "sd", "multiplier")), strict=True
    )
    columns = rows[["model", "n", "background", "why", "confidence", "plan", "position"]].to_dict("records")
    return map(WORDS.basis, columns, view.spans(rows, "baseline_start", "baseline_end"), terms)
