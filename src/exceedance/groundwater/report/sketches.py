"""Small plots for an appendix that has hundreds. They are plain paths, since matplotlib would take minutes."""

from typing import Any

import numpy as np

from exceedance.report import times
from exceedance.report.parts import Sketch

#: A third of the page, and all of it.
NARROW = 216
WIDE = 648
#: Paths from a point, which charts.css styles under the same names.
MARKS = {
    "dot": "h0",
    "pooled": "h0",
    "nondetect": "m0 3l2.5-5h-5z",
    "pooled-nondetect": "m0 2.4l2-4h-4z",
    "above": "m0-4l3.5 6h-7z",
    "below": "m0 4l3.5-6h-7z",
    "left-out": "m-2.5-2.5l5 5m0-5l-5 5",
}
#: Positive values that span more than this ratio are drawn on a logarithmic axis.
LOG_RATIO = 50


class Scale:
    """From values to positions, between two edges of a sketch."""

    def __init__(self, values: Any, start: float, stop: float, may_be_log: bool = False) -> None:
        known = np.asarray(values, dtype=float)
        known = known[np.isfinite(known)]
        low = known.min() if len(known) else 0.0
        high = known.max() if len(known) else 1.0
        self.is_log = may_be_log and low > 0 and high > LOG_RATIO * low
        low, high = np.log10([low, high]) if self.is_log else (low, high)
        margin = 0.07 * (high - low) if high - low > 1e-9 * abs(high) else abs(high) / 2 or 1
        self.low = low - margin
        self.high = high + margin
        self.start = start
        self.stop = stop

    def __call__(self, values: Any) -> np.ndarray:
        values = np.asarray(values, dtype=float)
        values = np.log10(np.maximum(values, 1e-300)) if self.is_log else values
        share = np.clip((values - self.low) / (self.high - self.low), 0, 1)
        return np.round(self.start + share * (self.stop - self.start), 1)

    def ticks(self, most: int) -> np.ndarray:
        span = self.high - self.low
        power = 10 ** np.floor(np.log10(span / most))
        step = next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= most)
        step = np.ceil(step) if self.is_log else step
        marks = np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) * step
        return 10**marks if self.is_log else marks


class Pad:
    """A sketch as it is drawn. Lengths are from the top left."""

    def __init__(self, title: str, width: int, height: float, across: Scale, up: Scale) -> None:
        self.across = across
        self.up = up
        self.sketch = Sketch(title, width, height, [], [])

    def marks(self, style: str, x: Any, y: Any) -> None:
        self._path(style, [f"M{at}{MARKS[style]}" for at in self._points(x, y)])

    def line(self, style: str, x: Any, y: Any) -> None:
        if points := self._points(x, y):
            self._path(style, ["M" + "L".join(points)])

    def segments(self, style: str, x: Any, y: Any, to_x: Any, to_y: Any) -> None:
        x, y, to_x, to_y = np.broadcast_arrays(*(np.asarray(each, dtype=float) for each in (x, y, to_x, to_y)))
        known = ~np.isnan(x + y + to_x + to_y)
        ends = zip(self._points(x[known], y[known]), self._points(to_x[known], to_y[known]), strict=True)
        self._path(style, [f"M{start}L{stop}" for start, stop in ends])

    def label_up(self, marks: Any = None, labels: list[str] | None = None) -> None:
        marks = self.up.ticks(4) if marks is None else marks
        for y, label in zip(self.up(marks).tolist(), map(_tick, marks) if labels is None else labels, strict=True):
            self.sketch.labels.append((self.across.start - 4, round(y + 3, 1), "end", label))
            self._path("rule", [f"M{self.across.start} {y}H{self.across.stop}"])

    def label_across(self, are_dates: bool = False) -> None:
        most = 3 if self.sketch.width == NARROW else 8
        if are_dates:
            marks, labels = times.ticks(self.across.low, self.across.high, most)
        else:
            marks = self.across.ticks(most + 2)
            labels = [_tick(mark) for mark in marks]
        bottom = max(self.up.start, self.up.stop)
        self._path("axis", [f"M{self.across.start} {bottom}H{self.across.stop}"])
        for x, label in zip(self.across(marks).tolist(), labels, strict=True):
            self.sketch.labels.append((x, bottom + 12, "middle", label))
            self._path("axis", [f"M{x} {bottom}v3"])

    def _points(self, x: Any, y: Any) -> list[str]:
        pairs = zip(self.across(x).tolist(), self.up(y).tolist(), strict=True)
        return [f"{x:g} {y:g}" for x, y in pairs if x == x and y == y]

    def _path(self, style: str, pieces: list[str]) -> None:
        paths = self.sketch.paths
        if pieces and paths and paths[-1][0] == style:
            paths[-1] = (style, paths[-1][1] + "".join(pieces))
        elif pieces:
            paths.append((style, "".join(pieces)))


def _tick(value: float) -> str:
    return f"{value + 0:.6g}".replace("-", "−")
