"""Least squares for a batch of series with gaps, and its conjugate Bayesian update."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

#: Relative sizes under which a spread, or a direction among the predictors, is only rounding error.
FLAT = 1e-11
COLLINEAR = 1e-12


class NormalInverseGamma(Protocol):
    """Coefficients are normal with `mean` and `sd` at the guessed `sigma`, which counts for `weight` observations."""

    @property
    def mean(self) -> list[float]: ...
    @property
    def sd(self) -> list[float]: ...
    @property
    def sigma(self) -> float: ...
    @property
    def weight(self) -> float: ...


@dataclass(frozen=True)
class Fit:
    """One row per series. Predictors are centred and scaled, and `basis` takes a design row to that scale."""

    basis: np.ndarray
    coefficients: np.ndarray
    #: The coefficients' covariance over sigma squared.
    unscaled: np.ndarray
    #: NaN for a series with a reason, as are the coefficients.
    sigma: np.ndarray
    df: np.ndarray
    n: np.ndarray
    #: Why the series could not be fitted, or "".
    reasons: np.ndarray

    def at(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The fitted value and the leverage of each design row."""
        scaled = rows @ self.basis
        return np.einsum("stp,sp->st", scaled, self.coefficients), np.einsum(
            "stp,stp->st", scaled @ self.unscaled, scaled
        )


def least_squares(
    design: np.ndarray, values: np.ndarray, mask: np.ndarray, prior: NormalInverseGamma | None = None
) -> Fit:
    """Fit the masked values (series x time) on a design ([series x] time x column) whose first column is ones."""
    n = mask.sum(1)
    size = design.shape[-1]
    used = np.where(mask[..., None], design, 0.0)
    basis = _standardising_matrix(used, mask)
    x = used @ basis
    y = np.where(mask, values, 0.0)
    gram = x.mT @ x
    moment = np.einsum("stp,st->sp", x, y)

    short = n <= size
    collinear = np.linalg.eigvalsh(gram)[:, 0] <= COLLINEAR * n
    gram[short | collinear] = np.eye(size)
    if prior:
        precision = np.diag((prior.sigma / np.array(prior.sd)) ** 2)
        gram = gram + basis.mT @ precision @ basis
        moment = moment + basis.mT @ precision @ prior.mean
    unscaled = np.linalg.inv(gram)
    coefficients = np.einsum("spq,sq->sp", unscaled, moment)
    squares = ((y - np.einsum("stp,sp->st", x, coefficients)) ** 2).sum(1)
    df = np.maximum(n - size, 1.0)
    flat = squares <= FLAT**2 * (y**2).sum(1)
    if prior:
        pull = np.einsum("spq,sq->sp", basis, coefficients) - prior.mean
        squares = squares + pull**2 @ np.diag(precision) + prior.weight * prior.sigma**2
        df = n + prior.weight

    reasons = np.full(len(n), "", dtype=object)
    reasons[flat] = "the baseline is constant" + ("" if size == 1 else " or an exact line, with no scatter")
    reasons[collinear] = "a predictor is constant, or follows from the others"
    reasons[short] = [f"too short: {count} baseline values, and the model needs {size + 1}" for count in n[short]]
    unfit = reasons != ""
    coefficients[unfit] = np.nan
    return Fit(basis, coefficients, unscaled, np.where(unfit, np.nan, np.sqrt(squares / df)), df, n, reasons)


def _standardising_matrix(used: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The matrix that centres and scales each series' predictors: a raw year and its intercept are nearly collinear."""
    n = np.maximum(mask.sum(1), 1)[:, None]
    centre = used.sum(1) / n
    centre[:, 0] = 0
    spread = np.sqrt((((used - centre[:, None]) * mask[..., None]) ** 2).sum(1) / n)
    spread[spread <= FLAT * np.abs(centre)] = np.inf
    basis = np.eye(used.shape[-1]) / spread[:, None]
    basis[:, 0] -= centre / spread
    return basis
