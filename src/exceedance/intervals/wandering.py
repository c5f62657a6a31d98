"""A trend whose level and slope wander: the local linear trend, by the Kalman filter and smoother.

In the recursions p is the variance of (level, slope), k the gain, and r and n the smoother's score and information.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

#: The sd of a yearly slope before any value is seen, and the share of a slope that fades in a year.
FIRST_SLOPE, FADING = 0.015, 0.05


class Pace(NamedTuple):
    """The sds of a year's change in level and in yearly slope, each a column of alternatives."""

    level: np.ndarray
    slope: np.ndarray


class Prediction(NamedTuple):
    level: np.ndarray
    p11: np.ndarray
    p12: np.ndarray
    #: The years since the last step, which are 0 until a series' first value.
    elapsed: np.ndarray


def _filtered(values: np.ndarray, precision: np.ndarray, years: float, pace: Pace) -> Iterator[Prediction]:
    """Predict each step (step x series) from the earlier ones, which lie `years` apart. A gap has no precision."""
    level = (values * precision).sum(0) / np.maximum(precision.sum(0), 1e-300) + 0 * pace.level
    slope, p11, p12, p22 = 0 * level, 0 * level + 1, 0 * level, 0 * level + FIRST_SLOPE**2
    dt = np.zeros(values.shape[1])
    for value, weight in zip(values, precision, strict=True):
        kept = 1 - dt * FADING
        level, slope = level + dt * slope, slope * kept
        p11 = p11 + dt * (2 * p12 + dt * p22 + pace.level**2)
        p12, p22 = kept * (p12 + dt * p22), kept * kept * p22 + dt * pace.slope**2
        yield Prediction(level, p11, p12, dt)
        widening = 1 + p11 * weight
        step = (value - level) * weight / widening
        level, slope = level + p11 * step, slope + p12 * step
        p11, p12, p22 = p11 / widening, p12 / widening, p22 - p12 * p12 * weight / widening
        # Time stands still until the first value, so that it does not matter how early the grid starts.
        dt = np.where(weight > 0, years, dt)


def smoothed(values: np.ndarray, precision: np.ndarray, years: float, pace: Pace) -> tuple[np.ndarray, np.ndarray]:
    """The level and its variance at every step (series x step), averaged over the paces by their likelihood."""
    values, precision = np.ascontiguousarray(values.T), np.ascontiguousarray(precision.T)
    predictions = list(_filtered(values, precision, years, pace))
    levels, variances = np.empty((2, len(values), *predictions[0].level.shape))
    deviance = r1 = r2 = n11 = n12 = n22 = 0 * predictions[0].level
    for t, (level, p11, p12, dt) in reversed(list(enumerate(predictions))):
        surprise, widening = values[t] - level, 1 + p11 * precision[t]
        trust = precision[t] / widening
        deviance = deviance + np.log(widening) + surprise * surprise * trust
        left, k2 = 1 / widening, p12 * trust
        r1, carried = left * r1 - k2 * r2 + surprise * trust, left * n12 - k2 * n22
        n11, n12 = trust + left * (left * n11 - k2 * n12) - k2 * carried, carried
        levels[t] = level + p11 * r1 + p12 * r2
        variances[t] = p11 - p11 * (p11 * n11 + 2 * p12 * n12) - p12 * p12 * n22
        kept = 1 - dt * FADING
        r2, n22, n12 = kept * r2 + dt * r1, kept * kept * n22 + dt * (2 * kept * n12 + dt * n11), kept * n12 + dt * n11
    belief = np.exp((deviance.min(0) - deviance) / 2)
    belief /= belief.sum(0)
    level = (belief * levels).sum(1)
    return level.T, (belief * (np.maximum(variances, 0) + (levels - level[:, None]) ** 2)).sum(1).T


def stretch_scores(values: np.ndarray, precision: np.ndarray, years: float, pace: Pace) -> np.ndarray:
    """For every stretch of steps, the z-score of a shift in it alone: series x first step x step after the last.

    With Q the precision matrix of the values, free of any straight line, a stretch s scores s'Qy / sqrt(s'Qs).
    """
    time = np.arange(values.shape[1]) * years
    early, late = np.minimum.outer(time, time), np.maximum.outer(time, time)
    wander = pace.level**2 * early + pace.slope**2 * early**2 * (3 * late - early) / 6
    root = np.sqrt(precision)[..., None]
    q = root * np.linalg.inv(root * wander * root.mT + np.eye(len(time))) * root.mT
    line = np.column_stack([np.ones(len(time)), time])
    on_line = q @ line
    q -= on_line @ np.linalg.pinv(line.T @ on_line, hermitian=True) @ on_line.mT
    score = np.pad((q @ values[..., None])[..., 0].cumsum(1), [(0, 0), (1, 0)])
    sums = np.pad(q.cumsum(1).cumsum(2), [(0, 0), (1, 0), (1, 0)])
    own = np.einsum("sii->si", sums)
    variance = own[:, None] + own[..., None] - 2 * sums
    # A stretch that holds no value, or all of them, has only rounding error in both parts.
    return (score[:, None] - score[..., None]) / np.sqrt(
        np.abs(variance) + 1e-9 * precision.sum(1)[:, None, None] + 1e-9
    )
