"""Evidence of a rise that reaches up to each period: a scan over windows of several lengths.

Arrays are series x period, and each period's answer uses that period and earlier ones alone. The equations are in
docs/alarm.md.
"""

from collections.abc import Iterable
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
#: A rise is still going on where this last part of its window is, on average, at least this share as high as the whole.
RECENT_SHARE = 0.25
LEAST_HEIGHT = 0.5
#: Nor may its last period lie more than this many sds under the whole.
MOST_DROP = 2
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


class Evidence(NamedTuple):
    """An entry for each window that shows a rise in some series and period."""

    series: np.ndarray
    period: np.ndarray
    #: The window's length, and the chance in ordinary times of evidence this strong.
    periods: np.ndarray
    chance: np.ndarray

    @classmethod
    def joined(cls, parts: "Iterable[Evidence]") -> "Evidence":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray) -> "Evidence":
        return Evidence(*(each[which] for each in self))

    def strongest(self, judged: np.ndarray) -> np.ndarray:
        """The least chance in each cell that is judged, and NaN elsewhere."""
        chance = np.ones(judged.shape)
        np.minimum.at(chance, (self.series, self.period), self.chance)
        return np.where(judged, chance, np.nan)


def scan(
    observed: np.ndarray,
    expected: np.ndarray,
    z: np.ndarray,
    errors: Errors,
    windows: list[Window],
    sign: int = 1,
    back_z: np.ndarray | float = np.nan,
) -> Evidence:
    """`z` is NaN in a period that is not judged. A `sign` of -1 looks for a fall.

    `back_z` are the z-scores against another level, a return to which ends a rise too.
    """
    judged = ~np.isnan(z)

    def running(values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.where(judged, values, 0), axis=1)

    z = sign * z
    periods = running(np.ones(z.shape))
    z_sums = {False: running(z), True: running(np.minimum(z, MOST_Z))}
    recent_sums = running(np.fmin(z, back_z))
    total_sd = np.maximum(errors.total, 1e-12)
    lasting = running(errors.lasting / total_sd)
    level = running(errors.level / total_sd)
    ceiling = expected + MOST_Z * errors.total + 1
    count_sums = {False: running(observed), True: running(np.minimum(observed, ceiling))}
    expected_sum = running(expected)
    variance_sum = running(errors.total**2)

    found = []
    for window in windows:
        cells = np.nonzero(judged & (periods >= window.periods) & _goes_on(z_sums[True], recent_sums, window.periods))
        n = _sums_at(periods, cells, window.periods)
        lasting_share, level_share = (_sums_at(each, cells, window.periods) / n for each in (lasting, level))
        inflation = inflation_of_sum(lasting_share, level_share, errors.decay[cells[0]], n, window.periods)
        score = _sums_at(z_sums[window.is_long], cells, window.periods) / np.sqrt(n * inflation)

        # Equation A3. Half a death less makes the tail that of this count or more.
        mean = _sums_at(expected_sum, cells, window.periods)
        few = mean < FEW_DEATHS * n
        sparse = (cells[0][few], cells[1][few])
        total = np.maximum(_sums_at(count_sums[window.is_long], sparse, window.periods) - sign / 2, 0)
        variance = _sums_at(variance_sum, sparse, window.periods) * inflation[few]
        score[few] = sign * counts.score(total, mean[few], variance)

        # Equation A4, by Wallace's approximation.
        as_normal = np.sqrt((window.df - 0.5) * np.log1p(score**2 / window.df))
        chance = special.ndtr(-as_normal) / window.share
        shows_a_rise = (n > window.periods / 2) & (score > 0) & (chance < 1)
        found.append(Evidence(cells[0], cells[1], np.full(len(n), window.periods), chance).take(shows_a_rise))
    return Evidence.joined(found)


def inflation_of_sum(
    lasting: np.ndarray, level: np.ndarray, decay: np.ndarray, n: np.ndarray, span: np.ndarray | int
) -> np.ndarray:
    """The variance of a sum of n counts within a span, over what it would be were they independent (equation A2).

    `lasting` and `level` are those parts' mean shares of a count's sd.
    """
    # The sum of decay^lag over all ordered pairs of different periods in the span.
    pairs = 2 * decay / (1 - decay) * (span - (1 - decay**span) / (1 - decay))
    return 1 + lasting**2 * pairs * n / span**2 + level**2 * (n - 1)


def _goes_on(capped_sums: np.ndarray, recent_sums: np.ndarray, periods: int) -> np.ndarray:
    recent = int(np.ceil(RECENT_SHARE * periods))
    height = np.maximum(_last(capped_sums, periods) / periods, 0)
    is_high = _last(recent_sums, recent) / recent > LEAST_HEIGHT * height
    return is_high & (_last(recent_sums, 1) > height - MOST_DROP)


def _last(running: np.ndarray, periods: int) -> np.ndarray:
    """From running sums, the sums over the last so many periods."""
    sums = running.copy()
    sums[:, periods:] -= running[:, :-periods]
    return sums


def _sums_at(running: np.ndarray, cells: tuple[np.ndarray, ...], periods: int) -> np.ndarray:
    """The same, at these cells alone."""
    series, period = cells
    return running[cells] - np.where(period >= periods, running[series, period - periods], 0)
