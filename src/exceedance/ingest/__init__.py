"""From a user's table to tidy observations, with the rows left out and why."""

from importlib import import_module

import pandas as pd

from exceedance.config.project import AnyAnalysis
from exceedance.tables import Tables

READERS = {"mortality": "deaths", "groundwater": "wells", "regression": "points"}


def read(settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> Tables:
    """Read the input files, or the frame in their place. docs/architecture.md describes the tables."""
    return import_module(f"{__name__}.{READERS[settings.kind]}").read(settings, frame)
