"""Place times in the windows of a config. Times are dates, or event numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exceedance.config.base import NUMBER, Window
from exceedance.core import periods
from exceedance.core.errors import InputError

ROLES = ("baseline", "excluded", "monitored", "predicted")


def ends(moment: str, times: NDArray[Any], frequency: str = "daily", calendar: str = "iso") -> tuple[Any, Any]:
    """The earliest and latest time that a moment covers, on the scale of `times`."""
    if times.dtype.kind == "M":
        return periods.span(moment, frequency, calendar)
    if not NUMBER.fullmatch(moment):
        raise InputError(
            f'The config names the date "{moment}", but the data has event numbers.\nGive an event number.'
        )
    return float(moment), float(moment)


def inside(window: Window, times: NDArray[Any], frequency: str = "daily", calendar: str = "iso") -> NDArray[np.bool_]:
    """Which times lie in the window. An end that is not given is open."""
    is_inside = np.ones(times.shape, dtype=bool)
    if window.start:
        is_inside &= times >= ends(window.start, times, frequency, calendar)[0]
    if window.end:
        is_inside &= times <= ends(window.end, times, frequency, calendar)[1]
    return is_inside


def periods_touched(window: Window, numbers: NDArray[np.int64], frequency: str, calendar: str) -> NDArray[np.bool_]:
    """Which periods share a day with the window: a week that a hurricane struck midway is excluded whole."""
    first = periods.first_day(numbers, frequency, calendar)
    last = periods.first_day(numbers + 1, frequency, calendar) - periods.DAY
    return inside(Window(start=window.start), last, frequency, calendar) & inside(
        Window(end=window.end), first, frequency, calendar
    )


def check_order(
    name: str, window: Window, times: NDArray[Any], frequency: str = "daily", calendar: str = "iso"
) -> None:
    if not (window.start and window.end):
        return
    if ends(window.start, times, frequency, calendar)[0] > ends(window.end, times, frequency, calendar)[1]:
        raise InputError(f"{name} starts at {window.start}, after its end at {window.end}.\nSwap or correct them.")


def check_apart(
    baseline: Window, monitor: Window, times: NDArray[Any], frequency: str = "daily", calendar: str = "iso"
) -> None:
    """Refuse a baseline that shares a time with the monitored period."""
    check_order("baseline", baseline, times, frequency, calendar)
    check_order("monitor", monitor, times, frequency, calendar)
    if not (baseline.end and monitor.start):
        return
    if (inside(baseline, times, frequency, calendar) & inside(monitor, times, frequency, calendar)).any():
        raise InputError(
            f"The baseline, which ends at {baseline.end}, overlaps the monitored period, which starts at "
            f"{monitor.start}.\nEnd the baseline earlier or start monitor later: a value cannot be judged by itself."
        )
