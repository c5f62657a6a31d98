"""What changed since the previous run. That run is read from its published files, whose format is stable."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.findings import Findings
from exceedance.runs import absences, accounts, signals
from exceedance.runs.issues import earlier_issues, settings_in
from exceedance.runs.previous import Labels, PreviousRows
from exceedance.runs.revisions import (
    ADDED,
    BACKGROUND_MOVED,
    COLUMNS,
    NEW_ROW,
    NOTHING_NEW,
    REWRITTEN,
    changed_rows,
    listed,
)
from exceedance.storage.csv import as_published, revived

ORDER = (
    signals.NEW,
    "new level",
    signals.DISCONFIRMED,
    signals.CONTINUING,
    absences.STILL_ABSENT,
    absences.STOPPED,
    absences.LATE,
    absences.NEW_GAP,
    absences.UNASSESSED,
    absences.WITHDRAWN,
    accounts.MORE_NOTES,
    NOTHING_NEW,
    REWRITTEN,
    BACKGROUND_MOVED,
    signals.RESOLVED,
    "ended level",
    signals.REDETERMINED,
    "changed setting",
    "removed series",
    "new series",
    ADDED,
    "revised value",
    "background updated",
    "moved baseline",
    "changed status",
    "changed limit",
)


def changes_since(previous: Path, name: str, findings: Findings) -> pd.DataFrame | None:
    """The changes, as text, or None where the previous run has no such analysis.

    In place of the previous run, `previous` may be the changes.csv that recorded the comparison.
    """
    if previous.is_file():
        return pd.read_csv(previous, dtype=str, keep_default_na=False).apply(revived)
    after = findings.settings.model_dump(mode="json")
    issues = earlier_issues(previous, name, after)
    # Where every run had this data, the comparison is with the one before.
    previous = issues[0] if issues else previous
    if (before := settings_in(previous, name, after["kind"])) is None:
        return None
    labels = Labels(findings.tables["keys"])
    parts = [_changed_settings(before, after), *accounts.more_notes(previous / name, findings)]
    if isinstance(findings.settings, Mortality):
        parts.append(absences.late([issue / name for issue in issues], findings, labels))
    old = pd.read_csv(previous / name / "series.csv", dtype=str, keep_default_na=False)
    if labels.match(findings.tables["series"], old.columns):
        by_design = any(before.get(key) != after.get(key) for key in absences.SELECTING_KEYS)
        parts += _changed_cover(old, findings, labels, by_design)
        reporting = labels.text[_is_reporting(old, findings, labels)]
        recorded = previous / name / "changes.csv"
        parts += absences.still_absent(recorded, reporting, labels.text, findings.settings.retired)
        if _hid_as_much(before, old, findings):
            parts += _changed_series(previous / name, old, findings, labels)
            if findings.settings.is_timed:
                parts += _changed_values(previous / name, old, findings, labels, by_design)
    changes = pd.concat(parts, ignore_index=True)
    changes = changes[
        (changes["change"] == "changed setting") | ~changes.duplicated(["change", "series", "time", "after"])
    ]
    return changes.sort_values("change", key=lambda each: each.map(ORDER.index), kind="stable", ignore_index=True)


def _changed_values(
    previous: Path, old: pd.DataFrame, findings: Findings, labels: Labels, by_design: bool
) -> Iterator[pd.DataFrame]:
    """With `by_design`, a setting has changed which rows are read, so that other values are no fault of the feed."""
    sids, was, now = _paired(old, findings, labels)
    # A site's results are given in their commonest unit, which a new event can change.
    same_unit = (was["unit"] == now["unit"]).to_numpy() if "unit" in now else np.ones(len(sids), dtype=bool)
    comparable = sids[same_unit & (not by_design)]
    has_new_series = len(sids) < len(findings.tables["series"])
    expects_news = not (by_design or has_new_series)
    with TemporaryFile() as scratch:
        rows = PreviousRows(previous / "limits.csv", labels, scratch)
        found = pd.concat(changed_rows(rows, findings, labels, _moved(old, findings, labels), comparable))
    is_new_row = found["change"] == NEW_ROW
    yield found[~is_new_row]
    has_grown = is_new_row.any() or accounts.has_grown(previous, findings)
    if expects_news and has_grown and not (found["change"] == ADDED).any():
        yield listed(NOTHING_NEW, np.array([""]))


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
        if old.get(key, "") != new.get(key, "") and key not in ("title", "commentary")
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
    if isinstance(findings.settings, Groundwater):
        lost |= had_signal & (new["latest_verdict"] == "not_assessed").to_numpy()
    # An alarm in deaths stands for three months, in which its series is named as late. An increase never lapses.
    had_increase = had_signal & isinstance(findings.settings, Groundwater)
    is_silent = ~_is_reporting(old, findings, labels)[new["sid"]]
    left_on_a_signal = is_silent & had_increase & ~new["signal"].to_numpy() & ~new["retired"].to_numpy()
    before = np.where(had_signal, absences.SIGNAL, "")
    has_stopped = (is_watched & stopped) | (had_signal & (new["state"] == "stopped").to_numpy())
    yield listed(absences.STOPPED, names[has_stopped], before=np.where(left_on_a_signal, before, "")[has_stopped])
    shrunk = np.where(new["n"].to_numpy() < old["n"].to_numpy(float), absences.SHRUNK, "")
    is_lost = is_watched & lost & ~stopped
    yield listed(absences.UNASSESSED, names[is_lost], before=before[is_lost], after=shrunk[is_lost])
    if "recent_gaps" in old:
        has_new_gap = is_watched & (old["recent_gaps"] == "0").to_numpy() & (new["recent_gaps"] > 0).to_numpy()
        yield listed(absences.NEW_GAP, names[has_new_gap])
    withdrawn = is_watched & _ends_earlier(old["latest"], new["latest"])
    yield listed(absences.WITHDRAWN, names[withdrawn], old["latest"][withdrawn], before[withdrawn])


def _is_reporting(old: pd.DataFrame, findings: Findings, labels: Labels) -> np.ndarray:
    """Which series are up to date or, however far behind, have brought a newer value."""
    series = findings.tables["series"]
    is_reporting = ~series["stopped"].to_numpy()
    if findings.settings.is_timed:
        sids, was, now = _paired(old, findings, labels)
        is_reporting[sids] |= (was["latest"] != now["latest"]).to_numpy()
    return is_reporting


def _ends_earlier(published: pd.Series, latest: pd.Series) -> np.ndarray:
    read = pd.to_datetime if latest.dtype.kind == "M" else pd.to_numeric
    return latest.to_numpy() < read(published, errors="coerce").to_numpy()


def _paired(old: pd.DataFrame, findings: Findings, labels: Labels) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """The series that both runs have, and their rows in each, as published."""
    sids = labels.sids_of(old.iloc[:, : labels.width])
    known = sids >= 0
    return sids[known], old[known].reset_index(drop=True), as_published(findings.tables["series"].iloc[sids[known]])


def _moved(old: pd.DataFrame, findings: Findings, labels: Labels) -> np.ndarray:
    """The series of deaths whose baseline has other ends."""
    sids, was, now = _paired(old, findings, labels)
    ends = ["baseline_start", "baseline_end"]
    return sids[(was[ends] != now[ends]).any(axis=1) & (findings.settings.kind == "mortality")]


def _changed_series(previous: Path, old: pd.DataFrame, findings: Findings, labels: Labels) -> Iterator[pd.DataFrame]:
    sids, old, new = _paired(old, findings, labels)
    names = labels.text[sids]

    def where(change: str, chosen: pd.Series, before: pd.Series, after: pd.Series) -> pd.DataFrame:
        return listed(change, names[chosen], "", before[chosen], after[chosen])

    if not findings.settings.is_timed:
        was, now = ("n " + each["n"] + ", sigma " + each["sigma"].str[:8] for each in (old, new))
        yield where("changed limit", was != now, was, now)
        return
    series = findings.tables["series"]
    new["withdrawn"] = _ends_earlier(old["latest"], series["latest"].iloc[sids])
    told = np.zeros(0, dtype=int)
    if isinstance(findings.settings, Groundwater):
        increases = signals.of_increases(previous, old["latest"].set_axis(sids), findings, labels)
        told = increases["sid"][increases["change"] != signals.REDETERMINED].to_numpy()
        yield increases.drop(columns="sid")
        if "standard_state" in old:
            had, has = (each["standard_state"] == "above_standard" for each in (old, new))
            yield where("new level", has & ~had, old["standard_state"], new["standard_state"])
            yield where("ended level", had & ~has, old["standard_state"], new["standard_state"])
        was, now = (
            each["n"] + " values, " + each["baseline_start"] + " to " + each["baseline_end"] for each in (old, new)
        )
        updated = new["version"] != old.get("version", "1")
        yield where("background updated", updated, was, now)
        is_frozen = findings.settings.baseline.end is not None
        yield where(BACKGROUND_MOVED if is_frozen else "changed limit", (was != now) & ~updated, was, now)
    yield from signals.of_series(old, new, names, np.isin(sids, told))
    arrived = series[~series["sid"].isin(sids) & series["signal"] & ~series["sid"].isin(told)]
    now = as_published(arrived[["state_time", "state"]])
    yield listed(signals.NEW, labels.text[arrived["sid"]], now["state_time"], "", now["state"])
