"""Settings of a groundwater analysis."""

import re
from datetime import date
from typing import Annotated, Any, ClassVar, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    WrapSerializer,
    model_serializer,
    model_validator,
)

from exceedance.config.base import (
    Analysis,
    Exclusion,
    File,
    Level,
    Moment,
    Probability,
    Settings,
    Several,
    Side,
    Window,
)
from exceedance.config.reading import GroundwaterReading
from exceedance.stats.plans import RetestPlan

PlanName = Annotated[
    str, AfterValidator(lambda text: "auto" if text.lower() == "auto" else RetestPlan.named(text).name)
]
Count = Annotated[int, Field(ge=1, le=100_000)]
Model = Literal[
    "auto",
    "ladder",
    "normal",
    "lognormal",
    "gamma",
    "square-root",
    "cube-root",
    "square",
    "cube",
    "fourth-power",
    "fifth-power",
    "sixth-power",
    "nonparametric",
    "calibrated",
]
NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
AMOUNT = re.compile(rf"\s*(?:({NUMBER})\s*(?:-|–|to)\s*)?({NUMBER})\s*([^\d\s.,–-].*)?")
#: 40 CFR 258.53(h)(2) sets the Type I error of a comparison with a standard at 0.01 or more.
HIGHEST_CONFIDENCE = 0.99


class Standard(Settings):
    """Written as a number in the unit of the data, with a unit of its own (10 ug/L), or as a range (6.5-8.5)."""

    value: float = Field(gt=0)
    #: The lower end of a range, whose upper end is `value`.
    lower: float | None = Field(default=None, ge=0)
    unit: str = ""

    @model_validator(mode="before")
    @classmethod
    def _split(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return given
        text = " to ".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
        if not (amount := AMOUNT.fullmatch(text)):
            raise ValueError(
                f'"{given}" is not an amount. Write a number such as 0.01, one with a unit such as 10 ug/L, or a '
                "range such as 6.5-8.5"
            )
        return {"lower": amount[1], "value": amount[2], "unit": (amount[3] or "").strip()}

    @model_validator(mode="after")
    def _in_order(self) -> "Standard":
        if self.lower is not None and self.lower >= self.value:
            raise ValueError("a range starts with its lower end, as in 6.5-8.5")
        return self


def _background_as_none(given: Any) -> Any:
    if given is None:
        raise ValueError("is empty. Write an amount such as 10 ug/L, or background")
    return None if given == "background" else given


#: None stands for the background's tolerance limit.
StandardOrBackground = Annotated[
    Standard | None,
    BeforeValidator(_background_as_none),
    WrapSerializer(lambda level, dump: dump(level) if level else "background"),
]


class Selection(Settings):
    """Some of a site's series. What is not named is not restricted."""

    well: Several[str] = []
    constituent: Several[str] = []


class Removal(Exclusion, Selection):
    """Values kept out of the background, with the reason on record."""


class Ruling(Selection):
    """Outliers that the user accepts into the background."""

    start: Moment
    end: Moment
    reason: str | None = None


class OnRecord(Selection):
    """What the user has put on record about some series, and when."""

    well: Annotated[Several[str], Field(min_length=1)]
    constituent: Annotated[Several[str], Field(min_length=1)]
    date: Moment

    @model_validator(mode="after")
    def _is_made(self) -> "OnRecord":
        if "-" in self.date and self.date > date.today().isoformat():
            raise ValueError(f"{self.date} is in the future, so it would cover results yet to come")
        return self


class Demonstration(OnRecord):
    """An alternative source demonstration, about the increase and the significant level that stood by its date."""

    reference: str = Field(min_length=1)
    #: The farthest result that it accounts for. Not given, it is the farthest up to the date.
    level: Standard | None = None


class Review(OnRecord):
    """A ruling that ends a review. It speaks for the results up to its date."""

    ruling: str = Field(min_length=1)


class Background(Window):
    wells: Several[str] = []
    exclude: list[Removal] = []
    keep: list[Ruling] = []
    minimum: int = Field(default=8, ge=3)


class Design(Settings):
    false_positive_rate: float = Field(default=0.10, ge=1e-4, le=0.5)
    #: From the dates, where it is not given.
    events_per_year: int | None = Field(default=None, ge=1, le=366)
    #: 1-of-2, where it is not given.
    retest: PlanName | None = None
    wells: Count | None = None
    constituents: Count | None = None


class ControlChart(Settings):
    """The constants of a Shewhart-CUSUM chart, in standard deviations."""

    h: float = Field(default=5, gt=0)
    k: float = Field(default=1, ge=0)
    scl: float = Field(default=4.5, gt=0)


class Assessment(Settings):
    confidence: float = Field(default=0.95, gt=0.5, lt=1)
    #: The mean, where it is not given.
    percentile: Probability | None = None
    #: How many of the latest monitored values to use. All, where it is not given.
    last: int | None = Field(default=None, ge=4)

    @model_validator(mode="after")
    def _allowed_by_the_rule(self) -> "Assessment":
        if self.confidence > HIGHEST_CONFIDENCE:
            raise ValueError(
                f"confidence can be at most {HIGHEST_CONFIDENCE}: against a standard, 40 CFR 258.53(h)(2) requires a "
                "Type I error of 0.01 or more"
            )
        return self


class Choices(Settings):
    """What may differ from one constituent or well to the next."""

    baseline: Background = Background()
    model: Model = "auto"
    nondetects: Literal["auto", "half", "kaplan-meier", "ros"] = "auto"
    side: Side | None = None
    level: Annotated[Level, Field(le=1 - 1e-9)] | None = None
    future: Count = 1
    multiplicity: Literal["bonferroni", "exact"] = "bonferroni"
    mean_of: int = Field(default=1, ge=1, le=50)
    rank: int = Field(default=1, ge=1)
    pooled_sd: bool = False
    adjust: Literal["none", "trend", "season"] = "none"
    test: Literal["prediction-limit", "control-chart"] = "prediction-limit"


class Override(Choices, Selection):
    retest: PlanName | None = None
    standard: Standard | None = None
    #: Fixed by the permit, in place of one from the background.
    limit: Standard | None = None
    #: Earlier results keep the limit from their background.
    limit_from: Moment | None = None

    @model_serializer(mode="wrap")
    def _only_what_was_set(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Defaults written out would override the analysis's own choices when read again."""
        given = {name: value for name, value in dump(self).items() if name in self.model_fields_set}
        if "baseline" in given:
            given["baseline"] = {name: given["baseline"][name] for name in sorted(self.baseline.model_fields_set)}
        return given

    @model_validator(mode="after")
    def _selects(self) -> "Override":
        if not (self.well or self.constituent):
            raise ValueError("an override needs a well or a constituent to apply to")
        return self


class Groundwater(Analysis, GroundwaterReading, Choices):
    is_sharded: ClassVar[bool] = False

    kind: Literal["groundwater"]
    programme: Literal["detection", "assessment", "corrective-action"] = "detection"
    #: Names such as "Appendix III", each with its constituents.
    groups: dict[str, Several[str]] = {}
    updates: File | None = None
    demonstrations: list[Demonstration] = []
    reviewed: list[Review] = []
    monitor: Window = Window()
    design: Design = Design()
    overrides: list[Override] = []
    standards: dict[str, StandardOrBackground] = {}
    assessment: Annotated[Assessment, BeforeValidator(lambda given: given or {})] = Assessment()
    control_chart: ControlChart = ControlChart()

    @property
    def fixed_standards(self) -> dict[str, Standard]:
        """Without the constituents whose standard is their background."""
        return {name: level for name, level in self.standards.items() if level}

    def choices(self, overrides: list[Override]) -> dict[str, Any]:
        """The settings of a series that these overrides apply to, with `baseline` flattened. A later one wins."""
        chosen = {name: getattr(self, name) for name in Choices.model_fields} | dict(self.baseline)
        chosen |= {"retest": self.design.retest, "standard": None, "limit": None, "limit_from": None}
        for override in overrides:
            for part in (override, override.baseline):
                chosen |= {name: getattr(part, name) for name in part.model_fields_set & chosen.keys()}
        return {name: value for name, value in chosen.items() if name not in ("baseline", "exclude", "keep")}

    def compares_wells(self) -> bool:
        """Whether one well's values or standard bear on another's, so that they need one unit."""
        choices: list[Choices] = [self, *self.overrides]
        return bool(self.standards) or any(
            each.baseline.wells or each.pooled_sd or each.model == "calibrated" for each in choices
        )

    def conflict(self, chosen: dict[str, Any]) -> str:
        """What is contradictory in a series' choices, or ""."""
        model = chosen["model"]
        chart = chosen["test"] == "control-chart"
        adjusted = chosen["adjust"] != "none"
        other = next((method for method in self.method if method != "frequentist"), None)
        calibrated = model == "calibrated" and not chosen["limit"]
        plan = RetestPlan.named("1-of-2" if chosen["retest"] in (None, "auto") else chosen["retest"])
        conflicts = {
            "the calibrated model is for wells that are their own background. Leave out baseline.wells": calibrated
            and chosen["wells"],
            "the calibrated model needs retesting, since lone spikes are common in real wells. Leave out level, and "
            "use a plan such as 1-of-2": calibrated and (chosen["level"] or plan.needs_one_result),
            "the calibrated model goes with none of mean_of, pooled_sd, adjust and control charts": calibrated
            and (chosen["mean_of"] > 1 or chosen["pooled_sd"] or adjusted or chart),
            f"the {model} model has no {other} method. Use frequentist, or the normal or lognormal model, which take "
            "frequentist, bootstrap and bayesian": other and model in ("gamma", "nonparametric", "calibrated"),
            "pooled_sd, adjust and control charts have only the frequentist method": other
            and (chosen["pooled_sd"] or adjusted or chart),
            "a prior needs model: normal or model: lognormal, to say what scale it is on": self.prior
            and model not in ("normal", "lognormal"),
            "future and multiplicity need a level. Without one, design sets the confidence": chosen["level"] is None
            and (chosen["future"] > 1 or chosen["multiplicity"] == "exact"),
            "adjust and control charts need a mean and an sd, which the nonparametric model lacks": (adjusted or chart)
            and model == "nonparametric",
            "pooled_sd and control charts are for wells that are their own background. Leave out baseline.wells": (
                (chosen["pooled_sd"] or chart) and chosen["wells"]
            ),
            "pooled_sd goes with neither adjust nor the gamma or nonparametric model": chosen["pooled_sd"]
            and (model in ("gamma", "nonparametric") or adjusted),
            "a control chart watches single values for a rise. Leave out mean_of, adjust and side: lower": chart
            and (chosen["mean_of"] > 1 or adjusted or chosen["side"] == "lower"),
        }
        return next((message for message, holds in conflicts.items() if holds), "")

    @model_validator(mode="after")
    def _consistent(self) -> "Groundwater":
        if self.prior and len(self.prior.mean) != 1:
            raise ValueError("prior needs one mean and one sd, those of the background's mean")
        if message := self.conflict(self.choices([])):
            raise ValueError(message)
        return self
