"""Combine observations into totals of strata, or into longer periods, each column by its rule in the schema."""

from typing import Literal

import numpy as np
import pandas as pd

from exceedance.mortality.observations.stretches import Runs
from exceedance.schema.columns import Rule
from exceedance.schema.mortality import OBSERVATIONS

DECLARED = OBSERVATIONS.columns | OBSERVATIONS.working
#: The columns that say which series and period a row is.
PLACE = ["sid", "time"]


def rules_of(rows: pd.DataFrame, over: Literal["over_strata", "over_time"]) -> dict[str, Rule]:
    """Each column's rule. A column with none is refused, since it would be summed or lost in silence."""
    rules = {}
    for name in rows.columns.drop(PLACE):
        rule = getattr(DECLARED.get(name), over, None)
        if rule is None:
            raise TypeError(f"The column {name} has no rule {over}. Give it one in schema/mortality.py.")
        rules[name] = rule
    return rules


def over_strata(cells: pd.DataFrame, weights: np.ndarray | None, parts: pd.Series) -> pd.DataFrame:
    """A row for each total and time. `cells` have their total's `sid`, and `parts` says how many strata each has."""
    rules = rules_of(cells, "over_strata")
    if weights is not None:
        cells = cells.assign(**{name: cells[name] * weights for name in _with_rule(rules, "deaths", "doubt")})
    groups = cells.groupby(PLACE)
    sums = groups.sum(skipna=False).reset_index()
    sizes = groups.size().to_numpy()
    lacks_a_part = sizes < parts[sums["sid"]].to_numpy()
    return sums.assign(**{name: _finish(sums[name], rule, sizes, lacks_a_part) for name, rule in rules.items()})


def over_time(rows: pd.DataFrame, runs: Runs, is_whole: np.ndarray) -> dict[str, np.ndarray]:
    """Each column's value for each run of rows. `is_whole` marks the runs that lack no period."""
    columns = {}
    for name, rule in rules_of(rows, "over_time").items():
        sums = pd.Series(runs.reduce(np.add, rows[name].to_numpy(float), 0.0))
        columns[name] = _finish(sums, rule, runs.sizes, ~is_whole).to_numpy()
    return columns


def _with_rule(rules: dict[str, Rule], *wanted: Rule) -> list[str]:
    return [name for name, rule in rules.items() if rule in wanted]


def _finish(sums: pd.Series, rule: Rule, sizes: np.ndarray, lacks_a_part: np.ndarray) -> pd.Series:
    match rule:
        case "deaths" | "people":
            return sums.mask(lacks_a_part)
        case "tally" | "doubt":
            return sums
        case "mean":
            return sums / sizes
        case "any":
            return sums > 0
