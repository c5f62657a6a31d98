"""How normal each row of a matrix is, and the power that makes a gamma sample so."""

from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyval
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]


def shapiro_wilk(samples: Floats) -> tuple[Floats, Floats]:
    """W and its p-value by Royston's (1992) approximation, for rows of at least 3 values. NaN for a constant row."""
    n = samples.shape[1]
    centred = np.sort(samples, axis=1) - samples.mean(axis=1, keepdims=True)
    squares = np.where(centred[:, -1] > centred[:, 0], (centred**2).sum(axis=1), np.nan)
    w = np.minimum((centred * _coefficients(n)).sum(axis=1) ** 2 / squares, 1 - 1e-15)
    if n == 3:
        return w, np.maximum(6 / np.pi * np.arcsin(np.sqrt(w)) - 2, 0)
    if n <= 11:
        statistic = -np.log(np.maximum(0.459 * n - 2.273 - np.log1p(-w), 1e-300))
        mean = polyval(n, [0.544, -0.39978, 0.025054, -6.714e-4])
        log_sd = polyval(n, [1.3822, -0.77857, 0.062767, -0.0020322])
    else:
        statistic = np.log1p(-w)
        mean = polyval(np.log(n), [-1.5861, -0.31082, -0.083751, 0.0038915])
        log_sd = polyval(np.log(n), [-0.4803, -0.082676, 0.0030302])
    return w, special.ndtr((mean - statistic) / np.exp(log_sd))


@cache
def _coefficients(n: int) -> Floats:
    if n == 3:
        return np.sqrt(0.5) * np.array([-1, 0, 1])
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    corrections = [
        [0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
        [0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056],
    ][0 if n > 5 else 1 :]
    count = len(corrections)
    ends = scores[-count:] / np.linalg.norm(scores) + [polyval(n**-0.5, terms) for terms in corrections]
    middle = scores[count:-count]
    return np.concatenate([-ends[::-1], middle * np.sqrt((1 - 2 * (ends**2).sum()) / (middle**2).sum()), ends])


def gamma_power(samples: Floats) -> Floats:
    """Kulkarni and Powar's (2010) normalising power, from the maximum likelihood shape of positive, unequal values."""
    gap = np.maximum(np.log(samples.mean(axis=1)) - np.log(samples).mean(axis=1), 1e-3)
    shape = (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)
    for _ in range(4):
        shape -= (np.log(shape) - special.digamma(shape) - gap) / (1 / shape - special.polygamma(1, shape))
    # The fitted curve falls to zero near a shape of 0.025, where a power stops meaning anything.
    return np.where(shape > 1.5, 0.246, np.maximum(-0.0705 - 0.178 * shape + 0.475 * np.sqrt(shape), 0.02))
