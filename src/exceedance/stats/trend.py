"""Monotonic trends in each row of a matrix: the Mann-Kendall test, the Theil-Sen line, and bands about a line."""

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]


def mann_kendall(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The continuity-corrected z and its two-sided p-value, for rows in time order. Either may have ties."""
    # With a row for each time, every step below works on long runs of memory.
    by_time = np.ascontiguousarray(values.T)
    when = np.ascontiguousarray(np.broadcast_to(times, values.shape).T)
    score = np.zeros(len(values))
    for lag in range(1, len(by_time)):
        score += (np.sign(by_time[lag:] - by_time[:-lag]) * (when[lag:] > when[:-lag])).sum(axis=0)
    z = (score - np.sign(score)) / np.sqrt(np.maximum(_score_variance(times, values), 1e-300))
    return z, 2 * special.ndtr(-np.abs(z))


def theil_sen(times: Floats, values: Floats, confidence: float = 0.95) -> Floats:
    """The median slope and Gilbert's two-sided limits for it, stacked, for rows of distinct times."""
    earlier, later = np.triu_indices(values.shape[1], 1)
    slopes = np.sort((values[:, later] - values[:, earlier]) / (times[:, later] - times[:, earlier]), axis=1)
    reach = special.ndtri((1 + confidence) / 2) * np.sqrt(_score_variance(times, values))
    pairs = len(earlier)
    places = [np.full(len(values), (pairs - 1) / 2), (pairs - reach) / 2 - 1, (pairs + reach) / 2]
    return np.stack([_at(slopes, place) for place in places])


def theil_sen_band(times: Floats, values: Floats, slopes: Floats, confidence: float = 0.95) -> Floats:
    """The line and a pointwise band at each time, stacked. `slopes` is from `theil_sen` at the same confidence.

    The limits of the slope and those of the residuals' median are nearly independent, and add as errors do.
    """
    n = values.shape[1]
    offset = times - times.mean(axis=1, keepdims=True)
    slope, least, most = slopes[..., None]
    residuals = np.sort(values - slope * offset, axis=1)
    reach = special.ndtri((1 + confidence) / 2) * np.sqrt(n) / 2 + 0.5
    centre = np.full(len(values), (n - 1) / 2)
    middle = _at(residuals, centre)
    low = _at(residuals, centre - reach)
    high = _at(residuals, centre + reach)
    width = np.hypot((high - low)[:, None] / 2, (most - least) / 2 * offset)
    fit = middle[:, None] + slope * offset
    return np.stack([fit, fit - width, fit + width])


def least_squares_band(times: Floats, values: Floats, confidence: float) -> Floats:
    """The line and its simultaneous band, fit +/- sqrt(2 F(1 - 2 alpha; 2, n - 2)) se, stacked. Alpha is one side's."""
    n = values.shape[1]
    offset = times - times.mean(axis=1, keepdims=True)
    spread = (offset**2).sum(axis=1, keepdims=True)
    fit = values.mean(axis=1, keepdims=True) + offset * (offset * values).sum(axis=1, keepdims=True) / spread
    variance = ((values - fit) ** 2).sum(axis=1, keepdims=True) / (n - 2)
    width = np.sqrt(2 * special.fdtri(2, n - 2, 2 * confidence - 1) * variance * (1 / n + offset**2 / spread))
    return np.stack([fit, fit - width, fit + width])


def _score_variance(times: Floats, values: Floats) -> Floats:
    n = values.shape[1]
    pairs = n * (n - 1.0)
    triples = n * (n - 1.0) * (n - 2)
    (time_pairs, time_triples) = _ties(times)
    (value_pairs, value_triples) = _ties(np.sort(values, axis=1))
    return (triples - time_triples) * (triples - value_triples) / (9 * triples) + (
        (pairs - time_pairs) * (pairs - value_pairs) / (2 * pairs)
    )


def _ties(rising: Floats) -> tuple[Floats, Floats]:
    """The sums of t (t - 1) and of t (t - 1) (t - 2) over runs of t equal values."""
    is_new = np.diff(rising, axis=1, prepend=np.nan) != 0
    if is_new.all():
        return np.zeros(len(rising)), np.zeros(len(rising))
    place = np.arange(rising.shape[1], dtype=float)
    before = place - np.maximum.accumulate(np.where(is_new, place, 0), axis=1)
    return 2 * before.sum(axis=1), 3 * (before * (before - 1)).sum(axis=1)


def _at(rising: Floats, place: Floats) -> Floats:
    """Each row's value at a fractional index, which stops at the ends."""
    place = np.clip(place, 0, rising.shape[1] - 1)
    below = rising[np.arange(len(rising)), np.floor(place).astype(int)]
    above = rising[np.arange(len(rising)), np.ceil(place).astype(int)]
    return below + (above - below) * (place % 1)
