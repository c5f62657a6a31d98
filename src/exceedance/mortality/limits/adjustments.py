"""Changes to any model's forecast: totals that add up, and room for the doubt in counts corrected for delay."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from exceedance.mortality.limits.totals import score
from exceedance.mortality.models.forecast import AnyPrediction, Forecast, moved_limit
from exceedance.mortality.observations.panel import Batch
from exceedance.mortality.observations.strata import weights
from exceedance.stats.groups import ratio

ROUNDING = 1e-9


def reconcile_totals(forecast: Forecast, batch: Batch, sids: np.ndarray, parts: pd.DataFrame, tail: float) -> Forecast:
    """Move each total onto the sum of its parts' expected values.

    Its limits keep their distance as a share. They come from the total's own past, in which the strata's good and bad
    times coincide as they really do.
    """
    panel = batch.panel
    expected = forecast.expected.copy()
    parts = parts[parts["sid"].isin(sids)]
    # A part that the model cannot fit, such as one with no deaths, is expected to go on at its average.
    average = panel.counts.sum(1, where=panel.baseline) / np.maximum(panel.baseline.sum(1), 1)
    population = batch.spread("population") if "population" in batch.observations else np.ones(expected.shape)
    # Standardised series may be made of plain totals, so those come first.
    for _, stage in parts.groupby(parts["share"].notna()):
        stage = stage[stage["part"].isin(sids)]
        total = np.searchsorted(sids, stage["sid"])
        part = np.searchsorted(sids, stage["part"])
        each = np.where((forecast.reasons[part] != "")[:, None], average[part, None], expected[part])
        each *= weights(stage["share"].to_numpy()[:, None], population[part], population[total])
        totals, starts = np.unique(total, return_index=True)
        sums = np.add.reduceat(each, starts)
        expected[totals] = np.where(np.isnan(sums + expected[totals]), expected[totals], sums)
    scale = np.nan_to_num(ratio(expected, forecast.expected), nan=1)

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        new = np.cumsum(np.where(mask, expected, 0), axis=1)
        old = np.cumsum(np.where(mask, forecast.expected, 0), axis=1)
        limits = np.array(forecast.running_total(mask))
        lower, upper = moved_limit(limits, limits * np.nan_to_num(ratio(new, old), nan=1))
        return lower, upper

    moved = {
        "lower": moved_limit(forecast.lower, forecast.lower * scale),
        "upper": moved_limit(forecast.upper, forecast.upper * scale),
        "mean_lower": forecast.mean_lower * scale,
        "mean_upper": forecast.mean_upper * scale,
    }
    columns = {name: cells * scale for name, cells in forecast.columns.items()}
    errors = forecast.errors and forecast.errors.times(scale)
    adjusted = replace(
        forecast, expected=expected, running_total=running_total, columns=columns, errors=errors, **moved
    )
    # A straight line's total is the sum of its parts already, but for rounding that varies with the processor.
    has_moved = np.abs(scale - 1) > ROUNDING
    return _rescore(adjusted, panel.counts, has_moved, tail)


def allowing_for_delay(prediction: AnyPrediction, batch: Batch, tail: float) -> AnyPrediction:
    """The doubt in a corrected count is independent of the model's, but the same in neighbouring periods."""
    reach, awaited = _delay_doubt(batch)
    lower, upper = _widened((prediction.lower, prediction.upper), prediction.expected, reach, awaited)
    errors = prediction.errors and prediction.errors.with_shared(reach / (-special.ndtri(tail) or 1))
    return _rescore(replace(prediction, lower=lower, upper=upper, errors=errors), batch.panel.counts, reach > 0, tail)


def totals_allowing_for_delay(forecast: Forecast, batch: Batch) -> Forecast:
    """The same for a forecast's totals."""
    terms = (forecast.expected, *_delay_doubt(batch))

    def running_total(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _widened(forecast.running_total(mask), *(np.cumsum(np.where(mask, each, 0), axis=1) for each in terms))

    return replace(forecast, running_total=running_total)


def _delay_doubt(batch: Batch) -> tuple[np.ndarray, np.ndarray]:
    """How far each corrected count may be out, and how many of its deaths are still awaited."""
    reach = np.nan_to_num(batch.spread("delay_reach")) * batch.spread("provisional", False)
    return reach, np.nan_to_num(batch.panel.counts - batch.spread("reported"))


def _widened(limits: tuple, expected: np.ndarray, reach: np.ndarray, awaited: np.ndarray) -> tuple:
    lower, upper = (np.hypot(limit - expected, reach) for limit in limits)
    # Deaths already reported are certain: if they alone are above the limit, so is the count.
    upper = np.minimum(expected + upper, limits[1] + awaited)
    return np.where(reach > 0, np.maximum(expected - lower, 0), limits[0]), np.where(reach > 0, upper, limits[1])


def _rescore(forecast: AnyPrediction, counts: np.ndarray, changed: np.ndarray, tail: float) -> AnyPrediction:
    z = score(counts, forecast.expected, forecast.lower, forecast.upper, -special.ndtri(tail))
    return replace(forecast, z=np.where(changed & ~np.isnan(z), z, forecast.z))
