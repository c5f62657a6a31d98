"""From the windows in a config to each series' own periods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from exceedance.config.base import Window
from exceedance.config.mortality import LAG, Mortality
from exceedance.config.mortality_models import MODELS
from exceedance.core import periods
from exceedance.core.errors import InputError
from exceedance.core.tables import Tables
from exceedance.core.windows import check_apart, check_order, inside, periods_touched

#: A period number beyond any date.
FAR = 10**9
#: How many years are looked at when the start is left to the data: enough to leave a full baseline after shocks.
YEARLY_LOOKED_BACK = 30
SEASONAL_LOOKED_BACK = 14
YEARS_IN = {"day": 1 / 365.25, "week": 7 / 365.25, "month": 1 / 12, "year": 1.0}


@dataclass(frozen=True)
class Clock:
    """Series of one frequency. `offset` is how many days into its period each one's file puts the date."""

    frequency: str
    calendar: str
    offset: np.ndarray

    def first_day(self, numbers: np.ndarray) -> np.ndarray:
        return periods.first_day(numbers, self.frequency, self.calendar).astype("datetime64[s]")

    def last_day(self, numbers: np.ndarray) -> np.ndarray:
        return self.first_day(numbers + 1) - np.timedelta64(1, "D")

    def date(self, numbers: np.ndarray) -> np.ndarray:
        return np.minimum(self.first_day(numbers) + self.offset.astype("timedelta64[D]"), self.last_day(numbers))

    def bounds(self, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The first and last period whose date is in the window. An open end is far away."""
        first = np.full(len(self.offset), -FAR)
        last = np.full(len(self.offset), FAR)
        if window.start:
            day = periods.span(window.start, self.frequency, self.calendar)[0]
            number = periods.period_of(day, self.frequency, self.calendar)
            first = number + (self.date(number) < day)
        if window.end:
            day = periods.span(window.end, self.frequency, self.calendar)[1]
            number = periods.period_of(day, self.frequency, self.calendar)
            last = number - (self.date(number) > day)
        return first, last

    def years_before(self, numbers: np.ndarray, years: int) -> np.ndarray:
        """The same period of an earlier year."""
        year, place = periods.year_and_place(numbers, self.frequency, self.calendar)
        return periods.first_period(year - years, self.frequency, self.calendar) + place - 1


class Schedule(NamedTuple):
    """Period numbers, one per series, with both ends included."""

    baseline_start: np.ndarray
    baseline_end: np.ndarray
    monitor_start: np.ndarray
    monitor_end: np.ndarray


def schedule(settings: Mortality, clock: Clock, latest: np.ndarray) -> Schedule:
    """`latest` is each series' last period with a count."""
    baseline = settings.baseline
    model = MODELS[settings.chosen_model]
    (start, end) = clock.bounds(baseline)
    (monitor_start, monitor_end) = clock.bounds(settings.monitor)
    if not baseline.end:
        lag = _periods_in(baseline.lag, clock.frequency) if baseline.lag else None
        latest = np.minimum(latest, monitor_end)
        if settings.monitor.start:
            end = monitor_start - 1 - (lag or 0)
        elif (lag := model.lag if lag is None else lag) is not None:
            end = latest - lag
        else:
            end = clock.years_before(latest + 1, 1) - 1
    if not baseline.start and (history := (baseline.years, 0) if baseline.years else model.history):
        # A window that ends in the future is counted back from the data.
        start = clock.years_before(np.minimum(end, latest if baseline.end else FAR) + 1, history[0]) - history[1]
    elif not baseline.start:
        start = clock.years_before(
            np.minimum(end, latest) + 1, YEARLY_LOOKED_BACK if clock.frequency == "yearly" else SEASONAL_LOOKED_BACK
        )
    return Schedule(start, end, monitor_start if settings.monitor.start else end + 1, monitor_end)


def left_to_the_data(settings: Mortality) -> bool:
    """Whether nothing says where the baseline starts."""
    return not (settings.baseline.start or settings.baseline.years or settings.traits.history)


def sets_shocks_aside(settings: Mortality) -> bool:
    """A window with both ends, and a published procedure's own history, are not searched."""
    given = settings.baseline
    return not (settings.traits.history or (given.end and (given.start or given.years)))


def _periods_in(lag: str, frequency: str) -> int:
    count, unit = LAG.findall(lag)[0]
    if not unit or not int(count):
        return int(count)
    return max(round(int(count) * YEARS_IN[unit] * periods.PER_YEAR[frequency]), 1)


def frequency_fault(model: str, frequency: str) -> str:
    """Why the model cannot take series of this frequency, or ""."""
    wanted = MODELS[model].frequencies
    return "" if frequency in wanted else f"{model} needs {' or '.join(wanted)} counts, not {frequency} ones"


def check_windows(tables: Tables, settings: Mortality) -> None:
    """Refuse windows or a model that cannot work for any series of the analysis."""
    series = tables["series"]
    observations = tables["observations"]
    frequencies = sorted(set(series["frequency"]) & set(periods.PER_YEAR))
    for frequency in frequencies:
        if fault := settings.method_fault(frequency):
            raise InputError(f"For {frequency} counts, {fault}.")
        if settings.prior and frequency != "yearly":
            raise InputError(f"prior needs yearly counts, and there are {frequency} ones.\nRemove prior.")
    if frequencies and all(faults := [frequency_fault(settings.chosen_model, each) for each in frequencies]):
        others = [name for name, model in MODELS.items() if frequencies[0] in model.frequencies]
        raise InputError(f"The model {faults[0]}.\nUse one of these: {', '.join(others)}.")

    settled = observations["value"].notna().to_numpy() & ~observations["provisional"].to_numpy()
    every_time = observations["time"].to_numpy()
    times = np.sort(pd.unique(every_time if settled.all() else every_time[settled]))
    if not any([_has_baseline(settings, times, frequency) for frequency in frequencies] or [True]):
        covered = " to ".join(np.datetime_as_string([every_time.min(), every_time.max()], "D"))
        raise InputError(
            "The baseline is empty: it holds no count that is not missing, provisional or excluded. The data runs "
            f"from {covered}.\nCorrect baseline, or monitor.start, so that some of the data comes before the monitored "
            "period."
        )


def _has_baseline(settings: Mortality, times: np.ndarray, frequency: str) -> bool:
    baseline = settings.baseline
    scale = (frequency, settings.calendar)
    check_apart(baseline, settings.monitor, times, *scale)
    named: dict[str, Sequence[Window]] = {
        "baseline.exclude": baseline.exclude,
        "baseline.shocks": baseline.shocks,
        "baseline.keep": baseline.keep,
        "totals": settings.totals or [],
    }
    for name, windows in named.items():
        for window in windows:
            check_order(f"A window in {name}", window, times, *scale)
    usable = inside(baseline, times, *scale)
    if settings.monitor.start and not baseline.end:
        usable &= ~inside(Window(start=settings.monitor.start), times, *scale)
    for exclusion in baseline.exclude:
        usable &= ~periods_touched(exclusion, periods.period_of(times, *scale), *scale)
    return bool(usable.any())
