"""What the exposures explain of one batch's deaths. Equation numbers are those of docs/exposures.md."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from exceedance.config.mortality import Mortality
from exceedance.config.mortality_models import AUTO
from exceedance.core.tables import Tables, families
from exceedance.ingest.exposures import TEMPERATURE
from exceedance.mortality.baseline.holidays import allowing_for_holidays
from exceedance.mortality.exposures.laying import Exposure, lay_out
from exceedance.mortality.exposures.regression import Effect, fit_effects, fitted_by, waves
from exceedance.mortality.exposures.terms import Influenza, Temperature
from exceedance.mortality.models import run
from exceedance.mortality.models.forecast import Forecast, ForecastOptions, Prediction, moved_limit
from exceedance.mortality.observations.panel import PER, Batch
from exceedance.stats.sides import tails_of

#: One heatwave kills more than another that is as hot: the sd of its effect, as a share of that effect.
HEATWAVE_SD = 0.3
#: The curve and the lags are smoother than the truth: the sd that this adds to a sum, as a share of it. Heat's
#: depends most on where the curve turns.
SHAPE_SD = {"heat": 0.1, "cold": 0.05, "influenza": 0.05}
#: The periods with a lower z-score than this show what the calm level already holds of each cause.
CALM_Z = 1.5


@dataclass(frozen=True)
class Cause:
    """Heat, cold or influenza. Arrays are series x period."""

    effect: Effect
    terms: np.ndarray

    @cached_property
    def log_risk(self) -> np.ndarray:
        """Were the effect real."""
        return np.where(self.effect.is_known, self.effect.if_real.effect_of(self.terms), np.nan)


class Explanation:
    def __init__(self, block: Tables, batch: Batch, forecast: Forecast, settings: Mortality) -> None:
        """`forecast` is that of the model in use. The exposures are always set beside the default one."""
        self.batch = batch
        self.settings = settings
        self.options = ForecastOptions(tails_of(settings.level, "two-sided"))
        self.reach = special.ndtri(self.options.tails[1])
        series = block["series"].iloc[batch.members]
        self.sids = series["sid"].to_numpy()
        panel = batch.panel

        def laid_out(name: str) -> Exposure:
            rows = block["exposures"]
            return lay_out(rows[rows["exposure"] == name], batch, self.sids, block.get("parts"))

        names = [TEMPERATURE] * settings.has_temperature + settings.indicators
        self.exposures = {name: laid_out(name) for name in names}
        family = families(series)
        heads = np.searchsorted(family, family)
        self.temperature = (
            Temperature(self.exposures[TEMPERATURE], panel.baseline, heads) if settings.has_temperature else None
        )
        indicators = [self.exposures[name] for name in settings.indicators]
        factors = [each for each in (self.temperature, indicators and Influenza(indicators, panel.baseline)) if each]

        ordinary = forecast if batch.model == AUTO else run(AUTO, panel, self.options)
        self.effects: list[Effect] = fit_effects(factors, panel, ordinary.expected, heads)
        self.causes = {
            name: Cause(effect, terms)
            for factor, effect in zip(factors, self.effects, strict=True)
            for name, terms in factor.causes(effect.if_real).items()
        }
        self.explained = self._predict()
        self.is_counted = ~np.isnan(panel.counts) & ~batch.spread("unfinished", False)
        #: The deaths that are shared among the causes: those counted or, until then, those to be expected.
        self.deaths = np.where(self.is_counted, panel.counts, self.explained.expected)

    def _predict(self) -> Prediction:
        """The default model once more, with the exposures' effect as a known factor (equation E5)."""
        panel = self.batch.panel
        log_factor = sum(each.say[:, None] * each.if_real.effect_of(each.anomalies) for each in self.effects)
        people = (PER if panel.population is None else panel.population) * np.exp(log_factor)
        forecast = run(AUTO, replace(panel, population=people), self.options)
        if self.settings.holidays:
            factors = self.batch.spread("holiday_factor", 1.0)
            forecast = allowing_for_holidays(forecast, panel, factors, self.options.tails[0])

        doubt = sum(each.say[:, None] * each.if_real.variance_of(each.anomalies) for each in self.effects)
        if "heat" in self.causes:
            doubt = doubt + (HEATWAVE_SD * self.effects[0].say[:, None] * self.causes["heat"].log_risk) ** 2
        mean = np.where(self.effects[0].is_known, forecast.expected, np.nan)
        further = self.reach * mean * np.sqrt(doubt)
        lower = moved_limit(forecast.lower, np.maximum(mean - np.hypot(mean - forecast.lower, further), 0))
        upper = moved_limit(forecast.upper, mean + np.hypot(forecast.upper - mean, further))
        return Prediction(mean, lower, upper, z=forecast.z)

    def attributable(self, cause: Cause) -> tuple[np.ndarray, np.ndarray]:
        """Each period's deaths due to a cause, were it real, and their slopes on its coefficients (equation E6)."""
        spared = self.deaths * np.exp(-cause.log_risk)
        return self.deaths - spared, np.nan_to_num(spared)[:, None] * cause.terms

    def with_limits(
        self, name: str, deaths: np.ndarray, variance: np.ndarray, say: np.ndarray
    ) -> dict[str, np.ndarray]:
        """A cause's columns in a table. An effect that is not shown explains nothing, but its doubt remains."""
        margin = self.reach * np.sqrt(np.maximum(variance, 0) + (SHAPE_SD[name] * deaths) ** 2)
        shown = say * deaths + 0
        return {
            f"{name}_deaths": shown,
            f"{name}_deaths_lower": np.minimum(deaths - margin, shown),
            f"{name}_deaths_upper": np.maximum(deaths + margin, shown),
        }

    def tolls(self, calm: Prediction | None) -> dict[str, np.ndarray]:
        """Each cause's deaths beyond those that the calm level holds or, where there is none, an ordinary year."""
        panel = self.batch.panel
        usual = panel.baseline & (np.abs(calm.z) < CALM_Z if calm else True)
        tolls = {}
        for name, cause in self.causes.items():
            log_risk = np.nan_to_num(cause.log_risk)[:, None]
            held = fitted_by(waves(panel.grid, harmonics=1), log_risk, usual & cause.effect.is_known)[:, 0]
            # No level holds fewer than none.
            tolls[f"{name}_toll"] = (
                cause.effect.say[:, None] * -self.deaths * np.expm1(np.maximum(held, 0) - cause.log_risk)
            )
        return tolls
