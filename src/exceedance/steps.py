"""The steps of an analysis, shared by the workflow and the Python API."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.config.project import AnyAnalysis
from exceedance.config.regression import Regression
from exceedance.kind import Kind
from exceedance.tables import Tables, split, stacked

#: The table in which a block's fit says what the other blocks need to know of it.
SHARED = "shared"


def kind_of(settings: AnyAnalysis) -> Kind[Any]:
    """Each is imported only when it is used."""
    match settings:
        case Mortality():
            from exceedance.mortality import kind as mortality

            return mortality.KIND
        case Groundwater():
            from exceedance.groundwater import kind as groundwater

            return groundwater.KIND
        case Regression():
            from exceedance.regression import kind as regression

            return regression.KIND


def read(settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> Tables:
    """Read the input files, or the frame in their place."""
    return kind_of(settings).read(settings, frame)


def prepare(tables: Tables, settings: AnyAnalysis) -> Tables:
    """Regroup the rows, add derived series, and refuse what is wrong for the whole analysis."""
    return kind_of(settings).prepare(tables, settings)


def ingest(settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> list[Tables]:
    """Blocks of tidy observations."""
    return split(prepare(read(settings, frame), settings))


def baseline(block: Tables, settings: AnyAnalysis) -> Tables:
    """Give each observation its role."""
    return kind_of(settings).baseline(block, settings)


def fit(block: Tables, settings: AnyAnalysis) -> Tables:
    """Work out the expected values and their limits."""
    return kind_of(settings).fit(block, settings)


def pool(shared: Sequence[pd.DataFrame], settings: AnyAnalysis) -> Tables:
    """What each block's flag step needs to know of the others, from the table SHARED of every block's fit."""
    return kind_of(settings).pool(stacked(shared), settings) if any(map(len, shared)) else {}


def flag(block: Tables, settings: AnyAnalysis, pooled: Tables) -> Tables:
    """Compare the observations with their limits. Every table returned is published."""
    return kind_of(settings).flag(block | pooled, settings)


def fitted_and_flagged(blocks: list[Tables], settings: AnyAnalysis) -> list[Tables]:
    """The steps after ingest, in memory. The list is emptied as they go."""
    fitted = [fit(baseline(blocks.pop(0), settings), settings) for _ in range(len(blocks))]
    pooled = pool([block.pop(SHARED) for block in fitted if SHARED in block], settings)
    return [flag(fitted.pop(0), settings, pooled) for _ in range(len(fitted))]


def conclude(tables: Tables, settings: AnyAnalysis) -> Tables:
    """Add what needs every series at once, such as ranks. The blocks' tables arrive joined, without `limits`."""
    return kind_of(settings).conclude(tables, settings)
