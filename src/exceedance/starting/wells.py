"""Propose the keys of a groundwater analysis."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.groundwater.baseline import baseline as with_roles
from exceedance.groundwater.events import events_in_dates
from exceedance.groundwater.options import DEFAULT_PLAN
from exceedance.groundwater.site import Site
from exceedance.ingest.oversights import FEW, fraction_of, holds_units, marks_nondetects
from exceedance.ingest.qualifiers import UNKNOWN, meaning_of
from exceedance.starting.survey import Proposal, Survey
from exceedance.tables import Tables
from exceedance.text import quoted

WELL = (
    r"^(well|well (id|name|no))$",
    r"\bwell\b|borehole|\bbore\b",
    r"location|\bloc\b|station",
    r"site (nm|name|id|no)|^site$|point",
)
CONSTITUENT = (
    r"^(constituent|analyte|parameter|contaminant|chemical|compound)$",
    r"constituent|analyte|param|parm|contaminant|characteristic|chemical",
)
RESULT = (r"^result( value| va| measure value)?$", r"result|concentration|^conc\b", r"value|measurement")
NOT_A_NAME = r"type|group|date|depth|concentration|result|unit|designation"
#: Measured with the samples, but no constituent of the water.
PHYSICAL = re.compile(r"elevation|depth|water level|^gw$|^level$|temperature|pressure|flow rate", re.IGNORECASE)
LEAST_BACKGROUND = 8


def propose_wells(survey: Survey, time: dict[str, str]) -> Proposal:
    columns: dict[str, Any] = {"well": survey.take(survey.headed(*WELL, unless=NOT_A_NAME))}
    columns["constituent"] = survey.take(survey.headed(*CONSTITUENT, unless=NOT_A_NAME))
    columns |= time or {
        "time": survey.take(survey.numeric(survey.headed("event|round|sample|month|quarter"))) or "row number"
    }
    proposal = Proposal({"kind": "groundwater", "columns": columns})
    for axis, pattern in (
        ("x", r"longitude|easting|^lon$|^x( ?coord)?$"),
        ("y", r"latitude|northing|^lat$|^y( ?coord)?$"),
    ):
        columns[axis] = survey.take(survey.numeric(survey.headed(pattern)))
    for role, pattern in (
        ("standard", r"standard|\bmcl\b|gwps"),
        ("limit", r"(detect|report|rpt|quantitation).*(limit|lev)|^(rl|mdl|pql|lod|loq|dl)$"),
    ):
        columns[role] = survey.take(survey.numeric(survey.headed(pattern)))
        columns[f"{role}_unit"] = survey.take([each for each in survey.headed(pattern) if holds_units(each)])
    columns["value"] = survey.take(survey.numeric(survey.headed(*RESULT)))
    columns["unit"] = survey.take([each for each in survey.free if holds_units(each)] or survey.headed("^units?$"))
    few = [column for column in survey.free if not column.is_numeric and len(column.distinct) <= FEW]
    columns["fraction"] = survey.take([each for each in few if len(set(map(fraction_of(each), each.words)) - {0}) > 1])
    marks = [
        each
        for each in few
        if marks_nondetects(each)
        or any(re.search("reject|duplicate|blank", text, re.IGNORECASE) for text in each.words)
    ]
    marks += [each for each in survey.headed("qualifier") if not any(each is other for other in marks)]
    columns["qualifier"] = [survey.take([column]) for column in marks]
    proposal.doubts["columns"] = "each column has the right role"
    if unknown := sorted({text for column in marks for text in column.words if meaning_of(text, {}) == UNKNOWN}):
        proposal.keys["qualifiers"] = {}
        proposal.doubts["qualifiers"] = f"say what {quoted(unknown)} mean, as in {{{quoted(unknown[:1])}: MEANING}}"

    wide = [column for column in survey.numeric(survey.free) if not column.name.casefold().startswith("d_")]
    if not columns["value"] and wide and not columns["constituent"]:
        columns["constituent"] = "constituent"
        proposal.keys["across"] = {"name": "constituent", "first": survey.name(wide[0]), "last": survey.name(wide[-1])}
        proposal.doubts["across"] = "the columns from first to last hold results"
    elif not columns["value"]:
        columns["value"] = survey.take(wide)
    elif columns["constituent"]:
        names = survey.sheet[columns["constituent"]].words
        if 0 < len(physical := sorted(filter(PHYSICAL.search, names))) < len(names):
            proposal.keys["skip"] = {columns["constituent"]: physical}
            proposal.doubts["skip"] = "these are measurements of the well, not constituents to test"
    proposal.keys["baseline"] = {"wells": _upgradient(survey, columns["well"])}
    return proposal


def _upgradient(survey: Survey, well: str | None) -> list[str]:
    """The wells that a column calls upgradient or background on all their rows."""
    for column in survey.free if well else ():
        if not column.is_numeric and len(column.distinct) <= FEW:
            up = column.each(lambda text: bool(re.match("up[- ]?gradient|background", text, re.IGNORECASE)), bool)
            always = pd.Series(up).groupby(survey.sheet[str(well)].each(str, object)).all().drop("", errors="ignore")
            if always.any() and not always.all():
                return always.index[always].tolist()
    return []


def propose_background(proposal: Proposal, tables: Tables, path: Path) -> None:
    """With the results read: how long the background runs, and how often the site is sampled."""
    rows = tables["observations"]
    dated, baseline = rows["time"].dtype.kind == "M", proposal.keys["baseline"]
    if baseline["wells"]:
        proposal.doubts["baseline"] = "these upgradient wells are the background of all the others"
    else:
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
