"""The chart of one series, the same for every model and method: values, expected line, both bands, and flags."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from exceedance.report import words
from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import LETTER, Canvas, extent, file_name
from exceedance.report.charts.layers import MOST_MARKED, Layer, covered_rows, layers_of
from exceedance.report.charts.style import PURPLE, VERMILION
from exceedance.report.common import WORDS
from exceedance.report.listing import value_and_limits, values
from exceedance.report.numbers import interval, round_for_display
from exceedance.report.view import View

MOST_TIPS = 400
MOST_LABELS = 8


def canvas_for(view: View, slot: str, sid: int, title: str, height: float) -> Canvas:
    canvas = Canvas(f"{slot}-{sid}", title, height, subject=view.labels[sid])
    canvas.name = file_name(slot, sid, view.labels[sid])
    return canvas


class Plot:
    """Rows of limits, in rising order along the axis, drawn in one panel of a canvas."""

    def __init__(self, canvas: Canvas, panel: Any, axes: Axes, rows: pd.DataFrame) -> None:
        self.canvas = canvas
        self.panel = panel
        self.axes = axes
        self.rows = rows
        self.x = axes.positions(rows)
        self.observed = values(rows, "observed")
        self.role = rows["role"].to_numpy(dtype=object)
        self.status = rows["status"].to_numpy(dtype=object)
        #: The rows whose status is shown. A regression's are all in its fit.
        self.judged = self.role == ("monitored" if axes.timed else "baseline")

    def frame(self, *more: Any, room: float = 0.14, times: Any = ()) -> "Plot":
        """Set both axes to hold the rows, and any further values and times."""
        shown = [self.observed, *(values(self.rows, name) for name in ("expected", "lower", "upper")), *more]
        low, high = extent(self.x, times)
        margin = (high - low) * (0.03 if len(self.x) <= MOST_MARKED else 0.008)
        axes = self.axes
        self.canvas.along(self.panel, low - margin, high + margin, axes.dates, axes.title, whole=axes.timed)
        self.canvas.scale(self.panel, *shown, floor=0 if extent(*shown)[0] >= 0 else None, room=room)
        return self

    def layers(self, size: float = 1, without: Sequence[str] = ()) -> "Plot":
        """Draw every layer but these styles. `size` scales the marks of a panel that is only an overview."""
        covered = covered_rows(self.axes, self.rows)
        are_few = len(self.x) <= MOST_MARKED
        flag_size = size * (1 if are_few or not self.axes.timed else 0.7)
        sizes = {"value": 3 if are_few else 1.5, "above": 5.5 * flag_size, "below": 5 * flag_size}
        for layer in (each for each in layers_of(self.axes) if each.style not in without):
            meaning = "" if layer.meaning in self.canvas.legend.values() else layer.meaning
            if layer.shape == "shade":
                self.canvas.shade(self.panel, layer.style, self._spans(covered[layer.style]), meaning)
            elif layer.shape == "mark":
                own_size = {"ms": sizes[layer.style]} if layer.style in sizes else {}
                self._marks(layer.style, covered[layer.style], meaning, **own_size)
            elif layer.style == "observed":
                width = 0.9 if len(self.x) < 400 and size == 1 else 0.5
                self.canvas.line(self.panel, layer.style, self.x, self.observed, meaning, linewidth=width)
            else:
                self._follow(layer)
        return self

    def _follow(self, layer: Layer) -> None:
        """A band or a line. That of a single row runs across the panel."""
        x = self.x if len(self.x) > 1 else np.array(self.panel.get_xlim())
        rows = self.rows if len(self.x) > 1 else self.rows.take([0, 0])
        ends = [values(rows, column) for column in layer.columns]
        if layer.shape == "line":
            self.canvas.line(self.panel, layer.style, x, ends[0], layer.meaning)
            return
        if layer.style == "mean-band":
            # A one-sided interval is shown from the expected line, lest it fill the plot.
            is_known = ~np.isnan(ends).all(0)
            ends = [np.where(np.isnan(end) & is_known, values(rows, "expected"), end) for end in ends]
        self.canvas.band(self.panel, layer.style, x, ends[0], ends[1], layer.meaning)

    def labels(self) -> "Plot":
        """Write the values of the flagged points, the furthest out first, as far as there is room."""
        beyond = np.fmax(self.observed - values(self.rows, "upper"), values(self.rows, "lower") - self.observed)
        flagged = np.flatnonzero(self.judged & np.isin(self.status, ("above", "below")))
        flagged = flagged[np.lexsort([-np.nan_to_num(beyond[flagged]), self.status[flagged] == "below"])]
        across, down = self.canvas.place(self.panel, self.x, self.observed)
        texts = value_and_limits(self.rows.take(flagged))[0]
        placed = list[int]()
        for row, text in zip(flagged, texts, strict=True):
            width = 1.1 * LETTER * len(text)
            rising = self.status[row] == "above"
            near = np.abs(across - across[row]) < width / 2
            covered = (down[near] < down[row] - 3) if rising else (down[near] > down[row] + 3)
            crowded = any(
                abs(across[row] - across[each]) < width and abs(down[row] - down[each]) < 15 for each in placed
            )
            hidden = not rising and self.observed[row] < np.interp(0.09, (0, 1), self.panel.get_ylim())
            if len(placed) < MOST_LABELS and not (crowded or hidden or (covered.any() and len(flagged) > MOST_LABELS)):
                placed.append(int(row))
                shift = min(0, self.canvas.width - across[row] - width / 2)
                how = {"ha": "center", "color": VERMILION if rising else PURPLE, "weight": "bold", "size": 8}
                self.canvas.write(
                    self.panel, (self.x[row], self.observed[row]), text, (shift, 7 if rising else -13), **how
                )
        return self

    def tips(self, limits: str, most: int = MOST_TIPS) -> "Plot":
        """The values under the pointer: of every row or, among very many, of the flagged ones and an even share."""
        every = np.arange(len(self.x))
        step = -(-len(every) // most)
        flagged = self.judged & (self.status == "above")
        chosen = every[(every[::-1] % step == 0) | (flagged & (np.cumsum(flagged[::-1])[::-1] <= most))]
        rows = self.rows.take(chosen)
        texts = [
            "; ".join(filter(None, [f"{words.capital(name)}: {observed or 'no value'}", *rest]))
            for name, observed, *rest in zip(
                self.axes.names(rows), *_readings(rows, limits, self.judged[chosen]), strict=True
            )
        ]
        if self.axes.timed:
            self.canvas.tip_columns(self.panel, self.x[chosen], texts)
        else:
            heights = np.where(np.isnan(self.observed), values(self.rows, "expected"), self.observed)
            self.canvas.tip_points(self.panel, self.x[chosen], heights[chosen], texts)
        return self

    def describe(self, limits: str) -> str:
        """The chart in words."""
        known = np.flatnonzero(~np.isnan(self.observed))
        if not len(known):
            return WORDS.empty_chart()
        first, last = self.axes.names(self.rows.take(known[[0, -1]]))
        least, most = round_for_display([np.nanmin(self.observed), np.nanmax(self.observed)]).texts()
        counts = [int((self.judged & (self.status == side)).sum()) for side in ("within", "above", "below")]
        return WORDS.chart(len(known), first, last, least, most, limits, sum(counts), counts[1], counts[2])

    def _marks(self, style: str, which: np.ndarray, meaning: str = "", **changes: Any) -> None:
        self.canvas.line(self.panel, style, self.x[which], self.observed[which], meaning, clip_on=False, **changes)

    def _spans(self, which: np.ndarray) -> list[tuple[float, float]]:
        """Each run of rows, reaching halfway to its neighbours."""
        low, high = self.panel.get_xlim()
        edges = np.concatenate([[low], (self.x[1:] + self.x[:-1]) / 2, [high]])
        turns = np.flatnonzero(np.diff(which, prepend=False, append=False))
        return list(zip(edges[turns[::2]], edges[turns[1::2]], strict=True))


def _readings(rows: pd.DataFrame, limits: str, is_judged: np.ndarray) -> list[list[str]]:
    observed, lower, upper = value_and_limits(rows)
    ranges = map(interval, lower, upper)
    states = np.where(is_judged, rows["status"].to_numpy(dtype=object), rows["role"].to_numpy(dtype=object))
    return [
        observed,
        [text and f"expected {text}" for text in round_for_display(values(rows, "expected")).texts()],
        [text and f"{limits} {text}" for text in ranges],
        [text and f"calm level {text}" for text in round_for_display(values(rows, "calm_expected")).texts()],
        [state.replace("_", " ") for state in states],
        rows["note"].tolist(),
    ]
