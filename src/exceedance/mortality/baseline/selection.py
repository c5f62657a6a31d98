"""Where the config leaves it to the data: set past shocks aside, and choose where each baseline starts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from exceedance.config.mortality import Mortality
from exceedance.config.mortality_models import AUTO
from exceedance.core.tables import Tables, by_series, stack_frames
from exceedance.mortality.baseline.notes import BEFORE, FOUND, OUTDATED
from exceedance.mortality.baseline.schedule import Clock, left_to_the_data, sets_shocks_aside
from exceedance.mortality.baseline.shocks import before_last_change, leave_out, shock_codes
from exceedance.mortality.models import run
from exceedance.mortality.models.calibrated.fit import exposure
from exceedance.mortality.models.forecast import ForecastOptions
from exceedance.mortality.models.terms import TREND_YEARS
from exceedance.mortality.observations.panel import Panel, batches
from exceedance.stats.groups import ratio

#: Candidate lengths in years of usable counts.
YEARLY_CANDIDATES = (8, 12, 16, 20)
SEASONAL_CANDIDATES = (5, 7, 10)
#: Each candidate predicts this many of the baseline's last years.
TRIALS = 4
#: A longer window is preferred unless its error is this many times the least.
TOLERATED = 1.25


def select(block: Tables, settings: Mortality) -> Tables:
    """Leave out what the counts themselves rule out, and add the table `windows` where a start is chosen."""
    if not sets_shocks_aside(settings):
        return block
    codes = np.zeros(len(block["observations"]), dtype=np.int8)
    in_window = (block["observations"]["role"] == "baseline").to_numpy()
    windows = []
    for batch in batches(block, settings):
        panel = batch.panel
        # A robust model finds its shocks as it is fitted.
        found = np.zeros(panel.counts.shape, dtype=np.int8) if settings.traits.is_robust else _search(panel, settings)
        if left_to_the_data(settings):
            usable = replace(panel, baseline=panel.baseline & (found == 0))
            inside, candidates = _choose_start(usable, block["series"].iloc[batch.members], settings)
            # A gap before the start goes too.
            found[batch.spread(in_window, False) & ~inside] = FOUND.index(BEFORE)
            windows.append(candidates)
        codes[batch.rows] = batch.gather(found)
    chosen = {"windows": by_series(stack_frames(windows))} if any(map(len, windows)) else {}
    return block | {"observations": leave_out(block["observations"], codes)} | chosen


def _search(panel: Panel, settings: Mortality) -> np.ndarray:
    """Each cell's place in FOUND, for a model that can neither doubt a period nor follow a jump."""
    forecast = run(AUTO, panel, ForecastOptions())
    assert forecast.search
    per_year = panel.grid.per_year
    needed = settings.traits.fewest_yearly if per_year == 1 else TREND_YEARS * per_year

    def leaves_enough(left_out: np.ndarray) -> np.ndarray:
        return (panel.baseline & ~left_out).sum(1, keepdims=True) >= needed

    codes = shock_codes(panel, forecast)
    codes *= leaves_enough(codes > 0)
    if left_to_the_data(settings):
        outdated = before_last_change(panel, forecast.search) & panel.searched_baseline
        codes[outdated & leaves_enough(outdated | (codes > 0))] = FOUND.index(OUTDATED)
    return codes


def _choose_start(panel: Panel, series: pd.DataFrame, settings: Mortality) -> tuple[np.ndarray, pd.DataFrame]:
    """The cells inside each series' chosen window, and the candidates."""
    grid = panel.grid
    behind = np.cumsum(panel.baseline[:, ::-1], axis=1)[:, ::-1] / grid.per_year
    lengths = np.array(YEARLY_CANDIDATES if grid.frequency == "yearly" else SEASONAL_CANDIDATES)
    if settings.traits.is_robust:
        lengths = lengths[-1:]
        errors = np.full((len(series), 1), np.nan)
    else:
        errors = _trial_errors(panel, behind, lengths)
    # A length with no trial has no error, and is not held to be worse.
    is_worse = errors > TOLERATED * np.fmin.reduce(errors, axis=1, keepdims=True)
    chosen = len(lengths) - 1 - is_worse[:, ::-1].argmin(1)
    inside = behind[:, None] <= lengths[:, None] + 0.5 / grid.per_year + 0.02

    first = (inside & panel.baseline[:, None]).argmax(2)
    clock = Clock(grid.frequency, grid.calendar, series["offset"].to_numpy().repeat(len(lengths)))
    is_chosen = first == first[np.arange(len(first)), chosen, None]
    outcomes = ["chosen", "predicts worse", "shorter than it need be"]
    windows = {
        "sid": series["sid"].to_numpy().repeat(len(lengths)),
        "start": clock.date(grid.numbers[first].ravel()),
        "years": np.take_along_axis(behind, first, 1).ravel().round(1),
        "error": errors.ravel(),
        "outcome": pd.Categorical.from_codes(np.select([is_chosen, is_worse], [0, 1], 2).ravel(), outcomes),
    }
    # Candidates longer than the history are all the same window.
    distinct = (np.diff(first, prepend=-1) != 0) & panel.baseline.any(1, keepdims=True)
    return inside[np.arange(len(series)), chosen], pd.DataFrame(windows)[distinct.ravel()]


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
