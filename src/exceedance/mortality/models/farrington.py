"""Farrington's algorithm as improved by Noufaily and others (Statistics in Medicine 2013): a fit for each week.

Weeks whose anniversaries lie the same numbers of weeks back share a design, and are fitted as one batch.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from exceedance.mortality.models.count_fit import count_limits
from exceedance.mortality.models.forecast import Forecast, ForecastOptions
from exceedance.mortality.models.log_linear import trend_and_season
from exceedance.mortality.models.summing import running_total_limits
from exceedance.mortality.observations.panel import Panel, last_true
from exceedance.stats import counts, glm
from exceedance.stats.serial import pairs_within

YEARS = 5
HALF_WINDOW = 3
LEVELS = 10
SKIPPED = 26
OUTLIER = 2.58
TREND_YEARS = 3
FEWEST_YEARS = 2
FEWEST_DEATHS = 5
OVER_WEEKS = 4
#: The variance of a line through five yearly sums, a year on, over that of one sum.
YEAR_AHEAD = 1.1
#: Fits are made this many at a time, to stay in the processor's cache.
CHUNK = 512


def forecast(panel: Panel, options: ForecastOptions) -> Forecast:
    usable = panel.baseline | (panel.monitored if panel.held_out is None else ~panel.held_out)
    mean, dispersion, leverage = _weekly_fits(panel, np.where(usable, panel.counts, np.nan))
    limits = count_limits(options.tails)
    variance = dispersion * mean
    reach = np.exp(special.ndtri(options.tails[1]) * np.sqrt(np.minimum(dispersion * leverage, 4)))

    grid = panel.grid
    sd = np.sqrt(variance)

    def of_fit(mask: np.ndarray, part: slice) -> np.ndarray:
        each = np.where(mask, sd[:, part], 0)
        return YEAR_AHEAD / grid.per_year * (np.cumsum(each**2, axis=1) + pairs_within(each, grid.years[part]))

    errors = trend_and_season(panel, season=True)[0].errors(options.tails[0])
    recent = sliding_window_view(np.pad(np.nan_to_num(panel.counts), [(0, 0), (OVER_WEEKS - 1, 0)]), OVER_WEEKS, axis=1)
    fitted = ~np.isnan(mean)
    short = f"too short: the model needs counts from the same weeks of {FEWEST_YEARS} earlier years"
    return Forecast(
        *(mean, *limits(mean, variance), mean / reach, mean * reach),
        z=counts.score(panel.counts, mean, variance),
        running_total=running_total_limits(grid, mean, sd, errors, of_fit, limits),
        reasons=np.where(fitted.any(1) | ~panel.monitored.any(1), "", short),
        details={"dispersion": dispersion[np.arange(len(mean)), last_true(fitted)]},
        muted={
            f"no alarm with a count under {FEWEST_DEATHS} in {OVER_WEEKS} weeks": fitted
            & (recent.sum(2) < FEWEST_DEATHS)
        },
    )


def _weekly_fits(panel: Panel, history: np.ndarray) -> np.ndarray:
    """The mean, the dispersion and the variance of the log mean over the dispersion, at each monitored week."""
    fits = np.full((3, *history.shape), np.nan)
    wanted = panel.monitored if panel.ahead is None else panel.monitored | panel.ahead
    weeks = np.flatnonzero(wanted.any(0))
    patterns, which = np.unique(_anniversaries(panel.grid.first_days[weeks]), axis=0, return_inverse=True)
    for index, anchors in enumerate(patterns):
        back, level = _reference_weeks(anchors)
        design = glm.DesignMatrix(np.column_stack([level[:, None] == np.arange(LEVELS), -back / 52]))
        windows = sliding_window_view(
            np.pad(history, [(0, 0), (back[0], 0)], constant_values=np.nan), len(back), axis=1
        )
        in_year = np.abs(back[:, None] - anchors) <= HALF_WINDOW
        series, column = np.nonzero(wanted[:, weeks[which == index]])
        column = weeks[which == index][column]
        for first in range(0, len(series), CHUNK):
            at = series[first : first + CHUNK], column[first : first + CHUNK]
            fits[:, *at] = _predict_week(design, windows[at], in_year)
    return fits


def _anniversaries(days: np.ndarray) -> np.ndarray:
    """How many weeks back the same date lies in each earlier year: week x year. 29 February rolls to 1 March."""
    months = days.astype("datetime64[M]")
    earlier = (months[:, None] - np.arange(1, YEARS + 1).astype("timedelta64[Y]")).astype("datetime64[D]") + (
        days - months
    )[:, None]
    return ((days[:, None] - earlier).astype(int) + 3) // 7


def _reference_weeks(anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far back each reference week is, oldest first, and its level. The last level is that of the week itself."""
    levels = []
    for gap in np.diff(anchors, prepend=0)[::-1] - (2 * HALF_WINDOW + 1):
        lengths = gap // (LEVELS - 1) + (np.arange(LEVELS - 1) < gap % (LEVELS - 1))
        levels += [np.full(2 * HALF_WINDOW + 1, LEVELS - 1), np.arange(LEVELS - 1).repeat(lengths)]
    back = np.arange(anchors[-1] + HALF_WINDOW, SKIPPED, -1)
    return back, np.concatenate(levels)[: len(back)]


def _predict_week(design: glm.DesignMatrix, reference: np.ndarray, in_year: np.ndarray) -> np.ndarray:
    """A trend is kept only with enough years, and where it predicts no more than has been seen."""
    known = ~np.isnan(reference)
    deaths = np.where(known, reference, 0)
    weights = known.astype(float)
    years = np.count_nonzero(weights @ in_year, axis=1)
    terms = np.ones((len(deaths), design.size), dtype=bool)
    terms[:, -1] = years >= TREND_YEARS
    refitted, converged = _fit_and_reweight(design, deaths, weights, terms)
    if (again := terms[:, -1] & (~converged | (refitted[0] > deaths.max(1)))).any():
        terms[:, -1] = False
        refitted[:, again] = _fit_and_reweight(design, deaths[again], weights[again], terms[again])[0]
    return np.where((years >= FEWEST_YEARS) & (weights.sum(1) > 2 * design.size), refitted, np.nan)


def _fit_and_reweight(
    design: glm.DesignMatrix, deaths: np.ndarray, weights: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit, weigh down the weeks with a high Anscombe residual, and fit again."""
    fit = glm.poisson(design, deaths, weights, terms=terms)
    dispersion = np.maximum(glm.dispersion(fit, deaths), 1)[:, None]
    variance = dispersion * np.maximum(1 - fit.working * design.variance(fit.unscaled), 1e-12)
    # An Anscombe residual is smaller than Pearson's, so only these weeks need its costly roots.
    over = deaths - fit.mean
    at = np.nonzero(over * np.abs(over) > OUTLIER**2 * variance * fit.mean)
    anscombe = 1.5 * (np.cbrt(deaths[at] / fit.mean[at]) ** 2 - 1) * np.sqrt(fit.mean[at] / variance[at])
    lowered = weights.copy()
    lowered[at] *= np.where(anscombe > OUTLIER, anscombe**-2, 1)
    lowered *= (weights.sum(1) / np.maximum(lowered.sum(1), 1e-300))[:, None]

    fit = glm.poisson(design, deaths, lowered, terms=terms)
    own = LEVELS - 1
    mean = np.exp(np.minimum(fit.coefficients[:, own], 100))
    return np.array([mean, np.maximum(glm.dispersion(fit, deaths), 1), fit.unscaled[:, own, own]]), fit.converged
