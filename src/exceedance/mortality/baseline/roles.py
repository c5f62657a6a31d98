"""Give every period of every series a row and a role, and say why a period is left out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from exceedance.config.base import Window
from exceedance.config.mortality import Mortality
from exceedance.config.mortality_models import MODELS
from exceedance.core import periods
from exceedance.core.tables import Tables
from exceedance.core.windows import ROLES, periods_touched
from exceedance.mortality.baseline.holidays import holiday_factors
from exceedance.mortality.baseline.notes import BEFORE, BY_CALENDAR, FOUND, OUTSIDE, PROVISIONAL, UNREPORTED
from exceedance.mortality.baseline.schedule import FAR, Clock, frequency_fault, schedule, sets_shocks_aside
from exceedance.mortality.baseline.selection import select
from exceedance.mortality.models.terms import TREND_YEARS
from exceedance.mortality.observations.delay import LONGEST_DELAY
from exceedance.mortality.observations.panel import batches
from exceedance.mortality.observations.stretches import NOT_A_TIME, Runs, by_frequency

BASELINE = ROLES.index("baseline")
EXCLUDED = ROLES.index("excluded")
MONITORED = ROLES.index("monitored")
PREDICTED = ROLES.index("predicted")
#: Limits further ahead than this would say nothing.
MOST_YEARS_AHEAD = 5
#: No forecast of the weather reaches further.
FORECAST_DAYS = 28
#: A series was not yet reported where it opens with zeros, and then averages this many deaths over so many periods.
#: Chance then gives a zero once in 20,000 periods.
REPORTED_MEAN = 10
REPORTED_PERIODS = 8
#: Publishers call counts provisional for years. Only the newest can still be short of many deaths.
INCOMPLETE_YEARS = 0.25


def baseline(block: Tables, settings: Mortality) -> Tables:
    """The baseline step."""
    series, observations = _number_periods(block["series"], block["observations"], settings)
    observations = _with_gaps(series, observations, settings)
    series, observations = _with_roles(series, observations, settings)
    block = block | {"series": series, "observations": observations}
    if settings.holidays:
        block = _with_holidays(block, settings)
    block = select(block, settings)
    return block | {"series": _with_monitored_periods(series, block["observations"])}


def _frequencies(series: pd.DataFrame) -> dict[str, np.ndarray]:
    """Which series have each frequency."""
    frequency = series["frequency"].to_numpy(dtype=object)
    return {each: frequency == each for each in periods.PER_YEAR if each in frequency}


def _number_periods(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Number the periods, and name each series' model and how far into a period its dates lie."""
    runs = Runs.of(series, rows)
    days = rows["time"].to_numpy().astype("datetime64[D]")
    number, into = np.zeros((2, len(rows)), dtype=np.int64)
    model = np.full(len(series), "", dtype=object)
    reason = series["reason"].to_numpy(dtype=object, copy=True)
    for frequency, alike in _frequencies(series).items():
        at = slice(None) if alike.all() else runs.each(alike)
        number[at] = periods.period_of(days[at], frequency, settings.calendar)
        into[at] = (days[at] - periods.first_day(number[at], frequency, settings.calendar)).astype(np.int64)
        model[alike] = settings.chosen_model
        reason[alike & (reason == "")] = frequency_fault(settings.chosen_model, frequency)
    reason[(model == "") & (reason == "")] = "its dates have no regular spacing"
    series = series.assign(model=model, reason=reason, offset=runs.reduce(np.maximum, into, 0))
    return series, rows.assign(period=number)


def _with_gaps(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> pd.DataFrame:
    """Add a row with no count for each absent period inside a series, or ahead of it. It keeps the last population."""
    runs = Runs.of(series, rows)
    number = rows["period"].to_numpy()
    repeats = np.diff(number, append=0)
    last_rows = runs.stops[runs.sizes > 0] - 1
    repeats[last_rows] = 1 + _periods_ahead(series[runs.sizes > 0], number[last_rows], settings)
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
    number = filled["period"] + ahead
    time = np.array(filled["time"])
    gaps = np.flatnonzero(ahead)
    owner = filled["sid"][gaps] - series["sid"].iloc[0]
    for frequency, alike in _frequencies(series).items():
        at = gaps[alike[owner]]
        offset = series["offset"].to_numpy()[owner[alike[owner]]]
        time[at] = Clock(frequency, settings.calendar, offset).date(number[at])
    return pd.DataFrame(filled | {"period": number, "time": time}, copy=False)


def _periods_ahead(series: pd.DataFrame, last: np.ndarray, settings: Mortality) -> np.ndarray:
    """How far `monitor.end`, or a forecast of the temperature, lies beyond each series' last row."""
    ahead = np.zeros(len(series), dtype=int)
    for frequency, alike in _frequencies(series).items() if settings.monitor.end else ():
        end = Clock(frequency, settings.calendar, series["offset"].to_numpy()[alike]).bounds(settings.monitor)[1]
        ahead[alike] = np.clip(end - last[alike], 0, round(MOST_YEARS_AHEAD * periods.PER_YEAR[frequency]))
    for frequency, alike in _frequencies(series).items() if settings.has_temperature else ():
        until = series["exposed_until"].fillna(pd.Timestamp(0)).to_numpy("datetime64[D]")[alike]
        end = periods.period_of(until - periods.to_deciding_day(frequency), frequency, settings.calendar)
        most = round(FORECAST_DAYS * periods.PER_YEAR[frequency] / 365.25)
        ahead[alike] = np.maximum(ahead[alike], np.minimum(end - last[alike], most))
    return ahead


def _with_holidays(block: Tables, settings: Mortality) -> Tables:
    factors = np.ones(len(block["observations"]))
    for batch in batches(block, settings):
        factors[batch.rows] = batch.gather(holiday_factors(batch.panel, settings.holidays))
    return block | {"observations": block["observations"].assign(holiday_factor=factors)}


def _with_roles(series: pd.DataFrame, rows: pd.DataFrame, settings: Mortality) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The series, marked where a known shock had to be kept, and the rows with their roles."""
    runs = Runs.of(series, rows)
    number = rows["period"].to_numpy()
    counted = rows["value"].notna().to_numpy()
    latest = runs.last(counted, number, 0)
    bounds = np.full((4, len(series)), -FAR)
    for frequency, alike in _frequencies(series).items():
        clock = Clock(frequency, settings.calendar, series["offset"].to_numpy()[alike])
        bounds[:, alike] = schedule(settings, clock, latest[alike])
    start, end, monitor_start, monitor_end = map(runs.each, bounds)
    monitored = (number >= monitor_start) & (number <= monitor_end)
    windowed = (number >= start) & (number <= end)

    per_year = series["frequency"].map(periods.PER_YEAR).to_numpy(float)
    incomplete = rows["provisional"].to_numpy()
    if incomplete.any():
        years = LONGEST_DELAY if settings.has_delay else INCOMPLETE_YEARS
        newest = np.maximum(np.round(years * per_year), max(settings.provisional, 2))
        incomplete = incomplete & (number > runs.each(latest - newest))

    given = settings.baseline
    exclusion = _first_window(series, rows, given.exclude, settings)
    shock = _first_window(series, rows, given.shocks, settings)
    is_kept = _first_window(series, rows, given.keep, settings) >= 0
    in_shock = (shock >= 0) & ~is_kept
    unreported = _leading_zeros(runs, rows["value"].to_numpy(), windowed)
    usable = windowed & counted & ~incomplete & (exclusion < 0) & ~unreported
    needed = np.where(per_year == 1, MODELS[settings.chosen_model].fewest_yearly, TREND_YEARS * per_year)
    shock_kept = (runs.count(usable & ~in_shock) < needed) & (runs.count(usable & in_shock) > 0)
    in_shock &= ~runs.each(shock_kept)

    held_out = (exclusion >= 0) | in_shock | incomplete | unreported
    role = np.select([monitored, windowed & ~held_out], [MONITORED, BASELINE], EXCLUDED).astype(np.int8)
    if settings.monitor.end or settings.has_temperature:
        role[monitored & (number > runs.each(latest))] = PREDICTED
    why = {BEFORE: number < start, OUTSIDE: ~windowed}
    for prefix, spans, index in (("", given.exclude, exclusion), (BY_CALENDAR, given.shocks, shock)):
        for place, span in enumerate(spans):
            hit = (index == place) & (in_shock if prefix else True)
            why[prefix + span.reason] = why.get(prefix + span.reason, False) | hit
    why[PROVISIONAL] = incomplete
    why[UNREPORTED] = unreported
    notes = list(dict.fromkeys([*FOUND, *why]))
    note = np.select(list(why.values()), np.array([notes.index(each) for each in why], dtype=np.int16), 0)
    note[monitored] = 0
    rows = rows.assign(
        role=pd.Categorical.from_codes(role, ROLES, validate=False),
        note=pd.Categorical.from_codes(note, notes, validate=False),
        held_out=held_out,
        searched=~is_kept & sets_shocks_aside(settings),
        incomplete=incomplete,
        unfinished=incomplete & rows.get("uncorrected", np.True_),
    )
    return series.assign(shock_kept=shock_kept), rows


def _leading_zeros(runs: Runs, counts: np.ndarray, windowed: np.ndarray) -> np.ndarray:
    """The rows before reporting began. Where the first deaths come only after the baseline, they are news."""
    opens_with_zero = runs.first(~np.isnan(counts), counts, np.nan) == 0
    if not opens_with_zero.any():
        return np.zeros(len(counts), dtype=bool)
    row = np.arange(len(counts))
    first_death = runs.each(runs.first(counts > 0, row, -1))
    is_opening = (row >= first_death) & (row < first_death + REPORTED_PERIODS) & windowed
    is_reported = runs.count(is_opening & (counts > 0)) == REPORTED_PERIODS
    is_reported &= runs.reduce(np.add, np.where(is_opening, counts, 0), 0.0) >= REPORTED_MEAN * REPORTED_PERIODS
    return runs.each(opens_with_zero & is_reported) & (row < first_death)


def _first_window(
    series: pd.DataFrame, rows: pd.DataFrame, windows: Sequence[Window], settings: Mortality
) -> np.ndarray:
    """The place in the list of the first window that touches each row, or -1."""
    place = np.full(len(rows), -1, dtype=np.int16)
    for frequency, at in by_frequency(series, rows) if windows else ():
        number = rows["period"].to_numpy()[at]
        numbers = np.arange(number.min(), number.max() + 1)
        hits = [periods_touched(window, numbers, frequency, settings.calendar) for window in windows]
        place[at] = np.select(hits, np.arange(len(windows), dtype=np.int16), -1)[number - numbers[0]]
    return place


def _with_monitored_periods(series: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The series, with the ends of what is monitored, and a reason where there is nothing to fit."""
    runs = Runs.of(series, rows)
    time = rows["time"].to_numpy()
    role = rows["role"].cat.codes.to_numpy()
    counted = rows["value"].notna().to_numpy()
    is_empty = runs.count(counted & (role == BASELINE)) == 0
    reason = series["reason"].to_numpy(dtype=object)
    return series.assign(
        monitor_start=runs.first(role == MONITORED, time, NOT_A_TIME),
        monitor_end=runs.last(role == MONITORED, time, NOT_A_TIME),
        latest=runs.last(counted, time, NOT_A_TIME),
        reason=np.where((reason == "") & is_empty, "no count in the baseline", reason),
    )
