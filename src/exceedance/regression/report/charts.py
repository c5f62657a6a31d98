"""A regression's figures."""

from collections.abc import Iterator

import numpy as np

from exceedance.regression.report.account import WORDS
from exceedance.regression.report.view import RegressionView
from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import Canvas
from exceedance.report.charts.predictive import predictive
from exceedance.report.charts.series import Plot, canvas_for
from exceedance.report.charts.style import BLUE
from exceedance.report.listing import values

#: More values than this are thinned evenly, or the drawing would be megabytes of overlapping dots.
MOST_POINTS = 2000


def charts(view: RegressionView) -> Iterator[Canvas | None]:
    axes = Axes(view)
    for sid in view.drawn:
        yield _fit(view, axes, sid)
        every = view.rows("limits", sid, every_method=True)
        yield predictive(axes, sid, every.groupby("method", observed=True, sort=False).tail(1))


def _fit(view: RegressionView, axes: Axes, sid: int) -> Canvas | None:
    every = view.rows("limits", sid).dropna(subset=axes.column).sort_values(axes.column, kind="stable")
    if every.empty:
        return None
    step = -(-len(every) // MOST_POINTS)
    rows = every[(np.arange(len(every)) % step == 0) | (every["role"] == "predicted").to_numpy()]
    canvas = canvas_for(view, "series", sid, "The values and the fitted line", 280)
    plot = Plot(canvas, canvas.panel(22, 218, view.measure(sid)), axes, rows).frame()
    plot.layers().labels().tips("limits")
    asked = plot.role == "predicted"
    expected = values(rows, "expected")[asked]
    lower = values(rows, "lower")[asked]
    upper = values(rows, "upper")[asked]
    plot.panel.vlines(plot.x[asked], np.fmin(lower, expected), np.fmax(upper, expected), color=BLUE, linewidth=0.9)
    canvas.line(plot.panel, "predicted", plot.x[asked], expected, "Prediction")
    canvas.description = plot.describe("prediction limits")
    canvas.note = WORDS.thinned_chart(len(rows), len(every)) if step > 1 else ""
    return canvas
