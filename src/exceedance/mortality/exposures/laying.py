"""Lay a batch's exposures beside its periods, each in steps of a day or a week."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from exceedance.core.tables import ranges
from exceedance.mortality.observations.panel import Batch
from exceedance.stats.distributed_lag import lag_weights, lagged
from exceedance.stats.groups import ratio

#: An exposure is laid out from this many days before the first period, which covers its longest lag.
LEAD_DAYS = 28


@dataclass(frozen=True)
class Exposure:
    #: Series x step, and NaN in a gap.
    values: np.ndarray
    step_days: int
    period_days: int

    @property
    def lead(self) -> int:
        return LEAD_DAYS // self.step_days

    @property
    def per_period(self) -> int:
        return self.period_days // self.step_days

    def by_period(self, values: np.ndarray) -> np.ndarray:
        """Series x period x step."""
        return values[:, self.lead :].reshape(len(values), -1, self.per_period)

    @cached_property
    def is_known(self) -> np.ndarray:
        """The periods that have a value for most of their days."""
        return self.by_period(~np.isnan(self.values)).mean(2) > 1 / 2

    @cached_property
    def bridged(self) -> np.ndarray:
        """With a straight line across each gap, so that the periods just after one have their lags."""
        steps = np.arange(self.values.shape[1])
        filled = np.zeros(self.values.shape)
        for series, known in enumerate(~np.isnan(self.values)):
            if known.any():
                filled[series] = np.interp(steps, steps[known], self.values[series, known])
        return filled

    def in_baseline(self, baseline: np.ndarray) -> np.ndarray:
        """The values of the baseline's periods, and NaN elsewhere: series x step."""
        return np.where(baseline[..., None], self.by_period(self.values), np.nan).reshape(len(baseline), -1)

    def lagged(self, terms: np.ndarray, nodes: tuple[int, ...]) -> np.ndarray:
        """From terms by step to each term and lag by period."""
        return lagged(terms, lag_weights(nodes, self.step_days), self.lead, self.per_period)


def lay_out(rows: pd.DataFrame, batch: Batch, sids: np.ndarray, parts: pd.DataFrame | None) -> Exposure:
    """`rows` are one exposure's. Steps are days, unless both it and the deaths are weekly."""
    rows = rows[rows["sid"].isin(sids)]
    period_days = int(batch.grid.days[0])
    step_days = int(rows["days"].to_numpy().min(initial=period_days))
    values = np.full((len(sids), (LEAD_DAYS + period_days * len(batch.grid.days)) // step_days), np.nan)
    days = (rows["time"].to_numpy("datetime64[D]") - batch.grid.first_days[0]).astype(int) + LEAD_DAYS
    lengths = rows["days"].to_numpy(int) // step_days
    # A week of another calendar goes to the one that shares most of its days.
    steps = ranges((days + step_days // 2) // step_days, lengths)
    inside = (steps >= 0) & (steps < values.shape[1])
    series = np.searchsorted(sids, rows["sid"]).repeat(lengths)
    values[series[inside], steps[inside]] = rows["value"].to_numpy().repeat(lengths)[inside]
    if parts is not None:
        _fill_totals(values, np.nansum(batch.panel.counts, axis=1, where=batch.panel.baseline), sids, parts)
    return Exposure(values, step_days, period_days)


def _fill_totals(values: np.ndarray, deaths: np.ndarray, sids: np.ndarray, parts: pd.DataFrame) -> None:
    """A total's exposure is the mean of its parts', weighted by their deaths."""
    parts = parts[parts["sid"].isin(sids) & parts["part"].isin(sids)]
    # Standardised series may be made of plain totals, so those come first.
    for _, stage in parts.groupby(parts["share"].notna()):
        part = np.searchsorted(sids, stage["part"])
        totals, starts = np.unique(np.searchsorted(sids, stage["sid"]), return_index=True)
        weights = deaths[part, None] * ~np.isnan(values[part])
        sums = np.add.reduceat(weights * np.nan_to_num(values[part]), starts)
        values[totals] = ratio(sums, np.add.reduceat(weights, starts))
