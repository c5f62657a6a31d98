"""The circular block bootstrap of one fit, which keeps the serial correlation of its residuals."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from exceedance.stats.resampling import KERNEL, SMOOTHING, quantiles

#: Limits are found at this many sizes of the fit's error, and interpolated between them.
KNOTS = 6


class BlockResamples:
    """One-step refits to residuals drawn in blocks of `length`, in units of the residuals' `sigma`.

    `x` is the design times the root of the working weights, and `unscaled` the inverse of x'x.
    """

    def __init__(
        self,
        x: np.ndarray,
        unscaled: np.ndarray,
        residuals: np.ndarray,
        df: float,
        length: int,
        draws: int,
        stream: np.random.Generator,
    ) -> None:
        n, size = x.shape
        self.sigma = np.sqrt(residuals @ residuals / df)
        adjusted = residuals / np.sqrt(np.maximum(1 - np.einsum("tp,tp->t", x @ unscaled, x), 1e-3))
        adjusted -= adjusted.mean()
        adjusted /= max(adjusted.std(), 1e-12)

        # What each possible block adds to the score and to the sum of squares, at each place in the baseline.
        windows = sliding_window_view(np.concatenate([adjusted, adjusted[: length - 1]]), length)
        sums = np.zeros((draws, size + 1))
        for first in range(0, n, length):
            part = x[first : first + length]
            drawn = windows[:, : len(part)]
            table = np.column_stack([drawn @ part, np.einsum("bt,bt->b", drawn, drawn)])
            sums += table.take(stream.integers(n, size=draws), axis=0)
        self.shifts = sums[:, :size] @ unscaled
        squares = sums[:, size] - np.einsum("dp,dp->d", self.shifts, sums[:, :size])
        self.inverse_sigma = 1 / np.sqrt(np.maximum(squares / df, 1e-4))
        self.covariance = self.shifts.T @ self.shifts / draws

        width = SMOOTHING / np.sqrt(n)
        blur = width * KERNEL.take(stream.integers(len(KERNEL), size=draws))
        self._noise = (adjusted.take(stream.integers(n, size=draws)) + blur) / np.sqrt(1 + width**2)

    def errors(self, rows: np.ndarray) -> np.ndarray:
        """The studentised error of each refit at each row: row x draw."""
        return rows @ self.shifts.T * self.inverse_sigma

    def roots(self, row: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Prediction errors, size x draw, where the fit's error is shaped as at `row` and has each of these sds."""
        shape = self.errors(row) / np.sqrt(max(row @ self.covariance @ row, 1e-300))
        return self._noise * self.inverse_sigma - sizes[:, None] * shape

    def limits(self, row: np.ndarray, sizes: np.ndarray, spanned: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Quantiles of the roots, tail x size. They are found over the range of the sizes in `spanned`."""
        knots = np.geomspace(np.hypot(1, spanned.min()), np.hypot(1, spanned.max()), KNOTS)
        quantile_values = quantiles(self.roots(row, np.sqrt(np.maximum(knots**2 - 1, 0))), tails)
        return np.array([np.interp(np.hypot(1, sizes), knots, each) for each in quantile_values])
