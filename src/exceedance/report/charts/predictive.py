"""The histogram of the predictive draws, with each method's limits side by side beneath it."""

from itertools import pairwise

import numpy as np
import pandas as pd

from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import Canvas, extent
from exceedance.report.charts.series import canvas_for
from exceedance.report.charts.style import AREAS, LINES, MUTED
from exceedance.report.common import WORDS
from exceedance.report.listing import value_and_limits, values
from exceedance.report.numbers import interval, number, percent
from exceedance.report.view import View
from exceedance.report.words import METHODS

ROW = 17


def predictive(axes: Axes, sid: int, point: pd.DataFrame) -> Canvas | None:
    """`point` holds one row of limits for each method."""
    view: View = axes.view
    bins = view.rows("predictive", sid, every_method=True)
    if bins.empty or point.empty:
        return None
    height = 108 + ROW * len(point)
    canvas = canvas_for(view, "predictive", sid, f"What the model predicts for {axes.names(point)[0]}", height + 62)
    panel = canvas.panel(20, height, "Share of draws", left=96)
    observed = values(point, "observed")[0]
    low, high = extent(bins["left"], bins["right"], values(point, "lower"), values(point, "upper"), observed)
    canvas.along(panel, low - 0.03 * (high - low), high + 0.03 * (high - low), title=view.measure(sid))
    # Methods' bins differ in width, so the heights are densities, scaled to the tallest.
    density = (bins["share"] / (bins["right"] - bins["left"]).clip(lower=1e-300)).to_numpy()
    density = density / density.max()
    step = ROW / 100
    panel.set_ylim(-step * len(point) - 0.03, 1.05)
    for place, name in enumerate(dict.fromkeys(bins["method"].tolist())):
        own = (bins["method"] == name).to_numpy()
        edges = np.append(bins["left"].to_numpy()[own], bins["right"].to_numpy()[own][-1])
        x = np.repeat(edges, 2)
        y = np.pad(np.repeat(density[own], 2), 1)
        if place:
            canvas.line(panel, "observed", x, y, f"{METHODS[name]} draws")
            continue
        canvas.band(panel, "band", x, 0 * y, y, f"{METHODS[name]} draws")
        for (left, right), share in zip(pairwise(edges), bins["share"].to_numpy()[own], strict=True):
            (start, end), (top, bottom) = canvas.place(panel, [left, right], [1, 0])
            canvas.tip(
                start, top, end - start, bottom - top, f"{number(left)} to {number(right)}: {percent(share)} of draws"
            )

    heights = -step * (np.arange(len(point)) + 0.6)
    ends = [
        np.where(np.isnan(values(point, name)), edge, values(point, name))
        for name, edge in (("lower", low), ("upper", high))
    ]
    panel.hlines(heights, ends[0], ends[1], color=AREAS["mean-band"]["facecolor"], linewidth=5)
    canvas.explain("mean-band", "Prediction limits")
    canvas.line(panel, "predicted", values(point, "expected"), heights, "Expected")
    panel.set_yticks(heights, [METHODS[name] for name in point["method"].tolist()], color=MUTED)
    shown, lower, upper = value_and_limits(point)
    if not np.isnan(observed):
        panel.axvline(observed, **LINES["standard"])
        canvas.explain("standard", f"Observed: {shown[0]}")
    spans = [
        f"{METHODS[name]}: {interval(*pair)}"
        for name, *pair in zip(point["method"].tolist(), lower, upper, strict=True)
    ]
    canvas.tip_points(panel, values(point, "expected"), heights, spans)
    canvas.description = WORDS.histogram(spans)
    canvas.note = WORDS.histogram_note()
    return canvas
