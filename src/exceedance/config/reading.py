"""How to read an analysis's table."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from exceedance.config.base import File, Settings, Several

Meaning = Literal[
    "accepted", "nondetect", "estimated", "above_range", "rejected", "blank", "duplicate", "resample", "no_result"
]
PLACEHOLDER = re.compile(r"\{(\w*)\}")
AGE = re.compile(r"(?<![a-z])ages?(?:[ _-]?(?:group|grp|band|class)s?)?(?![a-z])", re.IGNORECASE)
DELAYS = ("registered", "released")
PARTS_OF_A_YEAR = ("week", "month", "quarter", "period")


class Columns(Settings):
    def names(self) -> list[str]:
        return [name for _, given in self if given for name in (given if isinstance(given, list) else [given])]


class TimedColumns(Columns):
    time: str | None = None
    year: str | None = None
    week: str | None = None
    month: str | None = None
    day: str | None = None
    quarter: str | None = None
    #: The number of a week, month or quarter, where the column `frequency` says which.
    period: str | None = None
    frequency: str | None = None
    value: str | None = None

    @model_validator(mode="after")
    def _one_way_to_tell_time(self) -> "TimedColumns":
        parts = [name for name in PARTS_OF_A_YEAR if getattr(self, name)]
        if bool(self.time) == bool(self.year) or len(parts) > bool(self.year) or (self.day and not self.month):
            raise ValueError("give either time, or year with at most one of week, month (and day), quarter and period")
        if bool(self.period) != bool(self.frequency):
            raise ValueError("period and frequency go together: one numbers the periods, the other says of what kind")
        return self


class PopulationColumns(TimedColumns):
    by: Several[str] = []


class ExposureColumns(PopulationColumns):
    temperature: str | None = None
    #: Indicators of influenza, such as the share of swabs that are positive for each type.
    influenza: Several[str] = []
    #: A rate of consultations, by which each of those is multiplied.
    consultations: str | None = None

    @property
    def has_exposures(self) -> bool:
        return bool(self.temperature or self.influenza)

    @model_validator(mode="after")
    def _something_to_multiply(self) -> "ExposureColumns":
        if self.consultations and not self.influenza:
            raise ValueError("consultations multiplies the columns under influenza. To use it alone, name it there")
        return self


class MortalityColumns(ExposureColumns):
    #: The key that holds age groups. Not given, it is the one with the word "age" in its name.
    age: str | None = None
    population: str | None = None
    provisional: str | None = None
    #: The date on which the row's deaths were registered.
    registered: str | None = None
    #: The date of the release that gave the row's count so far.
    released: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _age_by_its_name(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "age" in given:
            return given
        keys = given.get("by") if isinstance(given.get("by"), list | tuple) else [given.get("by")]
        return given | {"age": next((name for name in keys or () if AGE.search(str(name))), None)}

    def names(self) -> list[str]:
        return list(dict.fromkeys(super().names()))

    @model_validator(mode="after")
    def _one_kind_of_delay(self) -> "MortalityColumns":
        if self.registered and self.released:
            raise ValueError("give registered for new deaths by date, or released for counts so far, but not both")
        return self


class GroundwaterColumns(TimedColumns):
    well: str | None = None
    constituent: str | None = None
    fraction: str | None = None
    unit: str | None = None
    qualifier: Several[str] = []
    limit: str | None = None
    limit_unit: str | None = None
    standard: str | None = None
    standard_unit: str | None = None
    x: str | None = None
    y: str | None = None


class LocationColumns(Columns):
    well: str
    x: str
    y: str


class RegressionColumns(Columns):
    x: Several[str]
    value: str
    by: Several[str] = []


class Across(Settings):
    """A wide table: the headers from `first` to `last` become the column `name`, and their cells the values.

    Under a header of several rows, `name` may give a column for each of them.
    """

    name: Annotated[Several[str], Field(min_length=1)]
    first: str | None = None
    last: str | None = None


class Split(Settings):
    """A column that holds several keys."""

    column: str
    into: Several[str]
    separator: str = ","


class Reading(Settings):
    input: Several[File] = []
    columns: Columns
    sheet: Several[str] = []
    encoding: str | None = None
    #: The lines that hold the header. Not given, it is the one that holds the columns named.
    header: Several[Annotated[int, Field(ge=1)]] = []
    #: Columns in which an empty cell repeats the one above it.
    fill_down: Several[str] = []
    where: dict[str, Annotated[Several[str], Field(min_length=1)]] = {}
    skip: dict[str, Several[str]] = {}
    across: Across | None = None
    split: Split | None = None
    calendar: Literal["iso", "mmwr"] = "iso"
    dates: Literal["day-first", "month-first", "year-first"] | None = None
    time_pattern: str | None = None
    decimal: Literal[".", ","] | None = None
    #: Further ways in which the file writes that there is no value.
    missing: Several[str] = []

    def headers(self) -> list[str]:
        """The names that the row of headers should hold."""
        ends = [self.across.first, self.across.last] if self.across else []
        packed = [self.split.column] if self.split else []
        named = [*self.columns.names(), *self.where, *self.skip, *self.fill_down, *ends, *packed]
        made_later = self.split.into if self.split else []
        return [name for name in named if name and name not in made_later]

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        # Python knows latin2 and latin-1, but not latin-2.
        name = name and re.sub("(?i)^latin[-_ ]", "latin", name)
        try:
            "a".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f'"{name}" is not an encoding. Write one such as latin-2, cp1250 or shift-jis') from None
        return name

    @field_validator("time_pattern")
    @classmethod
    def _names_a_period(cls, pattern: str | None) -> str | None:
        placeholders = sorted(PLACEHOLDER.findall(pattern or "{year}"))
        if placeholders not in (
            ["year"],
            ["week", "year"],
            ["month", "year"],
            ["quarter", "year"],
            ["day", "month", "year"],
        ):
            raise ValueError('needs {year}, with {week}, {quarter}, {month} or {month} and {day}: "KW-{year}{week}"')
        return pattern

    @model_validator(mode="after")
    def _has_values(self) -> "Reading":
        if type(self.columns) is ExposureColumns:
            if self.columns.value or not self.columns.has_exposures:
                raise ValueError("exposures needs columns.temperature or columns.influenza, and no columns.value")
        elif not (getattr(self.columns, "value", True) or self.across or getattr(self, "individuals", False)):
            raise ValueError(
                "columns.value is missing. Name the column of values; or set across for a wide table, or "
                "individuals: true for a list of deaths"
            )
        if self.across and len(self.across.name) > max(len(self.header), 1):
            raise ValueError("across.name names several rows of headers. Give the line of each, as in header: [1, 2]")
        return self


class MortalityReading(Reading):
    columns: MortalityColumns
    absent: Literal["gap", "zero"] = "gap"
    #: Each row is one death.
    individuals: bool = False
    #: Whether the counts are running totals. Not given, counts that only ever rise stop the run.
    cumulative: bool | None = None


class PopulationReading(Reading):
    input: Several[File]
    columns: PopulationColumns


class ExposureReading(Reading):
    input: Several[File]
    columns: ExposureColumns


class LocationReading(Reading):
    input: Several[File]
    columns: LocationColumns


class GroundwaterReading(Reading):
    columns: GroundwaterColumns
    #: What each mark means: in every column, or under the name of one.
    qualifiers: dict[str, Meaning | dict[str, Meaning]] = {}
    #: What to make of unmarked results for one well, constituent and day. Not given, a few are averaged.
    repeats: Literal["mean", "highest"] | None = None
    locations: LocationReading | None = None


class RegressionReading(Reading):
    columns: RegressionColumns
