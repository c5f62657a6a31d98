"""A first look at the season and the variation, by medians, so that no shock can hide itself by distorting them."""

from dataclasses import replace

import numpy as np

from exceedance.mortality.calibrated.constants import CHOSEN
from exceedance.mortality.calibrated.fit import TINY, Ordinary, exposure
from exceedance.mortality.calibrated.layout import Layout
from exceedance.mortality.calibrated.season import first_wave, fit_season
from exceedance.mortality.calibrated.variation import usual_variation
from exceedance.mortality.panel import Panel

#: The median of a squared standard normal value.
MEDIAN_SQUARE = 0.455
#: The least variation allowed for, as a share of the usual.
CALMEST = 0.25


def fit_roughly(panel: Panel) -> Ordinary:
    """The trend is flat."""
    layout = Layout(panel.grid)
    size = exposure(panel)
    deaths, exposed, n = (
        layout.by_year_and_slot(np.where(panel.baseline, each, 0)) for each in (panel.counts, size, np.ones(size.shape))
    )
    rate = (deaths.sum((1, 2)) + 0.5) / np.maximum(exposed.sum((1, 2)), 1)
    flat = np.maximum(exposed * rate[:, None, None], TINY)
    cells = np.where(n > 0, np.log((deaths + 0.5) / (flat + 0.5)), np.nan)
    if layout.slots == 1:
        cells = np.pad(
            np.diff(cells, 2, axis=1) / np.sqrt(6),
            [(0, 0), (min(cells.shape[1], 2), 0), (0, 0)],
            "constant",
            constant_values=np.nan,
        )
    else:
        # Part of a year has no level of its own: it may be all winter.
        level = np.where((n > 0).sum(2) > 0.7 * layout.slots, median(cells, 2), np.nan)
        cells -= level[..., None]
    logs = np.nan_to_num(median(cells, 1)) * (layout.slots > 1)
    years = (~np.isnan(cells)).sum(1)
    wave = first_wave(layout, logs, deaths.sum((1, 2)))
    usual = usual_variation(layout, wave, CHOSEN)
    chance = np.maximum((n > 0).sum(1), 1) / flat.sum(1)
    extra = usual.extra * usual.of_mean(panel.grid.per_year / layout.slots)
    shape = fit_season(layout, logs, years / (chance + extra) / 2, wave)[0]

    squares = (cells - shape[:, None]) ** 2 / (chance + extra)[:, None]
    spread = np.nan_to_num(median(squares.reshape(len(cells), -1), 1), nan=MEDIAN_SQUARE)[:, None] / MEDIAN_SQUARE
    size_of_extra = np.maximum(
        1 + (spread - 1) * (1 + chance / extra).mean(1, keepdims=True), 1 if layout.slots == 1 else CALMEST
    )
    # What recurs every year, such as a dip in registrations at Christmas, is no shock.
    recurring = np.maximum((logs - shape) ** 2 - 4 * (chance + extra) / np.maximum(years, 1), 0) * (years > 2)
    variation = replace(usual, extra=usual.extra * size_of_extra + recurring)
    return Ordinary(
        layout, size * layout.from_slots(np.exp(shape)), np.broadcast_to(rate[:, None], size.shape), variation
    )


def median(values: np.ndarray, axis: int) -> np.ndarray:
    """Of the values that are not NaN. numpy's own is slow."""
    rising = np.sort(values, axis)
    known = (~np.isnan(values)).sum(axis, keepdims=True)
    middle = [np.take_along_axis(rising, np.maximum(place, 0), axis) for place in ((known - 1) // 2, known // 2)]
    return ((middle[0] + middle[1]) / 2).squeeze(axis)
