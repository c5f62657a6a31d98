"""Propose the keys of a groundwater analysis."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.tables import Tables
from exceedance.core.text import fold, quoted
from exceedance.groundwater.background.roles import baseline as with_roles
from exceedance.groundwater.design.achieved_rates import would_meet_target
from exceedance.groundwater.design.budget import AUTO_PLANS
from exceedance.groundwater.site.events import events_in_dates
from exceedance.groundwater.site.options import DEFAULT_PLAN
from exceedance.groundwater.site.site import Site
from exceedance.ingest.column import Column
from exceedance.ingest.laboratory.qualifiers import FEW, UNKNOWN, implied_by, meaning_of
from exceedance.ingest.laboratory.unnamed_columns import changes_results, fraction_of, holds_units, suspected_nondetects
from exceedance.ingest.reshape import ROW_NUMBER, SHEET_NAME
from exceedance.ingest.wide import marks_by_value
from exceedance.init.deaths import periods_across
from exceedance.init.survey import Proposal, Survey, distinct, kinds_of, without

WELL = (
    r"^well$|\bwell (id|name|no)$",
    r"\bwell\b|borehole|\bbore\b",
    r"location|\bloc\b|locid|station|\bpt name",
    r"site (nm|name|id|no)|^site$|point",
)
CONSTITUENT = (
    r"^(constituent|analyte|parameter|contaminant|chemical|compound)$",
    r"constituent|analyte|param|parm|parlabel|contaminant|characteristic|chemical|determinand",
)
RESULT = (
    r"^(report )?result( value| va| measure value)?$",
    r"result|concentration|^conc\b",
    r"value|measurement|val$|waarde|wert|valeur|valor|r[ée]sultat",
)
STANDARD = r"standard|\bmcl\b|gwps"
#: A reporting limit is preferred to a detection limit: nondetects are reported at it.
LIMIT = (r"(report|rpt|quantitation).*(limit|lev)|^(rl|pql|loq|repdl)$", r"detect.*(limit|lev)|^(mdl|lod|dl|labdl)$")
NOT_A_NAME = r"type|group|category|status|\buse\b|date|depth|concentration|result|unit|designation"
#: Measured with the samples, but no constituent of the water.
PHYSICAL = re.compile(r"elevation|depth|water level|^gw$|^level$|temperature|pressure|flow rate", re.IGNORECASE)
OWN_LIMIT = re.compile(r"[ _](rl|m?dl|pql|lo[dq]|limit)$", re.IGNORECASE)
#: Where no header helps, wells and constituents are known by their names.
WELL_NAME = r"[a-z]{0,4}(mw|gw|bh|pz|ow|w)[-_ ]?\d+.{0,4}"
COMMON_CONSTITUENT = (
    r".*\b(arsenic|barium|benzene|boron|cadmium|calcium|chloride|chromium|cobalt|fluoride|iron|lead|lithium|manganese"
    r"|nickel|nitrate|ph|selenium|sodium|sul(f|ph)ate|tds|toluene|zinc)\b.*"
)
USGS_PARAMETER = r"^p\d{5}$"
LEAST_BACKGROUND = 8


def is_of_wells(survey: Survey) -> bool:
    return bool(
        survey.headed(*WELL[:2], *CONSTITUENT, "result|concentration", USGS_PARAMETER, f"^{COMMON_CONSTITUENT}$")
        or survey.headed(f"^{WELL_NAME}( |$)")
        or _holding(survey, COMMON_CONSTITUENT)
        or any(
            len(column.distinct) <= FEW and holds_units(column) and "/" in "".join(column.words)
            for column in survey.free
        )
    )


def propose_wells(survey: Survey, time: dict[str, str], proposal: Proposal) -> None:
    dates_across = [] if time else periods_across(survey)
    survey.set_aside(dates_across)
    constituents = distinct([*survey.headed(*CONSTITUENT, unless=NOT_A_NAME), *_holding(survey, COMMON_CONSTITUENT)])
    constituents = survey.worded(constituents) or constituents
    columns: dict[str, Any] = {"well": None}
    columns["constituent"] = survey.take([survey.best_named(each) for each in constituents[:1]])
    wells = [*survey.headed(*WELL, unless=NOT_A_NAME), *_holding(survey, WELL_NAME), *survey.headed(f"^{SHEET_NAME}$")]
    columns["well"] = survey.take(wells)
    proposal.keys |= {"kind": "groundwater", "columns": columns}
    proposal.doubts["columns"] = "each column has the right role"
    if not dates_across:
        events = survey.numeric(survey.headed("event|round|sample|month|quarter"))
        columns |= time or {"time": survey.take(events) or ROW_NUMBER}
    if columns.get("time") == ROW_NUMBER:
        proposal.doubts["columns.time"] = "no column of dates was found, so the rows are taken to be in order of time"

    for axis, pattern in (
        ("x", r"longitude|easting|^lon$|^x( ?coord)?$"),
        ("y", r"latitude|northing|^lat$|^y( ?coord)?$"),
    ):
        columns[axis] = survey.take(survey.numeric(survey.headed(pattern)))
    for role, patterns in (("standard", [STANDARD]), ("limit", LIMIT)):
        columns[role] = survey.take(survey.numeric(survey.headed(*patterns)))
        columns[f"{role}_unit"] = survey.take([each for each in survey.headed(*patterns) if holds_units(each)])
    if dates_across:
        _propose_crosstab(survey, proposal, dates_across)
    else:
        columns["value"] = survey.take(survey.numeric(survey.headed(*RESULT, unless=r"\bid\b|identifier")))
    units = distinct([*survey.headed("result|report", unless="limit"), *survey.free])
    columns["unit"] = survey.take([each for each in units if holds_units(each)] or survey.headed("^units?$"))
    if not (columns.get("value") or dates_across):
        _propose_across(survey, proposal)
    few = [column for column in survey.free if len(column.distinct) <= FEW]
    columns["fraction"] = survey.take([each for each in few if len(set(map(fraction_of(each), each.words)) - {0}) > 1])
    _propose_marks(survey, proposal)
    _skip_physical(survey, proposal)
    proposal.keys["baseline"] = {"wells": _upgradient(survey, columns["well"])}


def _holding(survey: Survey, pattern: str) -> list[Column]:
    """The free columns in which a good part of the names match."""
    return [column for column in survey.worded(survey.free) if survey.share(column, pattern) > 0.2]


def _propose_crosstab(survey: Survey, proposal: Proposal, dated: list[Column]) -> None:
    """Dates across, and perhaps a row of wells above or below them."""
    columns = proposal.keys["columns"]
    levels = list(zip(*(column.headers or (column.name,) for column in dated), strict=True))
    date_level = int(np.argmin([kinds_of(level).mean() for level in levels]))
    names = [f"header row {place}" for place in range(1, len(levels) + 1)]
    columns["time"] = names[date_level] = survey.new_name("sampled")
    if len(levels) > 1:
        # The corner cell that labels the row of wells stands over the constituents.
        columns["constituent"] = columns["constituent"] or columns["well"]
        columns["well"] = names[1 if date_level == 0 else 0] = survey.new_name("well")
    columns["constituent"] = columns["constituent"] or (
        None if columns["well"] else survey.take(survey.worded(survey.free))
    )
    across = {"name": names if len(names) > 1 else names[0]}
    across |= {"first": survey.name(dated[0]), "last": survey.name(dated[-1])}
    proposal.suggest("across", across, "these columns hold results, each for one date")
    survey.set_aside(survey.sheet.columns[survey.sheet.columns.index(dated[0]) :])


def _propose_across(survey: Survey, proposal: Proposal) -> None:
    """A column for each constituent or, where the constituents have a column, for each well."""
    columns = proposal.keys["columns"]
    marks = [column for beside in marks_by_value(survey.free).values() for column in beside]
    wide = survey.headed(USGS_PARAMETER) or [
        column for column in survey.numeric(without(survey.free, marks)) if column.is_headed
    ]
    if not wide or (columns["constituent"] and columns["well"]):
        columns["value"] = survey.take(wide)
        proposal.doubts["columns.value"] = "no header says results, so this is a guess"
        return
    are_wells = columns["constituent"] or all(re.fullmatch(WELL_NAME, fold(column.name)) for column in wide)
    role = "well" if are_wells and not columns["well"] else "constituent"
    columns[role] = survey.new_name(role)
    across = {"name": columns[role], "first": survey.name(wide[0]), "last": survey.name(wide[-1])}
    proposal.suggest("across", across, "these columns hold results")
    survey.set_aside([*marks, *wide])
    if others := [each.name for each in wide if PHYSICAL.search(each.name) or OWN_LIMIT.search(each.name)]:
        proposal.suggest("skip", {columns[role]: others}, "these columns are no results to test")


def _propose_marks(survey: Survey, proposal: Proposal) -> None:
    """Every column that changes what a result means, with the meanings that its header implies written out."""
    columns = proposal.keys["columns"]
    few = [column for column in survey.free if len(column.distinct) <= FEW and not column.blank().all()]
    marks = distinct([*filter(changes_results, few), *survey.worded(survey.headed("qualifier"))])
    if not marks and columns.get("value"):
        marks = _suspects(survey, few, columns)
    meanings = {}
    unknown = {}
    for column in marks:
        implied = implied_by(column)
        meanings[survey.name(column)] = {text: implied[fold(text)] for text in column.words if fold(text) in implied}
        unknown[column.name] = sorted(text for text in column.words if meaning_of(text, implied) == UNKNOWN)
    columns["qualifier"] = [survey.take([column]) for column in marks]
    questions = [f"{quoted(texts)} in {quoted([name])}" for name, texts in unknown.items() if texts]
    if questions or any(meanings.values()):
        doubt = "what these marks mean"
        if questions:
            name, texts = next((name, texts) for name, texts in unknown.items() if texts)
            doubt = (
                f"say what {'; '.join(questions)} mean, as in {{{quoted([name])}: {{{quoted(texts[:1])}: MEANING}}}}"
            )
        proposal.suggest("qualifiers", {name: own for name, own in meanings.items() if own}, doubt)


def _suspects(survey: Survey, few: list[Column], columns: dict[str, Any]) -> list[Column]:
    """Columns of yes and no that may mark nondetects, whatever their headers."""
    result = survey.sheet[columns["value"]]
    if any(text.startswith(("<", "ND")) for text in result.words):
        return []
    constituent = survey.sheet[columns["constituent"]].codes if columns["constituent"] else np.zeros_like(result.codes)
    return [column for column in few if suspected_nondetects(column, constituent, result.codes).any()]


def _skip_physical(survey: Survey, proposal: Proposal) -> None:
    name = proposal.keys["columns"]["constituent"]
    if name and survey.sheet.has(name):
        names = survey.sheet[name].words
        if 0 < len(physical := sorted(filter(PHYSICAL.search, names))) < len(names):
            proposal.suggest("skip", {name: physical}, "these are measurements of the well, not constituents to test")


def _upgradient(survey: Survey, well: str | None) -> list[str]:
    """The wells that a column calls upgradient or background on all their rows."""
    for column in survey.free if well and survey.sheet.has(well) else ():
        if not column.is_numeric and len(column.distinct) <= FEW:
            up = column.each(lambda text: bool(re.match("up[- ]?gradient|background", text, re.IGNORECASE)), bool)
            always = pd.Series(up).groupby(survey.sheet[str(well)].each(str, object)).all().drop("", errors="ignore")
            if always.any() and not always.all():
                return always.index[always].tolist()
    return []


def propose_background(proposal: Proposal, tables: Tables, path: Path) -> None:
    """With the results read: how long the background runs, and how often the site is sampled."""
    rows = tables["observations"]
    dated = rows["time"].dtype.kind == "M"
    baseline = proposal.keys["baseline"]
    if baseline["wells"]:
        proposal.doubts["baseline"] = "these upgradient wells are the background of all the others"
    else:
        # A well that was drilled late must not move the background of the others.
        first_sampled = rows.groupby("sid")["time"].transform("min")
        rows = rows[first_sampled <= first_sampled.quantile(0.5, interpolation="lower")]
        place = rows.groupby("sid").cumcount()
        size = place.groupby(rows["sid"]).transform("size")
        # Enough values for a limit and half of a long record, but always something left to monitor.
        ends = np.sort(
            rows["time"][place + 1 == np.minimum(np.maximum(size // 2, LEAST_BACKGROUND), np.maximum(size - 1, 1))]
        )
        end = ends[int(0.75 * len(ends))]
        baseline["end"] = str(np.datetime_as_string(end, "D")) if dated else f"{end:g}"
        proposal.doubts["baseline"] = (
            "each well was unaffected up to then. To use upgradient wells: {wells: [MW-1, MW-2]}"
        )
    settings = Groundwater.model_validate(proposal.keys | {"input": path})
    site = Site(with_roles(tables, settings), settings)
    proposal.keys["design"] = {
        "events_per_year": int(events_in_dates(site, np.array([site.now]))[0]),
        "retest": DEFAULT_PLAN,
    }
    proposal.doubts["design"] = "the routine sampling events in a year, and the retesting plan in the permit"
    if (plan := _plan_for_target(proposal.keys | {"input": path}, tables)) != DEFAULT_PLAN:
        proposal.keys["design"]["retest"] = plan
        proposal.doubts["design"] += (
            f". {DEFAULT_PLAN} cannot meet the target for false positives here. Resample between events"
        )


def _plan_for_target(keys: dict[str, Any], tables: Tables) -> str:
    """The shortest plan that meets the site's target, or else the one that comes nearest."""
    for plan in AUTO_PLANS:
        settings = Groundwater.model_validate(keys | {"design": keys["design"] | {"retest": plan}})
        if would_meet_target(Site(with_roles(tables, settings), settings)):
            break
    return plan
