"""The terms of the regression models, and the scale that they are fitted on."""

import numpy as np

from exceedance.mortality.observations.panel import PER, Panel, PeriodGrid, last_true
from exceedance.stats.glm import DesignMatrix
from exceedance.stats.least_squares import FLAT

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
#: A trend can be told from the season after this many years, and a season can be fitted from this share of one.
TREND_YEARS = 1.9
SEASON_SHARE = 0.9
UNEVEN = ("monthly", "quarterly")
NO_DEATHS = "the baseline is all zeros"
#: One baseline count at a time of year gives it a leverage of at most 1. Far over that, it is extrapolated.
MOST_SEASONAL_LEVERAGE = 2
#: Lets a season that no count informs be solved for, with a vast leverage.
RIDGE = 1e-6


def harmonic_terms(time: np.ndarray, harmonics: int) -> dict[str, np.ndarray]:
    """Sines and cosines of a time in years."""
    return {
        f"{wave.__name__} {k}": wave(2 * np.pi * k * time) for k in range(1, harmonics + 1) for wave in (np.sin, np.cos)
    }


def seasonal_terms(grid: PeriodGrid, season: bool) -> dict[str, np.ndarray]:
    """Two harmonics, or as many as the periods can show; for daily counts also the weekday, against Monday."""
    terms = harmonic_terms(grid.time, {"yearly": 0, "quarterly": 1}.get(grid.frequency, 2)) if season else {}
    if grid.frequency == "quarterly" and season:
        terms["half-year"] = (-1.0) ** grid.places
    if grid.frequency == "daily":
        weekday = (grid.numbers + 3) % 7
        terms |= {name: (weekday == day).astype(float) for day, name in enumerate(WEEKDAYS) if day}
    return terms


def unseen_seasons(design: np.ndarray, used: np.ndarray) -> np.ndarray:
    """The periods at a time of year that the `used` counts say too little of.

    The design's second column is the slope.
    """
    seasonal = DesignMatrix(np.delete(design, 1, axis=1))
    information = seasonal.information(used.astype(float)).T + RIDGE * np.eye(seasonal.size)
    return seasonal.variance(np.linalg.inv(information)) > MOST_SEASONAL_LEVERAGE


def years(grid: PeriodGrid) -> np.ndarray:
    """The time axis, in years of the calendar."""
    return grid.years.astype(float) if grid.frequency == "yearly" else 1970 + grid.time


def exposure(panel: Panel, by_days: bool = True) -> np.ndarray:
    """Deaths over their rate: the population in 100,000s, times the length of a month or quarter over its average."""
    people = np.ones(panel.counts.shape) if panel.population is None else panel.population / PER
    uneven = by_days and panel.grid.frequency in UNEVEN
    return people * (panel.grid.days * panel.grid.per_year / 365.25) if uneven else people


def years_spanned(panel: Panel) -> np.ndarray:
    """The years from the start of each series' baseline to its end."""
    return (last_true(panel.baseline) - panel.baseline.argmax(1) + 1) / panel.grid.per_year


def too_short(n: np.ndarray, needed: np.ndarray | float) -> np.ndarray:
    """A reason for each series with fewer baseline values than needed, and "" for the others."""
    needed = np.broadcast_to(np.ceil(needed), n.shape)
    reasons = np.full(len(n), "", dtype=object)
    for i in np.flatnonzero(n < needed):
        reasons[i] = f"too short: {n[i]} baseline values, and the model needs {needed[i]:.0f}"
    return reasons


def without_deaths(counts: np.ndarray, mask: np.ndarray, needed: np.ndarray | float) -> np.ndarray:
    """As `unusable`, for a model that knows what chance adds to a constant count."""
    reasons = too_short(mask.sum(1), needed)
    reasons[(reasons == "") & (counts.max(1, where=mask, initial=0) == 0)] = NO_DEATHS
    return reasons


def unusable(counts: np.ndarray, mask: np.ndarray, needed: np.ndarray | float) -> np.ndarray:
    """Why the masked counts cannot be fitted, or ""."""
    reasons = without_deaths(counts, mask, needed)
    least = counts.min(1, where=mask, initial=np.inf)
    most = counts.max(1, where=mask, initial=0)
    reasons[(reasons == "") & (least == most)] = "the baseline is constant"
    return reasons


def refuse_constant(
    reasons: np.ndarray, variance: np.ndarray, values: np.ndarray, mask: np.ndarray, why: str
) -> np.ndarray:
    """Give a reason to each series whose variance is only rounding error. Return the variance, NaN with any reason."""
    reasons[(reasons == "") & (variance <= (FLAT * values.max(1, where=mask, initial=0)) ** 2)] = why
    return np.where(reasons == "", variance, np.nan)
