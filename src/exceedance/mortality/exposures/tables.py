"""An explanation, as columns and tables."""

import numpy as np
import pandas as pd

from exceedance.core.tables import Tables
from exceedance.ingest.exposures import TEMPERATURE
from exceedance.mortality.exposures.explanation import HEATWAVE_SD, Explanation
from exceedance.mortality.exposures.regression import EVEN_CHANCE
from exceedance.mortality.models.forecast import Prediction
from exceedance.mortality.observations.stretches import consecutive
from exceedance.stats.groups import ratio

#: The curve of risk is given at this many temperatures, from the baseline's coldest to its hottest.
CURVE_POINTS = 41


class ExposureTables:
    def __init__(self, explanation: Explanation, series: pd.DataFrame, calm: Prediction | None) -> None:
        self._explanation = explanation
        self._is_fahrenheit = (series["degrees"] == "fahrenheit").any()
        self._tolls = explanation.tolls(calm)
        self._attributable = {name: explanation.attributable(cause) for name, cause in explanation.causes.items()}
        self._running_slopes = {name: self._running(slopes) for name, (_, slopes) in self._attributable.items()}

    def of_periods(self) -> dict[str, np.ndarray]:
        """Columns of `limits`, as series x period."""
        explanation = self._explanation
        explained = explanation.explained
        columns = {
            "explained": explained.expected,
            "explained_lower": explained.lower,
            "explained_upper": explained.upper,
        }
        for name, (deaths, slopes) in self._attributable.items():
            effect = explanation.causes[name].effect
            variance = effect.if_real.variance_of(slopes)
            if name == "heat":
                variance += ~explanation.is_counted * (HEATWAVE_SD * deaths) ** 2
            columns |= explanation.with_limits(name, deaths, variance, effect.say[:, None])
        if temperature := explanation.temperature:
            steps = temperature.exposure.by_period(temperature.exposure.values)
            hottest = np.where(explanation.effects[0].is_known, temperature.nodes[:, -1:], np.nan)
            columns["temperature"] = self._in_degrees(ratio(np.nansum(steps, axis=2), (~np.isnan(steps)).sum(2)))
            beyond = np.maximum(np.fmax.reduce(steps, axis=2) - hottest, 0)
            columns["heat_beyond_baseline"] = self._in_degrees(beyond) - self._in_degrees(0)
        return columns | self._tolls

    def with_sums(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of spans, with each cause's deaths in the periods that begin within each."""
        first_days = self._explanation.batch.grid.first_days
        first = np.searchsorted(first_days, table["start"].to_numpy("datetime64[D]"))
        after = np.searchsorted(first_days, table["end"].to_numpy("datetime64[D]"), "right")
        return self.with_sums_between(table, first, np.maximum(after, first))

    def with_sums_between(self, table: pd.DataFrame, first: np.ndarray, after: np.ndarray) -> pd.DataFrame:
        """The same, given each span's periods. Only those with a finished count are added up."""
        explanation = self._explanation
        series = np.searchsorted(explanation.sids, table["sid"])

        def between(running: np.ndarray) -> np.ndarray:
            return running[series, ..., after] - running[series, ..., first]

        def sums(values: np.ndarray) -> np.ndarray:
            return between(self._running(np.nan_to_num(values)))

        columns = dict[str, np.ndarray]()
        for name, (deaths, _) in self._attributable.items():
            blank = np.where(sums(~np.isnan(deaths)) > 0, 0, np.nan)
            summed = between(self._running_slopes[name])
            effect = explanation.causes[name].effect
            variance = np.einsum("ri,rij,rj->r", summed, effect.if_real.covariance[series], summed)
            columns |= explanation.with_limits(name, sums(deaths) + blank, variance, effect.say[series])
            if "toll" in table:
                columns[f"{name}_toll"] = sums(self._tolls[f"{name}_toll"]) + blank
        lacks_any = ~np.all([each.is_known for each in explanation.effects], axis=0)
        return table.assign(**columns, exposure_missing=sums(lacks_any).astype(int))

    def of_series(self) -> dict[str, np.ndarray]:
        """Columns of `series`."""
        explanation = self._explanation
        chances = [np.where(each.is_known.any(1), each.chance, np.nan) for each in explanation.effects]
        columns = {"influenza_chance": chances[-1]} if explanation.settings.indicators else {}
        if explanation.temperature:
            best = explanation.temperature.of_least_mortality(explanation.effects[0].if_real)[:, 0]
            columns["temperature_chance"] = chances[0]
            columns["least_mortality_temperature"] = np.where(chances[0] > EVEN_CHANCE, self._in_degrees(best), np.nan)
        return columns

    def tables(self) -> Tables:
        gaps = pd.concat([self._gaps(name) for name in self._explanation.exposures], ignore_index=True)
        return {"exposure_gaps": gaps, **self._risks()}

    def _running(self, values: np.ndarray) -> np.ndarray:
        """The sums of the counted periods before each, along the last axis."""
        counted = self._explanation.is_counted
        running = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
        np.cumsum(values * (counted if values.ndim == 2 else counted[:, None]), axis=-1, out=running[..., 1:])
        return running

    def _risks(self) -> Tables:
        explanation = self._explanation
        if not (temperature := explanation.temperature):
            return {}
        effect = explanation.effects[0]
        points = np.linspace(temperature.nodes[:, 0], temperature.nodes[:, -1], CURVE_POINTS, axis=1)
        best = temperature.of_least_mortality(effect.if_real)
        terms = temperature.overall_terms(points) - temperature.overall_terms(best)
        log_risk = effect.if_real.effect_of(terms)
        margin = explanation.reach * np.sqrt(np.maximum(effect.if_real.variance_of(terms), 0))
        table = {
            "sid": explanation.sids.repeat(CURVE_POINTS),
            "temperature": self._in_degrees(points).ravel(),
            "risk": np.exp(log_risk).ravel(),
            "risk_lower": np.exp(log_risk - margin).ravel(),
            "risk_upper": np.exp(log_risk + margin).ravel(),
        }
        return {
            "temperature_risk": pd.DataFrame(table)[(effect.is_known.any(1) & (effect.say > 0)).repeat(CURVE_POINTS)]
        }

    def _gaps(self, name: str) -> pd.DataFrame:
        """Each run of days that lacks this exposure, in periods that have a count."""
        explanation = self._explanation
        exposure = explanation.exposures[name]
        is_gap = np.isnan(exposure.by_period(exposure.values)) & explanation.is_counted[..., None]
        series, step = np.indices((len(is_gap), is_gap[0].size)).reshape(2, -1)
        first, last = consecutive(is_gap.ravel(), series)
        start = explanation.batch.grid.first_days[0] + step[first] * exposure.step_days
        days = (last - first + 1) * exposure.step_days
        table = {
            "sid": explanation.sids[series[first]],
            "exposure": "temperature" if name == TEMPERATURE else name,
            "start": start.astype("datetime64[s]"),
            "end": (start + days - 1).astype("datetime64[s]"),
            "days": days,
        }
        return pd.DataFrame(table).astype({"exposure": "str"})

    def _in_degrees(self, celsius: np.ndarray | float) -> np.ndarray:
        return np.asarray(celsius) * 1.8 + 32 if self._is_fahrenheit else np.asarray(celsius)
