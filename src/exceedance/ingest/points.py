"""The rows of a regression."""

import numpy as np
import pandas as pd

from exceedance.config.regression import Regression
from exceedance.core.cautions import caution_table
from exceedance.core.tables import Tables
from exceedance.ingest.filters import Filters
from exceedance.ingest.gather import Gathered
from exceedance.ingest.numbers import read_numbers, refuse_unreadable
from exceedance.ingest.reshape import sheets
from exceedance.ingest.sheet import NOT_DATA, Sheet

#: With fewer rows, the last could equal their sum by chance.
FEWEST_SUMMED = 4
SUM_ROUNDING = 1e-3


def read(settings: Regression, frame: pd.DataFrame | None) -> Tables:
    columns = settings.columns
    rows = Gathered()
    names = {"value": columns.value} | {f"x{place}": name for place, name in enumerate(columns.x)}
    filters = Filters(settings)
    for sheet in sheets(settings, frame, filters):
        numbers = {role: read_numbers(sheet, sheet[name], settings) for role, name in names.items()}
        sheet.leave_out(~np.any([each.rows(each.bare) for each in numbers.values()], axis=0), NOT_DATA)
        sheet.leave_out(
            _is_row_of_sums(sheet, [each.rows(each.values) for each in numbers.values()]), "a row of totals"
        )
        for role, each in numbers.items():
            refuse_unreadable(sheet, each, ~each.bare & ~each.missing)
            if role != "value":
                sheet.leave_out(each.rows(each.missing), f"no value of {names[role]}")
        keys = {f"key{place}": sheet[name].categorical() for place, name in enumerate(columns.by)}
        rows.add(sheet, keys | {role: each.rows(each.values) for role, each in numbers.items()})
    rows.close()
    series = rows.number_series(columns.by)
    rows.take(np.argsort(rows["sid"], kind="stable"))
    tables = {"keys": series, "series": series[["sid"]].assign(reason=""), "observations": rows.observations(*names)}
    return tables | {"cautions": caution_table(filters.cautions())} | rows.accounts()


def _is_row_of_sums(sheet: Sheet, columns: list[np.ndarray]) -> np.ndarray:
    """The last row, where each of its numbers is the sum of those above it."""
    rows = np.flatnonzero(sheet.kept)
    is_sums = np.zeros(len(sheet.kept), dtype=bool)
    if len(rows) > FEWEST_SUMMED:
        numbers = np.column_stack(columns)[rows]
        filled = ~np.isnan(numbers[-1])
        is_sums[rows[-1]] = np.allclose(numbers[-1, filled], np.nansum(numbers[:-1], axis=0)[filled], rtol=SUM_ROUNDING)
    return is_sums
