"""Counts with a given mean and variance: negative binomial, or Poisson where the variance is no more than the mean.

Here the overdispersion is the variance over the mean, less 1, and the negative binomial's size is the mean over it.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

#: Under this, the overdispersion is too small to matter or to compute with.
POISSON = 1e-7
#: Quantiles under this are found by adding up probabilities.
FEW = 40


def quantile(tail: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> np.ndarray:
    """The smallest count whose cumulative probability reaches `tail`.

    The incomplete beta function is slow, so it only decides the cases that a Cornish-Fisher expansion leaves in doubt.
    """
    tail = np.asarray(tail)
    (mean, overdispersion) = _mean_and_overdispersion(mean, variance)
    z = special.ndtri(tail)
    variance = mean * (1 + overdispersion)
    sd = np.sqrt(variance)
    reach = 1 + 2 * overdispersion
    skew = reach / sd
    second_order = (1 + 6 * overdispersion * (1 + overdispersion)) / variance * ((z**3 - 3 * z) / 24) - skew**2 * (
        (2 * z**3 - 5 * z) / 36
    )
    # Half a count and a twelfth of its square are the corrections for a distribution on whole numbers.
    guess = mean - 0.5 + reach * ((z**2 - 1) / 6) + sd * (z + second_order) - z / 24 / sd
    doubt = reach * skew**2 * (0.03 + 0.004 * z**4)
    count = np.ceil(guess + doubt)
    least = np.ceil(guess - doubt)
    count = np.atleast_1d(np.maximum(count, 0))

    wild = skew > np.minimum(1, np.where(z < -2.4, 0.5, 1.5) / np.maximum(np.abs(z), 1))
    if len(open_cases := np.flatnonzero(wild | (least < count))):
        tail, mean, overdispersion, sd, least, wild = (
            np.broadcast_to(each, count.shape).reshape(-1)[open_cases]
            for each in (tail, mean, overdispersion, sd, least, wild)
        )
        cantelli = np.ceil(mean + sd * np.sqrt(tail / (1 - tail)))
        least = np.where(wild, 0, np.maximum(least, 0))
        most = np.where(wild, cantelli, count.flat[open_cases])
        few = np.flatnonzero(count.flat[open_cases] < FEW)
        added = _added_up(tail[few], mean[few], overdispersion[few])
        least[few] = added
        most[few] = np.where(added < FEW, added, np.maximum(most[few], FEW))
        count.flat[open_cases] = _bisect(tail, mean, overdispersion, least, most)
    return count


def cumulative(count: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> np.ndarray:
    """The probability of this count or fewer."""
    count, mean, overdispersion = np.broadcast_arrays(np.floor(count), *_mean_and_overdispersion(mean, variance))
    probability = np.where(count < 0, 0.0, np.nan)
    poisson = overdispersion <= POISSON * 1.01
    at = poisson & (count >= 0)
    probability[at] = special.pdtr(count[at], mean[at])
    at = ~poisson & (count >= 0)
    probability[at] = special.betainc(mean[at] / overdispersion[at], count[at] + 1, 1 / (1 + overdispersion[at]))
    return probability


def score(count: ArrayLike, mean: ArrayLike, variance: ArrayLike) -> np.ndarray:
    """The standard normal value with the count's mid-p tail, by the saddlepoint approximation r* = w + log(u / w) / w.

    w is the signed root of the deviance, and u the Wald statistic of the natural parameter.
    """
    count, mean, overdispersion = np.broadcast_arrays(np.atleast_1d(count), *_mean_and_overdispersion(mean, variance))
    size = mean / overdispersion
    y = np.maximum(count, 0.5)
    shift = np.log1p((y - mean) / (mean + size))
    # This is log(y / mean) - shift. So written, it keeps its digits where the count is near its mean.
    odds = size * np.abs(y - mean) / (np.minimum(y, mean) * (np.maximum(y, mean) + size))
    natural = np.copysign(np.log1p(odds), y - mean)
    w = np.copysign(np.sqrt(np.maximum(2 * (y * natural - size * shift), 0)), natural)
    u = natural * np.sqrt(y + y * y / size)
    with np.errstate(divide="ignore", invalid="ignore"):
        z = w + np.log(u / w) / w
    at = np.abs(w) < 1e-3
    z[at] = w[at] + (1 + 2 * overdispersion[at]) / np.sqrt(mean[at] * (1 + overdispersion[at])) / 6
    at = count < 0.5
    z[at] = special.ndtri_exp(-size[at] * np.log1p(overdispersion[at]) - np.log(2))
    return z


def _mean_and_overdispersion(mean: ArrayLike, variance: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    mean = np.maximum(mean, 1e-12)
    return mean, np.maximum(variance / mean - 1, POISSON)


def _added_up(tail: np.ndarray, mean: np.ndarray, overdispersion: np.ndarray) -> np.ndarray:
    chance = np.exp(-mean / overdispersion * np.log1p(overdispersion))
    first = mean / (1 + overdispersion)
    growth = overdispersion / (1 + overdispersion)
    smallest = np.zeros(len(mean))
    left = tail - chance
    for count in range(FEW):
        if not (short := left > 0).any():
            break
        smallest += short
        chance *= (first + count * growth) / (count + 1)
        left -= chance
    return smallest


def _bisect(
    tail: np.ndarray, mean: np.ndarray, overdispersion: np.ndarray, least: np.ndarray, most: np.ndarray
) -> np.ndarray:
    for _ in range(64):
        if not len(at := np.flatnonzero(least < most)):
            break
        middle = (least[at] + most[at]) // 2
        enough = cumulative(middle, mean[at], mean[at] * (1 + overdispersion[at])) >= tail[at]
        least[at] = np.where(enough, least[at], middle + 1)
        most[at] = np.where(enough, middle, most[at])
    return most
