"""How to read an analysis's table."""

from typing import Literal

from exceedance.config.base import File, Settings, Several


class MortalityColumns(Settings):
    #: Left out for a list of individual deaths, one to a row.
    value: str | None = None
    time: str | None = None
    year: str | None = None
    week: str | None = None
    month: str | None = None
    by: Several[str] = []
    population: str | None = None
    provisional: str | None = None
    #: The date on which the row's deaths were registered.
    registered: str | None = None
    #: The date of the release that gave the row's count so far.
    released: str | None = None


class GroundwaterColumns(Settings):
    well: str | None = None
    constituent: str | None = None
    time: str | None = None
    value: str | None = None
    unit: str | None = None
    qualifier: str | None = None
    limit: str | None = None


class RegressionColumns(Settings):
    x: Several[str]
    value: str
    by: Several[str] = []


class Reading(Settings):
    input: Several[File] = []
    where: dict[str, Several[str]] = {}
    calendar: Literal["iso", "mmwr"] = "iso"
    dates: Literal["day-first", "month-first"] | None = None


class MortalityReading(Reading):
    columns: MortalityColumns


class GroundwaterReading(Reading):
    columns: GroundwaterColumns


class RegressionReading(Reading):
    columns: RegressionColumns
