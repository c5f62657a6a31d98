"""The calibrated model for yearly counts: a trend that wanders, and good and bad years about it.

The methods share one fit, and differ in the shape that they give its error.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from exceedance.mortality.models.calibrated.constants import CHOSEN, Constants
from exceedance.mortality.models.calibrated.fit import HALF_A_DEATH, log_ratio
from exceedance.mortality.models.calibrated.trend import MAX_LOG_VARIANCE, running_variance, yearly_paces
from exceedance.mortality.models.forecast import Forecast, ForecastOptions, Search
from exceedance.mortality.models.terms import without_deaths
from exceedance.mortality.observations.panel import Panel, last_true
from exceedance.stats.linear import EDGES, Line
from exceedance.stats.local_linear_trend import Drift
from exceedance.stats.robust_trend import RobustTrend, fit_robust_trend
from exceedance.stats.skewed import Skewed

FEWEST_YEARS = 3
#: With fewer errors than this to resample, the bootstrap takes the normal shape.
FEWEST_ERRORS = 6
#: A year's chance variation is judged by the counts within this many years, since its own count would bias the fit.
NEARBY_YEARS = 3
#: A quantile of the mixture is sought within this many sds, by halving the range this often.
FARTHEST_Z = 12
BISECTIONS = 30


@dataclass(frozen=True)
class _Shape:
    """The distribution of a prediction's error, in standard normal scores."""

    #: Where the lower and the upper limit lie: 2 x series x period, or what broadcasts to it.
    limits: np.ndarray
    #: Its share in each bin of EDGES, in each series' last monitored year.
    shares: np.ndarray


def forecast(panel: Panel, options: ForecastOptions, constants: Constants = CHOSEN) -> Forecast:
    reasons = without_deaths(panel.counts, panel.baseline, FEWEST_YEARS)
    people = np.ones(panel.counts.shape) if panel.population is None else panel.population
    log_rate, chance = _log_rates(panel, people)
    paces = yearly_paces(constants, has_population=_varies(people))
    precision = panel.baseline / chance
    robust = fit_robust_trend(log_rate, precision, panel.searched_baseline, 1, paces, constants.surprises)
    steps = np.arange(log_rate.shape[1])
    trend_variance = np.minimum(robust.trend.variance, MAX_LOG_VARIANCE)
    noise_variance = robust.drift.noise[:, None]

    mean = np.where((reasons == "")[:, None], np.exp(robust.trend.level) * people, np.nan)
    count = _lognormal_poisson(mean, mean**2 * (trend_variance + noise_variance))
    normal = special.ndtri(np.array(options.tails))[:, None, None]
    if options.method == "bootstrap":
        shape = _bootstrap_errors(robust, panel, options)
    elif options.method == "bayesian":
        shape = _posterior(robust, paces, mean, panel, options)
    else:
        shape = _Shape(normal, np.diff(special.ndtr(EDGES))[None])
    lower, upper = shape.limits

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        each = np.where(mask, mean, 0)
        of_trend = running_variance(robust.trend, each * np.sqrt(trend_variance), steps)
        total = _lognormal_poisson(np.cumsum(each, axis=1), of_trend + np.cumsum(each**2 * noise_variance, axis=1))
        return total.at_score(lower), total.at_score(upper)

    z = count.score(panel.counts)
    focus = np.arange(len(mean))[:, None], panel.focus[:, None]
    at_focus = replace(count, **{name: getattr(count, name)[focus] for name in ("mean", "variance", "third")})
    mean_lower, mean_upper = mean * np.exp(normal * np.sqrt(trend_variance))
    return Forecast(
        expected=mean,
        lower=count.at_score(lower),
        upper=count.at_score(upper),
        mean_lower=mean_lower,
        mean_upper=mean_upper,
        z=z * np.where(z > 0, normal[1] / upper, normal[0] / lower) if options.tails[0] < 0.5 else z,
        running_total=running_total,
        reasons=reasons,
        predictive=(at_focus.continuous(EDGES), np.broadcast_to(shape.shares, (len(mean), len(EDGES) - 1))),
        search=Search(panel.baseline * (1 - robust.in_shock), robust.jumped, robust.jump, steps),
    )


def _varies(people: np.ndarray) -> np.ndarray:
    """Which series have a population that says something. A constant one is no better than none."""
    return np.fmax.reduce(people, axis=1) > np.fmin.reduce(people, axis=1)


def _log_rates(panel: Panel, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each baseline year's log death rate, and the variance that chance gives it (equation 26 of docs/calibrated.md).

    This is the working response of a Poisson fit, about the rate in the years nearby, so that a count may be zero.
    """
    years = panel.grid.numbers
    nearby = np.abs(years[:, None] - years) <= NEARBY_YEARS
    deaths = np.where(panel.baseline, panel.counts, 0)
    exposed = np.where(panel.baseline, people, 0)
    rate = (deaths @ nearby + HALF_A_DEATH) / np.maximum(exposed @ nearby, 1e-9)
    usual = np.maximum(rate * exposed, 1e-9)
    return (np.log(rate) + log_ratio(deaths, usual)) * panel.baseline, 1 / usual


def _lognormal_poisson(mean: np.ndarray, variance_of_mean: np.ndarray) -> Skewed:
    """A Poisson count about a lognormal mean (equation 27)."""
    third = mean + 3 * variance_of_mean + 3 * variance_of_mean**2 / np.maximum(mean, 1e-12)
    return Skewed(mean, mean + variance_of_mean, third)


def _bootstrap_errors(robust: RobustTrend, panel: Panel, options: ForecastOptions) -> _Shape:
    """Bootstrap the studentised errors of the baseline's own predictions, each made from the years before it."""
    errors = robust.trend.innovations
    # The first year has nothing to be predicted from.
    used = panel.baseline & (panel.baseline.cumsum(1) > 1)
    ones = np.ones((errors.shape[1], 1))
    prediction = Line(ones, errors, used, "bootstrap", options.draws, options.streams).predict(ones[:1], options.tails)
    scores = (np.stack([prediction.lower, prediction.upper]) - prediction.expected) / prediction.error
    enough = (used.sum(1) >= FEWEST_ERRORS)[:, None] & ~np.isnan(prediction.error)
    return _Shape(
        np.where(enough, scores, special.ndtri(np.array(options.tails))[:, None, None]),
        np.where(enough, prediction.shares, np.diff(special.ndtr(EDGES))),
    )


def _posterior(robust: RobustTrend, paces: Drift, mean: np.ndarray, panel: Panel, options: ForecastOptions) -> _Shape:
    """The posterior predictive distribution of the log count: a mixture of each pace's normal one.

    The years of the baseline take the shape of its last.
    """
    states = [robust.ends]
    for year in range(1, mean.shape[1]):
        states.append(states[-1].advanced(1.0 * (year > last_true(panel.baseline)), paces))
    # Year x pace x series.
    levels = np.array([state.level for state in states])
    by_chance = 1 / np.maximum(np.nan_to_num(mean.T, nan=1), 1e-9)[:, None]
    variances = np.array([state.p11 for state in states]) + paces.noise + by_chance
    offsets = levels - (robust.belief * levels).sum(1, keepdims=True)
    scale = np.sqrt((robust.belief * (variances + offsets**2)).sum(1, keepdims=True))
    centres = offsets / scale
    sds = np.sqrt(variances) / scale

    limits = []
    for tail in options.tails:
        low, high = np.multiply.outer([-FARTHEST_Z, FARTHEST_Z], np.ones(scale.shape))
        for _ in range(BISECTIONS):
            middle = (low + high) / 2
            too_low = (robust.belief * special.ndtr((middle - centres) / sds)).sum(1, keepdims=True) < tail
            low = np.where(too_low, middle, low)
            high = np.where(too_low, high, middle)
        limits.append(low[:, 0].T)
    focus = panel.focus, slice(None), np.arange(len(mean))
    below = special.ndtr((EDGES - centres[focus][..., None]) / sds[focus][..., None])
    return _Shape(np.array(limits), np.diff((robust.belief.T[..., None] * below).sum(1)))
