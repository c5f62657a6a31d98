"""Excess deaths added up: running through the monitored period, and over each window of the totals table."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import special

from exceedance.config.base import Window
from exceedance.config.calendar import in_year
from exceedance.config.mortality import Mortality
from exceedance.mortality.baseline.schedule import FAR, Clock
from exceedance.mortality.limits import drift
from exceedance.mortality.models.forecast import Forecast
from exceedance.mortality.observations.panel import PER, Batch, extent, last_true
from exceedance.mortality.observations.suppression import is_blurred
from exceedance.stats.groups import ratio
from exceedance.stats.sides import blank_other_side, tails_of

WINDOWS = ("year", "whole", "given", "season")
CUMULATIVE = ("excess", "excess_lower", "excess_upper", "p_score", "z")


def score(observed: np.ndarray, expected: np.ndarray, lower: np.ndarray, upper: np.ndarray, z: float) -> np.ndarray:
    """A z-score from limits that lie at -z and z."""
    return z * ratio(observed - expected, np.where(observed > expected, upper - expected, expected - lower))


def compare_total(
    observed: np.ndarray,
    expected: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    settings: Mortality,
    possible: Sequence[np.ndarray] = (),
) -> dict[str, np.ndarray]:
    """A total beside its expectation. `sd` and `z` are those of the normal distribution that has the same limits.

    `possible` is the least and the most that a total with hidden counts can be. They widen the limits of its excess,
    and where they are far apart, it has no estimate.
    """
    least, most = possible or (observed, observed)
    if possible:
        observed = np.where(is_blurred(least, most, lower, upper, expected), np.nan, observed)
    excess = observed - expected
    reach = special.ndtri(tails_of(settings.level, settings.side)[1])
    limits = blank_other_side({"lower": lower, "upper": upper}, settings.side)
    return {
        "observed": observed,
        **({"observed_lower": least, "observed_upper": most} if possible else {}),
        "expected": expected,
        **limits,
        "excess": excess,
        "excess_lower": least - limits["upper"],
        "excess_upper": most - limits["lower"],
        "p_score": 100 * ratio(excess, expected),
        "sd": ratio(upper - lower, 2 * reach),
        "z": score(observed, expected, lower, upper, reach),
    }


class Totals:
    """Sums over the periods that have both a finished count and an expected value, so like is compared with like."""

    def __init__(self, batch: Batch, forecast: Forecast, settings: Mortality) -> None:
        self._batch = batch
        self._forecast = forecast
        self._settings = settings
        self._counts = batch.panel.counts if forecast.counts is None else forecast.counts
        self._judged = ~np.isnan(self._counts + forecast.expected) & ~batch.spread("unfinished", False)
        self._population = batch.spread("population") if settings.has_population else None
        self._possible = [batch.spread(end) for end in ("least", "most") if settings.suppress]
        self._monitored = self._judged & batch.panel.monitored
        self._limits = forecast.running_total(self._monitored)

    def cumulative(self) -> dict[str, np.ndarray]:
        """Series x period, with values at the monitored periods that have been judged."""
        mask = self._monitored
        part = extent(self._monitored)

        def running(cells: np.ndarray) -> np.ndarray:
            return np.cumsum(np.where(mask[:, part], cells[:, part], 0), axis=1)

        lower, upper = (each[:, part] for each in self._limits)
        possible = [running(each) for each in self._possible]
        sums = compare_total(
            running(self._counts), running(self._forecast.expected), lower, upper, self._settings, possible
        )
        parts = {name: sums[name] for name in CUMULATIVE}
        if self._population is not None:
            parts["excess_rate"] = PER * ratio(sums["excess"], ratio(running(self._population), running(mask)))
        cumulative = np.full((len(parts), *mask.shape), np.nan)
        for cells, values in zip(cumulative, parts.values(), strict=True):
            np.copyto(cells[:, part], values, where=mask[:, part])
        return {f"cumulative_{name}": cells for name, cells in zip(parts, cumulative, strict=True)}

    def lately(self) -> dict[str, np.ndarray]:
        """The scores of each series' last half year, where it has kept to one side of its expected counts."""
        mask = drift.last_half_year(self._monitored, self._batch.grid.per_year)
        part = extent(mask)
        counts, expected = self._counts[:, part], self._forecast.expected[:, part]
        is_one_sided = mask.any(1) & drift.keeps_to_one_side(counts - expected, mask[:, part])
        lower, upper = (each[np.arange(len(mask)), last_true(mask)] for each in self._forecast.running_total(mask))
        observed = np.where(is_one_sided, counts.sum(1, where=mask[:, part]), np.nan)
        total = compare_total(observed, expected.sum(1, where=mask[:, part]), lower, upper, self._settings)
        return {"lately_p_score": total["p_score"], "lately_z": total["z"]}

    def tables(self, series: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """The rows of each window in turn, for the batch's series."""
        grid = self._batch.grid
        counts = self._counts
        clock = Clock(grid.frequency, grid.calendar, series["offset"].to_numpy())
        provisional = self._batch.spread("provisional", False)
        for kind, first, last in self._windows(clock):
            mask = self._judged & (grid.numbers >= first[:, None]) & (grid.numbers <= last[:, None])
            limits = self._limits if np.array_equal(mask, self._monitored) else self._forecast.running_total(mask)
            part = extent(mask)
            periods = mask.sum(1)
            at = (np.arange(len(mask)), last_true(mask))
            blank = np.where(periods > 0, 0, np.nan)
            observed, expected, *possible = (
                each[:, part].sum(1, where=mask[:, part]) + blank
                for each in (counts, self._forecast.expected, *self._possible)
            )
            columns = {
                "sid": series["sid"].to_numpy(),
                "start": clock.first_day(first),
                "end": clock.last_day(last),
                "window": pd.Categorical.from_codes(np.full(len(mask), WINDOWS.index(kind)), WINDOWS),
                **compare_total(
                    observed, expected, limits[0][at] + blank, limits[1][at] + blank, self._settings, possible
                ),
                "periods": periods,
                "missing": np.maximum(last - first + 1, 0) - periods,
                "provisional": (provisional & mask).sum(1),
            }
            if self._settings.suppress:
                columns["hidden"] = self._batch.spread("hidden", 0).sum(1, where=mask)
            if self._population is not None:
                columns["population"] = ratio(self._population.sum(1, where=mask), periods)
            wanted = (first <= last) | (kind == "given")
            yield pd.DataFrame({name: column[wanted] for name, column in columns.items()}, copy=False)

    def _windows(self, clock: Clock) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each series' first and last period in each window. A window that it does not have ends before it starts."""
        grid = self._batch.grid
        monitored = self._batch.panel.monitored
        columns = monitored.argmax(1), last_true(monitored)
        first = grid.numbers[columns[0]]
        last = np.where(monitored.any(1), grid.numbers[columns[1]], first - 1)
        yield from self._seasons(clock, first, last)
        if self._settings.totals is not None:
            for window in self._settings.totals:
                start, end = clock.bounds(window)
                yield "given", np.where(start == -FAR, first, start), np.where(end == FAR, last, end)
            return
        for year in np.unique(grid.years[extent(monitored)]):
            numbers = grid.numbers[grid.years == year]
            yield "year", np.maximum(first, numbers[0]), np.minimum(last, numbers[-1])
        if (several := grid.years[columns[0]] < grid.years[columns[1]]).any():
            yield "whole", first, np.where(several, last, first - 1)

    def _seasons(
        self, clock: Clock, first: np.ndarray, last: np.ndarray
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each season of each year, as far as it is monitored."""
        years = self._batch.grid.years[extent(self._batch.panel.monitored)]
        for season, year in product(self._settings.seasons, range(years[0] - 1, years[-1] + 1)):
            start, end = clock.bounds(Window(start=in_year(season.start, year), end=in_year(season.end, year)))
            next_end = clock.bounds(Window(end=in_year(season.end, year + 1)))[1]
            yield "season", np.maximum(start, first), np.minimum(np.where(end < start, next_end, end), last)


def empty_totals(settings: Mortality, rates: bool) -> pd.DataFrame:
    """The totals table of a block in which nothing could be fitted."""
    none = np.empty(0)
    never = np.empty(0, dtype="datetime64[s]")
    return pd.DataFrame(
        {
            "sid": none.astype(np.int32),
            "start": never,
            "end": never,
            "method": pd.Categorical([], settings.method),
            "window": pd.Categorical([], WINDOWS),
            **compare_total(none, none, none, none, settings, [none, none] if settings.suppress else ()),
            **dict.fromkeys(("periods", "missing", "provisional"), none.astype(int)),
            **({"hidden": none.astype(int)} if settings.suppress else {}),
            **({"population": none} if rates else {}),
        }
    )
