"""Fit the trend, the season and the variation of an ordinary year, each in turn."""

from dataclasses import dataclass

import numpy as np

from exceedance.mortality.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.calibrated.layout import Layout
from exceedance.mortality.calibrated.season import first_wave, fit_season
from exceedance.mortality.calibrated.variation import Variation, own_variation, usual_variation
from exceedance.mortality.panel import Panel
from exceedance.stats.local_linear_trend import smoothed

TINY = 1e-12
#: A trend may wander at any of these multiples of the usual pace. One brisk pace serves for a first look.
PACES = (0.5, 1, 2)
BRISK = 1
#: Before the season is known, it makes a quarter differ from the trend by about this much.
ROUGH_SD = 0.1
#: The years of counts after which those that follow a gap, and the newest ones, have their full say in the trend.
AFTER_GAP_YEARS = 1.5
NEWEST_YEARS = 0.25


@dataclass(frozen=True)
class Ordinary:
    """Arrays are series x period, and variances are those of logarithms."""

    layout: Layout
    #: The exposure times the season, and the trend that multiplies it.
    pattern: np.ndarray
    trend: np.ndarray
    variation: Variation
    trend_variance: np.ndarray | float = 0.0
    season_variance: np.ndarray | float = 0.0

    @property
    def expected(self) -> np.ndarray:
        return self.pattern * self.trend


def fit_ordinary(panel: Panel, constants: Constants = CHOSEN) -> Ordinary:
    layout = Layout(panel.grid)
    used = panel.baseline * (1.0 if panel.weight is None else panel.weight)
    counts = np.where(panel.baseline, panel.counts, 0)
    deaths = counts * used
    size = exposure(panel)
    settling = _settling(layout, used)
    by_slot = layout.by_slot(deaths)
    n = layout.by_slot(used)
    by_step = layout.by_step(deaths) + 0.5
    exposed = layout.by_step(size * used)
    rough_level = np.log(by_step / np.maximum(exposed, TINY))
    rough_precision = (exposed > 0) / (1 / by_step + ROUGH_SD**2)
    level = smoothed(rough_level, rough_precision * settling, layout.step_years, constants.pace(BRISK)).averaged()[0]
    trend = np.exp(layout.from_steps(level))

    def season(trend: np.ndarray, known: Variation | None) -> tuple[Ordinary, np.ndarray]:
        flat = np.maximum(layout.by_slot(size * trend * used), TINY)
        logs = log_ratio(by_slot, flat) * (n > 0)
        wave = first_wave(layout, logs, by_slot.sum(1))
        variation = known or usual_variation(layout, wave, constants)
        long_run = variation.of_mean(panel.grid.per_year) * panel.grid.per_year
        precision = (n > 0) / (1 / flat + variation.extra * long_run / np.maximum(n, 1))
        shape, variance = fit_season(layout, logs, precision, wave)
        pattern = size * layout.from_slots(np.exp(shape))
        chance = np.maximum(n, 1) / np.maximum(flat * np.exp(shape), 1e-6)
        return Ordinary(layout, pattern, trend, variation, season_variance=layout.from_slots(variance)), chance

    def retrended(fit: Ordinary, level: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        departure, precision = departures(fit, counts, used)
        return smoothed(level + departure, precision * settling, layout.step_years, constants.pace(*PACES)).averaged()

    first, chance = season(trend, None)
    level = retrended(first, level)[0]
    trend = np.exp(layout.from_steps(level))
    expected = first.pattern * trend
    residuals = (counts / expected - 1) * np.sqrt(used)
    variation = own_variation(layout, first.variation, residuals, deaths / expected**2, n, chance, constants.weight)
    second = season(trend, variation)[0]
    level, variance = retrended(second, level)
    trend = np.exp(layout.from_steps(level))
    return Ordinary(layout, second.pattern, trend, variation, layout.from_steps(variance), second.season_variance)


def _settling(layout: Layout, used: np.ndarray) -> np.ndarray:
    """A factor on each step's precision, so that a few weeks cannot swing the trend.

    After a gap of g years the trend is very uncertain. What follows it counts for s^g, where s is the share of
    AFTER_GAP_YEARS that has followed. The newest step counts in proportion to its length, as it may be the start of a
    shock.
    """
    years = layout.by_step(used) / layout.grid.per_year
    from_here_on = years[:, ::-1].cumsum(1)[:, ::-1]
    following = from_here_on - years
    is_inside = (years.cumsum(1) > years) & (following > TINY)
    gap = np.maximum(layout.step_years - years, 0) * is_inside
    share = np.clip(following / AFTER_GAP_YEARS, TINY, 1)
    return np.minimum(from_here_on / NEWEST_YEARS, 1) * np.cumprod(share**gap, axis=1)


def exposure(panel: Panel) -> np.ndarray:
    """Days times people, and for daily counts the weekday's factor. It is positive even where nothing is known."""
    size = np.broadcast_to(panel.grid.days, panel.counts.shape)
    if panel.population is not None:
        # Relative to its first value, so that the unit of the population does not matter.
        first = np.take_along_axis(panel.population, panel.baseline.argmax(1)[:, None], axis=1)
        size = size * np.nan_to_num(panel.population / first, nan=1)
    if panel.grid.frequency != "daily":
        return size
    weekdays = np.eye(7)[panel.grid.numbers % 7]
    deaths, exposed = (np.where(panel.baseline, each, 0) @ weekdays for each in (panel.counts, size))
    even = exposed * (deaths.sum(1) / np.maximum(exposed.sum(1), TINY))[:, None]
    real = np.maximum(((deaths - even) ** 2 / np.maximum(even, TINY)).sum(1, keepdims=True), 6)
    # James and Stein's shrinkage: weekdays differ only as far as chance does not explain it.
    factors = 1 + (1 - 6 / real) * (deaths - even) / np.maximum(even, TINY)
    return size * (np.maximum(factors, 1e-3) @ weekdays.T)


def log_ratio(observed: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The logarithm for large counts, and the plain departure for small ones, which has no bias and allows a zero."""
    expected = np.maximum(expected, 1e-6)
    return np.clip(np.log((observed + 10) / (expected + 10)) * (1 + 10 / expected), -10, 10)


def departures(fit: Ordinary, deaths: np.ndarray, used: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each step's log departure from the fit, and its precision. Calm periods say more of the level than winter."""
    layout = fit.layout
    expected = fit.expected
    variation = fit.variation
    extra = layout.from_slots(variation.extra)
    n = layout.by_step(used)
    weight = used / (1 + 3 * expected * extra)
    weighted = weight * expected
    total = np.maximum(layout.by_step(weighted), TINY)
    plain = layout.by_step(expected * used)
    variance = layout.by_step(weight * weighted) + layout.by_step(weighted * np.sqrt(extra)) ** 2 * variation.of_mean(n)
    departure = log_ratio(layout.by_step(weight * deaths) / total * plain, plain)
    return departure * (n > 0), (n > 0) * total**2 / np.maximum(variance, TINY**2)
