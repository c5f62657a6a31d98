"""Evidence of a rise that reaches up to each period: a scan over windows of several lengths.

Arrays are series x period, and each period's answer uses that period and earlier ones alone. The equations are in
docs/alarm.md.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from exceedance.stats import counts


class Window(NamedTuple):
    periods: int
    #: Its share of the chance of a false alarm.
    share: float
    #: Whether one period's z-score is capped in it, so that a spike does not pass for a lasting rise.
    is_long: bool
    #: The variances are estimates, so its tail is Student's with this many degrees of freedom.
    df: int = 150


#: A period counts for at most this z-score in a long window.
MOST_Z = 2.5
#: A rise is still going on where this last part of its window is high on average.
RECENT_SHARE = 0.25
#: With fewer deaths expected in a period, z-scores are too coarse to add up, and the counts are added instead.
FEW_DEATHS = 5


@dataclass(frozen=True)
class Errors:
    """How counts depart from their expected values in ordinary times. All but `decay` are sds, in deaths."""

    total: np.ndarray
    #: The part whose correlation is decay^lag, and the part that all periods share: the doubt about the level.
    lasting: np.ndarray
    level: np.ndarray
    #: One for each series.
    decay: np.ndarray

    def times(self, scale: np.ndarray) -> "Errors":
        return Errors(self.total * scale, self.lasting * scale, self.level * scale, self.decay)

    def with_shared(self, sd: np.ndarray) -> "Errors":
        """With a further error that neighbouring periods share."""
        return Errors(np.hypot(self.total, sd), self.lasting, np.hypot(self.level, sd), self.decay)


def scan(
    observed: np.ndarray, expected: np.ndarray, z: np.ndarray, errors: Errors, windows: list[Window], sign: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The chance in ordinary times of evidence this strong, and the length of the window that gives it.

    `z` is NaN in a period that is not judged, and so is the chance. A `sign` of -1 looks for a fall.
    """
    judged = ~np.isnan(z)

    def running(values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.where(judged, values, 0), axis=1)

    z = sign * z
    periods = running(np.ones(z.shape))
    z_sums = {False: running(z), True: running(np.minimum(z, MOST_Z))}
    total_sd = np.maximum(errors.total, 1e-12)
    lasting = running(errors.lasting / total_sd)
    level = running(errors.level / total_sd)
    sparse = np.flatnonzero((expected < FEW_DEATHS).any(1))
    ceiling = expected + MOST_Z * errors.total + 1
    count_sums = {False: running(observed)[sparse], True: running(np.minimum(observed, ceiling))[sparse]}
    expected_sum = running(expected)[sparse]
    variance_sum = running(errors.total**2)[sparse]

    chance = np.ones(z.shape)
    length = np.ones(z.shape, dtype=int)
    for window in (each for each in windows if each.periods <= z.shape[1]):
        n = np.maximum(_last(periods, window.periods), 1)
        # Equation A2: the variance of the sum, over what it would be with independent periods.
        correlated = (_last(lasting, window.periods) / n) ** 2 * _lagged_pairs(errors.decay, window.periods)[:, None]
        inflation = 1 + correlated * n / window.periods**2 + (_last(level, window.periods) / n) ** 2 * (n - 1)
        score = _last(z_sums[window.is_long], window.periods) / np.sqrt(n * inflation)
        if len(sparse):
            mean = _last(expected_sum, window.periods)
            # Equation A3. Half a death less makes the tail that of this count or more.
            total = np.maximum(_last(count_sums[window.is_long], window.periods) - sign / 2, 0)
            by_count = sign * counts.score(total, mean, _last(variance_sum, window.periods) * inflation[sparse])
            score[sparse] = np.where(mean < FEW_DEATHS * n[sparse], by_count, score[sparse])

        is_whole = (n > window.periods / 2) & (periods >= window.periods)
        goes_on = _last(z_sums[False], int(np.ceil(RECENT_SHARE * window.periods))) > 0
        cells = np.nonzero(is_whole & goes_on & (score > 0))
        # Equation A4, by Wallace's approximation.
        as_normal = np.sqrt((window.df - 0.5) * np.log1p(score[cells] ** 2 / window.df))
        own_chance = special.ndtr(-as_normal) / window.share
        is_stronger = own_chance < chance[cells]
        cells = (cells[0][is_stronger], cells[1][is_stronger])
        chance[cells] = own_chance[is_stronger]
        length[cells] = window.periods
    return np.where(judged, chance, np.nan), length


def _last(running: np.ndarray, periods: int) -> np.ndarray:
    """From running sums, the sums over the last so many periods."""
    sums = running.copy()
    sums[:, periods:] -= running[:, :-periods]
    return sums


def _lagged_pairs(decay: np.ndarray, periods: int) -> np.ndarray:
    """The sum of decay^lag over all ordered pairs of different periods in a window."""
    lags = np.arange(1, periods)
    distinct, place = np.unique(decay, return_inverse=True)
    return (2 * (periods - lags) * distinct[:, None] ** lags).sum(1)[place]
