"""Write the background updates that pass their checks to a file, for the user to review."""

import csv
import io
import json
from pathlib import Path

import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core.errors import InputError
from exceedance.core.findings import Findings
from exceedance.core.tables import stack_frames
from exceedance.core.text import count
from exceedance.core.verdict import Verdict
from exceedance.groundwater.background.updates import COLUMNS
from exceedance.storage.atomic import atomic_write
from exceedance.storage.csv import as_published, write_csv


def proposals(findings: Findings) -> pd.DataFrame:
    """A row for each accepted update. It is in force only after the last result in the data, so none is judged anew."""
    tables = findings.tables
    checks = tables["checks"]
    accepted = checks[(checks["check"] == "update") & (checks["outcome"] == "proposed")]
    keys = tables["keys"].take(accepted["sid"]).astype("str")
    is_pooled = (accepted["background"] != "").to_numpy()
    own_latest = tables["series"]["latest"].take(accepted["sid"])
    times = stack_frames(list(findings.limits_in_blocks()))["time"]
    columns = {
        "well": keys["well"].mask(is_pooled, "").array,
        "constituent": keys["constituent"].array,
        "end": own_latest.mask(is_pooled, tables["site"]["latest"].iloc[0]).array,
        "in_force_after": times.max(),
        "note": [
            count(n, "new value") + (f"; {test} p = {p:.2g}" if p == p else "")
            for n, test, p in accepted[["n", "test", "p_value"]].values
        ],
    }
    return pd.DataFrame(columns).drop_duplicates(["well", "constituent"]).sort_values(["constituent", "well"])


def write_updates(name: str, findings: Findings[Groundwater, Verdict], folder: Path) -> str:
    """Add the proposals to the analysis's file of updates, and say what was done."""
    settings = findings.settings
    new = proposals(findings)
    checks = findings.tables["checks"]
    refused = int(((checks["check"] == "update") & (checks["outcome"] == "refused")).sum())
    kept = f" {count(refused, 'background')} must stay as before: checks.csv says why." if refused else ""
    if new.empty:
        return f"No background can be updated now.{kept}{_lines_to_paste(findings)}"

    path = settings.updates.path if settings.updates else folder / f"{name}_updates.csv"
    if path.exists() and not settings.updates:
        return (
            f"{path.name} is there already, but the config does not use it. Add `updates: {path.name}`, or remove it."
        )
    with atomic_write(path) as partial, partial.open("wb") as file:
        file.write(_as_it_stands(path) if settings.updates else b"")
        write_csv(new, file, header=not settings.updates)
    adopt = "The next run uses it." if settings.updates else f"To adopt it, add `updates: {path.name}` to the analysis."
    added = f"Added {count(len(new), 'update')} to {path.name}.{kept} Review the file, and commit it. {adopt}"
    return added + _lines_to_paste(findings)


def _lines_to_paste(findings: Findings) -> str:
    """An entry for each value that holds up an update."""
    rows = findings.tables["outliers"].query("holds == 'update'")
    if rows.empty:
        return ""
    names = findings.tables["keys"][["well", "constituent"]].take(rows["sid"]).map(json.dumps).to_numpy()
    lines = [
        f"  - {{well: {well}, constituent: {constituent}, start: {time}, end: {time}}}  # {value:g}"
        for (well, constituent), time, value in zip(names, as_published(rows)["time"], rows["observed"], strict=True)
    ]
    advice = "Paste each line under baseline.keep to accept it, or under baseline.exclude with a reason to leave it out"
    return "\n".join([f"\nThese values await a ruling. {advice}:", *lines])


def _as_it_stands(path: Path) -> bytes:
    """Rows are added to the end, so the file must still be laid out as it was written."""
    data = path.read_bytes()
    header = next(csv.reader(io.StringIO(data.decode("utf-8-sig", errors="replace"))), [])
    if header != COLUMNS:
        raise InputError(f"{path.name} cannot be added to.\nSave it as CSV, with the header {','.join(COLUMNS)}.")
    return data.rstrip(b"\r\n") + b"\n"
