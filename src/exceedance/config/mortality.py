"""Settings of a mortality analysis."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    SerializerFunctionWrapHandler,
    StringConstraints,
    model_serializer,
    model_validator,
)

from exceedance.config.base import Analysis, Exclusion, Level, Moment, Several, Side, Window
from exceedance.config.calendar import Holiday, Season
from exceedance.config.mortality_models import AUTO, MODELS, WITH_PRIOR, Model
from exceedance.config.reading import ExposureColumns, ExposureReading, MortalityReading
from exceedance.config.strata import Strata
from exceedance.core.text import fold

if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[("auto", *MODELS)]

LAG = re.compile(r"(\d{1,5})(?: *(day|week|month|year)s?)?")


def _checked_lag(text: str) -> str:
    if not LAG.fullmatch(text.strip().casefold()):
        raise ValueError(f'"{text}" is not a lag. Write a number of periods, or 26 weeks, 6 months or 1 year')
    return text.strip().casefold()


#: From the month in which the World Health Organization declared it, to the last year that EuroMOMO leaves out.
PANDEMIC = Exclusion(start="2020-03", end="2022-12", reason="the COVID-19 pandemic")


class Baseline(Window):
    #: The length of the baseline, in place of `start`. Without `end`, it rolls forward with the data.
    years: int | None = Field(default=None, ge=1, le=1000)
    #: How far the baseline ends before the latest period, or before the monitored period where that has a start.
    lag: Annotated[str, AfterValidator(_checked_lag)] | None = None
    exclude: list[Exclusion] = []
    #: Known shocks, which every model leaves out by the calendar.
    shocks: list[Exclusion] = [PANDEMIC]
    #: Spans that stay in the baseline even where they are a known shock, or look like one.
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
    #: What is counted, in the plural, as the report should say it.
    counted: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)] = "deaths"
    baseline: Baseline = Baseline()
    monitor: Window = Window()
    as_of: Moment | None = None
    model: ModelName = "auto"
    #: Whether the model has seasonal waves. Not given, it has, but for children under `euromomo`.
    season: bool | None = None
    level: Level = 0.95
    side: Side = "two-sided"
    totals: list[Window] | None = None
    #: Parts of every year to give totals for.
    seasons: Several[Season] = []
    #: The chance in ordinary times that a period raises any alarm. Not given, it is the upper tail of `level`.
    alarm_rate: Annotated[float, Field(gt=0, le=0.5)] | None = None
    #: The lowest level of alarm that is a signal.
    signal: Literal["raised", "exceptional"] = "raised"
    #: Places such as GB-ENG, or dates.
    holidays: Several[Holiday] = []
    #: Further files with a temperature or indicators of influenza.
    exposures: Several[ExposureReading] = []
    #: Not given, temperatures are Fahrenheit where their header or their size shows it.
    degrees: Literal["celsius", "fahrenheit"] | None = None
    #: Whether to replay the history, and to show the excess under other baselines. Not given, the largest series are.
    backtest: bool | None = None

    @property
    def signal_statuses(self) -> tuple[str]:
        """A count below its range is a signal only on request."""
        return ("below" if self.side == "lower" else "above",)

    @property
    def signal_levels(self) -> tuple[str, ...]:
        return ("raised", "exceptional") if self.signal == "raised" else ("exceptional",)

    @property
    def expects_calm(self) -> bool:
        """Whether a rise above the model is one above the calm level, and no more."""
        return self.traits.is_calm and self.sign > 0

    @property
    def sign(self) -> int:
        """1 where a rise is looked for, and -1 where a fall is."""
        return -1 if self.side == "lower" else 1

    @property
    def false_alarm_rate(self) -> float:
        return self.alarm_rate or (1 - self.level) / (2 if self.side == "two-sided" else 1)

    @property
    def chosen_model(self) -> str:
        return self.model if self.model != "auto" else WITH_PRIOR if self.prior else AUTO

    @property
    def traits(self) -> Model:
        """The model's row of the table."""
        return MODELS[self.chosen_model]

    @property
    def has_population(self) -> bool:
        """Whether each count has its people, and so a rate."""
        return bool(self.population or self.columns.population)

    @property
    def has_delay(self) -> bool:
        """Whether the data says when each count became known, so that the newest can be corrected."""
        return bool(self.columns.registered or self.columns.released)

    @property
    def exposure_columns(self) -> list[ExposureColumns]:
        """Those of every file."""
        return [self.columns, *(each.columns for each in self.exposures)]

    @property
    def has_temperature(self) -> bool:
        return any(each.temperature for each in self.exposure_columns)

    @property
    def indicators(self) -> list[str]:
        """The names of the indicators of influenza."""
        return [name for each in self.exposure_columns for name in each.influenza]

    @property
    def causes(self) -> list[str]:
        """What the exposures can explain deaths by."""
        return ["heat", "cold"] * self.has_temperature + ["influenza"] * bool(self.indicators)

    @property
    def age_key(self) -> str | None:
        """The key that holds age groups."""
        return self.columns.age or (self.standardise.age if self.standardise else None)

    @model_validator(mode="before")
    @classmethod
    def _published_level(cls, given: Any) -> Any:
        if isinstance(given, dict) and (model := MODELS.get(str(given.get("model")))):
            return {"level": model.level} | given
        return given

    @model_validator(mode="after")
    def _suits_the_model(self) -> "Mortality":
        # Yearly counts have the most methods. Other frequencies are checked once the data is read.
        if fault := self.method_fault("yearly"):
            raise ValueError(fault)
        if self.prior and (not self.traits.takes_prior or len(self.prior.mean) != 2):
            raise ValueError("prior needs model: linear, and two means: the intercept, then the slope per year")
        if self.holidays and not self.traits.rates:
            raise ValueError(f"holidays are no part of the published procedure {self.model}. Use another model")
        if self.signal == "exceptional" and self.expects_calm:
            raise ValueError(f"an alarm under {self.model} is never exceptional. Remove signal, or use another model")
        with_harmonics = [name for name, model in MODELS.items() if model.harmonics]
        if self.season is not None and self.model not in with_harmonics:
            raise ValueError(f"season needs one of these models: {', '.join(with_harmonics)}")
        return self

    @model_validator(mode="after")
    def _suits_the_columns(self) -> "Mortality":
        keys = [fold(name) for name in self.columns.by]
        age = [self.standardise.age] if self.standardise else []
        stray = next(
            (name for name in filter(None, [*self.total_over, *age, self.columns.age]) if fold(name) not in keys),
            None,
        )
        temperatures = [each for each in self.exposure_columns if each.temperature]
        faults = {
            f'total_over, standardise and age need columns listed under columns.by, and "{stray}" is not': stray,
            "temperature is named in several files. Keep one": len(temperatures) > 1,
            "two indicators of influenza have one name. Keep one": len(set(self.indicators)) < len(self.indicators),
            "total_over takes at most 4 keys": len(self.total_over) > 4,
            "standardise needs a population": age and not self.has_population,
            "population and columns.population both give the population. Keep one": self.population
            and self.columns.population,
            "a list of individuals has no counts. Leave out columns.value, or individuals": self.individuals
            and (self.columns.value or self.columns.population or self.columns.released or self.across),
        }
        if fault := next((text for text, holds in faults.items() if holds), None):
            raise ValueError(fault)
        return self

    @model_serializer(mode="wrap")
    def _calendar_as_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A default written out would pass for the user's word on which days a week holds."""
        given = dump(self)
        if self.exposures and "calendar" not in self.model_fields_set:
            given.pop("calendar", None)
        return given

    def method_fault(self, frequency: str) -> str:
        """Why the model cannot be had by the methods asked for, or ""."""
        valid = MODELS[self.chosen_model].methods_for(frequency)
        for method in self.method:
            if method not in valid:
                others = [name for name, other in MODELS.items() if method in other.methods_for(frequency)]
                return (
                    f"model {self.chosen_model} has no {method} method. Use method: {' or '.join(valid)}, "
                    f"or one of these models: {', '.join(others)}"
                )
        return ""
