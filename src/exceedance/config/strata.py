"""How death counts are grouped, related to a population, marked as incomplete and hidden."""

from typing import Annotated, Literal

from pydantic import Field

from exceedance.config.base import File, Settings, Several
from exceedance.config.reading import PopulationReading


class Standardisation(Settings):
    #: The key that holds the age groups.
    age: str
    #: A standard by name, or a file of age groups and their people.
    to: Annotated[Literal["european", "who"] | File, Field(union_mode="left_to_right")] = "european"


class Strata(Settings):
    #: The period to add counts up to. Not given, a list of deaths is weekly and counts stay as they are.
    frequency: Literal["daily", "weekly", "monthly", "quarterly", "yearly"] | None = None
    population: PopulationReading | None = None
    total_over: Several[str] = []
    standardise: Standardisation | None = None
    #: How many of the latest periods are still incomplete.
    provisional: int = Field(default=0, ge=0, le=1000)
    #: Counts from 1 to one less than this are hidden.
    suppress: int | None = Field(default=None, ge=2, le=1000)
