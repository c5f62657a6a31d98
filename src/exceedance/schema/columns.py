"""How a table is declared."""

from dataclasses import dataclass, field, replace
from typing import Literal

Type = Literal["text", "number", "whole", "flag", "time"]
#: An amount has a unit. A score has none, and is read against 1. A chance is read against its own size, however small.
Measure = Literal["amount", "score", "chance"]
#: `deaths` are added up, each part by its weight in a standardised total, and `people` with no weights. Either is
#: unknown where a part is missing. A `tally` adds up the parts that there are, as does a `doubt`, by their weights.
#: A `mean` averages them, and `any` is true if one is.
Rule = Literal["deaths", "people", "doubt", "tally", "mean", "any"]


@dataclass(frozen=True)
class Column:
    type: Type
    meaning: str
    #: When it is there, if not always.
    when: str = ""
    #: Whether it could disclose a hidden count. It is then blank on that count's row.
    discloses: bool = True
    #: It decides how closely a recomputed number must agree.
    measure: Measure = "amount"
    #: How an observation's column combines into a total of strata, and into a longer period. With no rule, it may not.
    over_strata: Rule | None = None
    over_time: Rule | None = None


@dataclass(frozen=True)
class Table:
    rows: str
    columns: dict[str, Column]
    #: Columns that it has between steps, and that are not published.
    working: dict[str, Column] = field(default_factory=dict)


def text(meaning: str) -> Column:
    return Column("text", meaning)


def number(meaning: str) -> Column:
    return Column("number", meaning)


def score(meaning: str) -> Column:
    return Column("number", meaning, measure="score")


def chance(meaning: str) -> Column:
    return Column("number", meaning, measure="chance")


def whole(meaning: str) -> Column:
    return Column("whole", meaning)


def flag(meaning: str) -> Column:
    return Column("flag", meaning)


def time(meaning: str) -> Column:
    """A date, or an event number."""
    return Column("time", meaning)


def safe(column: Column) -> Column:
    return replace(column, discloses=False)


def combining(column: Column, over_strata: Rule | None, over_time: Rule | None = None) -> Column:
    """The column with its rules."""
    return replace(column, over_strata=over_strata, over_time=over_time)


def each(names: str, column: Column) -> dict[str, Column]:
    """Several columns that one meaning covers."""
    return dict.fromkeys(names.split(), column)


def only(when: str, columns: dict[str, Column]) -> dict[str, Column]:
    return {name: replace(column, when=when) for name, column in columns.items()}
