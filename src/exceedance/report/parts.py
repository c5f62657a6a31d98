"""The parts that a page is made of. They hold plain text only, so they are safe to hand to a user's template."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class Text:
    kind: ClassVar = "text"
    text: str
    #: Words in bold that open the paragraph.
    lead: str = ""
    #: "" for a paragraph, "caution" for one that is set apart.
    style: str = ""


@dataclass(frozen=True)
class Heading:
    kind: ClassVar = "heading"
    text: str


@dataclass(frozen=True)
class Facts:
    kind: ClassVar = "facts"
    pairs: list[tuple[str, str]]


@dataclass(frozen=True)
class Charts:
    """The place for the figures that the plot step drew under this slot, if it drew any."""

    kind: ClassVar = "charts"
    slot: str


@dataclass(frozen=True)
class Cell:
    text: str
    #: The series that the cell links to.
    sid: int | None = None
    #: The colour and symbol of a verdict.
    tone: str = ""


@dataclass(frozen=True)
class Table:
    kind: ClassVar = "table"
    title: str
    note: str
    headings: list[str]
    #: For each column: "name", "text", "prose" or "number".
    styles: list[str]
    rows: list[tuple[Cell, ...]]
    total: int
    #: The file that holds every row.
    source: str


@dataclass(frozen=True)
class VerdictMatrix:
    """Verdicts by row and column, each shown as its symbol."""

    kind: ClassVar = "grid"
    title: str
    note: str
    corner: str
    columns: list[str]
    rows: list[tuple[str, list[Cell | None]]]
    legend: list[Cell]


Part = Text | Heading | Facts | Charts | Table | VerdictMatrix


@dataclass(frozen=True)
class Tile:
    value: str
    label: str
    tone: str = "plain"


@dataclass(frozen=True)
class Headline:
    """The first screen."""

    #: What was assessed, and up to when.
    scope: str
    verdict: str
    tone: str
    details: list[str]
    tiles: list[Tile]
    signals: Table | None
    #: The few terms that a reader needs before the method.
    terms: list[tuple[str, str]]


@dataclass(frozen=True)
class Card:
    """One series' place in the page."""

    sid: int
    label: str
    badge: Cell
    parts: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    parts: list[Part]


def present(*parts: object) -> list[Part]:
    """Those that are parts with something in them, so that a condition can stand before each."""
    return [part for part in parts if isinstance(part, Part) and not (isinstance(part, Text) and not part.text)]


def under(heading: str, *parts: object) -> list[Part]:
    """Parts below a heading, or nothing where there are none."""
    kept = present(*parts)
    return [Heading(heading), *kept] if kept else []
