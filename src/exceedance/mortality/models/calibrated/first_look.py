"""A first look at the season and the variation, by medians, so that no shock can hide itself by distorting them."""

from dataclasses import replace

import numpy as np

from exceedance.mortality.models.calibrated.constants import CHOSEN
from exceedance.mortality.models.calibrated.fit import HALF_A_DEATH, TINY, OrdinaryYear, exposure
from exceedance.mortality.models.calibrated.layout import Layout
from exceedance.mortality.models.calibrated.season import fit_season, yearly_wave
from exceedance.mortality.models.calibrated.variation import usual_variation
from exceedance.mortality.observations.panel import Panel

#: The median of a squared standard normal value.
MEDIAN_SQUARE = 0.455
#: A median of a few correlated years has about this many times the variance of their mean.
MEDIAN_VARIANCE = 2
#: The least variation allowed for, as a share of the usual.
CALMEST = 0.25
#: With less than this share of its slots, a year has no level of its own: it may be all winter.
WHOLE_YEAR_SHARE = 0.7
#: A slot's departure from the season recurs where it is this many standard errors, over at least this many years.
RECURRING_Z = 2
FEWEST_RECURRENCES = 3
#: The variance of a second difference of independent values, over that of one.
SECOND_DIFFERENCE_VARIANCE = 6


def fit_roughly(panel: Panel) -> OrdinaryYear:
    """The trend is flat. Cells are series x year x slot."""
    layout = Layout(panel.grid)
    is_yearly = layout.slots == 1
    exposed = exposure(panel)
    deaths = layout.by_year_and_slot(np.where(panel.baseline, panel.counts, 0))
    cell_exposure = layout.by_year_and_slot(np.where(panel.baseline, exposed, 0))
    has_counts = layout.by_year_and_slot(panel.baseline) > 0
    rate = (deaths.sum((1, 2)) + HALF_A_DEATH) / np.maximum(cell_exposure.sum((1, 2)), 1)
    if_flat = np.maximum(cell_exposure * rate[:, None, None], TINY)
    log_ratios = np.where(has_counts, np.log((deaths + HALF_A_DEATH) / (if_flat + HALF_A_DEATH)), np.nan)
    detrended = _second_differences(log_ratios) if is_yearly else _less_yearly_levels(log_ratios)

    by_slot = np.nan_to_num(median(detrended, 1)) * (not is_yearly)
    years = (~np.isnan(detrended)).sum(1)
    wave = yearly_wave(layout, by_slot, deaths.sum((1, 2)))
    usual = usual_variation(layout, wave, CHOSEN)
    chance_variance = np.maximum(has_counts.sum(1), 1) / if_flat.sum(1)
    beyond_chance = usual.overdispersion * usual.variance_of_mean(panel.grid.per_year / layout.slots)
    cell_variance = chance_variance + beyond_chance
    log_season = fit_season(layout, by_slot, years / cell_variance / MEDIAN_VARIANCE, wave)[0]

    squares = (detrended - log_season[:, None]) ** 2 / cell_variance[:, None]
    median_square = np.nan_to_num(median(squares.reshape(len(squares), -1), 1), nan=MEDIAN_SQUARE)
    variance_ratio = median_square[:, None] / MEDIAN_SQUARE
    size = 1 + (variance_ratio - 1) * (1 + chance_variance / beyond_chance).mean(1, keepdims=True)
    size = np.maximum(size, 1 if is_yearly else CALMEST)
    # What recurs every year, such as a dip in registrations at Christmas, is no shock.
    unexplained = (by_slot - log_season) ** 2 - RECURRING_Z**2 * cell_variance / np.maximum(years, 1)
    recurring = np.maximum(unexplained, 0) * (years >= FEWEST_RECURRENCES)

    variation = replace(usual, overdispersion=usual.overdispersion * size + recurring)
    pattern = exposed * layout.from_slots(np.exp(log_season))
    return OrdinaryYear(layout, pattern, np.broadcast_to(rate[:, None], exposed.shape), variation)


def _second_differences(cells: np.ndarray) -> np.ndarray:
    """They are free of any straight trend. The first two years have none."""
    differences = np.diff(cells, 2, axis=1) / np.sqrt(SECOND_DIFFERENCE_VARIANCE)
    return np.pad(differences, [(0, 0), (min(cells.shape[1], 2), 0), (0, 0)], "constant", constant_values=np.nan)


def _less_yearly_levels(cells: np.ndarray) -> np.ndarray:
    is_whole = (~np.isnan(cells)).sum(2) > WHOLE_YEAR_SHARE * cells.shape[2]
    return cells - np.where(is_whole, median(cells, 2), np.nan)[..., None]


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the values that are not NaN. numpy's own is slow."""
    rising = np.sort(values, axis)
    known = (~np.isnan(values)).sum(axis, keepdims=True)
    middle = [np.take_along_axis(rising, np.maximum(place, 0), axis) for place in ((known - 1) // 2, known // 2)]
    return ((middle[0] + middle[1]) / 2).squeeze(axis)
