"""What changed since the previous run. That run is read from its published files, whose format is stable."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pandas as pd
import yaml

from exceedance.config.groundwater import Groundwater
from exceedance.config.load import as_resolved_today
from exceedance.findings import Findings
from exceedance.runs import absences, archive, signals
from exceedance.runs.archive import CONFIG
from exceedance.runs.previous import Labels, PreviousRows
from exceedance.runs.revisions import ADDED, COLUMNS, changed_rows, listed
from exceedance.storage.csv import as_published, revived

ORDER = (
    signals.NEW,
    "new level",
    signals.DISCONFIRMED,
    signals.CONTINUING,
    absences.STILL_ABSENT,
    absences.STOPPED,
    absences.UNASSESSED,
    absences.WITHDRAWN,
    "background moved",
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
#: The search for a run on other data goes back this far.
MOST_RERUNS = 50


def changes_since(previous: Path, name: str, findings: Findings) -> pd.DataFrame | None:
    """The changes, as text, or None where the previous run has no such analysis.

    In place of the previous run, `previous` may be the changes.csv that recorded the comparison.
    """
    if previous.is_file():
        return pd.read_csv(previous, dtype=str, keep_default_na=False).apply(revived)
    after = findings.settings.model_dump(mode="json")
    previous = _last_on_other_data(previous, name, after)
    if (before := _settings_in(previous, name, after["kind"])) is None:
        return None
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
        parts += _changed_series(previous / name, old, findings, labels)
        if findings.settings.is_timed:
            with TemporaryFile() as scratch:
                parts += changed_rows(
                    PreviousRows(previous / name / "limits.csv", labels, scratch),
                    findings,
                    labels,
                    _moved(old, findings, labels),
                )
    changes = pd.concat(parts, ignore_index=True)
    changes = changes[
        (changes["change"] == "changed setting") | ~changes.duplicated(["change", "series", "time", "after"])
    ]
    return changes.sort_values("change", key=lambda each: each.map(ORDER.index), kind="stable", ignore_index=True)


def _settings_in(run: Path, name: str, kind: str) -> dict[str, Any] | None:
    given = yaml.safe_load((run / CONFIG).read_bytes())["analyses"].get(name)
    return as_resolved_today(given) if given and given["kind"] == kind else None


def _last_on_other_data(previous: Path, name: str, settings: dict[str, Any]) -> Path:
    """So that a rerun with new wording keeps the week's news. Where every run had this data, it is the previous one."""

    def data_of(given: dict[str, Any]) -> tuple[list[str], str | None]:
        return [file["sha256"] for file in given["input"]], given.get("as_of")

    run = previous
    for _ in range(MOST_RERUNS):
        if (before := _settings_in(run, name, settings["kind"])) is None:
            break
        if data_of(before) != data_of(settings):
            return run if run == previous or archive.is_whole(run) else previous
        earlier = archive.manifest_of(run)["previous"] if (run / archive.MANIFEST).is_file() else None
        if not earlier or not (run.with_name(earlier) / CONFIG).is_file():
            break
        run = run.with_name(earlier)
    return previous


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
        yield where("background moved" if is_frozen else "changed limit", (was != now) & ~updated, was, now)
    yield from signals.of_series(old, new, names, np.isin(sids, told))
    arrived = series[~series["sid"].isin(sids) & series["signal"] & ~series["sid"].isin(told)]
    now = as_published(arrived[["state_time", "state"]])
    yield listed(signals.NEW, labels.text[arrived["sid"]], now["state_time"], "", now["state"])
