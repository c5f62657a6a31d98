"""Settings of a mortality analysis."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from exceedance.config.base import Analysis, Exclusion, Level, Moment, Side, Window
from exceedance.config.mortality_models import AUTO, MODELS
from exceedance.config.reading import MortalityReading
from exceedance.config.strata import Strata
from exceedance.text import folded

if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[("auto", *MODELS)]

LAG = re.compile(r"(\d{1,5})(?: *(day|week|month|year)s?)?")


def _checked_lag(text: str) -> str:
    if not LAG.fullmatch(text.strip().casefold()):
        raise ValueError(f'"{text}" is not a lag. Write a number of periods, or 26 weeks, 6 months or 1 year')
    return text.strip().casefold()


class Baseline(Window):
    #: The length of the baseline, in place of `start`. Without `end`, it rolls forward with the data.
    years: int | None = Field(default=None, ge=1, le=1000)
    #: How far the baseline ends before the latest period, or before the monitored period where that has a start.
    lag: Annotated[str, AfterValidator(_checked_lag)] | None = None
    exclude: list[Exclusion] = []
    #: Spans that stay in the baseline even where they look like a shock.
    keep: list[Window] = []

    @model_validator(mode="after")
    def _each_end_once(self) -> "Baseline":
        if self.start and self.years:
            raise ValueError("start and years both say where the baseline begins. Keep one")
        if self.end and self.lag:
            raise ValueError("end and lag both say where the baseline ends. Keep one")
        return self


class Mortality(Analysis, MortalityReading, Strata):
    kind: Literal["mortality"]
    baseline: Baseline = Baseline()
    monitor: Window = Window()
    as_of: Moment | None = None
    model: ModelName = "auto"
    #: Whether the model has seasonal waves. Not given, it has, but for children under `euromomo`.
    season: bool | None = None
    level: Level = 0.95
    side: Side = "two-sided"
    totals: list[Window] | None = None
    #: Whether to replay the history, and to show the excess under other baselines. Not given, the largest series are.
    backtest: bool | None = None

    @property
    def signal_statuses(self) -> tuple[str]:
        """A count below its range is a signal only on request."""
        return ("below" if self.side == "lower" else "above",)

    def model_for(self, frequency: str) -> str:
        return AUTO[frequency == "yearly"] if self.model == "auto" else self.model

    @model_validator(mode="before")
    @classmethod
    def _published_level(cls, given: Any) -> Any:
        if isinstance(given, dict) and (model := MODELS.get(str(given.get("model")))):
            return {"level": model.level} | given
        return given

    @model_validator(mode="after")
    def _suits_the_model(self) -> "Mortality":
        # What `auto` stands for depends on the data, so its methods are checked once that is read.
        if self.model != "auto" and (fault := self.method_fault(self.model)):
            raise ValueError(fault)
        if self.prior and (self.model not in ("auto", "linear") or len(self.prior.mean) != 2):
            raise ValueError("prior needs model: linear, and two means: the intercept, then the slope per year")
        with_waves = [name for name, model in MODELS.items() if model.waves]
        if self.season is not None and self.model not in with_waves:
            raise ValueError(f"season needs one of these models: {', '.join(with_waves)}")
        return self

    @model_validator(mode="after")
    def _suits_the_columns(self) -> "Mortality":
        keys, age = [folded(name) for name in self.columns.by], [self.standardise.age] if self.standardise else []
        stray = next((name for name in [*self.total_over, *age] if folded(name) not in keys), None)
        faults = {
            f'total_over and standardise need columns that are listed under columns.by, and "{stray}" is not': stray,
            "total_over takes at most 4 keys": len(self.total_over) > 4,
            "standardise needs a population": age and not (self.population or self.columns.population),
            "population and columns.population both give the population. Keep one": self.population
            and self.columns.population,
            "a list of individuals has no counts. Leave out columns.value, or individuals": self.individuals
            and (self.columns.value or self.columns.population or self.columns.released or self.across),
            f"suppress cannot hide counts under model {self.model}, whose expected values repeat them": self.suppress
            and self.model in ("naive", "drift"),
        }
        if fault := next((text for text, holds in faults.items() if holds), None):
            raise ValueError(fault)
        return self

    def method_fault(self, model: str) -> str:
        """Why the model cannot be had by the methods asked for, or ""."""
        valid = MODELS[model].methods
        for method in self.method:
            if method not in valid:
                others = [name for name, other in MODELS.items() if method in other.methods]
                return (
                    f"model {model} has no {method} method. Use method: {' or '.join(valid)}, "
                    f"or one of these models: {', '.join(others)}"
                )
        return ""
