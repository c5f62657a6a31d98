"""The smoothed residual bootstrap of one linear fit, in units of its sigma."""

import numpy as np
from scipy import special

#: Draws are handled this many numbers at a time, which bounds memory and stays in the processor's cache.
CHUNK = 2**17
KERNEL = special.ndtri((np.arange(256) + 0.5) / 256)
#: The kernel's width is this over the root of the sample size. Unsmoothed, a small sample has no tails to draw from.
SMOOTHING = 3.0
#: The fewest draws beyond a limit that place it with any precision.
TAIL_DRAWS = 10
#: Draws need few digits, and are sorted twice as fast in single precision. A matrix product is always taken in double
#: precision and then rounded, since each processor adds its terms in an order of its own.
SINGLE = np.float32


class Resamples:
    """Refits of a line to errors drawn from its leverage-adjusted residuals."""

    def __init__(
        self, x: np.ndarray, unscaled: np.ndarray, residuals: np.ndarray, draws: int, stream: np.random.Generator
    ) -> None:
        n, size = x.shape
        solver = x @ unscaled
        room = 1 - np.einsum("tp,tp->t", solver, x)
        # A point that the line must pass through says nothing about the errors. Sorting frees them from row order.
        adjusted = np.sort(residuals[room > 1e-9] / np.sqrt(room[room > 1e-9]))
        adjusted -= adjusted.mean()
        width = SMOOTHING / np.sqrt(n) * np.sqrt(residuals @ residuals / (n - size))
        pool = (adjusted[:, None] + width * KERNEL).ravel()
        self._pool = (pool / pool.std()).astype(SINGLE)
        self._draws = draws
        self._stream = stream

        moments = np.zeros((size, draws))
        squares = np.zeros(draws)
        step = max(CHUNK // draws, 1)
        for first in range(0, n, step):
            part = x[first : first + step]
            errors = self.errors(len(part)).astype(float)
            moments += part.T @ errors
            squares += np.einsum("td,td->d", errors, errors)
        shifts = unscaled @ moments
        variance = (squares - np.einsum("pd,pd->d", shifts, moments)) / (n - size)
        self.inverse_sigma = (1 / np.sqrt(np.maximum(variance, 1e-12))).astype(SINGLE)
        self._shifts = shifts

    def errors(self, count: int) -> np.ndarray:
        """New errors, count x draw."""
        return self._pool.take(self._stream.integers(len(self._pool), size=(count, self._draws), dtype=np.uint32))

    def roots(self, rows: np.ndarray, noise: np.ndarray | float) -> np.ndarray:
        """The error of each refit at each row, given the new noise, over the refit's own sigma."""
        return (noise - (rows @ self._shifts).astype(SINGLE)) * self.inverse_sigma

    def limits(self, rows: np.ndarray, noise: np.ndarray | float, tails: np.ndarray) -> np.ndarray:
        """Quantiles of the roots, tail x row."""
        noise = np.broadcast_to(SINGLE(noise), (len(rows), self._draws))
        step = max(CHUNK // self._draws, 1)
        ends = np.empty((2, len(rows)))
        for first in range(0, len(rows), step):
            part = slice(first, first + step)
            ends[:, part] = quantiles(self.roots(rows[part], noise[part]), tails)
        return ends


def quantiles(draws: np.ndarray, tails: np.ndarray) -> np.ndarray:
    """Order statistics of each row, which is sorted in place, rounded outward."""
    count = draws.shape[1]
    ranks = np.array([np.floor(tails[0] * (count + 1) + 1e-9), np.ceil(tails[1] * (count + 1) - 1e-9)])
    draws.sort(axis=1)
    return draws[:, np.clip(ranks, 1, count).astype(int) - 1].T


def tail_remark(n: int, draws: int, tail: float) -> str:
    """What to tell the reader when the sample or the draws are too few for a tail of this probability, or ""."""
    if draws * tail < TAIL_DRAWS:
        return (
            f"{draws} draws are too few for a tail of {tail:.2%}: set draws to {np.ceil(TAIL_DRAWS / tail):.0f} or more"
        )
    if (n + 1) * tail < 1:
        return f"{n} values are too few to show a tail of {tail:.2%}: the bootstrap extends it with a normal kernel"
    return ""
