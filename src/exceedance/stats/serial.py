"""How errors in a series hang together, and what that does to the variance of their sum.

Errors of unit variance k periods apart have covariance `share` x `decay`^k, plus `yearly` within one year.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

#: The short-range part is measured over two spans of a fortnight, and dies away within about a quarter (in years).
SPAN = 1 / 26
MEMORY = 1 / 4


@dataclass(frozen=True)
class Dependence:
    """One number per series."""

    share: np.ndarray
    decay: np.ndarray
    yearly: np.ndarray
    #: The variance of a year's sum over what it would be with independent errors.
    inflation: np.ndarray

    def running_variance(self, sd: np.ndarray, years: np.ndarray, of_fit: np.ndarray) -> np.ndarray:
        """The variance of the running sum of errors with these sds (series x period, 0 to leave a period out).

        `of_fit` is the variance that the sum would get from the fitted model if errors were independent.
        """
        carried = np.zeros(sd.shape[::-1])
        across = np.ascontiguousarray(sd.T)
        for period in range(1, len(carried)):
            carried[period] = self.decay * (carried[period - 1] + across[period - 1])
        near = np.cumsum(sd * (sd + 2 * self.share[:, None] * carried.T), axis=1)
        return near + self.yearly[:, None] * pairs_within(sd, years) + self.inflation[:, None] * of_fit


def independent(count: int) -> Dependence:
    """The dependence of `count` series whose errors have none."""
    return Dependence(np.zeros(count), np.zeros(count), np.zeros(count), np.ones(count))


def pairs_within(sd: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The running sum of products of sds, over pairs of different periods in one span, such as a year."""
    before = np.cumsum(sd, axis=1) - sd
    return np.cumsum(2 * sd * (before - before[:, np.searchsorted(spans, spans)]), axis=1)


def student_ratio(df: np.ndarray, tail: float) -> np.ndarray:
    """The factor on a variance that turns a normal limit into Student's."""
    distinct, back = np.unique(df, return_inverse=True)
    tail = min(tail, 0.25)
    return (special.stdtrit(distinct, tail) / special.ndtri(tail))[back] ** 2


def dependence(
    residuals: np.ndarray, years: np.ndarray, per_year: float, fitted: np.ndarray | int, tail: float
) -> Dependence:
    """Measure it in residuals of about unit variance (series x period, NaN where unused).

    `fitted` is how many degrees of freedom the model took from the yearly sums: 2 for a level and a trend. The few
    years of a baseline give their variance poorly, so it is raised to give Student's limit at this `tail`.
    """
    used = ~np.isnan(residuals)
    values = np.where(used, residuals, 0.0)
    used = used.astype(float)
    if per_year == 1:
        return independent(len(values))
    share, decay = short_range(values, used, per_year)

    firsts = np.flatnonzero(np.diff(years, prepend=-np.inf))
    sums = np.add.reduceat(values, firsts, axis=1)
    sizes = np.add.reduceat(used, firsts, axis=1)
    n = np.maximum(sizes.sum(1), 1)
    typical = np.maximum((sizes**2).sum(1) / n, 2)
    df = n / typical - fitted
    student = student_ratio(np.maximum(df, 2), tail)
    by_years = np.where(df > 0.5, student * (sums**2).sum(1) / typical / np.maximum(df, 0.5), 0)
    by_periods = 1 + 2 * share * decay / (1 - decay) * (1 - (1 - decay**typical) / (typical * (1 - decay)))
    inflation = np.maximum(by_years, by_periods)
    return Dependence(share, decay, np.minimum((inflation - by_periods) / (typical - 1), 1), inflation)


def short_range(values: np.ndarray, used: np.ndarray, per_year: float) -> tuple[np.ndarray, np.ndarray]:
    """The share and the decay that match the autocorrelations over two spans of lags, one after the other."""
    span = max(round(SPAN * per_year), 1)
    lagged = [
        np.einsum("st,st->s", values[:, lag:], values[:, : -lag or None])
        / np.maximum(np.einsum("st,st->s", used[:, lag:], used[:, : -lag or None]), 1)
        for lag in range(2 * span + 1)
    ]
    near, far = np.reshape(lagged[1:] / np.maximum(lagged[0], 1e-300), (2, span, -1)).mean(1)
    near = np.clip(near, 0, 1)
    # Correlation cannot die away faster than from 1 at lag 0 to what is seen over the first span.
    fastest = near ** (2 / (span + 1))
    slowest = np.exp(-1 / (MEMORY * per_year))
    decay = np.clip((np.maximum(far, 0) / np.maximum(near, 1e-9)) ** (1 / span), np.maximum(fastest, 1e-9), slowest)
    return np.minimum(near / (decay[:, None] ** np.arange(1, span + 1)).mean(1), 1), decay
