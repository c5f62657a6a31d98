"""What changed since the previous run. That run is read from its published files, whose format is stable."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import yaml

from exceedance.config.groundwater import Groundwater
from exceedance.config.load import as_resolved_today
from exceedance.findings import Findings
from exceedance.runs import absences
from exceedance.runs.archive import CONFIG
from exceedance.runs.previous import Labels, PreviousRows
from exceedance.runs.revisions import COLUMNS, changed_rows, listed
from exceedance.storage.csv import plain, revived

ORDER = (
    "new signal",
    absences.STILL_ABSENT,
    absences.STOPPED,
    absences.UNASSESSED,
    absences.WITHDRAWN,
    "background moved",
    "resolved signal",
    "changed setting",
    "removed series",
    "new series",
    "revised value",
    "changed limit",
)


def changes_since(previous: Path, name: str, findings: Findings) -> pd.DataFrame | None:
    """The changes, as text, or None where the previous run has no such analysis.

    In place of the previous run, `previous` may be the changes.csv that recorded the comparison.
    """
    if previous.is_file():
        return pd.read_csv(previous, dtype=str, keep_default_na=False).apply(revived)
    before = yaml.safe_load((previous / CONFIG).read_bytes())["analyses"].get(name)
    if before is None or before["kind"] != findings.settings.kind:
        return None
    before = as_resolved_today(before)
    after = findings.settings.model_dump(mode="json")
    parts = [_changed_settings(before, after)]
    old = pd.read_csv(previous / name / "series.csv", dtype=str, keep_default_na=False)
    labels = Labels(findings.tables["keys"])
    if labels.match(findings.tables["series"], old.columns):
        by_design = any(before.get(key) != after.get(key) for key in absences.SELECTING_KEYS)
        parts += _changed_cover(old, findings, labels, by_design)
        reporting = labels.text[~findings.tables["series"]["stopped"].to_numpy()]
        recorded = previous / name / "changes.csv"
        parts += absences.still_absent(recorded, reporting, labels.text, findings.settings.retired)
    if labels.match(findings.tables["series"], old.columns) and _hid_as_much(before, old, findings):
        parts += _changed_series(old, findings, labels)
        if findings.settings.is_timed:
            with TemporaryFile() as scratch:
                parts += changed_rows(PreviousRows(previous / name / "limits.csv", labels, scratch), findings, labels)
    changes = pd.concat(parts, ignore_index=True)
    changes = changes[(changes["change"] == "changed setting") | ~changes.duplicated(["change", "series", "time"])]
    return changes.sort_values("change", key=lambda each: each.map(ORDER.index), kind="stable", ignore_index=True)


def _hid_as_much(before: dict[str, Any], old: pd.DataFrame, findings: Findings) -> bool:
    """Whether the previous run was as discreet as this one. If not, any figure of it could disclose a count."""
    suppress = getattr(findings.settings, "suppress", None)
    return not suppress or (before.get("suppress") == suppress and "hidden" in old)


def _changed_settings(before: dict[str, Any], after: dict[str, Any]) -> pd.DataFrame:
    old = dict(_flattened(before))
    new = dict(_flattened(after))
    rows = [
        ("changed setting", key, "", old.get(key, ""), new.get(key, ""))
        for key in old | new
        if old.get(key, "") != new.get(key, "")
    ]
    return pd.DataFrame(rows, columns=COLUMNS, dtype=str)


def _flattened(value: Any, place: str = "") -> Iterator[tuple[str, str]]:
    value = _named(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, f"{place}.{key}" if place else key)
    elif value not in (None, []):
        yield place, json.dumps(value, ensure_ascii=False).replace('"', "")


def _named(value: Any) -> Any:
    """A file by its name alone: new contents are new data, not a new setting."""
    if isinstance(value, list):
        return [_named(each) for each in value]
    return value["name"] if isinstance(value, dict) and "sha256" in value else value


def _changed_cover(old: pd.DataFrame, findings: Findings, labels: Labels, by_design: bool) -> Iterator[pd.DataFrame]:
    """The series that have gone or come, stopped, or can no longer be judged."""
    series = findings.tables["series"]
    keys = old.iloc[:, : labels.width]
    sids = labels.sids_of(keys)
    had_signal = (old["signal"] == "true").to_numpy()
    names = labels.spelled(keys.apply(revived))
    yield absences.removed(names[sids < 0], had_signal[sids < 0], findings.settings.retired, by_design)
    yield listed("new series", labels.text[~np.isin(series["sid"], sids)])
    if not findings.settings.is_timed or by_design:
        return
    old = old[sids >= 0]
    names = names[sids >= 0]
    had_signal = had_signal[sids >= 0]
    new = series.iloc[sids[sids >= 0]]
    is_watched = (old["stopped"] != "true").to_numpy() & ~new["retired"].to_numpy()
    stopped = new["stopped"].to_numpy()
    lost = (old["verdict"] != "not_assessed").to_numpy() & (new["verdict"] == "not_assessed").to_numpy()
    with_its_well = np.zeros(len(new), dtype=bool)
    if isinstance(findings.settings, Groundwater):
        lost |= had_signal & (new["latest_verdict"] == "not_assessed").to_numpy()
        by_well = series["stopped"].groupby(findings.tables["keys"]["well"])
        with_its_well = by_well.transform("all").to_numpy()[new["sid"]]
    before = np.where(had_signal, absences.SIGNAL, "")
    after = np.where(with_its_well, absences.WHOLE_WELL, "")
    for change, rows in ((absences.STOPPED, is_watched & stopped), (absences.UNASSESSED, is_watched & lost & ~stopped)):
        yield listed(change, names[rows], before=before[rows], after=after[rows])
    withdrawn = is_watched & _ends_earlier(old["latest"], new["latest"])
    yield listed(absences.WITHDRAWN, names[withdrawn], old["latest"][withdrawn], before[withdrawn])


def _ends_earlier(published: pd.Series, latest: pd.Series) -> np.ndarray:
    read = pd.to_datetime if latest.dtype.kind == "M" else pd.to_numeric
    return latest.to_numpy() < read(published, errors="coerce").to_numpy()


def _changed_series(old: pd.DataFrame, findings: Findings, labels: Labels) -> Iterator[pd.DataFrame]:
    series = findings.tables["series"]
    kind = findings.settings.kind
    sids = labels.sids_of(old.iloc[:, : labels.width])
    old = old[sids >= 0].reset_index(drop=True)
    sids = sids[sids >= 0]
    new = pd.DataFrame({name: _as_published(column) for name, column in series.iloc[sids].items()})

    def where(change: str, chosen: pd.Series, before: pd.Series, after: pd.Series, dated: bool = False) -> pd.DataFrame:
        time = new["latest"][chosen] if dated else ""
        return listed(change, labels.text[sids[chosen]], time, before[chosen], after[chosen])

    if kind == "regression":
        was, now = ("n " + each["n"] + ", sigma " + each["sigma"].str[:8] for each in (old, new))
        yield where("changed limit", was != now, was, now)
        return
    state = "latest_verdict" if kind == "groundwater" else "latest_status"
    signalled = old["signal"] == "true"
    signals = new["signal"] == "true"
    # Silence resolves nothing: the series must have been judged again.
    judged = (new[state] != "not_assessed") & (new["stopped"] != "true")
    judged &= ~_ends_earlier(old["latest"], series["latest"].iloc[sids])
    yield where("resolved signal", signalled & ~signals & judged, old[state], new[state], dated=True)
    if kind == "mortality":
        yield where("new signal", signals & ~signalled, old[state], new["alarm_kind"], dated=True)
    if kind == "groundwater":
        yield where("new signal", signals & (old[state] != new[state]), old[state], new[state], dated=True)
        was, now = (
            each["n"] + " values, " + each["baseline_start"] + " to " + each["baseline_end"] for each in (old, new)
        )
        frozen = findings.settings.baseline.end is not None  # type: ignore[union-attr]
        yield where("background moved" if frozen else "changed limit", was != now, was, now)


def _as_published(column: pd.Series) -> pd.Series:
    return plain(column).cast(pa.string()).fill_null("").to_pandas()
