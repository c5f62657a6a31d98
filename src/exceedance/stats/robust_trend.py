"""A trend of unknown pace, among shocks that come back and jumps that stay.

At each step a series is either ordinary or in a shock, and its level may jump. A Kalman filter follows both cases
under each pace, and blends the ways into each case as it goes (Kim, 1994). Nothing is decided at a threshold: where it
is too early to tell a shock from a jump, the trend's variance holds both. The equations are in docs/calibrated.md.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exceedance.stats.local_linear_trend import Drift, State, Trend, first_level, smooth

#: Keeps a chance that has underflowed from being a divisor of 0.
LEAST_CHANCE = 1e-200
#: The precision given to a step with no value, where a variance is needed.
LEAST_PRECISION = 1e-12


class Surprises(NamedTuple):
    """What is assumed of shocks and jumps."""

    #: The chance that a shock begins in a step, and how many years it lasts on average.
    shock_chance: float
    shock_years: float
    #: The share of shocks that are rises.
    rising_share: float
    #: The chance that a shock's next step is as high as its last. Without it, two like steps would prove a jump.
    plateau_chance: float
    #: How many years lie between jumps, on average.
    jump_years: float
    #: The median size of a shock or a jump, in a series with no noise.
    size: float


@dataclass(frozen=True)
class RobustTrend:
    trend: Trend
    #: The chance with hindsight that a step is in a shock, and that the level jumped at it: series x step.
    in_shock: np.ndarray
    jumped: np.ndarray
    #: The size that such a jump would have, without its sign.
    jump: np.ndarray
    #: Each pace's probability, and what it knows at the last value: pace x series.
    belief: np.ndarray
    ends: State
    #: The paces, averaged for each series.
    drift: Drift


class _Cases(NamedTuple):
    """What is known if the series is ordinary, and if it is in a shock. Arrays are pace x series."""

    ordinary: State
    shocked: State
    in_shock: np.ndarray


class _Step(NamedTuple):
    value: np.ndarray
    #: With each pace's noise, and 0 in a gap.
    precision: np.ndarray
    #: The years since the last value, or 0 in a gap; and that value with its variance.
    waited: np.ndarray
    last_value: np.ndarray
    last_variance: np.ndarray
    may_be_shock: np.ndarray


class _Origins(NamedTuple):
    """How each case came about, which is all that hindsight needs. Arrays are pace x series."""

    #: The chances that the step before was in a shock, if this one is ordinary and if it is in a shock.
    ordinary_after_shock: np.ndarray
    shock_after_shock: np.ndarray
    #: The chance of a jump if this step is ordinary, and that jump's size.
    jumped: np.ndarray
    jump: np.ndarray


def fit_robust_trend(
    values: np.ndarray,
    precision: np.ndarray,
    may_be_shock: np.ndarray,
    step_years: float,
    paces: Drift,
    surprises: Surprises,
) -> RobustTrend:
    """The first three are series x step, and the precision is 0 in a gap. `paces` has a row for each."""
    cases, origins, log_likelihood = _filter(values, precision, may_be_shock, step_years, paces, surprises)
    belief = np.exp(log_likelihood - log_likelihood.max(0))
    belief /= belief.sum(0)

    in_shock, jumped, jump_variance = np.zeros((3, *values.shape))
    chance = cases.in_shock
    for step, origin in reversed(list(enumerate(origins))):
        in_shock[:, step] = (belief * chance).sum(0)
        jumps = belief * (1 - chance) * origin.jumped
        jumped[:, step] = jumps.sum(0)
        jump_variance[:, step] = (jumps * origin.jump**2).sum(0)
        chance = (1 - chance) * origin.ordinary_after_shock + chance * origin.shock_after_shock
    in_shock *= precision > 0

    # The mixture says where the trend ends. One smoother draws its past, and carries it on.
    ends = cases.ordinary.blended(cases.shocked, cases.in_shock)
    drift = paces.averaged(belief)
    shock_odds = in_shock / np.maximum(1 - in_shock, LEAST_PRECISION)
    ordinary_precision = precision / (1 + precision * (surprises.size * shock_odds) ** 2)
    trend = smooth(values, ordinary_precision, step_years, drift, jump_variance, ends.averaged(belief))
    jump = np.sqrt(jump_variance / np.maximum(jumped, LEAST_CHANCE))
    return RobustTrend(trend, in_shock, jumped, jump, belief, ends, drift)


def _filter(
    values: np.ndarray,
    precision: np.ndarray,
    may_be_shock: np.ndarray,
    step_years: float,
    paces: Drift,
    surprises: Surprises,
) -> tuple[_Cases, list[_Origins], np.ndarray]:
    """The cases at each series' last value, each step's origins, and each pace's log likelihood."""
    is_known = precision > 0
    known_before = is_known.cumsum(1) - is_known
    # Time runs from a series' first value to its last.
    years = step_years * ((known_before > 0) & (known_before < is_known.sum(1, keepdims=True)))

    last_value = first_level(values, precision)
    first = State.first(last_value, paces)
    cases = _Cases(first, first, np.zeros(first.level.shape))
    last_variance = first.p11
    log_likelihood = np.zeros(first.level.shape)
    waited = np.zeros(len(values))
    origins = []
    for place in range(np.flatnonzero(is_known.any(0)).max(initial=-1) + 1):
        known = is_known[:, place]
        waited = waited + years[:, place]
        with_noise = precision[:, place] / (1 + precision[:, place] * paces.noise)
        step = _Step(values[:, place], with_noise, waited * known, last_value, last_variance, may_be_shock[:, place])
        ordinary = cases.ordinary.advanced(years[:, place], paces)
        shocked = cases.shocked.advanced(years[:, place], paces)
        cases, origin, likelihood = _weigh(_Cases(ordinary, shocked, cases.in_shock), step, surprises)

        origins.append(origin)
        log_likelihood += np.log(likelihood)
        waited = waited * ~known
        last_value = np.where(known, step.value, last_value)
        last_variance = np.where(known, 1 / np.maximum(with_noise, LEAST_PRECISION), last_variance)
    return cases, origins, log_likelihood


def _weigh(before: _Cases, step: _Step, surprises: Surprises) -> tuple[_Cases, _Origins, np.ndarray]:
    """Weigh the four things that a value can mean (equation 6), and blend them into the two cases."""
    ordinary, shocked, was_in_shock = before
    is_known = step.precision > 0
    variance = 1 / np.maximum(step.precision, LEAST_PRECISION)
    begins = surprises.shock_chance * (is_known & step.may_be_shock)
    ends = -np.expm1(-step.waited / surprises.shock_years)
    jumps = -np.expm1(-step.waited / surprises.jump_years)

    # It is in a shock, which says nothing of the level.
    goes_on = was_in_shock * (1 - ends)
    shock_prior = goes_on + (1 - was_in_shock) * begins + LEAST_CHANCE
    shock_after_shock = goes_on / shock_prior
    under_shock = ordinary.blended(shocked, shock_after_shock)
    density = _shock_density(under_shock, step, variance, shock_after_shock, surprises)
    shock = shock_prior * np.where(is_known, density * step.may_be_shock, 1)

    # It is ordinary as before, or has come back from a shock.
    density = np.where(is_known, _normal(step.value - ordinary.level, ordinary.p11 + variance), 1)
    as_before = (1 - was_in_shock) * (1 - begins) * (1 - jumps) * density + LEAST_CHANCE
    come_back = was_in_shock * ends * (1 - jumps) * _normal(step.value - shocked.level, shocked.p11 + variance)

    # Its level has jumped, so that only its slope is still known.
    either = ordinary.blended(shocked, was_in_shock)
    jump = step.value - either.level
    jumped = jumps * _cauchy(jump, surprises.size**2 + either.p11 + variance)
    after_jump = either._replace(p11=either.p11 + jump**2 + surprises.size**2)

    unbroken = as_before + come_back
    is_ordinary = unbroken + jumped
    likelihood = is_ordinary + shock
    seen = step.value, step.precision
    ordinary = ordinary.updated(*seen).blended(shocked.updated(*seen), come_back / unbroken)
    ordinary = ordinary.blended(after_jump.updated(*seen), jumped / is_ordinary)
    ordinary_after_shock = (come_back + jumped * was_in_shock) / is_ordinary
    origins = _Origins(ordinary_after_shock, shock_after_shock, jumped / is_ordinary, jump)
    return _Cases(ordinary, under_shock, shock / likelihood), origins, likelihood


def _shock_density(
    state: State, step: _Step, variance: np.ndarray, goes_on: np.ndarray, surprises: Surprises
) -> np.ndarray:
    """A shock is of any size, or stays as high as it was (equation 7)."""
    height = step.value - state.level
    any_size = _cauchy(height, surprises.size**2 + state.p11 + variance)
    as_it_was = _normal(step.value - step.last_value, step.last_variance + variance)
    plateau = surprises.plateau_chance * goes_on
    share_of_side = np.where(height > 0, surprises.rising_share, 1 - surprises.rising_share)
    return 2 * share_of_side * (any_size + plateau * (as_it_was - any_size))


def _normal(departure: np.ndarray, variance: np.ndarray) -> np.ndarray:
    # The exponential is slow where it underflows.
    exponent = np.maximum(-0.5 * departure * departure / variance, np.log(LEAST_CHANCE) / 2)
    return np.exp(exponent) / np.sqrt(2 * np.pi * variance)


def _cauchy(departure: np.ndarray, squared_scale: np.ndarray) -> np.ndarray:
    return np.sqrt(squared_scale) / (np.pi * (squared_scale + departure * departure))
