"""Limits from a linear model, by all three methods.

Every limit is the fitted value plus a standard error times a quantile of the studentised error. That error is
Student's t for the frequentist and the Bayesian method, and is resampled for the bootstrap.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from exceedance.stats.blocks import BlockResamples
from exceedance.stats.least_squares import Fit, NormalInverseGamma, least_squares
from exceedance.stats.resampling import Resamples, quantiles

#: The bins of a predictive histogram, in standard errors.
EDGES = np.linspace(-5, 5, 41)


@dataclass(frozen=True)
class Prediction:
    """Arrays are series x row, and NaN for a series that could not be fitted."""

    expected: np.ndarray
    #: The standard error of a new value.
    error: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    mean_lower: np.ndarray
    mean_upper: np.ndarray
    #: Estimate, lower and upper, each series x parameter: the coefficients, then sigma.
    parameters: np.ndarray
    #: The predictive distribution at the focus row: series x edge, and series x bin.
    edges: np.ndarray
    shares: np.ndarray


class _Errors(NamedTuple):
    """Quantiles of the studentised error of a new value and of the mean (tail x series x row), and of sigma over s."""

    new: np.ndarray
    mean: np.ndarray
    ratio: np.ndarray
    #: The share of new values in each bin of EDGES.
    shares: np.ndarray

    @classmethod
    def unknown(cls, series: int, rows: int) -> "_Errors":
        shapes = ((2, series, rows), (2, series, rows), (2, series), (series, len(EDGES) - 1))
        return cls(*(np.full(shape, np.nan) for shape in shapes))


class Line:
    """A linear model fitted to the masked values of each series. See `least_squares` for the shapes.

    `tails` are the cumulative probabilities of the lower and upper limit, each one number or one per series.
    `streams` gives the bootstrap a fresh generator for each series. It draws in blocks where there are several values
    `per_year`.
    """

    def __init__(
        self,
        design: np.ndarray,
        values: np.ndarray,
        mask: np.ndarray,
        method: str = "frequentist",
        draws: int = 4000,
        streams: Callable[[], Sequence[np.random.Generator]] = tuple,
        prior: NormalInverseGamma | None = None,
        per_year: float = 1,
    ) -> None:
        self.fit: Fit = least_squares(design, values, mask, prior if method == "bayesian" else None)
        self._design = design
        self._values = values
        self._mask = mask
        self._method = method
        self._draws = draws
        self._streams = streams
        self._per_year = per_year

    def predict(
        self,
        rows: np.ndarray,
        tails: ArrayLike,
        mean_tails: ArrayLike | None = None,
        mean_of: int = 1,
        focus: ArrayLike = -1,
    ) -> Prediction:
        """Limits for a new value, or a mean of `mean_of` new values, at each design row.

        The mean and the parameters take `mean_tails` where given. `focus` is each series' row for the histogram.
        """
        fit = self.fit
        count, size = fit.coefficients.shape
        mean_tails = self._per_series(tails if mean_tails is None else mean_tails)
        tails = self._per_series(tails)
        focus = np.broadcast_to(focus, count)
        # A coefficient is the mean at a unit row, so one calculation serves both.
        rows = np.concatenate([np.broadcast_to(np.eye(size), (*rows.shape[:-2], size, size)), rows], axis=-2)
        expected, leverage = fit.at(rows)
        mean_error, error = fit.sigma[:, None] * np.sqrt([leverage, leverage + 1 / mean_of])

        if self._method != "bootstrap":
            errors = self._student(tails, mean_tails)
        elif self._per_year > 1:
            errors = self._resampled_in_blocks(rows @ fit.basis, leverage, tails, size + focus)
        else:
            errors = self._resampled(rows @ fit.basis, leverage, tails, mean_tails, mean_of, size + focus)
        new, mean, ratio, shares = errors

        means = np.stack([expected, *(expected + mean_error * mean)])
        parameters = np.concatenate([means[..., :size], np.stack([fit.sigma, *(fit.sigma * ratio)])[..., None]], axis=2)
        lower, upper = (expected + error * new)[..., size:]
        expected = expected[:, size:]
        error = error[:, size:]
        at = (np.arange(count), focus)
        edges = expected[at][:, None] + error[at][:, None] * EDGES
        return Prediction(expected, error, lower, upper, *means[1:, :, size:], parameters, edges, shares)  # type: ignore[call-arg]

    def running_total(self, rows: np.ndarray, weights: np.ndarray, tails: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Limits for the running weighted sum of new values. A weight (series x row) of 0 leaves a row out."""
        fit = self.fit
        tails = self._per_series(tails)
        summed = np.cumsum(np.where(weights[..., None] != 0, rows * weights[..., None], 0.0), axis=1)
        expected, leverage = fit.at(summed)
        if self._method == "bootstrap":
            reach = np.zeros((2, *expected.shape))
            for i, resamples in self._resamples():
                used = np.flatnonzero(weights[i])
                noise = np.cumsum(resamples.errors(len(used)) * weights[i, used, None], axis=0)
                limits = resamples.limits(summed[i, used] @ fit.basis[i], noise, tails[:, i])
                reach[:, i] = np.column_stack([np.zeros(2), limits])[:, np.cumsum(weights[i] != 0)]
        else:
            reach = special.stdtrit(fit.df, tails)[..., None] * np.sqrt(leverage + np.cumsum(weights**2, axis=1))
        lower, upper = expected + fit.sigma[:, None] * reach
        return lower, upper

    def _student(self, tails: np.ndarray, mean_tails: np.ndarray) -> _Errors:
        df = self.fit.df
        distinct, back = np.unique(df, return_inverse=True)
        return _Errors(
            new=special.stdtrit(df, tails)[..., None],
            mean=special.stdtrit(df, mean_tails)[..., None],
            ratio=np.sqrt(df / special.chdtri(df, mean_tails)),
            shares=np.diff(special.stdtr(distinct[:, None], EDGES))[back],
        )

    def _resampled(
        self,
        rows: np.ndarray,
        leverage: np.ndarray,
        tails: np.ndarray,
        mean_tails: np.ndarray,
        mean_of: int,
        focus: np.ndarray,
    ) -> _Errors:
        errors = _Errors.unknown(*leverage.shape)
        for i, resamples in self._resamples():
            noise = resamples.errors(mean_of).mean(0)
            sds = np.sqrt(leverage[i] + 1 / mean_of)
            distinct, back = np.unique(rows[i], axis=0, return_inverse=True)
            errors.new[:, i] = resamples.limits(distinct, noise, tails[:, i])[:, back] / sds
            errors.mean[:, i] = resamples.limits(distinct, 0.0, mean_tails[:, i])[:, back] / np.sqrt(leverage[i])
            errors.ratio[:, i] = quantiles(resamples.inverse_sigma[None].copy(), mean_tails[:, i])[:, 0]
            at_focus = resamples.roots(rows[i, focus[i], None], noise)[0] / sds[focus[i]]
            errors.shares[i] = np.diff(np.searchsorted(np.sort(at_focus), EDGES)) / self._draws
        return errors

    def _resampled_in_blocks(
        self, rows: np.ndarray, leverage: np.ndarray, tails: np.ndarray, focus: np.ndarray
    ) -> _Errors:
        """The first rows are those of the coefficients, and the rest are the design's own."""
        fit = self.fit
        size = fit.coefficients.shape[1]
        streams = self._streams()
        errors = _Errors.unknown(*leverage.shape)
        for i, x, residuals in self._residuals():
            drawn = BlockResamples(
                x, fit.unscaled[i], residuals, fit.df[i], self._per_year, rows[i, focus[i]], self._draws, streams[i]
            )
            sds = drawn.sd(rows[i])
            in_use = np.append(size + np.flatnonzero(self._mask[i]), focus[i])
            errors.new[:, i] = drawn.limits(sds, slice(in_use.min(), in_use.max() + 1), tails[:, i])
            errors.mean[:, i] = drawn.mean_limits(sds, tails[:, i])
            errors.mean[:, i, :size] = quantiles(drawn.errors(rows[i, :size]), tails[:, i])
            errors.ratio[:, i] = quantiles(drawn.inverse_sigma[None].copy(), tails[:, i])[:, 0]
            errors.shares[i] = drawn.shares(sds[focus[i]], EDGES * np.sqrt(leverage[i, focus[i]] + 1))
        return errors._replace(new=errors.new / np.sqrt(leverage + 1), mean=errors.mean / np.sqrt(leverage))

    def _per_series(self, tails: ArrayLike) -> np.ndarray:
        return np.broadcast_to(np.reshape(tails, (2, -1)), (2, len(self.fit.n)))

    def _resamples(self) -> Iterator[tuple[int, Resamples]]:
        streams = self._streams()
        for i, x, residuals in self._residuals():
            yield i, Resamples(x, self.fit.unscaled[i], residuals, self._draws, streams[i])

    def _residuals(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Each series that could be fitted, its design in the fit's basis, and its residuals."""
        fit = self.fit
        design = np.broadcast_to(self._design, (*self._mask.shape, self._design.shape[-1]))
        for i in np.flatnonzero(fit.reasons == "").tolist():
            x = design[i, self._mask[i]] @ fit.basis[i]
            yield i, x, self._values[i, self._mask[i]] - x @ fit.coefficients[i]
