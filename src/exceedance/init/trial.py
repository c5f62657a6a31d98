"""Read a file as proposed: settle what needs its contents, and say where the result cannot be right."""

from pathlib import Path

import numpy as np
import pandas as pd

from exceedance.config.load import parse_analysis
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables, split
from exceedance.init.summary import summarise
from exceedance.init.survey import Proposal
from exceedance.init.wells import propose_background
from exceedance.pipeline import steps
from exceedance.pipeline.steps import read

SATURDAY = 5
SUNDAY = 6
#: A reading that stops for want of one of these keys is tried again: the value, and what the user must confirm.
REMEDIES = {
    "calendar": ("mmwr", "the file has a week 53 that only the MMWR calendar has"),
    "cumulative": (True, "the counts only rise, so they are taken as running totals"),
}
#: With series this short, the column that tells them apart is more likely part of the time.
SHORT_SERIES = 3


def tried(proposal: Proposal, path: Path) -> str:
    """What the data holds when it is read as proposed."""
    keys = proposal.keys
    tables = _read_with_remedies(proposal, path)
    if keys["kind"] == "groundwater":
        propose_background(proposal, tables, path)
    elif keys["kind"] == "mortality":
        before = keys.get("calendar")
        _settle_deaths(proposal, tables)
        if keys.get("calendar") != before:
            tables = read(parse_analysis(keys | {"input": path}))
    warnings = _implausible(proposal, tables) if keys["kind"] != "regression" else {}
    proposal.doubts |= warnings
    settings = parse_analysis(keys | {"input": path})
    alarms = "".join(f"This guess is probably wrong: {text}.\n" for text in warnings.values())
    return alarms + summarise(split(steps.prepare(tables, settings)), settings)


def _read_with_remedies(proposal: Proposal, path: Path) -> Tables:
    try:
        return read(parse_analysis(proposal.keys | {"input": path}))
    except InputError as error:
        if error.key in REMEDIES and error.key not in proposal.keys:
            proposal.suggest(error.key, *REMEDIES[error.key])
            return _read_with_remedies(proposal, path)
        if error.key == "dates":
            proposal.suggest("dates", None, "write day-first, month-first or year-first")
        raise


def _settle_deaths(proposal: Proposal, tables: Tables) -> None:
    rows = tables["observations"]
    columns = proposal.keys["columns"]
    weekdays = set(rows["time"].drop_duplicates().dt.day_of_week)
    time_headers = " ".join(columns.get(role, "") for role in ("time", "year", "week")).casefold()
    if set(tables["series"]["frequency"]) == {"weekly"}:
        if weekdays == {SATURDAY}:
            proposal.suggest("calendar", "mmwr", "the dates are Saturdays, which end MMWR weeks")
        elif weekdays == {SUNDAY} and any(word in time_headers for word in ("start", "begin", "commenc")):
            proposal.suggest("calendar", "mmwr", "the weeks start on Sundays, as MMWR weeks do")
        elif "mmwr" in time_headers or "epi" in time_headers:
            proposal.suggest("calendar", "mmwr", "the header speaks of MMWR or epidemiological weeks")
    if rows["value"].min() == 1 and rows["sid"].value_counts().nunique() > 1 and "individuals" not in proposal.keys:
        proposal.suggest("absent", "gap", "no count is 0. If an absent row means no deaths, write zero")


def _implausible(proposal: Proposal, tables: Tables) -> dict[str, str]:
    """What shows the guess to be wrong, by the key to correct."""
    rows = tables["observations"]
    columns = proposal.keys["columns"]
    values = rows["value"].dropna()
    lengths = np.bincount(rows["sid"])
    is_yearly = set(tables["series"].get("frequency", ())) == {"yearly"}
    warnings = {}
    if len(rows) > SHORT_SERIES and pd.unique(rows["time"]).size == 1:
        warnings["columns.time" if "time" in columns else "columns.year"] = "every row has the same time"
    elif "by" in columns and len(lengths) > SHORT_SERIES * 4 and np.median(lengths) <= SHORT_SERIES:
        warnings["columns.by"] = (
            f"most series have at most {SHORT_SERIES} values, so one of these may be part of the time"
        )
    elif is_yearly and set(tables["keys"].drop(columns="sid").nunique()) & {52, 53}:
        warnings["columns.by"] = "there may be a series for each week of the year. If so, name that column under week"
    if "value" in columns and len(values) > SHORT_SERIES and values.isin([0, 1]).all():
        warnings["columns.value"] = "every value is 0 or 1, as in a column of flags"
    return warnings
