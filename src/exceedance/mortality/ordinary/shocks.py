"""Find what is not ordinary in a baseline: shocks, dips, and a lasting change of level.

Long ones are found among the steps of the trend, and short ones among the periods, against a trend free of the former.
"""

from dataclasses import dataclass, replace

import numpy as np

from exceedance.intervals.skewed import Skewed
from exceedance.intervals.wandering import smoothed, stretch_scores
from exceedance.mortality.ordinary.constants import CHOSEN
from exceedance.mortality.ordinary.fit import BRISK, Ordinary, departures, fit_ordinary
from exceedance.mortality.ordinary.rough import fit_roughly
from exceedance.mortality.panel import Panel
from exceedance.mortality.stretches import consecutive
from exceedance.tables import ranges

#: The z-scores from which a run of periods is suspect, and is not ordinary; and the same for a long stretch.
SUSPECT, RUN, STRETCH = 3.0, 4.0, 4.5
#: Less will do for a stretch in years known to hold a shock, and less again once the series is seen to be struck.
IN_PANDEMIC, ONCE_STRUCK = 2.5, 1.0
PANDEMIC = np.array(["2020-01-01", "2023-01-01"], dtype="datetime64[D]")
#: A rise that lasts longer is a new level, and so is any change that leaves enough years to go on.
LONGEST_SHOCK_YEARS, ENOUGH_YEARS = 3.5, 2.0
#: A run goes on while its weeks average this z-score.
SLACK = 0.75
MOST_STRETCHES, CELLS_AT_ONCE = 4, 2**19


@dataclass(frozen=True)
class Shocks:
    """Arrays are series x period."""

    #: 1 in a shock, -1 in a dip, and otherwise 0.
    sign: np.ndarray
    #: The periods before the last change of level.
    outdated: np.ndarray
    expected: np.ndarray


def find_shocks(panel: Panel) -> Shocks:
    """Look against a rough fit, then again, in the series that have anything, against a full fit to the rest."""
    found = _against(fit_roughly(panel), panel, SUSPECT)
    clean = panel.baseline & (found.sign == 0) & ~found.outdated
    if len(again := np.flatnonzero((clean != panel.baseline).any(1) & clean.any(1))):
        part = panel.take(again)
        fitting = fit_roughly if panel.grid.frequency == "yearly" else fit_ordinary
        second = _against(fitting(replace(part, baseline=clean[again])), part, RUN)
        found.sign[again], found.outdated[again], found.expected[again] = second.sign, second.outdated, second.expected
    return found


def _against(fit: Ordinary, panel: Panel, threshold: float) -> Shocks:
    layout, deaths = fit.layout, np.where(panel.baseline, panel.counts, 0)
    exposed = layout.by_step(fit.pattern * panel.baseline)
    level = np.log(np.maximum(layout.by_step(fit.expected * panel.baseline), 1e-12) / np.maximum(exposed, 1e-12))
    departure, precision = departures(fit, deaths, panel.baseline * 1.0)
    in_pandemic = (panel.grid.first_days + 3 >= PANDEMIC[0]) & (panel.grid.first_days + 3 < PANDEMIC[1])
    stretches = _Stretches(level + departure, precision, layout.step_years, layout.by_step(in_pandemic[None])[0] > 0)
    level, variance = smoothed(stretches.values, stretches.precision, layout.step_years, CHOSEN.pace(BRISK))
    fit = replace(fit, trend=np.exp(layout.from_steps(level)), trend_variance=layout.from_steps(variance))

    outdated = stretches.outdated[:, layout.step] & panel.baseline
    used, long = panel.baseline & ~outdated, stretches.long[:, layout.step]
    sign = np.where(long & used, 1, _runs(fit, deaths, used, threshold)).astype(np.int8)
    return Shocks(sign, outdated, fit.expected)


class _Stretches:
    """Set aside the most striking stretch of steps, again and again. Arrays are series x step."""

    def __init__(self, values: np.ndarray, precision: np.ndarray, years: float, in_pandemic: np.ndarray) -> None:
        self.values, self.precision, self._years = values, precision.copy(), years
        self.long, self.outdated = np.zeros((2, *values.shape), dtype=bool)
        outside = np.append(0, np.cumsum(~in_pandemic))
        self._in_pandemic, self._struck = outside[:, None] == outside, np.zeros(len(values), dtype=bool)
        at_once = max(CELLS_AT_ONCE // values.shape[1] ** 2, 1)
        for first in range(0, len(values), at_once):
            rows = np.arange(first, min(first + at_once, len(values)))
            for _ in range(MOST_STRETCHES):
                if len(rows):
                    rows = self._set_aside(rows)

    def _set_aside(self, rows: np.ndarray) -> np.ndarray:
        """Returns the rows that had a stretch."""
        known, steps = self.precision[rows] > 0, np.arange(self.values.shape[1])
        z = stretch_scores(self.values[rows], self.precision[rows], self._years, CHOSEN.pace(BRISK))
        edges = np.arange(len(steps) + 1)
        length = (edges - edges[:, None]) * self._years
        before = np.pad(known.cumsum(1), [(0, 0), (1, 0)]) * self._years
        after = before[:, -1:] - before
        # Each stretch begins and ends with a value, so that no two hold the same ones.
        tight = np.pad(known, [(0, 0), (0, 1)])[..., None] & np.pad(known, [(0, 0), (1, 0)])[:, None] & (length > 0)
        to_the_end = tight & (after == 0)[:, None]
        has_past = (before >= ENOUGH_YEARS)[..., None] | self._in_pandemic
        rise = tight & (length <= LONGEST_SHOCK_YEARS) & (has_past | ~to_the_end)
        dip = tight & (length <= max(self._years, 0.5))
        threshold = np.where(
            self._in_pandemic, np.where(self._struck[rows], ONCE_STRUCK, IN_PANDEMIC)[:, None, None], STRETCH
        )
        passing = np.where(z > 0, rise * z / threshold, dip * -z / STRETCH)
        lasting = (
            (to_the_end & (after >= max(ENOUGH_YEARS, 5 * self._years))[..., None] & (passing == 0))
            * np.abs(z)
            / STRETCH
        )
        best = (passing + lasting).reshape(len(rows), -1).argmax(1)
        at = (np.arange(len(rows)), *np.divmod(best, len(edges)))
        shock, change = passing[at] > 1, lasting[at] > 1
        inside = (steps >= at[1][:, None]) & (steps < at[2][:, None])
        self._struck[rows] |= (pandemic := shock & (z[at] > 0) & self._in_pandemic[at[1:]])
        self.long[rows] |= inside & (pandemic | (shock & (z[at] > 0) & (length[at[1:]] > 0.5)))[:, None]
        self.outdated[rows] |= (steps < at[1][:, None]) & change[:, None]
        self.precision[rows] *= ~((inside & shock[:, None]) | self.outdated[rows])
        return rows[shock | change]


def _runs(fit: Ordinary, deaths: np.ndarray, used: np.ndarray, threshold: float) -> np.ndarray:
    """The sign of each run of periods whose total is beyond what an ordinary year gives."""
    layout, mean, found = fit.layout, fit.expected * used, np.zeros(used.shape, dtype=np.int8)
    sd = mean * np.sqrt(layout.from_slots(fit.variation.extra) + fit.season_variance)
    standard = (deaths - mean) / np.sqrt(mean + sd * sd + 1e-12) * used
    slack, series = SLACK * min(np.sqrt(layout.days / 7), 1), np.arange(len(used)).repeat(used.shape[1])
    for sign in (1, -1):
        # A run is a stretch that no part can be cut from without lowering its sum.
        gain = np.cumsum(sign * standard - slack * used, axis=1)
        earlier = np.pad(gain[:, :-1], [(0, 0), (1, 0)])
        rising = gain > np.minimum.accumulate(earlier, axis=1)
        rising &= np.maximum.accumulate(gain[:, ::-1], axis=1)[:, ::-1] > earlier
        first, last = consecutive(rising.ravel(), series)
        promising = gain.ravel()[last] - earlier.ravel()[first] > threshold - 1.5
        first, last = first[promising], last[promising]
        sizes = last - first + 1
        run = np.arange(len(first)).repeat(sizes)
        cells = np.divmod(ranges(first, sizes), used.shape[1])
        observed, expected, beyond, drift = (
            np.bincount(run, each, len(first))
            for each in (
                deaths[cells] * used[cells],
                mean[cells],
                sd[cells],
                mean[cells] * np.sqrt(np.asarray(fit.trend_variance)[cells]),
            )
        )
        share = replace(fit.variation, lasting=fit.variation.lasting[series[first], 0]).of_mean(sizes)
        lasting = beyond**2 * share
        # Only a rise is allowed its long tail: the lower tail of a skewed sum is too short to be trusted far out.
        total = Skewed(
            expected,
            expected + lasting + drift**2,
            (sign > 0) * (expected + CHOSEN.skew * np.sqrt(share) * lasting**1.5),
        )
        real = sign * total.score(observed) > threshold
        found[cells[0][real[run]], cells[1][real[run]]] = sign
    return found * used
