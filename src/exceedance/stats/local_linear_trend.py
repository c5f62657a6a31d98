"""A trend whose level and slope wander: the local linear trend, by the Kalman filter and smoother.

In the recursions p is the variance of (level, slope), k the gain, and r and n the smoother's score and information. The
model is equation 4 of docs/calibrated.md, and the recursions are those of Durbin and Koopman (2012), chapter 4.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

#: The sd of a yearly slope before any value is seen, and the share of a slope that fades in a year.
FIRST_SLOPE = 0.015
FADING = 0.05


class StateNoise(NamedTuple):
    """The sds of a year's change in level and in yearly slope, each a column of alternatives."""

    level: np.ndarray
    slope: np.ndarray
    first_slope: float = FIRST_SLOPE
    fading: float = FADING


class State(NamedTuple):
    """What is known of the level and the slope. Arrays are alternative x series."""

    level: np.ndarray
    slope: np.ndarray
    p11: np.ndarray
    p12: np.ndarray
    p22: np.ndarray

    @classmethod
    def first(cls, level: np.ndarray, variance: float, noise: StateNoise) -> "State":
        zero = 0 * level * noise.level * noise.slope
        return cls(zero + level, zero, zero + variance, zero, zero + noise.first_slope**2)

    def advanced(self, years: np.ndarray, noise: StateNoise) -> "State":
        kept = 1 - years * noise.fading
        return State(
            self.level + years * self.slope,
            self.slope * kept,
            self.p11 + years * (2 * self.p12 + years * self.p22 + noise.level**2),
            kept * (self.p12 + years * self.p22),
            kept * kept * self.p22 + years * noise.slope**2,
        )

    def updated(self, value: np.ndarray, precision: np.ndarray) -> "State":
        widening = 1 + self.p11 * precision
        step = (value - self.level) * precision / widening
        return State(
            self.level + self.p11 * step,
            self.slope + self.p12 * step,
            self.p11 / widening,
            self.p12 / widening,
            self.p22 - self.p12 * self.p12 * precision / widening,
        )


class Smoothed(NamedTuple):
    """The trend under each alternative, as step x alternative x series, and each alternative's probability."""

    levels: np.ndarray
    variances: np.ndarray
    belief: np.ndarray
    #: Each value less its prediction from the earlier ones, over the sd of that prediction.
    innovations: np.ndarray

    def averaged(self) -> tuple[np.ndarray, np.ndarray]:
        """The level and its variance, as series x step."""
        level = (self.belief * self.levels).sum(1)
        variance = (self.belief * (self.variances + (self.levels - level[:, None]) ** 2)).sum(1)
        return level.T, variance.T


def _run_filter(
    values: np.ndarray, precision: np.ndarray, years: float, noise: StateNoise
) -> Iterator[tuple[State, np.ndarray]]:
    """Predict each step from the earlier ones, which lie `years` apart, and give the years since the last."""
    state = State.first((values * precision).sum(0) / np.maximum(precision.sum(0), 1e-300), 1, noise)
    elapsed = np.zeros(values.shape[-1])
    for value, weight in zip(values, precision, strict=True):
        state = state.advanced(elapsed, noise)
        yield state, elapsed
        state = state.updated(value, weight)
        # Time stands still until the first value, so that it does not matter how early the grid starts.
        elapsed = np.where(weight[0] > 0, years, elapsed)


def smooth(values: np.ndarray, precision: np.ndarray, years: float, noise: StateNoise) -> Smoothed:
    """`values` are series x step. `precision` is too, or alternative x series x step, and is 0 in a gap."""
    values = np.ascontiguousarray(values.T)[:, None]
    precision = np.ascontiguousarray(np.moveaxis(precision.reshape(-1, *precision.shape[-2:]), 2, 0))
    predictions = list(_run_filter(values, precision, years, noise))
    levels, variances, innovations = np.empty((3, len(values), *predictions[0][0].level.shape))
    deviance = r1 = r2 = n11 = n12 = n22 = np.zeros(levels.shape[1:])
    for t, ((level, _, p11, p12, _), dt) in reversed(list(enumerate(predictions))):
        surprise = values[t] - level
        widening = 1 + p11 * precision[t]
        trust = precision[t] / widening
        innovations[t] = surprise * np.sqrt(trust)
        deviance = deviance + np.log(widening / np.where(precision[t] > 0, precision[t], 1)) + innovations[t] ** 2
        left = 1 / widening
        k2 = p12 * trust
        r1 = left * r1 - k2 * r2 + surprise * trust
        carried = left * n12 - k2 * n22
        n11 = trust + left * (left * n11 - k2 * n12) - k2 * carried
        n12 = carried
        levels[t] = level + p11 * r1 + p12 * r2
        variances[t] = p11 - p11 * (p11 * n11 + 2 * p12 * n12) - p12 * p12 * n22
        kept = 1 - dt * noise.fading
        r2 = kept * r2 + dt * r1
        n22 = kept * kept * n22 + dt * (2 * kept * n12 + dt * n11)
        n12 = kept * n12 + dt * n11
    belief = np.exp((deviance.min(0) - deviance) / 2)
    return Smoothed(levels, np.maximum(variances, 0), belief / belief.sum(0), innovations)
