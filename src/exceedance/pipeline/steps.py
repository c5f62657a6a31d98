"""The steps of an analysis, from tables to tables. The workflow and the Python API share them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any

import pandas as pd

from exceedance.config.project import AnyAnalysis
from exceedance.core.findings import Findings
from exceedance.core.kind import Kind
from exceedance.core.tables import Tables, join_blocks, split, stack_frames

#: The table in which a block's fit says what the other blocks need to know of it.
SHARED = "shared"


def kind_of(settings: AnyAnalysis) -> Kind[Any]:
    """Each kind's steps are imported only when they are used."""
    return import_module(f"exceedance.{settings.kind}.steps").KIND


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
    return kind_of(settings).pool(stack_frames(shared), settings) if any(map(len, shared)) else {}


def flag(block: Tables, settings: AnyAnalysis, pooled: Tables) -> Tables:
    """Compare the observations with their limits. Every table returned is published."""
    return kind_of(settings).flag(block | pooled, settings)


def conclude(
    blocks: Iterable[Tables], settings: AnyAnalysis, limits_in_blocks: Callable[[], Iterator[pd.DataFrame]]
) -> Findings:
    """Join the flagged blocks, and settle what needs every series at once: states, ranks and the verdict."""
    without_limits = ({name: table for name, table in block.items() if name != "limits"} for block in blocks)
    tables, verdict = kind_of(settings).conclude(join_blocks(without_limits), settings)
    return Findings(settings, tables, verdict, limits_in_blocks)


def analyse_blocks(blocks: list[Tables], settings: AnyAnalysis) -> Findings:
    """The steps after ingest, in memory. The list is emptied as they go, to free its memory."""
    fitted = [fit(baseline(blocks.pop(0), settings), settings) for _ in range(len(blocks))]
    pooled = pool([block.pop(SHARED) for block in fitted if SHARED in block], settings)
    flagged = [flag(fitted.pop(0), settings, pooled) for _ in range(len(fitted))]
    return conclude(flagged, settings, lambda: (block["limits"] for block in flagged))


def analyse(settings: AnyAnalysis, frame: pd.DataFrame | None = None) -> Findings:
    """Every step, in memory."""
    return analyse_blocks(ingest(settings, frame), settings)
