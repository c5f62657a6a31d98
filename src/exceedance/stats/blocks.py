"""The circular block bootstrap of one fit, which keeps the serial correlation of its residuals."""

import numpy as np

from exceedance.stats.resampling import KERNEL, SINGLE, SMOOTHING, quantiles

#: Limits are found at this many sizes of the fit's error, and interpolated between them.
KNOTS = 6
#: A block is a quarter of a year, unless the baseline would then have fewer than this many.
BLOCK_YEARS = 1 / 4
FEWEST_BLOCKS = 8


class BlockResamples:
    """One-step refits to residuals drawn in blocks, in units of the residuals' `sigma`.

    `x` is the design times the root of the working weights, and `unscaled` the inverse of x'x. Every error is given the
    shape of the one at the design row `focus`, and a size of its own.
    """

    def __init__(
        self,
        x: np.ndarray,
        unscaled: np.ndarray,
        residuals: np.ndarray,
        df: float,
        per_year: float,
        focus: np.ndarray,
        draws: int,
        stream: np.random.Generator,
    ) -> None:
        n = len(x)
        self.sigma = np.sqrt(residuals @ residuals / df)
        adjusted = residuals / np.sqrt(np.maximum(1 - np.einsum("tp,tp->t", x @ unscaled, x), 1e-3))
        adjusted -= adjusted.mean()
        adjusted /= max(adjusted.std(), 1e-12)

        length = int(np.clip(BLOCK_YEARS * per_year, 1, max(n // FEWEST_BLOCKS, 1)))
        scores, squares = _drawn_sums(x, adjusted, length, draws, stream)
        self._shifts = unscaled @ scores
        squares = squares - np.einsum("pd,pd->d", self._shifts, scores)
        self.inverse_sigma = 1 / np.sqrt(np.maximum(squares / df, 1e-4))
        self._covariance = self._shifts @ self._shifts.T / draws
        self._unscaled = unscaled
        self._shape = self.errors(focus[None] / self.sd(focus[None]))[0]

        width = SMOOTHING / np.sqrt(n)
        blur = width * KERNEL.take(stream.integers(len(KERNEL), size=draws))
        noise = (adjusted.take(stream.integers(n, size=draws)) + blur) / np.sqrt(1 + width**2)
        self._noise = (noise * self.inverse_sigma).astype(SINGLE)

    def sd(self, rows: np.ndarray) -> np.ndarray:
        """That of the fit's error at each row, and at least what independent errors would give.

        A trend and a season absorb the slow swings of a short baseline, so its few blocks vary too little.
        """
        return np.maximum(_sd(rows, self._covariance), _sd(rows, self._unscaled))

    def errors(self, rows: np.ndarray) -> np.ndarray:
        """The truth less each refit, studentised: row x draw."""
        widening = self.sd(rows) / _sd(rows, self._covariance)
        return ((-widening[:, None] * rows) @ self._shifts * self.inverse_sigma).astype(SINGLE)

    def mean_limits(self, sds: np.ndarray, tails: np.ndarray) -> np.ndarray:
        """Quantiles of the fit's error where it has each of these sds: tail x sd."""
        return quantiles(self._shape[None].copy(), tails) * sds

    def roots(self, sds: np.ndarray) -> np.ndarray:
        """Prediction errors, sd x draw, where the fit's error has each of these sds."""
        return self._noise + sds[:, None].astype(SINGLE) * self._shape

    def limits(self, sds: np.ndarray, spanned: slice, tails: np.ndarray) -> np.ndarray:
        """Quantiles of the roots, tail x sd. They are found over the range of the sds that are `spanned`."""
        total_sds = np.hypot(1, sds)
        least = total_sds[spanned].min()
        knots = least * (total_sds[spanned].max() / least) ** np.linspace(0, 1, KNOTS)
        at_knots = quantiles(self.roots(np.sqrt(np.maximum(knots**2 - 1, 0))), tails)
        return np.array([np.interp(total_sds, knots, each) for each in at_knots])

    def shares(self, sd: float, edges: np.ndarray) -> np.ndarray:
        """A histogram of the prediction error where the fit's error has this sd."""
        roots = np.sort(self.roots(np.array([sd]))[0])
        return np.diff(np.searchsorted(roots, edges)) / len(roots)


def _sd(rows: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(np.einsum("tp,tp->t", rows @ covariance, rows), 1e-300))


def _drawn_sums(
    x: np.ndarray, residuals: np.ndarray, length: int, draws: int, stream: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """For each resample r of the residuals, x'r (term x draw) and r'r."""
    n, size = x.shape
    blocks = residuals.take(np.arange(n)[:, None] + np.arange(length), mode="wrap")
    squares = np.cumsum(blocks**2, axis=1)
    # NumPy copies a row quickest where its width is a power of two.
    width = 2 ** size.bit_length()
    padded = np.pad(x, [(0, 0), (0, width - size)])
    sums = np.zeros((draws, width), dtype=SINGLE)
    places = range(0, n, length)
    for first, drawn in zip(places, stream.integers(n, size=(len(places), draws), dtype=np.uint32), strict=True):
        # What each possible block would add to the sums, at this place in the baseline.
        rows = padded[first : first + length]
        added = blocks[:, : len(rows)] @ rows
        added[:, size] = squares[:, len(rows) - 1]
        sums += added.astype(SINGLE).take(drawn, axis=0)
    by_term = sums.T.astype(float, order="C")
    return by_term[:size], by_term[size]
