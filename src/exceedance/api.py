"""The Python API: the workflow's steps on a data frame, with no files written."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from exceedance.config.load import parse_analysis
from exceedance.errors import InputError
from exceedance.findings import Findings
from exceedance.tables import stacked, with_keys


@dataclass(frozen=True)
class Result:
    """The tables that a run writes as CSV files. `tables` holds all of them by name."""

    limits: pd.DataFrame
    series: pd.DataFrame
    totals: pd.DataFrame
    dropped: pd.DataFrame
    tables: dict[str, pd.DataFrame] = field(repr=False)


def analyse(frame: pd.DataFrame, **keys: Any) -> Result:
    """Analyse a frame. The keywords are the keys of an analysis in config.yaml, all but `input`.

    `backtest` is off unless asked for.
    Raises InputError for a fault in the settings or the data.
    """
    if "input" in keys or not isinstance(frame, pd.DataFrame):
        raise InputError("analyse takes its data as a pandas DataFrame.\nTo read files, use `exceedance run`.")
    findings = Findings.compute(
        parse_analysis(({"backtest": False} if keys.get("kind") == "mortality" else {}) | keys), frame
    )
    internal = {"limits": stacked(list(findings.limits_in_blocks())), **findings.tables}
    series_keys = internal.pop("keys")
    tables = {name: _plain(with_keys(table, series_keys)) for name, table in internal.items()}
    return Result(tables["limits"], tables["series"], tables.get("totals", pd.DataFrame()), tables["dropped"], tables)


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Categories save memory between steps, but trip up a user's comparisons and pivots."""
    labels = {
        name: pd.array(pa.array(column.cat.categories, pa.large_string()).take(pa.array(column).indices), dtype="str")
        for name, column in table.items()
        if column.dtype == "category"
    }
    return table.assign(**labels)
