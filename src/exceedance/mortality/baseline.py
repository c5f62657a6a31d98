"""Give every period of every series a row and a role, and say why a period is left out."""

import numpy as np
import pandas as pd

from exceedance import periods
from exceedance.baseline.windows import ROLES, touched
from exceedance.config.mortality import Mortality
from exceedance.intervals.groups import ratio
from exceedance.mortality.panel import batches
from exceedance.mortality.schedule import FAR, Clock, left_to_the_data, schedule, sets_shocks_aside, unsuited
from exceedance.mortality.selection import BEFORE, DIP, NOTES, OUTDATED, SHOCK, select
from exceedance.mortality.stretches import NOT_A_TIME, Runs, consecutive
from exceedance.tables import Tables, by_series, ranges, stacked

BASELINE, EXCLUDED, MONITORED = (ROLES.index(role) for role in ("baseline", "excluded", "monitored"))
OUTSIDE, PROVISIONAL = "outside the baseline and the monitored period", "provisional"
CHANGED = " It starts after a lasting change of level."
SHOCKED = " Periods far from an ordinary year are left out of it."


def baseline(block: Tables, settings: Mortality) -> Tables:
    series, observations = _numbered(block["series"], block["observations"], settings)
    observations = _with_gaps(series, observations, settings)
    block = block | {"series": series, "observations": _with_roles(series, observations, settings)}
    block, ordinary = _selected(block, settings)
    return block | _described(block["series"], block["observations"], ordinary, settings)


def _frequencies(series: pd.DataFrame) -> dict[str, np.ndarray]:
    """Which series have each frequency."""
    frequency = series["frequency"].to_numpy(dtype=object)
    return {each: frequency == each for each in periods.PER_YEAR if each in frequency}


def _numbered(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Number the periods, and name each series' model and how far into a period its dates lie."""
    runs, days = Runs.of(series, rows), rows["time"].to_numpy().astype("datetime64[D]")
    number, into = np.zeros((2, len(rows)), dtype=np.int64)
    model, reason = np.full(len(series), "", dtype=object), series["reason"].to_numpy(dtype=object, copy=True)
    for frequency, alike in _frequencies(series).items():
        at = slice(None) if alike.all() else runs.each(alike)
        number[at] = periods.period_of(days[at], frequency, settings.calendar)
        into[at] = (days[at] - periods.first_day(number[at], frequency, settings.calendar)).astype(np.int64)
        model[alike] = settings.model_for(frequency)
        reason[alike & (reason == "")] = unsuited(settings.model_for(frequency), frequency)
    reason[(model == "") & (reason == "")] = "its dates have no regular spacing"
    series = series.assign(model=model, reason=reason, offset=runs.reduce(np.maximum, into, 0))
    return series, rows.assign(period=number)


def _with_gaps(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    """Add a row with no count for each absent period inside a series. It keeps the last population."""
    runs, number = Runs.of(series, rows), rows["period"].to_numpy()
    repeats = np.diff(number, append=0)
    repeats[runs.stops[runs.sizes > 0] - 1] = 1
    repeats[runs.each((series["reason"] != "").to_numpy())] = 1
    if (repeats == 1).all():
        return rows
    source = np.arange(len(rows)).repeat(repeats)
    ahead = np.arange(len(source)) - (np.cumsum(repeats) - repeats)[source]
    filled = {}
    for name, column in rows.items():
        if column.dtype == bool:
            filled[name] = column.to_numpy()[source] & (ahead == 0)
        elif name in ("sid", "population") or column.dtype.kind == "i":
            filled[name] = column.to_numpy()[source]
        else:
            filled[name] = column.array.take(np.where(ahead, -1, source), allow_fill=True)
    number, time = filled["period"] + ahead, np.array(filled["time"])
    gaps = np.flatnonzero(ahead)
    owner = filled["sid"][gaps] - series["sid"].iloc[0]
    for frequency, alike in _frequencies(series).items():
        at, offset = gaps[alike[owner]], series["offset"].to_numpy()[owner[alike[owner]]]
        time[at] = Clock(frequency, settings.calendar, offset).date(number[at])
    return pd.DataFrame(filled | {"period": number, "time": time}, copy=False)


def _with_roles(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    runs, number, provisional = Runs.of(series, rows), rows["period"].to_numpy(), rows["provisional"].to_numpy()
    latest = runs.last(rows["value"].notna().to_numpy(), number, 0)
    notes = list(dict.fromkeys([*NOTES, OUTSIDE, PROVISIONAL, *(each.reason for each in settings.baseline.exclude)]))
    bounds, excluded, named = np.full((4, len(series)), -FAR), np.zeros(len(rows), bool), np.zeros(len(rows), np.int16)
    for frequency, alike in _frequencies(series).items():
        clock = Clock(frequency, settings.calendar, series["offset"].to_numpy()[alike])
        bounds[:, alike] = schedule(settings, clock, latest[alike])
        if settings.baseline.exclude:
            at = np.flatnonzero(runs.each(alike))
            back, distinct = pd.factorize(number[at])
            for exclusion in reversed(settings.baseline.exclude):
                hit = at[touched(exclusion, distinct, frequency, settings.calendar)[back]]
                excluded[hit], named[hit] = True, notes.index(exclusion.reason)

    # Some publishers call years of counts provisional. Only the last half year of those can still be incomplete.
    per_year = series["frequency"].map(periods.PER_YEAR).to_numpy(float)
    if (habitual := runs.count(provisional) > np.maximum(per_year, 2)).any():
        provisional = provisional & (number > runs.each(np.where(habitual, latest - per_year / 2, -FAR)))
    start, end, monitor_start, monitor_end = map(runs.each, bounds)
    monitored, early = (number >= monitor_start) & (number <= monitor_end), number < start
    held_out, windowed = excluded | provisional, ~early & (number <= end)
    role, note = np.full(len(rows), EXCLUDED, np.int8), np.full(len(rows), notes.index(OUTSIDE), np.int16)
    note[early] = notes.index(BEFORE)
    np.copyto(note, named, where=windowed)
    note[windowed & provisional & ~excluded] = notes.index(PROVISIONAL)
    role[windowed & ~held_out] = BASELINE
    role[monitored], note[monitored] = MONITORED, 0
    roles, why = pd.Categorical.from_codes(role, ROLES), pd.Categorical.from_codes(note, notes)
    return rows.assign(role=roles, note=why, held_out=held_out)


def _selected(block: Tables, settings: Mortality) -> tuple[Tables, np.ndarray]:
    """Leave out what the data itself rules out. Also returns each row's count in an ordinary year, where known."""
    series, rows = block["series"], block["observations"]
    found, ordinary, windows = np.zeros(len(rows), dtype=np.int8), np.full(len(rows), np.nan), []
    if not any(sets_shocks_aside(settings, model) for model in set(series["model"]) - {""}):
        return block, ordinary
    for batch in batches(block, settings):
        note, expected, candidates = select(batch, series.iloc[batch.members], settings)
        found[batch.rows], ordinary[batch.rows] = batch.gather(note), batch.gather(expected)
        windows.append(candidates)
    role, note = rows["role"].array, rows["note"].array
    left_out = found > 0
    roles = pd.Categorical.from_codes(np.where(left_out, EXCLUDED, role.codes), ROLES)
    notes = np.where(left_out, note.categories.get_indexer(NOTES)[found], note.codes)
    rows = rows.assign(role=roles, note=pd.Categorical.from_codes(notes, note.categories))
    chosen = {"windows": by_series(stacked(windows))} if any(map(len, windows)) else {}
    return block | {"observations": rows} | chosen, ordinary


def _described(series: pd.DataFrame, rows: pd.DataFrame, ordinary: np.ndarray, settings: Mortality) -> Tables:
    """Each series' windows as used, and the runs of periods left out of its baseline."""
    runs, time, role = Runs.of(series, rows), rows["time"].to_numpy(), rows["role"].cat.codes.to_numpy()
    counted = rows["value"].notna().to_numpy()
    fitted, monitored = counted & (role == BASELINE), role == MONITORED
    n, reason = runs.count(fitted), series["reason"].to_numpy(dtype=object)
    why = {model: _why(settings, model) for model in set(series["model"])}
    note, sid = rows["note"].array, rows["sid"].to_numpy()

    def noted(notes: list[str]) -> np.ndarray:
        return runs.count(note.categories.isin(notes)[note.codes]) > 0

    described = series.assign(
        n=n,
        baseline_start=runs.first(fitted, time, NOT_A_TIME),
        baseline_end=runs.last(fitted, time, NOT_A_TIME),
        monitor_start=runs.first(monitored, time, NOT_A_TIME),
        monitor_end=runs.last(monitored, time, NOT_A_TIME),
        latest=runs.last(counted, time, NOT_A_TIME),
        why=series["model"].map(why)
        + np.where(noted([OUTDATED]), CHANGED, "")
        + np.where(noted([SHOCK, DIP]), SHOCKED, ""),
        reason=np.where((reason == "") & (n == 0), "no count in the baseline", reason),
    )
    left_out = (role == EXCLUDED) & ~note.categories.isin([BEFORE, OUTSIDE, PROVISIONAL])[note.codes]
    first, last = consecutive(left_out, sid, note.codes)
    spans = {"start": time[first], "end": time[last], "periods": last - first + 1, "reason": note.take(first)}
    cells, span = ranges(first, last - first + 1), np.arange(len(first)).repeat(last - first + 1)
    observed, expected = (np.bincount(span, each[cells], len(first)) for each in (rows["value"].to_numpy(), ordinary))
    spans["p_score"] = np.where(spans["reason"].isin([SHOCK, DIP]), 100 * ratio(observed - expected, expected), np.nan)
    return {"series": described, "exclusions": pd.DataFrame({"sid": sid[first], **spans})}


def _why(settings: Mortality, model: str) -> str:
    if not model:
        return ""
    given = settings.baseline
    chosen = f"The model is {model}, {'the default for this frequency' if settings.model == 'auto' else 'as set'}. "
    if left_to_the_data(settings, model):
        return chosen + (
            "The baseline is the last ten usable years or as many as there are, of which the latest count for most."
            if model == "calibrated"
            else "The baseline is the longest window that predicted its own last years about as well as any."
        )
    if given.start:
        return chosen + "The baseline is as given."
    if given.years:
        return chosen + f"The baseline is {'' if given.end else 'the last '}{given.years} years, as given."
    return chosen + "The baseline is this model's usual history."
