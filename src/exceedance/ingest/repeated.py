"""Two rows for one series and time: name the column that tells them apart."""

import numpy as np
import pandas as pd

from exceedance.config.reading import Reading
from exceedance.core.errors import InputError
from exceedance.core.text import fold, quoted
from exceedance.ingest.column import Column
from exceedance.ingest.gather import Gathered
from exceedance.ingest.reshape import sheets, value_name


def refuse_repeated(rows: Gathered, delay: str | None, settings: Reading, frame: pd.DataFrame | None) -> None:
    """`rows` are sorted. Counts are never added up, since one may be the total of the others."""
    same = np.ones(len(rows["sid"]) - 1, dtype=bool)
    for name in filter(None, ("sid", "time", delay)):
        same &= rows[name][1:] == rows[name][:-1]
    if same.any():
        row = int(same.argmax())
        apart = telling_apart(rows, row, settings, frame)
        remedy = "Add it to columns.by, or keep one with where." if apart else "Remove one of them."
        raise InputError(f"{rows.place(row + 1)} has the same series and period as {rows.place(row)}.{apart}\n{remedy}")


def telling_apart(rows: Gathered, row: int, settings: Reading, frame: pd.DataFrame | None) -> str:
    """A sentence on the unused columns in which a row differs from the next, or ""."""
    pair: list[dict[str, tuple[str, Column]]] = []
    for number, sheet in enumerate(sheets(settings, frame)):
        unused = sheet.unnamed([*settings.columns.names(), value_name(settings)])
        for each in (row, row + 1):
            if rows["file"][each] == number:
                at = np.flatnonzero(sheet.lines == rows["line"][each])
                at = at[-1] if pair and rows["line"][row] == rows["line"][row + 1] else at[0]
                pair.append({fold(column.name): (column.text(at), column) for column in unused})
    first, second = pair
    differing = [name for name in first if name in second and fold(first[name][0]) != fold(second[name][0])]
    if not differing:
        return ""
    # A key has few distinct values, unlike a rate or a sample number.
    differing.sort(key=lambda name: len(first[name][1].distinct))
    (one, column) = first[differing[0]]
    (other, _) = second[differing[0]]
    also = [first[name][1].name for name in differing[1:4]]
    return f" The column {quoted([column.name])} tells them apart: {quoted([one, other])}." + (
        f" They also differ in {quoted(also)}." if also else ""
    )
