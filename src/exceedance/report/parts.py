"""The parts that a page is made of. They hold plain text only, so they are safe to hand to a user's template."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple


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


class Cell(NamedTuple):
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


@dataclass(frozen=True)
class Worksheet:
    """One limit, with what is needed to check it."""

    kind: ClassVar = "worksheet"
    title: str
    about: str
    values: str
    lines: list[str]


class Sketch(NamedTuple):
    title: str
    width: int
    height: float
    #: Pairs of a style and an SVG path.
    paths: list[tuple[str, str]]
    #: The position, anchor and text of each.
    labels: list[tuple[float, float, str, str]]


@dataclass(frozen=True)
class Sketches:
    kind: ClassVar = "sketches"
    title: str
    #: Pairs of a style and its meaning.
    legend: list[tuple[str, str]]
    sketches: list[Sketch]


Part = Text | Heading | Facts | Charts | Table | VerdictMatrix | Worksheet | Sketches


@dataclass(frozen=True)
class Tile:
    value: str
    label: str
    tone: str = "plain"
    #: The state whose series it counts, and which the list then shows.
    state: str = ""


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
    groups: Table | None = None


@dataclass(frozen=True)
class Card:
    """One series' place in the page."""

    sid: int
    label: str
    badges: list[Cell]
    #: What goes before its charts, and after them.
    opening: list[Part]
    parts: list[Part]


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
