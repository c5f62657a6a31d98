"""Write a short, commented config for a data file."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from exceedance.config.base import File
from exceedance.config.reading import Columns, Reading
from exceedance.core.errors import InputError
from exceedance.core.text import for_terminal, quoted
from exceedance.ingest.column import Column
from exceedance.ingest.formats.header import Sought
from exceedance.ingest.reshape import SHEET_NAME
from exceedance.ingest.sheet import Sheet
from exceedance.ingest.wide import marks_by_value
from exceedance.init.deaths import DEATH_WORDS, periods_across, propose_deaths
from exceedance.init.layout import filled_down, table_in
from exceedance.init.survey import Proposal, Survey, without
from exceedance.init.time_roles import time_roles
from exceedance.init.trial import tried
from exceedance.init.wells import is_of_wells, propose_wells

HEADING = "# Written by `exceedance init`. Check each line marked CONFIRM; docs/configuration.md lists every key."
MOST_SKIPPED = 4
UNKNOWN = "NAME A COLUMN"


def propose(path: Path, folder: Path, sheet: str | None, encoding: str | None) -> tuple[str, str, bool]:
    """The config's text, what was understood of the file, and whether the config runs."""
    proposal = Proposal({"kind": None, "input": None})
    proposal.keys |= _filled({"sheet": sheet, "encoding": encoding})
    sought = Sought(sheets=[sheet] if sheet else (), encoding=_checked(encoding))
    table = table_in(File(name=path.name, path=path), sought, proposal)
    repeating = filled_down(table)
    _guess(Survey(table), proposal)
    proposal.keys["columns"] = columns = _filled(proposal.keys["columns"])
    named = [name for given in columns.values() for name in (given if isinstance(given, list) else [given])]
    if repeating := [name for name in repeating if name in named]:
        proposal.suggest("fill_down", repeating, "an empty cell in these columns repeats the one above it")
    if "across" in proposal.keys:
        _open_the_ends(table, proposal, [*named, proposal.keys.get("split", {}).get("column", "")])
    try:
        understood = tried(proposal, path)
        runs = True
    except InputError as error:
        understood = f"The config does not run yet:\n{error}"
        runs = False

    inside = path.absolute().is_relative_to(folder.absolute())
    proposal.keys["input"] = os.path.relpath(path, folder) if inside else str(path.resolve())
    roles = "; ".join(f"{role}: {_flow(each)}" for role, each in columns.items())
    doubts = "".join(f"\nConfirm {key}: {doubt}." for key, doubt in proposal.doubts.items())
    opening = f"{path.name} looks like {proposal.keys['kind']} data ({roles})."
    return _config_text(proposal, path.name.split(".")[0]), f"{opening}\n{understood}{doubts}", runs


def _open_the_ends(table: Sheet, proposal: Proposal, named: list[str]) -> None:
    """Next week's file has one more column, at either end. So columns are shut out by name, where that is possible."""
    across = proposal.keys["across"]
    names = across["name"] if isinstance(across["name"], list) else [across["name"]]
    unnamed = table.unnamed([name for name in named if name not in names])
    marks = [column for beside in marks_by_value(unnamed).values() for column in beside]
    others = {column for column in without(unnamed, marks) if column.is_headed and column.name != SHEET_NAME}
    first, last = (table.place(across[end]) for end in ("first", "last"))

    def headers(columns: list[Column]) -> list[str]:
        return [each.headers[-1] if each.headers else each.name for each in columns if each in others]

    inside = headers(table.columns[first : last + 1])
    for end, outside in (("first", headers(table.columns[:first])), ("last", headers(table.columns[last + 1 :]))):
        if len(outside) <= MOST_SKIPPED and not set(outside) & {"", *inside}:
            del across[end]
            if outside:
                proposal.keys.setdefault("skip", {}).setdefault(names[-1], []).extend(outside)


def _checked(encoding: str | None) -> str | None:
    try:
        return Reading(columns=Columns(), encoding=encoding).encoding
    except ValueError:
        raise InputError(f'"{encoding}" is not an encoding.\nName one such as latin-2, cp1250 or shift-jis.') from None


def _guess(survey: Survey, proposal: Proposal) -> None:
    of_wells = not survey.headed(DEATH_WORDS) and is_of_wells(survey)
    has_periods_across = bool(periods_across(survey))
    time, reading = ({}, {}) if has_periods_across else time_roles(survey)
    numbers = [each for each in survey.numeric(survey.free) if each.is_headed and not each.name.isdigit()]
    if of_wells:
        propose_wells(survey, time, proposal)
    elif time or has_periods_across:
        propose_deaths(survey, time, proposal)
    elif len(numbers) > 1 and not survey.headed(DEATH_WORDS):
        proposal.keys["kind"] = "regression"
        columns = {"x": survey.name(numbers[0]), "value": survey.name(numbers[-1])}
        proposal.suggest("columns", columns, "no column of times was found, so value is predicted from x")
    else:
        value = survey.take(survey.numeric(survey.headed(DEATH_WORDS))) or UNKNOWN
        proposal.suggest("kind", "mortality", "or groundwater, or regression")
        doubt = f"no column of dates or years was found among {quoted([each.name for each in survey.free])}"
        proposal.suggest("columns", {"time": UNKNOWN, "value": value}, doubt)
    proposal.keys |= reading


def _config_text(proposal: Proposal, stem: str) -> str:
    def remark(key: str) -> str:
        return f"  # CONFIRM: {for_terminal(proposal.doubts[key])}" if key in proposal.doubts else ""

    name = re.sub(r"\W+", "_", stem).strip("_").lower()[:60] or "data"
    lines = [HEADING, f"title: {_flow(stem.replace('_', ' '))}", "analyses:", f"  {_flow(name)}:"]
    for key, value in proposal.keys.items():
        if key == "columns":
            lines.append(f"    columns:{remark(key)}")
            lines += [f"      {role}: {_flow(each)}{remark(f'columns.{role}')}" for role, each in value.items()]
        else:
            lines.append(f"    {key}: {_flow(_filled(value) if key == 'baseline' else value)}{remark(key)}")
    return "\n".join([*lines, ""])


def _filled(given: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if value}


def _flow(value: Any) -> str:
    """YAML on one line."""
    return yaml.safe_dump([value], default_flow_style=True, width=2**30, allow_unicode=True, sort_keys=False)[1:-2]
