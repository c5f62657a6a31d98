"""Whether the lines that the input has gained since the previous run came to anything."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.changes import MORE_NOTES, change_rows
from exceedance.core.findings import Findings
from exceedance.ingest.filters import FILTERED
from exceedance.ingest.sheet import NOTES


def more_notes(previous: Path, findings: Findings) -> Iterator[pd.DataFrame]:
    """A row for each file with more notes of some kind than any file had before. `time` is the last one's line."""
    before = _notes(pd.read_csv(previous / "dropped.csv"))["size"].groupby("reason").max()
    for (file, reason), notes in _notes(findings.tables["dropped"]).iterrows():
        known = before.get(reason, 0)
        if notes["size"] > known:
            yield change_rows(MORE_NOTES, np.array([file]), f"{notes['max']:.0f}", known, f"{notes['size']:.0f}")


def has_grown(previous: Path, findings: Findings) -> bool:
    """Whether the input has more rows, where each new row should bring a new period or event."""
    settings = findings.settings
    if isinstance(settings, Mortality) and (
        settings.has_delay or settings.individuals or settings.frequency or settings.as_of
    ):
        return False
    before = _rows_meant(pd.read_csv(previous / "inputs.csv"), pd.read_csv(previous / "dropped.csv"))
    return _rows_meant(findings.tables["inputs"], findings.tables["dropped"]) > before


def _notes(dropped: pd.DataFrame) -> pd.DataFrame:
    """A list of deaths that hides counts shows no lines, and so no notes."""
    notes = dropped[dropped["reason"].isin(NOTES)].dropna(subset="line")
    return notes.groupby(["file", "reason"], observed=True)["line"].agg(["size", "max"])


def _rows_meant(inputs: pd.DataFrame, dropped: pd.DataFrame) -> int:
    """Those that no filter leaves out. Release 0.1.0 listed each row that one did."""
    filtered = dropped[dropped["reason"].astype("str").str.startswith(FILTERED)]
    return int(inputs["rows"].sum() - (filtered["rows"].sum() if "rows" in filtered else len(filtered)))
