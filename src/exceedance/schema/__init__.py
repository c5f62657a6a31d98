"""Every table's columns: their types, their meanings, and whether they can disclose a count.

The reference in docs/outputs.md is written from these by `python -m exceedance.schema`.
"""

from collections.abc import Iterator

import pandas as pd

from exceedance.schema import common, groundwater, mortality, regression
from exceedance.schema.columns import Table

BY_KIND: dict[str, dict[str, Table]] = {
    "mortality": mortality.TABLES,
    "groundwater": groundwater.TABLES,
    "regression": regression.TABLES,
}
#: NumPy's letters for the data that a column of each type may hold. A whole number with gaps is held as a float.
DTYPE_KINDS = {"text": "O", "number": "fiu", "whole": "iuf", "flag": "b", "time": "Mf"}


def tables_of(kind: str) -> dict[str, Table]:
    return common.TABLES | BY_KIND[kind]


TABLE_NAMES = {name for kind in BY_KIND for name in tables_of(kind)}
COLUMN_NAMES = {name for kind in BY_KIND for table in tables_of(kind).values() for name in table.columns}
#: A name has one measure, in whatever table.
MEASURES = {
    name: column.measure
    for kind in BY_KIND
    for table in tables_of(kind).values()
    for name, column in table.columns.items()
}


def without_working_columns(frame: pd.DataFrame, kind: str, name: str) -> pd.DataFrame:
    """A table as it is published."""
    table = tables_of(kind)[name]
    return frame.drop(columns=frame.columns.intersection(list(table.working.keys() - table.columns.keys())))


def faults(frame: pd.DataFrame, table: Table, published: bool = True) -> Iterator[str]:
    """How a frame departs from its declaration. Between steps it may lack columns, and have working ones."""
    declared = table.columns if published else table.columns | table.working
    for name, values in frame.drop(columns=["sid", "family"], errors="ignore").items():
        if name not in declared:
            yield f"{name} is not declared"
        elif len(values) and values.dtype.kind not in DTYPE_KINDS[declared[str(name)].type]:
            yield f"{name} holds {values.dtype}"
    if published:
        yield from (f"{name} is missing" for name, column in declared.items() if not column.when and name not in frame)
