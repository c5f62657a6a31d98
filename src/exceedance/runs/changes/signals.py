"""What became of each series' signal, level and limit between two runs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.config.groundwater import Groundwater
from exceedance.core import changes
from exceedance.core.changes import change_rows
from exceedance.runs.changes.previous import Pair, read_as_text
from exceedance.storage.csv import as_published

#: Silence resolves nothing: a series must have been judged again.
SILENT = ("not_assessed", "stopped")


def changed_findings(pair: Pair) -> Iterator[pd.DataFrame]:
    """A site's news is told exceedance by exceedance, and any other series' as a whole."""
    settings = pair.findings.settings
    if not settings.is_timed:
        yield _where_unequal(pair, changes.LIMIT, _describe_line(pair.was), _describe_line(pair.now))
        return
    told = np.zeros(0, dtype=int)
    if isinstance(settings, Groundwater):
        increases = _of_increases(pair, settings)
        told = increases["sid"][increases["change"] != changes.REDETERMINED].to_numpy()
        yield increases.drop(columns="sid")
        yield from _of_levels(pair)
        yield from _of_backgrounds(pair, settings)
    else:
        yield from _of_events(pair)
    yield from _of_series(pair, np.isin(pair.sids, told))
    series = pair.findings.tables["series"]
    arrived = series[series["signal"] & ~series["sid"].isin([*pair.sids, *told])]
    now = as_published(arrived[["state_time", "state"]])
    yield change_rows(changes.NEW_SIGNAL, pair.labels.text[arrived["sid"]], now["state_time"], "", now["state"])


def _of_series(pair: Pair, is_told: np.ndarray) -> Iterator[pd.DataFrame]:
    was = pair.was
    now = pair.now
    had = (was["signal"] == "true") & ~is_told
    has = (now["signal"] == "true") & ~is_told
    has_ended = had & ~has & ~now["state"].isin(SILENT) & ~pair.ends_earlier
    # With no newer value, a signal ends only because the same period is now judged otherwise.
    has_news = now["latest"] != was["latest"]
    fates = {
        changes.NEW_SIGNAL: has & ~had,
        changes.CONTINUING: has & had,
        changes.RESOLVED: has_ended & has_news,
        changes.REDETERMINED: has_ended & ~has_news,
    }
    # Runs from before 0.2.0 have no state.
    before = next(was[name] for name in ("state", "latest_verdict", "latest_status") if name in was)
    names = pair.labels.text[pair.sids]
    for change, rows in fates.items():
        yield change_rows(change, names[rows], now["state_time"][rows], before[rows], now["state"][rows])


def _of_events(pair: Pair) -> Iterator[pd.DataFrame]:
    """Alarms that became exceptional, and events that now begin at another time. Runs before 0.3.0 have neither."""
    if "alarm_level" not in pair.was:
        return
    was = pair.was["alarm_level"]
    now = pair.now["alarm_level"]
    yield _where_unequal(pair, changes.NEW_LEVEL, was, now, among=(was == "raised") & (now == "exceptional"))

    old = read_as_text(pair.folder / "events.csv")
    old = old[["start", "end", "peak", "alarm_level"]].assign(sid=pair.labels.sids_of(old.iloc[:, : pair.labels.width]))
    events = pair.findings.tables["events"]
    new = as_published(events[["start", "end"]]).assign(sid=events["sid"].to_numpy())
    old = old[old["sid"] >= 0].merge(new[["sid", "start"]], "left_anti")
    # Dates in this form sort as text.
    overlaps = old.merge(new, on="sid", suffixes=("", "_now")).query("start_now <= end and start <= end_now")
    moved = old.merge(overlaps.drop_duplicates(["sid", "start"])[["sid", "start", "start_now"]], "left")
    # An event that no alarm announced may drop off the list without a word.
    moved = moved[moved["start_now"].notna() | (moved["alarm_level"] != "")].fillna({"start_now": "no event"})
    yield change_rows(changes.ONSET, pair.labels.text[moved["sid"]], moved["peak"], moved["start"], moved["start_now"])


def _of_levels(pair: Pair) -> Iterator[pd.DataFrame]:
    if "standard_state" not in pair.was:
        return
    was = pair.was["standard_state"]
    now = pair.now["standard_state"]
    yield _where_unequal(pair, changes.NEW_LEVEL, was, now, among=now == "above_standard")
    yield _where_unequal(pair, changes.ENDED_LEVEL, was, now, among=was == "above_standard")


def _of_backgrounds(pair: Pair, settings: Groundwater) -> Iterator[pd.DataFrame]:
    was = _describe_background(pair.was)
    now = _describe_background(pair.now)
    is_updated = pair.now["version"] != pair.was.get("version", "1")
    names = pair.labels.text[pair.sids]
    yield change_rows(changes.BACKGROUND_UPDATED, names[is_updated], "", was[is_updated], now[is_updated])
    is_frozen = settings.baseline.end is not None
    yield _where_unequal(pair, changes.BACKGROUND_MOVED if is_frozen else changes.LIMIT, was, now, among=~is_updated)


def _where_unequal(
    pair: Pair, change: str, was: pd.Series, now: pd.Series, among: pd.Series | bool = True
) -> pd.DataFrame:
    rows = (was != now) & among
    return change_rows(change, pair.labels.text[pair.sids][rows], "", was[rows], now[rows])


def _describe_line(rows: pd.DataFrame) -> pd.Series:
    return "n " + rows["n"] + ", sigma " + rows["sigma"].str[:8]


def _describe_background(rows: pd.DataFrame) -> pd.Series:
    return rows["n"] + " values, " + rows["baseline_start"] + " to " + rows["baseline_end"]


def _of_increases(pair: Pair, settings: Groundwater) -> pd.DataFrame:
    """Each exceedance that is new, or has another outcome."""
    labels = pair.labels
    old_latest = pair.was["latest"].set_axis(pair.sids)
    old = read_as_text(pair.folder / "increases.csv")
    old = old.assign(sid=labels.sids_of(old.iloc[:, : labels.width]))
    increases = pair.findings.tables["increases"]
    new = as_published(increases[["time", "direction", "outcome", "decided"]]).assign(sid=increases["sid"].to_numpy())
    same = ["sid", "time", "direction"]
    both = new.merge(old[[*same, "outcome"]].drop_duplicates(same), "left", same, suffixes=("", "_was"))
    both = both.fillna({"outcome_was": ""}).assign(explained=increases["explained"].to_numpy())
    both = both[(both["outcome"] != both["outcome_was"]) & ~both["explained"]]

    time = both["decided"].mask(both["decided"] == "", both["time"])
    read = pd.to_datetime if increases["time"].dtype.kind == "M" else pd.to_numeric
    is_past = read(time) <= read(both["sid"].map(old_latest), errors="coerce")
    was_open = both["outcome_was"] == "awaiting_resample"
    change = np.select(
        [is_past & ~was_open, both["outcome"] == "disconfirmed"],
        [changes.REDETERMINED, changes.DISCONFIRMED],
        changes.NEW_SIGNAL,
    )
    rows = change_rows("", labels.text[both["sid"]], time, both["outcome_was"], both["outcome"])
    rows = rows.assign(change=pd.array(change, dtype="str"), sid=both["sid"].to_numpy())
    if settings.monitor.start or settings.monitor.end:
        return rows
    # With no reporting period to hide it, an exceedance that is gone has been withdrawn.
    gone = old[old["sid"] >= 0].merge(new[same], "left_anti", same)
    withdrawn = change_rows(
        changes.REDETERMINED, labels.text[gone["sid"]], gone["time"], gone["outcome"], "no_exceedance"
    )
    return pd.concat([rows, withdrawn.assign(sid=gone["sid"].to_numpy())])
