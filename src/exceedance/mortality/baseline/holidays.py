"""Registrations that dip on public holidays and rebound after them, as a factor on each period's exposure."""

from dataclasses import replace

import numpy as np
from scipy import special

from exceedance.core.errors import InputError
from exceedance.core.periods import period_of
from exceedance.mortality.models.forecast import AnyPrediction, moved_limit
from exceedance.mortality.observations.offices import closed_days
from exceedance.mortality.observations.panel import Panel, PeriodGrid
from exceedance.stats.medians import MEDIAN_SQUARE, median

#: For each frequency, for how many periods a holiday has an effect, and how far apart comparable periods lie.
LAGS = {"weekly": 3, "daily": 8}
STRIDE = {"weekly": 1, "daily": 7}
#: Trend and season are removed by comparing each period with this many comparable ones on each side.
NEIGHBOURS = 4
#: The prior sds of a holiday's log effect: that of all holidays, and what its month or its weekday adds.
COMMON_SD = 1.0
OWN_SD = 0.05
#: A holiday's effect varies from year to year. The usual variance counts for this many affected periods.
PRIOR_PERIODS = 3
#: An ordinary period this far from its neighbours is left out, so that no holiday takes the blame for it.
OUTLYING_Z = 3


def holiday_factors(panel: Panel, holidays: list[str]) -> np.ndarray:
    """A ridge regression of the log count on the holidays, both less their local means. Series x period."""
    grid = panel.grid
    if grid.frequency not in LAGS:
        return np.ones(panel.counts.shape)
    _check_years(grid, holidays)
    closed = closed_days(tuple(holidays), int(grid.years[0]) - 1, int(grid.years[-1]) + 1)
    design, prior_sd = _design(grid, closed.holidays)
    log_count = np.log(np.where(panel.baseline, panel.counts, np.nan) + 0.5)
    departure = _less_local_mean(log_count, STRIDE[grid.frequency])
    terms = np.nan_to_num(_less_local_mean(design, STRIDE[grid.frequency]))
    used = ~np.isnan(departure)

    # A first fit leaves the noise, by its median so that an epidemic does not count. The second weighs by it.
    variance = median(departure**2, 1)[:, None] / MEDIAN_SQUARE
    weight = used * 1.0
    for _ in range(2):
        precision = weight / np.maximum(np.nan_to_num(variance), 1e-6)
        information = np.stack([(terms * each) @ terms.T for each in precision]) + np.diag(prior_sd**-2.0)
        effects = np.linalg.solve(information, ((precision * np.nan_to_num(departure)) @ terms.T)[..., None])[..., 0]
        squares = (departure - effects @ terms) ** 2
        variance = median(squares, 1)[:, None] / MEDIAN_SQUARE
        is_plain = ~design.any(0)
        weight = used * np.where(is_plain & (squares > OUTLYING_Z**2 * variance), 0.0, 1.0)
    return np.exp(effects @ design)


def allowing_for_holidays(forecast: AnyPrediction, panel: Panel, factors: np.ndarray, tail: float) -> AnyPrediction:
    """Widen the limits of the periods that holidays affect, by as much as they varied more in the baseline."""
    affected = factors != 1
    past = affected & panel.baseline & ~np.isnan(forecast.z)
    periods = past.sum(1, keepdims=True)
    squares = np.minimum(forecast.z**2, special.ndtri(tail / 10) ** 2).sum(1, where=past, keepdims=True)
    # Each recurring holiday's effect is estimated from one period a year. That hides 1/years of the baseline's
    # variance, and adds as much to a prediction's.
    years = np.maximum(panel.baseline.sum(1, keepdims=True) / panel.grid.per_year, 3)
    variance = (squares * (years + 1) / (years - 1) + PRIOR_PERIODS) / (periods + PRIOR_PERIODS)
    widening = np.where(affected, np.sqrt(np.maximum(variance, 1)), 1)

    def widened(limit: np.ndarray) -> np.ndarray:
        further = np.maximum(forecast.expected + (limit - forecast.expected) * widening, 0)
        return np.where(widening > 1, moved_limit(limit, further), limit)

    errors = forecast.errors and replace(forecast.errors, total=forecast.errors.total * widening)
    return replace(
        forecast, lower=widened(forecast.lower), upper=widened(forecast.upper), z=forecast.z / widening, errors=errors
    )


def _check_years(grid: PeriodGrid, holidays: list[str]) -> None:
    """A year with no date would be taken to have had no holiday."""
    if all(entry[:1].isdigit() for entry in holidays):
        years, periods = np.unique(grid.years, return_counts=True)
        lacking = set(years[periods >= grid.per_year / 4].tolist()) - {int(entry[:4]) for entry in holidays}
        if lacking:
            raise InputError(
                f"holidays has no date in {', '.join(map(str, sorted(lacking)))}.\n"
                "List the holidays of every year of the baseline and the monitored period, or name a place."
            )


def _design(grid: PeriodGrid, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Term x period: how many holidays lie so many periods before, in all, in each month and on each weekday."""
    place = period_of(days, grid.frequency, grid.calendar) - grid.numbers[0]
    month = days.astype("datetime64[M]").astype(int) % 12
    weekday = days.astype(int) % 7
    groups = [
        np.ones(len(days), dtype=bool),
        *(label == each for label in (month, weekday) for each in np.unique(label)),
    ]
    terms = []
    prior_sd = []
    for number, group in enumerate(groups):
        for lag in range(LAGS[grid.frequency]):
            at = place[group] + lag
            terms.append(np.bincount(at[(at >= 0) & (at < len(grid.numbers))], minlength=len(grid.numbers)))
            prior_sd.append(OWN_SD * STRIDE[grid.frequency] if number else COMMON_SD)
    return np.array(terms, dtype=float), np.array(prior_sd)


def _less_local_mean(values: np.ndarray, stride: int) -> np.ndarray:
    """NaN where any neighbour is."""
    reach = NEIGHBOURS * stride
    padded = np.pad(values, [(0, 0), (reach, reach)], constant_values=np.nan)
    total = sum(padded[:, start : start + values.shape[1]] for start in range(0, 2 * reach + 1, stride))
    return values - total / (2 * NEIGHBOURS + 1)
