"""The z-scores of the leading series, period by period."""

import numpy as np
import pandas as pd
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from exceedance.mortality.report.body import WORDS
from exceedance.report import times
from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import LETTER, WIDTH, Canvas, printable, shorten
from exceedance.report.charts.style import AREAS
from exceedance.report.numbers import round_for_display
from exceedance.report.view import marks

MOST_PERIODS = 60
MOST_ON_PHONE = 13
MOST_IN_WINDOW = 400
PHONE_WIDTH = 290
ROW = 13
#: Each shade, the z-score that it starts from, and its words.
SHADES = (
    ("z-low", -np.inf, "Under −2"),
    ("z-usual", -2, "−2 to 2"),
    ("z-high", 2, "2 to 4"),
    ("z-higher", 4, "4 to 7"),
    ("z-highest", 7, "Over 7"),
)


def heat_map(axes: Axes, frequency: str, sids: np.ndarray, for_phone: bool = False) -> Canvas | None:
    """Of the newest periods, or of a study's window. A phone has room for fewer of the newest."""
    view = axes.view
    rows = view.by_first_method(view.limits)
    rows = rows[rows["sid"].isin(sids) & (rows["role"] == "monitored") & rows["z"].notna()]
    if view.window:
        rows = rows[rows["time"].between(*view.window)]
    days = np.unique(times.positions(rows["time"]))
    if len(days) < 2:
        return None
    step = times.DAYS[frequency]
    most = MOST_ON_PHONE if for_phone else MOST_PERIODS
    if view.window:
        most = MOST_IN_WINDOW
    rows = rows[times.positions(rows["time"]) > days[-1] - (most - 0.5) * step]
    sids = sids[np.isin(sids, rows["sid"])]
    x = times.positions(rows["time"])
    y = pd.Index(sids).get_indexer(rows["sid"])
    z = rows["z"].to_numpy()
    labels = [shorten(printable(label), 20 if for_phone else 30) for label in view.labels[sids]]

    title = f"How unusual each {times.PERIODS[frequency]} was (z-score)"
    shape, width = ("phone", PHONE_WIDTH) if for_phone else ("desktop", WIDTH)
    canvas = Canvas("heatmap", title, ROW * len(sids) + 30, shape, width=width)
    canvas.name = f"heatmap-{frequency}{'-narrow' if for_phone else ''}"
    panel = canvas.panel(4, ROW * len(sids), left=max(LETTER * max(map(len, labels)) + 12, 30))
    canvas.along(panel, x.min() - step / 2, x.max() + step / 2, dates=True)
    panel.set_ylim(len(sids) - 0.5, -0.5)
    panel.set_yticks(np.arange(len(sids)), labels)
    shade = np.searchsorted([start for _, start, _ in SHADES], z, side="right") - 1
    is_roomy = len(np.unique(x)) <= (MOST_ON_PHONE if for_phone else MOST_PERIODS)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [(0.46 if is_roomy else 0.51) * step, 0.45]
    for place, (style, _, meaning) in enumerate(SHADES):
        # One path for each shade keeps the file small.
        cells = np.column_stack([x, y])[shade == place, None] + corners
        panel.add_collection(
            PathCollection([Path.make_compound_path_from_polys(cells)], linewidth=0, **AREAS[style]), autolim=False
        )
        canvas.explain(style, meaning)
    outside = rows["status"].isin(["above", "below"]).to_numpy()
    unsettled = marks(rows, "provisional")
    alarm = marks(rows, "alarm")
    canvas.line(panel, "in-alarm", x[alarm], y[alarm], "In alarm", ms=3 if is_roomy else 1)
    flagged = outside & ~alarm
    canvas.line(panel, "flagged", x[flagged], y[flagged], "Outside the expected range", ms=1.8 if is_roomy else 0.8)
    canvas.line(panel, "provisional", x[unsettled & ~outside], y[unsettled & ~outside], "Provisional", ms=2.5, mew=0.5)

    left, top = canvas.place(panel, x - step / 2, y - 0.5)
    cell_width = float(np.diff(canvas.place(panel, [0, step])[0])[0])
    for at, (name, score) in enumerate(
        zip(axes.names(rows), round_for_display(z, 1).texts(), strict=True) if is_roomy else ()
    ):
        canvas.tip(left[at], top[at], cell_width, ROW, f"{labels[y[at]]}, {name}; z-score {score}")
    period = times.PERIODS[frequency]
    shown = len(np.unique(x))
    canvas.description = WORDS.heat_map(len(sids), period, outside.sum())
    canvas.note = WORDS.heat_map_note(
        frequency,
        period,
        series=(len(sids), int((view.frequencies == frequency).sum())),
        periods=(shown, len(days) if x.min() > days[0] else shown),
        has_blanks=len(rows) < len(sids) * shown,
    )
    return canvas
