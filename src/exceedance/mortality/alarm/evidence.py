"""Each series' own evidence of a spike or a sustained rise, under any model."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import special

from exceedance.mortality.models.forecast import Forecast
from exceedance.mortality.observations.panel import Panel, extent
from exceedance.stats.groups import ratio
from exceedance.stats.scan import FEW_DEATHS, Errors, Window, scan
from exceedance.stats.serial import dependence

#: For each frequency, the windows' lengths in periods, and their relative shares of the chance of a false alarm. A long
#: window's false alarms come in runs, so it gets more for the same number of false episodes.
SHARES: dict[str, dict[int, float]] = {
    "daily": {1: 1, 2: 1, 4: 1, 7: 1.5, 14: 1.5, 28: 2, 56: 2.5, 91: 4, 182: 6},
    "weekly": {1: 2, 2: 1.5, 4: 2.5, 8: 3, 13: 5, 19: 4, 26: 6},
    "monthly": {1: 1, 2: 1, 3: 1.5, 6: 2},
    "quarterly": {1: 1, 2: 1},
}
#: A rise within this many days is a spike. Any longer window is a long one.
SPIKE_DAYS = 15
#: Long windows overlap, and so mostly err together. By simulation, each can have this much more than its share.
OVERLAP = 1.6
#: A yearly variance rests on few counts, so the far tail is less certain.
YEARLY_DF = 40
#: An average of a few small counts can be 0. The alarm expects at least this share of the whole baseline's average.
LEAST_SHARE = 0.9
#: A count with a lower z-score, which chance gives once in a million, lacks deaths that were not reported in time.
COLLAPSED_Z = -4.75


@cache
def windows_for(frequency: str, per_year: float) -> list[Window]:
    """The spans of periods over which an alarm looks for an excess, each with its share of the budget."""
    if frequency == "yearly":
        return [Window(1, 1.0, is_long=False, df=YEARLY_DF)]
    shares = SHARES[frequency]
    windows = []
    for periods, share in shares.items():
        is_long = periods > 1 and periods * 365.25 / per_year > SPIKE_DAYS
        windows.append(Window(periods, share / sum(shares.values()) * (OVERLAP if is_long else 1), is_long))
    return windows


def evidence(
    panel: Panel, forecast: Forecast, judged: np.ndarray, tail: float, sign: int = 1, looks_back: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """`alarm_p` for each cell that is `judged`, and the number of periods that it rests on.

    With `looks_back`, a window may start before the monitored period.
    """
    windows = windows_for(panel.grid.frequency, panel.grid.per_year)
    before_monitoring = panel.monitored.argmax(1)[:, None] - np.arange(judged.shape[1])
    used = judged | (looks_back & (before_monitoring > 0) & (before_monitoring < windows[-1].periods))
    part = extent(used)
    forecast = with_errors(panel, forecast, tail)
    errors = forecast.errors
    assert errors
    errors = replace(errors, **{name: getattr(errors, name)[:, part] for name in ("total", "lasting", "level")})
    counts = panel.counts[:, part]
    expected = forecast.expected[:, part]
    counts, z = _less_deaths_reported_late(counts, expected, np.where(used, forecast.z, np.nan)[:, part])
    chance = np.full(judged.shape, np.nan)
    length = np.ones(judged.shape, dtype=np.int16)
    chance[:, part], length[:, part] = scan(counts, expected, z, errors, windows, sign)
    return np.where(judged, chance, np.nan), length


def _less_deaths_reported_late(
    counts: np.ndarray, expected: np.ndarray, z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The counts and z-scores, with the shortfall of a collapsed period taken off the excess of the next."""
    series, period = np.nonzero((z[:, :-1] < COLLAPSED_Z) & (z[:, 1:] > 0))
    if not len(series):
        return counts, z
    before = (series, period)
    after = (series, period + 1)
    excess = counts[after] - expected[after]
    left = np.maximum(excess - (expected[before] - counts[before]), 0)
    counts = counts.copy()
    counts[after] = expected[after] + left
    # What is left has the scatter of two periods.
    z[after] *= np.nan_to_num(ratio(left, excess)) / np.sqrt(2)
    return counts, z


def with_errors(panel: Panel, forecast: Forecast, tail: float) -> Forecast:
    """A model that does not state its errors gets them from its limits, and from its baseline's z-scores."""
    if forecast.errors:
        return forecast
    reach = -special.ndtri(tail) or 1
    average = ratio(panel.counts.sum(1, where=panel.baseline) + 0.5, panel.baseline.sum(1))[:, None]
    expected = np.maximum(forecast.expected, np.fmin(LEAST_SHARE * average, FEW_DEATHS))
    level = np.nan_to_num((forecast.mean_upper - forecast.mean_lower) / (2 * reach))
    residuals = np.where(panel.baseline, panel.counts - forecast.expected, np.nan)
    fitted = ~np.isnan(residuals)
    dispersion = ratio((residuals**2).sum(1, where=fitted), expected.sum(1, where=fitted))[:, None]
    from_limits = (forecast.upper - forecast.expected) / reach
    own = np.sqrt(np.fmax(np.where(np.isnan(dispersion), from_limits**2, dispersion * expected), expected))

    z = np.where(panel.baseline, forecast.z, np.nan)
    serial = dependence(z, panel.grid.years, panel.grid.per_year, fitted=2, tail=tail)
    # Whole years that run high or low are, within a window, one more doubt about the level.
    level_variance = level**2 * serial.inflation[:, None] + serial.yearly[:, None] * own**2
    total = np.sqrt(own**2 + level**2)
    lasting = own * np.sqrt(serial.share)[:, None]
    errors = Errors(total, lasting, np.minimum(np.sqrt(level_variance), total), serial.decay)
    return replace(forecast, expected=expected, errors=errors)
