"""A trend whose level and slope wander: the local linear trend, by the Kalman filter and smoother.

In the recursions p is the variance of (level, slope). The model is equation 4 of docs/calibrated.md, and the smoother
is that of Rauch, Tung and Striebel (1965).
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

#: The variance of the first level, which leaves it to the first value.
FIRST_VARIANCE = 1.0


class Drift(NamedTuple):
    """How fast a trend moves. All but `fading` are variances, for each series or for each alternative and series."""

    #: Those of a year's change in the level and in the yearly slope.
    level: np.ndarray
    slope: np.ndarray
    #: That of the slope before any value is seen.
    first_slope: np.ndarray
    #: That of a single step about the trend, beyond what its precision says.
    noise: np.ndarray
    #: The share of a slope that fades in a year.
    fading: float

    def averaged(self, belief: np.ndarray) -> "Drift":
        level, slope, first_slope, noise = ((belief * variance).sum(0) for variance in self[:-1])
        return Drift(level, slope, first_slope, noise, self.fading)


class State(NamedTuple):
    """What is known of the level and the slope at one step."""

    level: np.ndarray
    slope: np.ndarray
    p11: np.ndarray
    p12: np.ndarray
    p22: np.ndarray

    @classmethod
    def first(cls, level: np.ndarray, drift: Drift) -> "State":
        zero = 0 * level * drift.first_slope
        return cls(zero + level, zero, zero + FIRST_VARIANCE, zero, zero + drift.first_slope)

    def advanced(self, years: np.ndarray, drift: Drift) -> "State":
        kept = 1 - years * drift.fading
        moved = self.p12 + years * self.p22
        return State(
            self.level + years * self.slope,
            kept * self.slope,
            self.p11 + years * (self.p12 + moved + drift.level),
            kept * moved,
            kept * kept * self.p22 + years * drift.slope,
        )

    def trust(self, precision: np.ndarray) -> np.ndarray:
        """The precision of a value's prediction."""
        return precision / (1 + self.p11 * precision)

    def updated(self, value: np.ndarray, precision: np.ndarray) -> "State":
        doubt_left = 1 / (1 + self.p11 * precision)
        trust = precision * doubt_left
        pull = (value - self.level) * trust
        return State(
            self.level + self.p11 * pull,
            self.slope + self.p12 * pull,
            self.p11 * doubt_left,
            self.p12 * doubt_left,
            self.p22 - self.p12 * self.p12 * trust,
        )

    def blended(self, other: "State", share: np.ndarray) -> "State":
        """The mean and variance of a mixture, in which the other has this share."""
        level_gap = other.level - self.level
        slope_gap = other.slope - self.slope
        own_share = 1 - share
        return State(
            self.level + share * level_gap,
            self.slope + share * slope_gap,
            self.p11 + share * (other.p11 - self.p11 + own_share * level_gap * level_gap),
            self.p12 + share * (other.p12 - self.p12 + own_share * level_gap * slope_gap),
            self.p22 + share * (other.p22 - self.p22 + own_share * slope_gap * slope_gap),
        )

    def averaged(self, belief: np.ndarray) -> "State":
        """The mean and variance of a mixture of the alternatives along the first axis."""
        level = (belief * self.level).sum(0)
        slope = (belief * self.slope).sum(0)
        level_gap = self.level - level
        slope_gap = self.slope - slope
        return State(
            level,
            slope,
            (belief * (self.p11 + level_gap * level_gap)).sum(0),
            (belief * (self.p12 + level_gap * slope_gap)).sum(0),
            (belief * (self.p22 + slope_gap * slope_gap)).sum(0),
        )


class Gain(NamedTuple):
    """The regression of one step's level and slope on the next step's."""

    level_on_level: np.ndarray
    level_on_slope: np.ndarray
    slope_on_level: np.ndarray
    slope_on_slope: np.ndarray


@dataclass(frozen=True)
class Trend:
    """Arrays are series x step."""

    level: np.ndarray
    variance: np.ndarray
    #: The covariance of the level and the slope.
    covariance: np.ndarray
    #: Each value less its prediction from the earlier ones, over the sd of that prediction.
    innovations: np.ndarray
    gains: list[Gain]

    def correlated_before(self, sds: np.ndarray) -> np.ndarray:
        """For each step, the sum over the earlier ones of `sds` times their levels' correlation with its own."""
        sd = np.sqrt(self.variance)
        multiples = sds / sd
        sums = np.zeros(sds.shape)
        # The earlier errors' sum, as a regression on this step's errors of level and slope.
        on_level, on_slope = np.zeros((2, len(sds)))
        for step in range(sds.any(0).argmax(), len(self.gains)):
            gain = self.gains[step]
            so_far = on_level + multiples[:, step]
            on_level = so_far * gain.level_on_level + on_slope * gain.slope_on_level
            on_slope = so_far * gain.level_on_slope + on_slope * gain.slope_on_slope
            sums[:, step + 1] = on_level * self.variance[:, step + 1] + on_slope * self.covariance[:, step + 1]
        return sums / sd


def first_level(values: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Each series' first value that is known."""
    return values[np.arange(len(values)), (precision > 0).argmax(1)]


def smooth(
    values: np.ndarray,
    precision: np.ndarray,
    step_years: float,
    drift: Drift,
    jumps: np.ndarray | None = None,
    end: State | None = None,
) -> Trend:
    """`values` and `precision` are series x step, and the precision is 0 in a gap.

    `jumps` adds to the variance of the level's change at each step. `end` takes the place of what the filter knows at
    each series' last value.
    """
    known_so_far = np.cumsum(precision > 0, axis=1)
    is_last = (precision > 0) & (known_so_far == known_so_far[:, -1:])
    # Time stands still until the first value, so that it does not matter how early the steps start.
    years = step_years * (known_so_far > (precision > 0))
    precision = precision / (1 + precision * np.reshape(drift.noise, (-1, 1)))

    state = State.first(first_level(values, precision), drift)
    predicted, filtered = [], []
    innovations = np.empty(values.shape)
    for step in range(values.shape[1]):
        state = state.advanced(years[:, step], drift)
        if jumps is not None:
            state = state._replace(p11=state.p11 + jumps[:, step])
        predicted.append(state)
        innovations[:, step] = (values[:, step] - state.level) * np.sqrt(state.trust(precision[:, step]))
        state = state.updated(values[:, step], precision[:, step])
        if end and is_last[:, step].any():
            state = State(*np.where(is_last[:, step], end, state))
        filtered.append(state)

    smoothed, gains = [state], []
    for step in reversed(range(values.shape[1] - 1)):
        gains.append(_gain(filtered[step], predicted[step + 1], years[:, step + 1], drift))
        smoothed.append(_revised(filtered[step], predicted[step + 1], smoothed[-1], gains[-1]))
    level, _, variance, covariance, _ = np.array(smoothed[::-1]).transpose(1, 2, 0)
    return Trend(level, variance, covariance, innovations, gains[::-1])


def _gain(now: State, predicted: State, years: np.ndarray, drift: Drift) -> Gain:
    """The covariance of this step's state with the next one's, times the inverse of that one's variance."""
    kept = 1 - years * drift.fading
    determinant = predicted.p11 * predicted.p22 - predicted.p12 * predicted.p12

    def regressed(with_level: np.ndarray, with_slope: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        on_level = (with_level * predicted.p22 - with_slope * predicted.p12) / determinant
        on_slope = (with_slope * predicted.p11 - with_level * predicted.p12) / determinant
        return on_level, on_slope

    of_level = regressed(now.p11 + years * now.p12, kept * now.p12)
    of_slope = regressed(now.p12 + years * now.p22, kept * now.p22)
    return Gain(*of_level, *of_slope)


def _revised(now: State, predicted: State, smoothed: State, gain: Gain) -> State:
    """This step's state, given how hindsight has changed the next one's."""
    change = State(*(later - earlier for later, earlier in zip(smoothed, predicted, strict=True)))
    g11, g12, g21, g22 = gain
    with_level = g11 * change.p11 + g12 * change.p12
    with_slope = g11 * change.p12 + g12 * change.p22
    return State(
        now.level + g11 * change.level + g12 * change.slope,
        now.slope + g21 * change.level + g22 * change.slope,
        now.p11 + with_level * g11 + with_slope * g12,
        now.p12 + with_level * g21 + with_slope * g22,
        now.p22 + g21 * (g21 * change.p11 + 2 * g22 * change.p12) + g22 * g22 * change.p22,
    )
