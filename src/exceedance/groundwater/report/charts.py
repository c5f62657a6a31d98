"""The figures of a groundwater report."""

from collections.abc import Iterator

import numpy as np

from exceedance.groundwater.report.view import SiteView
from exceedance.report import words
from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import LETTER, Canvas, extent, printable, shorten
from exceedance.report.charts.predictive import predictive
from exceedance.report.charts.series import Plot, canvas_for
from exceedance.report.charts.style import MUTED, ORDINALS
from exceedance.report.listing import values
from exceedance.report.numbers import number, percent
from exceedance.report.phrases import Phrases

WORDS = Phrases(__file__, "body.txt")
MOST_NAMED = 60
#: Up to this many series each get a chart of the page's full width.
FEW = 4


def charts(view: SiteView) -> Iterator[Canvas | None]:
    axes = Axes(view)
    yield _map(view)
    yield _power(view)
    for sid in view.drawn:
        yield _series(view, axes, sid)
        yield _control_chart(axes, sid)
        yield predictive(axes, sid, view.last_monitored(sid))


def _series(view: SiteView, axes: Axes, sid: int) -> Canvas | None:
    rows = view.rows("limits", sid)
    if rows.empty:
        return None
    few = len(view.drawn) <= FEW
    band = view.rows("trend_bands", sid)
    canvas = canvas_for(view, "series", sid, "Results and their limit", 250 if few else 172)
    height = canvas.height - (46 if axes.dates else 62)
    assessed = view.rows("assessment", sid)
    standard = np.append(values(assessed, "standard"), values(assessed, "standard_lower"))
    # A standard far above every result would flatten the chart.
    near = standard[standard <= 3 * extent(values(rows, "observed"), values(rows, "upper"))[1]]
    pool = view.pool(view.pool_of(np.array([sid]))[0])
    plot = Plot(canvas, canvas.panel(22, height, view.measure(sid)), axes, rows)
    plot.frame(near, pool["observed"], room=0.18, times=pool["x"])
    canvas.line(plot.panel, "pooled", pool["x"], pool["observed"], "Upgradient wells")
    plot.layers(without=() if few else ["mean-band"])
    for level in near:
        meaning = f"Standard: {' to '.join(number(each) for each in np.sort(near))}"
        canvas.line(plot.panel, "standard", plot.panel.get_xlim(), [level, level], meaning)
    if len(near) and not len(band) and assessed[["lower", "upper"]].notna().all(axis=None):
        span = assessed.melt(["lower", "upper"], ["start", "end"], value_name="time")
        meaning = f"Confidence limits of the {assessed['parameter'].iloc[0]}"
        canvas.band(plot.panel, "trend-band", axes.positions(span), span["lower"], span["upper"], meaning)
    if len(band):
        canvas.line(plot.panel, "trend", axes.positions(band), band["fit"], "Trend, with its band")
        canvas.band(plot.panel, "trend-band", axes.positions(band), band["lower"], band["upper"])
    canvas.description = plot.labels().tips("limit").describe("limit")
    return canvas


def _control_chart(axes: Axes, sid: int) -> Canvas | None:
    rows = axes.view.rows("control_charts", sid)
    if rows.empty:
        return None
    canvas = canvas_for(axes.view, "series", sid, "Shewhart-CUSUM control chart", 190)
    canvas.name += "-control"
    panel = canvas.panel(22, 128, "Standard deviations above the background")
    x = axes.positions(rows)
    first, last = extent(x)
    margin = 0.03 * (last - first)
    canvas.along(panel, first - margin, last + margin, axes.dates, axes.title, whole=True)
    canvas.scale(panel, *(rows[name] for name in ("z", "cusum", "shewhart_limit", "cusum_limit")))
    for style, column, meaning in (
        ("first", "z", "Result"),
        ("limit", "shewhart_limit", "Its limit"),
        ("second", "cusum", "Cumulative sum"),
        ("standard", "cusum_limit", "Its limit"),
    ):
        canvas.line(panel, style, x, rows[column], meaning)
    triples = zip(axes.names(rows), rows["z"], rows["cusum"], strict=True)
    canvas.tip_columns(
        panel, x, [f"{name}: {number(z, 2)}; cumulative sum {number(total, 2)}" for name, z, total in triples]
    )
    canvas.description = WORDS.control_chart(len(rows), rows["signal"].sum())
    return canvas


def _power(view: SiteView) -> Canvas | None:
    table = view.table("power")
    if table.empty or not view.tables["site"]["in_force"].all():
        return None
    canvas = Canvas("power", "The chance of finding a rise at one well within a year", 240)
    panel = canvas.panel(22, 176, "Power")
    canvas.along(panel, -0.1, 5.1, title="Rise, in standard deviations of the background")
    canvas.scale(panel, [0, 100], floor=0, room=0.03, unit="%")
    curves = [rows for _, rows in table.groupby("curve")]
    canvas.line(panel, "reference", curves[0]["shift"], 100 * curves[0]["reference"], "EPA reference")
    for rows, style in zip(curves, ORDINALS, strict=False):
        label = f"{rows['label'].iloc[0]} ({rows['series'].iloc[0]:,} series)"
        canvas.line(panel, style, rows["shift"], 100 * rows["power"], label)
        pairs = zip(rows["shift"], rows["power"], strict=True)
        canvas.tip_points(
            panel, rows["shift"], 100 * rows["power"], [f"{label}; {percent(p)} at {sd:g} sd" for sd, p in pairs]
        )
    canvas.description = WORDS.power_chart()
    canvas.note = WORDS.power_note(len(ORDINALS), len(curves))
    return canvas


def _map(view: SiteView) -> Canvas | None:
    wells = view.table("wells").dropna(subset=["x", "y"])
    if len(wells) < 2:
        return None
    x = wells["x"].to_numpy()
    y = wells["y"].to_numpy()
    degrees = np.ptp(x) < 2 and np.ptp(y) < 2 and np.abs(x).max() <= 180 and np.abs(y).max() < 90
    canvas = Canvas("map", "The wells now", 340, "dense")
    panel = canvas.panel(22, 276, "Latitude" if degrees else "Northing")
    # The same scale both ways, so that distances are true.
    stretch = 1 / np.cos(np.radians(y.mean())) if degrees else 1
    width = canvas.width - 74
    unit = 1.2 * max(np.ptp(x) / stretch / width, np.ptp(y) / 276, 1e-12)
    across = (x.min() + x.max()) / 2
    up = (y.min() + y.max()) / 2
    reach = np.array([-0.5, 0.5]) * unit
    west, east = across + reach * width * stretch
    canvas.along(panel, west, east, title="Longitude" if degrees else "Easting")
    canvas.scale(panel, up + reach * 276 / 1.12, room=0.06)
    states = wells["state"].to_numpy(object)
    # The gravest are drawn last, so that no neighbour hides them.
    for state in (each for each in reversed(words.OUTCOMES) if each in states):
        canvas.line(panel, words.outcome(state)[1], x[states == state], y[states == state], words.outcome(state)[0])
    names = [printable(name) for name in wells["well"]]
    canvas.tip_points(
        panel, x, y, [f"{name}; {words.outcome(state)[0]}" for name, state in zip(names, states, strict=True)]
    )

    spots = np.column_stack(canvas.place(panel, x, y))
    taken = [(*spot, 4.0) for spot in spots]
    named = 0
    for at in np.argsort([list(words.OUTCOMES).index(state) for state in states], kind="stable")[:MOST_NAMED]:
        half = 0.45 * LETTER * len(name := shorten(names[at], 16))
        for shift in (
            (half + 7, 0),
            (-half - 7, 0),
            (0, -10),
            (0, 10),
            (half + 4, -9),
            (-half - 4, 9),
            (half + 4, 9),
            (-half - 4, -9),
        ):
            centre = spots[at] + shift
            if all(abs(centre[0] - left) > half + size or abs(centre[1] - top) > 8 for left, top, size in taken):
                canvas.write(
                    panel, (x[at], y[at]), name, (shift[0], -shift[1]), ha="center", va="center", size=7, color=MUTED
                )
                taken.append((*centre, half))
                named += 1
                break
    canvas.description = WORDS.map(len(wells))
    canvas.note = WORDS.map_note(named, len(wells))
    return canvas
