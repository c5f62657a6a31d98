"""The rows of a regression."""

import numpy as np
import pandas as pd

from exceedance.config.regression import Regression
from exceedance.ingest.gather import Gathered
from exceedance.ingest.numbers import read_numbers, refuse_unreadable
from exceedance.ingest.reshape import sheets
from exceedance.ingest.times import NOT_DATA
from exceedance.tables import Tables


def read(settings: Regression, frame: pd.DataFrame | None) -> Tables:
    columns, rows = settings.columns, Gathered()
    names = {"value": columns.value} | {f"x{place}": name for place, name in enumerate(columns.x)}
    for sheet in sheets(settings, frame):
        found = {role: read_numbers(sheet, sheet[name], settings) for role, name in names.items()}
        sheet.leave_out(~np.any([each.rows(each.bare) for each in found.values()], axis=0), NOT_DATA)
        for role, each in found.items():
            refuse_unreadable(sheet, each, ~each.bare & ~each.missing)
            if role != "value":
                sheet.leave_out(each.rows(each.missing), f"no value of {names[role]}")
        keys = {f"key{place}": sheet[name].categorical() for place, name in enumerate(columns.by)}
        rows.add(sheet, keys | {role: each.rows(each.values) for role, each in found.items()})
    rows.close()
    series = rows.number_series(columns.by)
    rows.take(np.argsort(rows["sid"], kind="stable"))
    tables = {"keys": series, "series": series[["sid"]].assign(reason=""), "observations": rows.observations(*names)}
    return tables | rows.accounts()
