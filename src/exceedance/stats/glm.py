"""Log-linear models for a batch of count series that share a design. Arrays are series x time."""

from dataclasses import dataclass

import numpy as np
from scipy import special

#: R's `glm` has this start, tolerance and limit. Published procedures depend on where it stops.
START = 0.1
TOLERANCE = 1e-8
STEPS = 25
ROUNDS = 3


@dataclass(frozen=True)
class CountFit:
    coefficients: np.ndarray
    #: The coefficients' covariance over the dispersion.
    unscaled: np.ndarray
    #: The fitted mean at every time, whatever its weight.
    mean: np.ndarray
    #: The weights of the last step, which R also uses for the dispersion and the leverage.
    working: np.ndarray
    df: np.ndarray
    converged: np.ndarray


class DesignMatrix:
    """A design matrix (time x term), with the products of its columns that turn weights into information."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.matrix = matrix
        self.size = matrix.shape[1]
        self._left, self._right = np.nonzero(np.triu(np.abs(matrix.T) @ np.abs(matrix)))
        self._products = matrix[:, self._left] * matrix[:, self._right]

    def information(self, weights: np.ndarray) -> np.ndarray:
        """X'WX, as term x term x series."""
        matrix = np.zeros((self.size, self.size, len(weights)))
        matrix[self._left, self._right] = matrix[self._right, self._left] = self._products.T @ weights.T
        return matrix

    def variance(self, covariance: np.ndarray) -> np.ndarray:
        """x'Cx at every time, for each series' covariance C."""
        return (covariance[:, self._left, self._right] * (2 - (self._left == self._right))) @ self._products.T


def poisson(
    design: DesignMatrix,
    counts: np.ndarray,
    weights: np.ndarray,
    offset: np.ndarray | None = None,
    terms: np.ndarray | None = None,
    alpha: np.ndarray | None = None,
    start: np.ndarray | None = None,
) -> CountFit:
    """Fit by iteratively reweighted least squares. Each series stops as soon as its own deviance has settled.

    A weight of 0 leaves a count out; counts and offsets must be finite even there. `terms` (series x term) says which
    terms a series has. With `alpha`, the variance is mean + alpha mean^2. `start` is a first guess at the means.
    """
    x = design.matrix
    count = len(counts)
    terms = ((weights @ np.abs(x) > 0) & (True if terms is None else terms)).T
    mean = counts + START if start is None else start.copy()
    linear = np.log(mean)
    totals = weights * counts
    # With the terms in the coefficients and the means, this makes half the Poisson deviance.
    saturated = np.einsum(
        "st,st->s", totals, np.log(np.maximum(counts, 1e-300)) - (1 if offset is None else 1 + offset)
    )
    moments = x.T @ totals.T

    coefficients = np.zeros((design.size, count))
    working = np.empty(counts.shape)
    information = np.empty((design.size, design.size, count))
    converged = np.zeros(count, dtype=bool)
    at: slice | np.ndarray = slice(None)
    for step in range(STEPS):
        mu = mean[at]
        damped = weights[at] if alpha is None else weights[at] / (1 + alpha[at, None] * mu)
        working[at] = w = damped * mu
        information[..., at] = matrix = design.information(w)
        score = (moments[:, at] if alpha is None else x.T @ (damped * counts[at]).T) - x.T @ w.T
        if step == 0:
            score += x.T @ (w * (linear if offset is None else linear - offset)).T
        change = _solve(matrix, score[:, None], terms[:, at])[:, 0]
        coefficients[:, at] += change
        linear = coefficients[:, at].T @ x.T
        if offset is not None:
            linear += offset[at]
        mean[at] = mu = np.exp(np.clip(linear, -100, 100, out=linear), out=linear)
        if step > 0:
            fitted = np.einsum("st,st->s", weights[at], mu) - (coefficients[:, at] * moments[:, at]).sum(0)
            converged[at] = (change * score).sum(0) < TOLERANCE * (2 * np.abs(saturated[at] + fitted) + 0.1)
            if converged.all():
                break
            at = np.flatnonzero(~converged) if converged.any() else at
    unscaled = _solve(information, np.eye(design.size)[..., None], terms).transpose(2, 0, 1)
    return CountFit(
        coefficients.T, unscaled, mean, working, np.count_nonzero(weights, axis=1) - terms.sum(0), converged
    )


def dispersion(fit: CountFit, counts: np.ndarray) -> np.ndarray:
    """Pearson's statistic over its degrees of freedom."""
    return np.einsum("st,st->s", fit.working, (counts / fit.mean - 1) ** 2) / np.maximum(fit.df, 1)


def negative_binomial(
    design: DesignMatrix,
    counts: np.ndarray,
    weights: np.ndarray,
    offset: np.ndarray | None,
    terms: np.ndarray,
    start: np.ndarray,
) -> tuple[CountFit, np.ndarray]:
    """The maximum likelihood fit from the Poisson means, and its alpha: 0 where counts vary no more than Poisson's."""
    alpha = np.zeros(len(counts))
    # The coefficients and alpha are orthogonal, so each round gains about two digits.
    for _ in range(ROUNDS):
        alpha = _likeliest_alpha(counts, weights, start, alpha)
        fit = poisson(design, counts, weights, offset, terms, alpha, start)
        start = fit.mean
    return fit, alpha


def _likeliest_alpha(counts: np.ndarray, weights: np.ndarray, mean: np.ndarray, guess: np.ndarray) -> np.ndarray:
    """Solve the score equation in log alpha, by a step of Fisher scoring and then secants."""
    moment = (weights * ((counts - mean) ** 2 - counts)).sum(1) / np.maximum((weights * mean**2).sum(1), 1e-300)
    # Below this, alpha adds a thousandth to the variance at most, and the score is lost in rounding.
    least = 1e-3 / np.maximum((weights * mean).max(1), 1)
    alpha = np.where(moment > least, np.where(guess > 0, guess, moment), 0)
    at = np.flatnonzero(alpha)
    last_step = None
    last_score = None
    for _ in range(STEPS):
        y = counts[at]
        mu = mean[at]
        size = 1 / alpha[at, None]
        each = np.log1p(mu / size) - special.digamma(y + size) + special.digamma(size) + (y - mu) / (size + mu)
        score = size[:, 0] * np.einsum("st,st->s", weights[at], each)
        slope = np.einsum("st,st->s", weights[at], (mu / (size + mu)) ** 2) / 2
        if last_step is not None:
            secant = (last_score - score) / last_step
            slope = np.where(secant > 0, secant, slope)
        step = np.clip(score / slope, -1, 1)
        alpha[at] *= np.exp(step)
        going = (np.abs(step) > 1e-3) & (alpha[at] > least[at])
        at = at[going]
        last_step = step[going]
        last_score = score[going]
        if not len(at):
            break
    return alpha


def _solve(matrix: np.ndarray, right: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """Solve symmetric systems laid along the last axis, which for many small ones is far quicker than LAPACK.

    A term that is left out, or that follows from the earlier ones, gets 0.
    """
    size = len(matrix)
    upper = matrix.copy()
    solution = np.broadcast_to(right, (*right.shape[:2], matrix.shape[2])).copy()
    for i in range(size):
        usable = terms[i] & (upper[i, i] > 1e-11 * matrix[i, i])
        inverse = usable / np.where(usable, upper[i, i], 1)
        below = i + 1 + np.flatnonzero(upper[i, i + 1 :].any(1))
        factors = upper[i, below] * inverse
        upper[below, i + 1 :] -= factors[:, None] * upper[i, i + 1 :]
        solution[below] -= factors[:, None] * solution[i]
        upper[i, i + 1 :] *= inverse
        solution[i] *= inverse
    for i in reversed(range(size - 1)):
        for j in i + 1 + np.flatnonzero(upper[i, i + 1 :].any(1)):
            solution[i] -= upper[i, j] * solution[j]
    return solution
