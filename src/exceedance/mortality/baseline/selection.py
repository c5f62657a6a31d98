"""Where the config leaves it to the data: set past shocks aside, and choose where each baseline starts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.core.windows import periods_touched
from exceedance.mortality.baseline.schedule import Clock, left_to_the_data
from exceedance.mortality.models.calibrated.fit import exposure
from exceedance.mortality.models.calibrated.shocks import Shocks, find_shocks
from exceedance.mortality.observations.panel import Batch, Panel
from exceedance.stats.groups import ratio

SHOCK = "a shock: far more deaths than an ordinary year brings"
DIP = "a dip: far fewer deaths than an ordinary year brings, as when reports are missing"
OUTDATED = "before a lasting change of level"
BEFORE = "before the baseline"
NOTES = ("", SHOCK, DIP, OUTDATED, BEFORE)
#: Candidate lengths in years of usable counts.
YEARLY_CANDIDATES = (8, 12, 16, 20)
SEASONAL_CANDIDATES = (5, 7, 10)
#: Each candidate predicts this many of the baseline's last years.
TRIALS = 4
#: A longer window is preferred unless its error is this many times the least.
TOLERATED = 1.25


def select(batch: Batch, series: pd.DataFrame, settings: Mortality) -> tuple[np.ndarray, Shocks, pd.DataFrame]:
    """Each cell's place in NOTES, what the search found, and the candidate windows."""
    panel = batch.panel
    grid = batch.grid
    shocks = find_shocks(panel)
    note = np.zeros(panel.counts.shape, dtype=np.int8)
    note[shocks.sign > 0] = NOTES.index(SHOCK)
    note[shocks.sign < 0] = NOTES.index(DIP)
    chooses = left_to_the_data(settings, batch.model)
    note[shocks.outdated & chooses] = NOTES.index(OUTDATED)
    for window in settings.baseline.keep:
        kept = periods_touched(window, grid.numbers, grid.frequency, grid.calendar)
        note[:, kept] = 0
        shocks.weight[:, kept] = 1
    if not chooses:
        return note, shocks, pd.DataFrame()

    usable = replace(panel, baseline=panel.baseline & (note == 0))
    behind = np.cumsum(usable.baseline[:, ::-1], axis=1)[:, ::-1] / grid.per_year
    lengths = np.array(YEARLY_CANDIDATES if grid.frequency == "yearly" else SEASONAL_CANDIDATES)
    errors = _trial_errors(usable, behind, lengths)
    least_error = np.fmin.reduce(errors, axis=1, keepdims=True)
    # A length with no trial has no error, and is not held to be worse.
    is_worse = errors > TOLERATED * least_error
    fair = ~is_worse | settings.traits.forgets
    chosen = len(lengths) - 1 - fair[:, ::-1].argmax(1)
    inside = behind[:, None] <= lengths[:, None] + 0.5 / grid.per_year + 0.02
    note[panel.baseline & ~inside[np.arange(len(note)), chosen]] = NOTES.index(BEFORE)

    first = (inside & usable.baseline[:, None]).argmax(2)
    clock = Clock(grid.frequency, grid.calendar, series["offset"].to_numpy().repeat(len(lengths)))
    is_chosen = first == first[np.arange(len(first)), chosen, None]
    windows = {
        "sid": series["sid"].to_numpy().repeat(len(lengths)),
        "start": clock.date(grid.numbers[first].ravel()),
        "years": np.take_along_axis(behind, first, 1).ravel().round(1),
        "error": errors.ravel(),
        "outcome": pd.Categorical.from_codes(
            np.select([is_chosen, fair], [0, 1], 2).ravel(), ["chosen", "shorter than it need be", "predicts worse"]
        ),
    }
    # Candidates longer than the history are all the same window.
    distinct = (np.diff(first, prepend=-1) != 0) & usable.baseline.any(1, keepdims=True)
    return note, shocks, pd.DataFrame(windows)[distinct.ravel()]


def _trial_errors(panel: Panel, behind: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Series x candidate: by what share, on average, a line through that many years missed the next year's deaths."""
    year = np.clip(np.ceil(behind - 0.02).astype(int) - 1, 0, count := lengths[-1] + TRIALS)
    cells = (np.arange(len(year))[:, None] * (count + 1) + year)[panel.baseline]
    time = np.broadcast_to(panel.grid.time, year.shape)
    deaths, exposed, times, n = (
        np.bincount(cells, each[panel.baseline], len(year) * (count + 1)).reshape(len(year), -1)[:, :-1]
        for each in (panel.counts, exposure(panel), time, panel.baseline)
    )
    whole = n > 0.9 * panel.grid.per_year
    logs = np.log((deaths + 0.5) / np.maximum(exposed, 1e-9))
    middles = times / np.maximum(n, 1)
    # Series x candidate x trial x year.
    back = np.arange(count) - np.arange(TRIALS)[:, None]
    used = whole[:, None, None] & (back > 0) & (back <= lengths[:, None, None])
    x, y = (each[:, None, None] - each[:, None, :TRIALS, None] for each in (middles, logs))
    size, sx, sy, sxx, sxy = ((used * each).sum(3) for each in (1, x, y, x * x, x * y))
    tried = whole[:, None, :TRIALS] & (size >= 3)
    misses = np.abs(ratio(sy * sxx - sx * sxy, size * sxx - sx * sx))
    return ratio(np.where(tried, misses, 0).sum(2), tried.sum(2))
