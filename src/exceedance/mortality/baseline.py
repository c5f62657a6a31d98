"""Give every period of every series a row and a role, and say why a period is left out."""

import numpy as np
import pandas as pd

from exceedance import periods
from exceedance.baseline.windows import ROLES, touched
from exceedance.config.mortality import Mortality
from exceedance.mortality.stretches import NOT_A_TIME, Runs, consecutive
from exceedance.mortality.schedule import FAR, Clock, left_to_the_data, schedule, unsuited
from exceedance.tables import Tables

BASELINE, EXCLUDED, MONITORED = (ROLES.index(role) for role in ("baseline", "excluded", "monitored"))
BEFORE, OUTSIDE, PROVISIONAL = "before the baseline", "outside the baseline and the monitored period", "provisional"


def baseline(block: Tables, settings: Mortality) -> Tables:
    series, observations = _numbered(block["series"], block["observations"], settings)
    observations = _with_gaps(series, observations, settings)
    block = block | {"series": series, "observations": _with_roles(series, observations, settings)}
    return block | _described(block["series"], block["observations"], settings)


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
    return series, rows.drop(columns=["file", "line"], errors="ignore").assign(period=number)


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
    notes = list(
        dict.fromkeys(["", BEFORE, OUTSIDE, PROVISIONAL, *(each.reason for each in settings.baseline.exclude)])
    )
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


def _described(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> Tables:
    """Each series' windows as used, and the runs of periods left out of its baseline."""
    runs, time, role = Runs.of(series, rows), rows["time"].to_numpy(), rows["role"].cat.codes.to_numpy()
    counted = rows["value"].notna().to_numpy()
    fitted, monitored = counted & (role == BASELINE), role == MONITORED
    n, reason = runs.count(fitted), series["reason"].to_numpy(dtype=object)
    why = {model: _why(settings, model) for model in set(series["model"])}
    described = series.assign(
        n=n,
        baseline_start=runs.first(fitted, time, NOT_A_TIME),
        baseline_end=runs.last(fitted, time, NOT_A_TIME),
        monitor_start=runs.first(monitored, time, NOT_A_TIME),
        monitor_end=runs.last(monitored, time, NOT_A_TIME),
        latest=runs.last(counted, time, NOT_A_TIME),
        why=series["model"].map(why) + series.get("why", ""),
        reason=np.where((reason == "") & (n == 0), "no count in the baseline", reason),
    )
    note, sid = rows["note"].array, rows["sid"].to_numpy()
    left_out = (role == EXCLUDED) & ~note.categories.isin([BEFORE, OUTSIDE, PROVISIONAL])[note.codes]
    first, last = consecutive(left_out, sid, note.codes)
    spans = {"start": time[first], "end": time[last], "periods": last - first + 1, "reason": note.take(first)}
    return {"series": described, "exclusions": pd.DataFrame({"sid": sid[first], **spans})}


def _why(settings: Mortality, model: str) -> str:
    if not model:
        return ""
    given = settings.baseline
    chosen = f"{model} is {'the default for this frequency' if settings.model == 'auto' else 'set in the config'}. "
    if left_to_the_data(settings, model):
        return chosen
    if given.start:
        return chosen + "The baseline is as given."
    if given.years:
        return chosen + f"The baseline is {'' if given.end else 'the last '}{given.years} years, as given."
    return chosen + "The baseline is this model's usual history."
