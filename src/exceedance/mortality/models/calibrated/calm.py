"""The calm level: the deaths to be expected with no epidemic or heatwave. Equation numbers are those of docs/calm.md.

It is the ordinary year's trend, times a plain season, times a level that follows the calm periods as they come.
"""

import numpy as np

from exceedance.mortality.models.calibrated.fit import SMALL_SLOT, TINY, SeasonalFit, log_ratio
from exceedance.mortality.models.calibrated.trend import MAX_LOG_VARIANCE
from exceedance.mortality.models.forecast import Prediction
from exceedance.mortality.observations.panel import Panel
from exceedance.stats.robust_trend import RobustTrend
from exceedance.stats.scan import Errors
from exceedance.stats.skewed import Skewed

#: A quarter hides a heatwave, and so has no calm level.
FREQUENCIES = ("daily", "weekly", "monthly")
#: Calm periods vary as an ordinary year does at this quantile of its times of year: in spring or autumn, as a rule.
CALM_QUANTILE = 0.25
#: What stands this many sds high has no say in the calm level. It has its full say from one sd lower.
RAISED_Z = 2.5
#: Likewise for a count so low that reports are missing.
SHORT_Z = -3.5
#: A slot's departure from the wave begins to count as regular where it is this many times its sd between years.
REGULAR_Z = 3
#: The wave settles within this many rounds.
ROUNDS = 6
#: An epidemic that no single count shows is seen in a moving average with this memory, in days.
RECENT_DAYS = 14
#: Anscombe's constant, which gives the root of a small count a steady variance.
ANSCOMBE = 3 / 8


def predict_calm(
    panel: Panel,
    fit: SeasonalFit,
    robust: RobustTrend,
    is_ordinary: np.ndarray,
    is_fitted: np.ndarray,
    tails: tuple[float, float],
) -> Prediction:
    """Each period's calm level rests on the baseline, and on the counts before it."""
    variation = fit.variation
    overdispersion = np.quantile(variation.overdispersion, CALM_QUANTILE, axis=1, keepdims=True)
    log_season = _calm_season(panel, fit, is_ordinary, overdispersion)
    curve = fit.exposure * fit.trend * fit.layout.from_slots(np.exp(log_season))
    mean, level_variance = _follow_level(panel, fit, robust, curve, overdispersion[:, 0])
    mean[~is_fitted] = np.nan

    # Equation C6. With no epidemic, the only skew is that of a product.
    relative_variance = overdispersion + level_variance
    variance = mean * (1 + mean * relative_variance)
    count = Skewed(mean, variance, mean + 3 * variance * mean * relative_variance)
    lasting_sd = mean * np.sqrt(overdispersion * np.minimum(variation.correlated_share, 1))
    errors = Errors(count.sd, lasting_sd, mean * np.sqrt(level_variance), np.full(len(mean), variation.decay))
    lower, upper = (count.quantile(tail) for tail in tails)
    return Prediction(mean, lower, upper, z=count.score(panel.counts), errors=errors)


def _calm_season(panel: Panel, fit: SeasonalFit, weight: np.ndarray, overdispersion: np.ndarray) -> np.ndarray:
    """The log season of each slot: a wave, and whatever else comes back alike in every year."""
    layout = fit.layout
    periods = layout.by_slot(weight)
    exposed = fit.exposure * fit.trend
    counts = np.where(panel.baseline, panel.counts, 0)
    without_season = np.maximum(layout.by_slot(exposed * weight), TINY)
    deaths = layout.by_slot(counts * weight)
    log_ratios = log_ratio(deaths, without_season, SMALL_SLOT) * (periods > 0)
    in_a_slot = layout.grid.per_year / layout.slots
    inflation = in_a_slot * fit.variation.variance_of_mean(in_a_slot)
    variance = 1 / without_season + np.log1p(overdispersion * inflation / np.maximum(periods, 1))
    log_wave = _fit_wave(layout.phase, log_ratios, (periods > 0) / variance)

    # Equation C2. An epidemic differs from year to year. The backlog after Christmas does not, and is no event.
    pairs = layout.by_slot(counts * (counts - 1) * weight / exposed)
    between_years = pairs * without_season / np.maximum(deaths, 1) ** 2 - 1
    unevenness = np.sqrt(np.maximum(between_years, overdispersion) + variance)
    residuals = (log_ratios - log_wave) * (periods > 0)
    return log_wave + residuals * _ramp(np.abs(residuals) / unevenness - REGULAR_Z)


def _fit_wave(phase: np.ndarray, log_ratios: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """One harmonic through the slots that do not stand above it (equation C1)."""
    design = np.array([np.ones(len(phase)), np.cos(phase), np.sin(phase)])
    products = (design[:, None] * design).reshape(-1, len(phase))
    weight = precision
    for _ in range(ROUNDS):
        # Each coefficient has a prior sd of 1.
        information = (weight @ products.T).reshape(-1, 3, 3) + np.eye(3)
        coefficients = np.linalg.solve(information, ((weight * log_ratios) @ design.T)[..., None])
        log_wave = coefficients[..., 0] @ design
        weight = precision * _ramp(RAISED_Z - (log_ratios - log_wave) * np.sqrt(precision))
    return log_wave


def _follow_level(
    panel: Panel, fit: SeasonalFit, robust: RobustTrend, curve: np.ndarray, overdispersion: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A Kalman filter that heeds only calm periods. It gives each mean, and its log's variance, before the count."""
    per_year = panel.grid.per_year
    trend_variance = np.minimum(fit.layout.from_steps(robust.trend.variance), MAX_LOG_VARIANCE)
    # Equation C3. The level moves as fast as the series' own trend has, and faster where that is not known.
    yearly_drift = robust.drift.level + robust.ends.averaged(robust.belief).p22
    growth = np.diff(trend_variance, axis=1, append=trend_variance[:, -1:])
    drifts = np.maximum(growth, yearly_drift[:, None] / per_year)
    lasting_noise = overdispersion * per_year * fit.variation.variance_of_mean(per_year)[:, 0]
    kept = np.exp(-fit.layout.days / RECENT_DAYS)
    usable = ~np.isnan(panel.counts) & (True if panel.held_out is None else ~panel.held_out)
    columns = (np.ascontiguousarray(each.T) for each in (np.where(usable, panel.counts, 0), usable, curve, drifts))

    means, variances = np.empty((2, *curve.shape[::-1]))
    level = np.ones(len(curve))
    variance = trend_variance[:, 0]
    # The count and the mean of this period, and their sums over the recent ones.
    seen, expected = np.zeros((2, 2, len(curve)))
    for period, (count, is_usable, on_curve, drift) in enumerate(zip(*columns, strict=True)):
        means[period] = mean = level * on_curve
        variances[period] = variance
        for sums, newest in ((seen, count), (expected, mean * is_usable)):
            sums[0] = newest
            # With this factor, the sum varies as a Poisson count does.
            sums[1] = kept * sums[1] + (1 + kept) * newest
        # Equation C4.
        z = 2 * (np.sqrt(seen + ANSCOMBE) - np.sqrt(expected + ANSCOMBE))
        z /= np.sqrt(1 + expected * (overdispersion + variance))
        say = is_usable * _ramp(np.minimum(RAISED_Z - np.maximum(*z), z[0] - SHORT_Z))
        # Equation C5.
        gain = say * variance / (variance + lasting_noise + 1 / mean)
        level = level * (1 + gain * (count / mean - 1))
        variance = np.minimum(variance * (1 - gain) + drift, MAX_LOG_VARIANCE)
    return np.ascontiguousarray(means.T), np.ascontiguousarray(variances.T)


def _ramp(values: np.ndarray) -> np.ndarray:
    """Held between 0 and 1. A weight that fades, where a threshold would flip from one week's run to the next."""
    return np.minimum(np.maximum(values, 0), 1)
