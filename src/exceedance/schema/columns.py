"""How a table is declared."""

from dataclasses import dataclass, field, replace
from typing import Literal

Type = Literal["text", "number", "whole", "flag", "time"]
#: An amount has a unit. A score has none, and is read against 1. A chance is read against its own size, however small.
Measure = Literal["amount", "score", "chance"]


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


def each(names: str, column: Column) -> dict[str, Column]:
    """Several columns that one meaning covers."""
    return dict.fromkeys(names.split(), column)


def only(when: str, columns: dict[str, Column]) -> dict[str, Column]:
    return {name: replace(column, when=when) for name, column in columns.items()}
