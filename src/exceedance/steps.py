"""The steps of an analysis, shared by the workflow and the Python API.

Each kind of analysis is a package with the same five modules, and each module has a function of its own name that
takes tables and settings and returns the tables to hand on.
"""

from importlib import import_module

import pandas as pd

from exceedance.config.project import AnyAnalysis
from exceedance.tables import Tables, split


def ingest(settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> list[Tables]:
    """Read the input files, or the frame in their place, into blocks of tidy observations."""
    from exceedance.ingest import read

    return split(prepare(read(settings, frame), settings))


def prepare(tables: Tables, settings: AnyAnalysis) -> Tables:
    return _step("prepare", tables, settings)


def baseline(block: Tables, settings: AnyAnalysis) -> Tables:
    """Give each observation its role."""
    return _step("baseline", block, settings)


def fit(block: Tables, settings: AnyAnalysis) -> Tables:
    """Work out the expected values and their limits."""
    return _step("fit", block, settings)


def flag(block: Tables, settings: AnyAnalysis) -> Tables:
    """Compare the observations with their limits. Every table returned is published."""
    return _step("flag", block, settings)


def conclude(tables: Tables, settings: AnyAnalysis) -> Tables:
    """Add what needs every series at once, such as ranks. The blocks' tables arrive joined, without `limits`."""
    return _step("conclude", tables, settings)


def _step(name: str, tables: Tables, settings: AnyAnalysis) -> Tables:
    return getattr(import_module(f"exceedance.{settings.kind}.{name}"), name)(tables, settings)
