"""The Python API: the workflow's steps on a data frame, and its report's own verdict, charts and page."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from exceedance.config.load import parse_analysis
from exceedance.core.errors import InputError
from exceedance.core.findings import Findings
from exceedance.core.tables import stack_frames, with_keys
from exceedance.core.text import fold
from exceedance.pipeline import steps
from exceedance.report.publication import published_tables

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from exceedance.report.notebook import Presenter


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """The tables that a run writes as CSV files. `tables` holds all of them by name."""

    limits: pd.DataFrame
    series: pd.DataFrame
    totals: pd.DataFrame
    dropped: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    _findings: Findings = field(repr=False)

    @property
    def verdict(self) -> str:
        """The report's opening words."""
        return self._presenter.headline.verdict

    def plot(self, name: str | None = None, /, *, chart: str = "series", **key: Any) -> "Figure":
        """One series' chart, as in the report.

        Name the series as the report does, or by its key: `plot(well="MW-5", constituent="Boron")`. With neither, it
        is all deaths, or else the most urgent series. `chart` may also be another of the report's, such as
        "cumulative", "heatmap" or "map".
        """
        return self._presenter.figure(name if name is None else str(name), key, chart)

    def report(self, path: str | Path) -> Path:
        """Write the HTML report as one file that stands alone, and return its path."""
        return self._presenter.write(Path(path))

    def __repr__(self) -> str:
        return f"<Result: {self._findings.settings.kind}, {len(self.series):,} series. {self.verdict}>"

    def _repr_html_(self) -> str:
        return self._presenter.first_screen()

    @cached_property
    def _presenter(self) -> "Presenter":
        from exceedance.report.notebook import Presenter

        return Presenter(self._findings)


def analyse(frame: pd.DataFrame, **keys: Any) -> Result:
    """Analyse a frame. The keywords are the keys of an analysis in config.yaml, all but `input`.

    `population` may be a frame, and it or `exposures` may have one as its `input`. `backtest` is off unless asked for.
    Raises InputError for a fault in the settings or the data.
    """
    if "input" in keys or not isinstance(frame, pd.DataFrame):
        raise InputError("analyse takes its data as a pandas DataFrame.\nTo read files, use `exceedance run`.")
    if keys.get("kind") == "mortality":
        keys = {"backtest": False} | keys
    with TemporaryDirectory() as scratch:
        findings = steps.analyse(parse_analysis(_with_files(keys, Path(scratch))), frame)
    internal = {"limits": stack_frames(list(findings.limits_in_blocks())), **published_tables(findings)}
    series_keys = findings.tables["keys"]
    tables = {name: _plain(with_keys(table, series_keys)) for name, table in internal.items()}
    totals = tables.get("totals", pd.DataFrame())
    return Result(tables["limits"], tables["series"], totals, tables["dropped"], tables, findings)


def _with_files(keys: dict[str, Any], scratch: Path) -> dict[str, Any]:
    """A frame of people or of exposures is read as a file is, so that it has the same checks."""

    def saved(reading: Any, name: str) -> Any:
        if not (isinstance(reading, dict) and isinstance(reading.get("input"), pd.DataFrame)):
            return reading
        reading["input"].to_csv(scratch / name, index=False)
        return reading | {"input": scratch / name}

    keys = dict(keys)
    if isinstance(people := keys.get("population"), pd.DataFrame) and isinstance(keys.get("columns"), dict):
        people = people.reset_index() if any(people.index.names) else people
        keys["population"] = {"input": people, "columns": _population_columns(people, keys["columns"])}
    if "population" in keys:
        keys["population"] = saved(keys["population"], "population")
    if isinstance(exposures := keys.get("exposures"), list):
        keys["exposures"] = [saved(each, f"exposures {place}") for place, each in enumerate(exposures, start=1)]
    elif exposures is not None:
        keys["exposures"] = saved(exposures, "exposures")
    return keys


def _population_columns(people: pd.DataFrame, of_deaths: dict[str, Any]) -> dict[str, Any]:
    """The keys are named as the deaths' are, and a time as theirs is or by its role. One column must be left."""
    names = {fold(str(name)): str(name) for name in people.columns}
    by = of_deaths.get("by", [])
    columns: dict[str, Any] = {
        "by": [names.pop(fold(key)) for key in ([by] if isinstance(by, str) else by) if fold(key) in names]
    }
    for role in ("time", "year", "quarter", "month", "week", "day"):
        spellings = [fold(of_deaths.get(role) or role), "date" if role == "time" else role]
        if name := next((each for each in spellings if each in names), None):
            columns[role] = names.pop(name)
    if len(names) != 1:
        raise InputError(
            "The columns of the population cannot be told from their names.\n"
            'Name them: population={"input": frame, "columns": {"year": ..., "value": ..., "by": [...]}}'
        )
    return columns | {"value": names.popitem()[1]}


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Categories save memory between steps, but trip up a user's comparisons and pivots."""
    labels = {
        name: pd.array(pa.array(column.cat.categories, pa.large_string()).take(pa.array(column).indices), dtype="str")
        for name, column in table.items()
        if column.dtype == "category"
    }
    return table.assign(**labels)
