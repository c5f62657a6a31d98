"""A figure with fixed margins, which keeps its legend, text alternative and tips as it is drawn on.

Lengths are in points, from the top left, as in the SVG. Fixed margins are quick, and tell the page where each value is.
"""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.style import context
from matplotlib.ticker import MaxNLocator

from exceedance.report import times
from exceedance.report.charts.style import AREAS, LINES, MUTED, RC, RULE
from exceedance.report.inline import HEADER_IDS
from exceedance.report.numbers import round_for_display

WIDTH = 648
MOST_TICKS = 7
LEFT = 54
RIGHT = 20
PNG_DPI = 144
#: About the width of a letter at the usual size.
LETTER = 5
UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


@contextmanager
def house_style() -> Iterator[None]:
    """Ignore the user's matplotlibrc, which would make the same run look different elsewhere."""
    with context(["default", RC]), warnings.catch_warnings():
        # The SVG keeps text as text, so a browser supplies the letters that the PNG's font lacks.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        yield


class Canvas:
    def __init__(
        self, slot: str, title: str, height: float, shape: str = "wide", subject: str = "", width: int = WIDTH
    ) -> None:
        """`slot` is the figure's place in the page, and `subject` names its series in the files' titles."""
        self.slot = slot
        self.title = title
        self.subject = subject
        self.shape = shape
        self.name = slot
        self.width = width
        self.height = height
        self.figure = Figure(figsize=(self.width / 72, height / 72))
        self.figure.patch.set_gid(HEADER_IDS[2])
        self.legend: dict[str, str] = {}
        self.description = self.note = ""
        self._boxes: dict[Axes, tuple[float, float, float, float]] = {}
        self._tips: list[list[str]] = []
        self._header = 0

    def panel(self, top: float, height: float, measure: str = "", left: float = LEFT, right: float = RIGHT) -> Axes:
        """A plot area, with the title of its value axis above it."""
        box = (left, top, self.width - left - right, height)
        axes = self.figure.add_axes(self._fractions(box, 0))
        self._boxes[axes] = box
        if measure:
            self.write(axes, (0, 1), measure, (2 - min(left, LEFT), 9), "axes fraction", color=MUTED)
        return axes

    def line(self, axes: Axes, style: str, x: Any, y: Any, meaning: str = "", **changes: Any) -> None:
        x = np.asarray(x, dtype=float)
        y = np.asarray(y, dtype=float)
        if np.isfinite(x + y).any():
            axes.plot(x, y, **(LINES[style] | changes))
            self.explain(style, meaning)

    def band(self, axes: Axes, style: str, x: Any, lower: Any, upper: Any, meaning: str = "") -> None:
        """Draw it after `scale`: an open side runs to the edge of the plot."""
        lower = np.asarray(lower, dtype=float)
        upper = np.asarray(upper, dtype=float)
        known = np.isfinite(lower) | np.isfinite(upper)
        if known.any():
            bottom, top = axes.get_ylim()
            ends = np.where(np.isfinite(lower), lower, bottom), np.where(np.isfinite(upper), upper, top)
            axes.fill_between(x, *ends, where=known, **AREAS[style])
            self.explain(style, meaning)

    def shade(self, axes: Axes, style: str, spans: Sequence[tuple[float, float]], meaning: str = "") -> None:
        """Shade stretches of the horizontal axis."""
        if spans:
            stretches = [(start, end - start) for start, end in spans]
            axes.broken_barh(stretches, (0, 1), transform=axes.get_xaxis_transform(), **AREAS[style])
            self.explain(style, meaning)

    def explain(self, style: str, meaning: str) -> None:
        if meaning:
            self.legend.setdefault(style, meaning)

    def write(
        self,
        axes: Axes,
        at: tuple[float, float],
        text: str,
        offset: tuple[float, float],
        frame: Any = "data",
        **how: Any,
    ) -> None:
        how = {"annotation_clip": False, "zorder": 8} | how
        axes.annotate(printable(text), at, offset, xycoords=frame, textcoords="offset points", **how)

    def scale(self, axes: Axes, *values: Any, floor: float | None = None, room: float = 0.12, unit: str = "") -> None:
        """Fit the value axis to the values, with room above for labels, and never below `floor`."""
        low, high = extent(*values)
        spread = high - low
        low -= 0.06 * spread
        high += room * spread
        low = low if floor is None else max(low, floor)
        marks = round_numbers(low, high, 2 if self._boxes[axes][3] < 70 else 5)
        axes.set_ylim(low, high)
        axes.set_yticks(marks, [text + unit for text in tick_texts(marks)])
        axes.hlines(marks, 0, 1, transform=axes.get_yaxis_transform(), color=RULE, linewidth=0.6, zorder=0.8)

    def along(
        self,
        axes: Axes,
        low: float,
        high: float,
        dates: bool = False,
        title: str = "",
        unit: str = "",
        whole: bool = False,
    ) -> None:
        """Set the horizontal axis. `whole` keeps its marks to whole numbers."""
        if dates:
            marks, labels = times.ticks(low, high, MOST_TICKS if self.width == WIDTH else 3)
        else:
            marks = round_numbers(low, high, MOST_TICKS, whole)
            labels = [text + unit for text in tick_texts(marks)]
        axes.set_xticks(marks, labels)
        axes.set_xlim(low, high)
        if title:
            self.write(axes, (0.5, 0), title, (0, -32), "axes fraction", ha="center", color=MUTED)

    def place(self, axes: Axes, x: Any, y: Any = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """Where values lie on the canvas."""
        left, top, width, height = self._boxes[axes]
        (first, last) = axes.get_xlim()
        (low, high) = axes.get_ylim()
        across = left + width * (np.asarray(x, dtype=float) - first) / (last - first)
        return across, top + height * (high - np.asarray(y, dtype=float)) / (high - low)

    def tip_columns(self, axes: Axes, x: Any, texts: Sequence[str]) -> None:
        """Give each position, in rising order, a tip over the plot's whole height."""
        left, top, width, height = self._boxes[axes]
        across = self.place(axes, x)[0]
        edges = np.concatenate([[left], (across[1:] + across[:-1]) / 2, [left + width]])
        for start, end, text in zip(edges, edges[1:], texts, strict=False):
            self.tip(start, top, end - start, height, text)

    def tip_points(self, axes: Axes, x: Any, y: Any, texts: Sequence[str]) -> None:
        for across, down, text in zip(*self.place(axes, x, y), texts, strict=True):
            if np.isfinite(across + down):
                self.tip(across - 5, down - 5, 10, 10, text)

    def tip(self, left: float, top: float, width: float, height: float, text: str) -> None:
        self._tips.append([*(f"{round(each, 1):g}" for each in (left, top, width, height)), printable(text)])

    def finished(self) -> Figure:
        """With a title and legend above the drawing."""
        self._header = self._add_header()
        top = 1 - 14 / (self.height + self._header)
        shown = shorten(self._full_title(), int(self.width / 6.6))
        self.figure.text(4 / self.width, top, shown, size=10, weight="bold", gid=HEADER_IDS[0])
        return self.figure

    def _full_title(self) -> str:
        return printable(": ".join(filter(None, [self.subject, self.title])))

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the files, and return the entry for the catalogue."""
        self.finished()
        header = self._header
        title = self._full_title()
        about = {"Title": title, "Description": printable(self.description)}
        self.figure.savefig(folder / f"{self.name}.svg", metadata=about | {"Date": None, "Creator": None})
        png: dict[str, Any] = {"metadata": about | {"Software": None}, "pil_kwargs": {"compress_level": 3}}
        self.figure.savefig(folder / f"{self.name}.png", dpi=PNG_DPI, **png)
        return {
            **{key: getattr(self, key) for key in ("name", "slot", "title", "shape", "note")},
            "description": f"{title}. {about['Description']}",
            "legend": list(self.legend.items()),
            "view": f"0 {header} {self.width} {self.height:g}",
            "tips": [[left, f"{float(top) + header:g}", *rest] for left, top, *rest in self._tips],
        }

    def _add_header(self) -> int:
        meanings = [shorten(printable(meaning), 56) for meaning in self.legend.values()]
        widths = [4.2 * len(meaning) + 30 for meaning in meanings]
        columns = next(
            (
                count
                for count in range(len(widths), 1, -1)
                if sum(map(max, np.array_split(widths, count))) <= self.width - 8
            ),
            1,
        )
        header = 24 + 12 * -(-len(meanings) // columns)
        self.figure.set_figheight((self.height + header) / 72)
        for axes, box in self._boxes.items():
            axes.set_position(self._fractions(box, header))
        if meanings:
            keys = [Patch(**AREAS[key]) if key in AREAS else Line2D([], [], **LINES[key]) for key in self.legend]
            corner = (4 / self.width, 1 - 22 / (self.height + header))
            self.figure.legend(keys, meanings, loc="upper left", bbox_to_anchor=corner, ncols=columns).set_gid("legend")
        return header

    def _fractions(self, box: tuple[float, float, float, float], header: float) -> tuple[float, float, float, float]:
        left, top, width, height = box
        whole = self.height + header
        return left / self.width, (self.height - top - height) / whole, width / self.width, height / whole


def extent(*values: Any) -> tuple[float, float]:
    """The least and greatest finite value, kept apart."""
    known = np.concatenate([np.asarray(each, dtype=float).ravel() for each in values])
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    margin = 0 if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1
    return low - margin, high + margin


def round_numbers(low: float, high: float, most: int, whole: bool = False) -> np.ndarray:
    marks = np.asarray(MaxNLocator(most + 1, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))
    return marks[(marks >= low) & (marks <= high)]


def tick_texts(marks: np.ndarray) -> list[str]:
    step = marks[1] - marks[0] if len(marks) > 1 else np.abs(marks).max(initial=0) or 1
    if step >= 1e5 and np.abs(marks).max() >= 1e6:
        return [f"{mark / 1e6:g}M" if mark else "0" for mark in marks]
    return round_for_display(marks, max(0, -int(np.floor(np.log10(step) + 1e-6)))).texts()


def printable(text: str) -> str:
    """XML cannot hold control characters."""
    return UNPRINTABLE.sub(" ", text)


def shorten(text: str, most: int) -> str:
    """Cut from the middle, since keys often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def file_name(slot: str, sid: int, label: str) -> str:
    """The number makes it unique. Of the label only plain letters and digits remain, so it cannot form a path."""
    return "-".join([slot, str(sid + 1), *re.findall("[a-z0-9]+", label.lower())])[:60].rstrip("-")
