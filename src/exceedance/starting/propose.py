"""Write a short, commented config for a data file."""

import os
import re
from pathlib import Path
from typing import Any

import yaml

from exceedance import steps
from exceedance.config.base import File
from exceedance.config.load import parse_analysis
from exceedance.errors import InputError
from exceedance.ingest import read
from exceedance.ingest.files import open_sheet
from exceedance.ingest.reshape import skip_empty_rows
from exceedance.starting.deaths import DEATHS, periods_across, propose_deaths
from exceedance.starting.summary import summarise
from exceedance.starting.survey import Proposal, Survey
from exceedance.starting.wells import CONSTITUENT, WELL, propose_background, propose_wells

HEADING = "# Written by `exceedance init`. Check each line marked CONFIRM; docs/configuration.md lists every key."
SATURDAY = 5


def propose(path: Path, folder: Path) -> tuple[str, str]:
    """The config's text, and what was understood of the file."""
    sheet = open_sheet(File(name=path.name, path=path))
    skip_empty_rows(sheet)
    proposal = _guessed(Survey(sheet.rest()))
    proposal.keys["columns"] = _filled(proposal.keys["columns"])
    try:
        understood = _tried(proposal, path)
    except InputError as error:
        understood = f"The config does not run yet:\n{error}"
    name = re.sub(r"\W+", "_", path.name.split(".")[0]).strip("_").lower()[:60] or "data"
    inside = path.absolute().is_relative_to(folder.absolute())
    keys: dict[str, Any] = {
        "kind": None,
        "input": os.path.relpath(path, folder) if inside else str(path.resolve()),
    } | proposal.keys
    lines = [HEADING, f"title: {_flow(path.name.split('.')[0].replace('_', ' '))}", "analyses:", f"  {_flow(name)}:"]
    for key, value in keys.items():
        doubt = f"  # CONFIRM: {proposal.doubts[key]}" if key in proposal.doubts else ""
        if key == "columns":
            lines += [f"    columns:{doubt}", *(f"      {role}: {_flow(each)}" for role, each in value.items())]
        else:
            lines.append(f"    {key}: {_flow(_filled(value) if key == 'baseline' else value)}{doubt}")
    columns = "; ".join(f"{role}: {_flow(each)}" for role, each in proposal.keys["columns"].items())
    doubts = "".join(f"\nConfirm {key}: {doubt}." for key, doubt in proposal.doubts.items())
    return "\n".join([*lines, ""]), f"{path.name} looks like {keys['kind']} data ({columns}).\n{understood}{doubts}"


def _guessed(survey: Survey) -> Proposal:
    of_wells = not survey.headed(DEATHS[1]) and bool(survey.headed(*WELL[:2], *CONSTITUENT, "result|concentration"))
    wide = not of_wells and periods_across(survey.sheet)
    time, reading = ({}, {}) if wide else survey.time()
    if of_wells:
        proposal = propose_wells(survey, time)
    elif time or wide:
        proposal = propose_deaths(survey, time)
    elif len(numbers := [each for each in survey.numeric(survey.free) if not each.name.isdigit()]) > 1:
        columns = {"x": survey.name(numbers[0]), "value": survey.name(numbers[-1])}
        proposal = Proposal({"kind": "regression", "columns": columns}, {"columns": "value is predicted from x"})
    else:
        raise InputError(
            f"{survey.sheet.file} is not a table that init can make out: it found no column of dates or years under a "
            "header.\nSave it with one row of headers and a row for each value, or write the config by hand: "
            "docs/recipes.md has examples, one for a sheet laid out for reading."
        )
    proposal.keys |= reading
    return proposal


def _tried(proposal: Proposal, path: Path) -> str:
    """Read the file as proposed, and settle what needs its contents."""
    keys = proposal.keys
    if keys["kind"] == "groundwater":
        propose_background(proposal, read(parse_analysis(keys | {"input": path})), path)
    blocks = steps.ingest(settings := parse_analysis(keys | {"input": path}))
    if keys["kind"] == "mortality" and set(blocks[0]["observations"]["time"].dt.day_of_week) == {SATURDAY}:
        keys["calendar"], proposal.doubts["calendar"] = "mmwr", "the dates are Saturdays, which end MMWR weeks"
    rows = blocks[0]["observations"]
    if keys["kind"] == "mortality" and rows["value"].min() == 1 and rows["sid"].value_counts().nunique() > 1:
        keys["absent"], proposal.doubts["absent"] = "gap", "no count is 0. If an absent row means no deaths, write zero"
    return summarise(blocks, settings)


def _filled(given: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if value}


def _flow(value: Any) -> str:
    """YAML on one line."""
    return yaml.safe_dump([value], default_flow_style=True, width=2**30, allow_unicode=True, sort_keys=False)[1:-2]
