"""Propose the keys of a mortality analysis."""

import re
from typing import Any

import numpy as np
import pyarrow as pa

from exceedance.ingest.column import Column, combinations
from exceedance.ingest.dates import Kind
from exceedance.ingest.sheet import Sheet
from exceedance.mortality.ages import age_span
from exceedance.starting.survey import Proposal, Survey, kinds_of

DEATHS = (
    r"^(deaths?|dead|count|n)$",
    r"death|died|dead|døde|tote|décès|deces|obit|defunc",
    r"observed|count|number|anz|value",
)
NOT_COUNTS = r"rate|percent|expected|excess|date|week|year|cause|place"
MOST_KEYS = 6


def periods_across(sheet: Sheet) -> list[Column]:
    """The columns of a table that has a period in each header."""
    headers = Column(
        "", np.arange(len(sheet.columns)), pa.array([column.name for column in sheet.columns], pa.string())
    )
    timed = kinds_of(headers, Sheet(sheet.file, [], headers.codes))
    found = [
        column for column, kind in zip(sheet.columns, timed, strict=True) if kind < Kind.BLANK or kind == Kind.UNKNOWN
    ]
    return found if len(found) > 3 else []


def propose_deaths(survey: Survey, time: dict[str, str]) -> Proposal:
    sheet, columns = survey.sheet, dict[str, Any](time)
    proposal = Proposal({"kind": "mortality", "columns": columns})
    told_by = [sheet[name] for name in time.values()]
    ages = [
        column
        for column in survey.numeric(survey.free)
        if re.search(r"\d\s*[-–+]", column.name) and age_span(column.name)
    ]
    wide = ages if time else periods_across(sheet)
    if len(wide) > 2:
        # A second set of the same headers holds something else, such as rates.
        wide = list({column.name: column for column in reversed(wide)}.values())
        wide.sort(key=lambda column: next(at for at, each in enumerate(sheet.columns) if each is column))
        name = "age" if time else "period"
        proposal.keys["across"] = {"name": name, "first": survey.name(wide[0]), "last": survey.name(wide[-1])}
        proposal.doubts["across"] = "the columns from first to last hold counts of deaths"
        columns |= {} if time else {"time": name}
        survey.free = [column for column in survey.free if column.name not in {each.name for each in wide}]
    else:
        columns["population"] = survey.take(survey.numeric(survey.headed(r"^pop|population|exposure|befolk|einwohner")))
        columns["value"] = survey.take(survey.numeric(survey.headed(*DEATHS, unless=NOT_COUNTS)))
        columns["provisional"] = survey.take(survey.headed("provisional|preliminary"))
        for role, pattern in (("registered", "regist"), ("released", "report|releas|vintage|as of")):
            later = [column for column in survey.dated() if any(column is each for each in survey.headed(pattern))]
            if later and not columns.get("registered"):
                told_by, columns[role] = [*told_by, later[0]], survey.take(later)
    columns["by"], distinct = _keys(survey, told_by)
    if len(wide) > 2:
        columns["by"] += ["age"] * bool(time)
        _unpack_keys(survey, proposal)
    elif not columns["value"]:
        # A column that differs on every row is an identifier.
        listed = not distinct or any(
            len(column.distinct) == len(sheet.lines) for column in survey.headed(r"\bid\b|name")
        )
        counts = [] if listed else survey.numeric(survey.free)
        columns["value"] = survey.take(counts[::-1])
        if not counts:
            columns["by"], proposal.keys["individuals"] = [], True
            proposal.doubts["individuals"] = "each row is one death. Add any groups under columns.by"
    proposal.doubts["columns"] = "value holds the deaths, and by names every column that tells series apart"
    proposal.keys["baseline"] = {"lag": "1 year"}
    proposal.doubts["baseline"] = "the latest year is judged by those before it. For a fixed baseline write {end: 2019}"
    return proposal


def _keys(survey: Survey, told_by: list[Column]) -> tuple[list[str], bool]:
    """The fewest columns that give each row a series and time of its own, and whether they do."""
    rows = len(survey.sheet.lines)
    codes, examples = combinations([np.zeros(rows, dtype=np.int8), *(column.codes for column in told_by)])
    named = survey.headed("age|sex|gender|region|countr|state|county|code|group|cause")
    candidates = [
        column
        for column in survey.free
        if (not survey.numeric([column]) or any(column is each for each in named))
        and (len(column.distinct) <= rows / 2 or not told_by)
    ]
    keys: list[str] = []
    while candidates and len(keys) < MOST_KEYS and len(examples) < rows:
        trials = [(combinations([codes, column.codes]), column) for column in candidates]
        (finer, more), best = max(trials, key=lambda trial: len(trial[0][1]))
        if len(more) <= len(examples) * 1.01:
            break
        codes, examples, keys = finer, more, [*keys, str(survey.take([best]))]
    return sorted(keys, key=survey.sheet.place), len(examples) > 0.99 * rows


def _unpack_keys(survey: Survey, proposal: Proposal) -> None:
    """A header such as "sex,unit,geo" over cells with as many commas holds several keys."""
    by = proposal.keys["columns"]["by"]
    for name in by[:1]:
        parts = [part.split("\\")[0].strip() for part in name.split(",")]
        if len(parts) > 1 and survey.share(survey.sheet[name], ",".join(["[^,]*"] * len(parts))) > 0.9:
            proposal.keys["split"], by[:1] = {"column": name, "into": parts}, parts
