"""Place the plot step's figures in the page."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from markupsafe import Markup

CATALOGUE = "figures.json"
#: The ids of a figure's title, legend and background. The page sets those in HTML, where they can wrap.
HEADER_IDS = ("title", "legend", "paper")
REFERENCE = re.compile(r"(?:^|(?<=url\())#([\w-]+)")


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    #: Pairs of a style and its meaning.
    legend: list[list[str]]
    #: "wide", or "dense" for one that scrolls on a phone rather than shrink.
    shape: str
    note: str
    svg: Markup


def figures_by_slot(folder: Path) -> dict[str, list[Figure]]:
    slots: dict[str, list[Figure]] = {}
    for number, entry in enumerate(json.loads((folder / CATALOGUE).read_text(encoding="utf-8"))):
        svg = _inline_svg(folder / f"{entry['name']}.svg", f"f{number}-", entry)
        figure = Figure(entry["name"], entry["title"], entry["legend"], entry["shape"], entry["note"], svg)
        slots.setdefault(entry["slot"], []).append(figure)
    return slots


def _inline_svg(path: Path, prefix: str, entry: dict[str, Any]) -> Markup:
    """The drawing alone, with ids of its own, a text alternative, and a tip over each value."""
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.tail = None
    for parent in list(root.iter()):
        parent[:] = [each for each in parent if each.tag not in ("style", "metadata", "title") and not _in_header(each)]
        _localise(parent, prefix)
    root.attrib = {"viewBox": entry["view"], "role": "img", "aria-label": entry["description"]}
    tips = ElementTree.SubElement(root, "g", {"class": "tips"})
    for *box, text in entry["tips"]:
        rectangle = ElementTree.SubElement(tips, "rect", dict(zip(("x", "y", "width", "height"), box, strict=True)))
        ElementTree.SubElement(rectangle, "title").text = text
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _in_header(element: ElementTree.Element) -> bool:
    return element.get("id") in HEADER_IDS


def _localise(element: ElementTree.Element, prefix: str) -> None:
    own = element.attrib.pop("id", None)
    element.attrib = {
        name.rpartition("}")[2]: REFERENCE.sub(rf"#{prefix}\1", value)
        if name.endswith(("href", "path", "style"))
        else value
        for name, value in element.attrib.items()
    }
    if own and element.tag != "g":
        element.set("id", prefix + own)
    if element.tag != "text":
        element.text = None
