"""The figures of a mortality report."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.mortality.baseline.notes import is_set_aside
from exceedance.mortality.report import events
from exceedance.mortality.report.body import WORDS
from exceedance.mortality.report.cause_charts import explained_chart, risk_chart
from exceedance.mortality.report.heatmap import heat_map
from exceedance.mortality.report.view import MortalityView
from exceedance.report import times
from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import Canvas, extent
from exceedance.report.charts.predictive import predictive
from exceedance.report.charts.series import Plot, canvas_for
from exceedance.report.charts.style import MUTED, ORDINALS
from exceedance.report.listing import values
from exceedance.report.numbers import interval, percent, round_for_display
from exceedance.report.view import marks
from exceedance.report.words import capital

MOST_TIPS = 200
#: The monitored period gets a panel of its own where it is under this share of the chart.
ZOOMED = 0.5
SHOWN = ("observed", "expected", "lower", "upper", "mean_lower", "mean_upper")


def charts(view: MortalityView) -> Iterator[Canvas | None]:
    axes = Axes(view)
    for frequency, sids in view.mapped.items():
        yield heat_map(axes, frequency, sids)
        yield heat_map(axes, frequency, sids, for_phone=True)
    for sid in view.drawn:
        rows = _rows_in_windows(view.rows("limits", sid))
        if rows.empty:
            continue
        yield _series(axes, sid, rows)
        if view.frequencies[sid] == "yearly" and view.settings.has_population and rows["observed_rate"].notna().any():
            yield _series(axes, sid, rows.assign(**{name: rows[f"{name}_rate"] for name in SHOWN}), rates=True)
        if sid == view.told:
            yield _seasons(view, sid, rows)
        if view.window:
            yield _smoothed_excess(axes, sid, rows[rows["time"].between(*view.window)])
        yield _cumulative(axes, sid, rows[rows["role"] == "monitored"])
        yield predictive(axes, sid, view.last_monitored(sid))
    if view.settings.causes and not view.not_assessed[view.told]:
        yield explained_chart(view)
        yield risk_chart(view)
    yield _calibration(view)


def _rows_in_windows(rows: pd.DataFrame) -> pd.DataFrame:
    """From the baseline's first period, or an excluded one before it, to the last count or period ahead."""
    used = np.flatnonzero((rows["role"] != "excluded") | is_set_aside(rows["note"]))
    known = np.flatnonzero(rows["observed"].notna() | rows.get("suppressed", False) | (rows["role"] == "predicted"))
    if not len(known):
        return rows.iloc[:0]
    return rows.iloc[max(used[0], known[0]) : min(used[-1], known[-1]) + 1] if len(used) else rows


def _series(axes: Axes, sid: int, rows: pd.DataFrame, rates: bool = False) -> Canvas:
    view = axes.view
    watched = rows[rows["role"].isin(["monitored", "predicted"])]
    if view.window:
        watched = watched[watched["time"].between(*view.window)]
    zoomed = 8 <= len(watched) < ZOOMED * len(rows) and len(rows) > 90
    title = f"{'Rates' if rates else capital(view.settings.counted)} and their expected range"
    canvas = canvas_for(view, "series", sid, title, 372 if zoomed else 244)
    canvas.name += "-rates" if rates else ""
    measure = f"{capital(view.settings.counted)} per 100,000 people" if rates else view.measure(sid)
    plot = Plot(canvas, canvas.panel(22, 122 if zoomed else 196, measure), axes, rows).frame()
    plot.layers(size=0.6 if zoomed else 1, without=["calm-limit"] if zoomed else [])
    canvas.description = plot.describe("expected range")
    if zoomed:
        plot.tips("range", MOST_TIPS // 2)
        close = canvas.panel(
            192,
            156,
            f"{'The window' if view.window else 'The monitored period'}: {view.span(watched['time'], sid)}",
        )
        plot = Plot(canvas, close, axes, watched).frame().layers()
    plot.labels().tips("range", MOST_TIPS)
    return canvas


def _seasons(view: MortalityView, sid: int, rows: pd.DataFrame) -> Canvas | None:
    """Each season's toll as it added up, with the latest and the worst of the others in colour."""
    seasons = events.seasons_of(view, sid)
    if len(seasons) < 3 or marks(rows, "suppressed").any():
        return None
    seasons = events.like_seasons(view, sid, seasons)
    latest = seasons.iloc[-1]
    rows = rows[rows["calm_expected"].notna() & rows["observed"].notna() & ~rows["unfinished"]]
    curves = {}
    for start, end, years in seasons[["start", "end", "years"]].to_numpy():
        own = rows[rows["time"].between(start, end)]
        # Each is drawn against the latest season's dates.
        curves[years] = (
            times.positions(own["time"] + (latest["start"] - start)),
            (own["observed"] - own["calm_expected"]).cumsum(),
        )
    canvas = canvas_for(view, "seasons", sid, f"{capital(latest['name'])} against {latest['name']}", 190)
    panel = canvas.panel(22, 144, f"{capital(view.counted)} over the calm level, added up")
    first, last = times.positions(np.array([latest["start"], latest["end"]], dtype="datetime64[s]"))
    canvas.along(panel, first, last, dates=True)
    canvas.scale(panel, *(tolls for _, tolls in curves.values()), 0, room=0.06)
    worst = seasons[:-1].sort_values("toll")["years"].tail(1).tolist()
    for years, (x, tolls) in reversed(curves.items()):
        if years == latest["years"]:
            canvas.line(panel, "latest", x, tolls, years)
        elif years in worst:
            canvas.line(panel, "limit", x, tolls, f"The worst before it: {years}")
        else:
            canvas.line(panel, "earlier", x, tolls, "The others")
    canvas.description = events.WORDS.seasons_chart(latest["name"], latest["years"], latest["toll"])
    return canvas


def _smoothed_excess(axes: Axes, sid: int, rows: pd.DataFrame) -> Canvas | None:
    rows = rows[rows["smoothed_p_score"].notna()]
    if len(rows) < 6:
        return None
    x = axes.positions(rows)
    canvas = canvas_for(axes.view, "smoothed", sid, "The excess through the window", 170)
    panel = canvas.panel(22, 124, f"{capital(axes.view.settings.counted)} over those expected")
    first, last = extent(x)
    canvas.along(panel, first - 0.01 * (last - first), last + 0.01 * (last - first), dates=True)
    canvas.scale(panel, rows["p_score"], 0, room=0.06, unit="%")
    canvas.line(panel, "pooled", x, rows["p_score"], "Each period")
    canvas.line(panel, "expected", x, rows["smoothed_p_score"], "Smoothed", linewidth=2)
    panel.axhline(0, color=MUTED, linewidth=0.8, zorder=2)
    peak = rows.iloc[[int(rows["smoothed_p_score"].to_numpy().argmax())]]
    height = round_for_display(peak["smoothed_p_score"], 0).texts(signed=True)[0]
    canvas.description = canvas.note = WORDS.smoothed_chart(height, axes.names(peak)[0])
    return canvas


def _cumulative(axes: Axes, sid: int, rows: pd.DataFrame) -> Canvas | None:
    rows = rows[rows["cumulative_excess"].notna()]
    if len(rows) < 6:
        return None
    view = axes.view
    x = axes.positions(rows)
    excess = values(rows, "cumulative_excess")
    lower = values(rows, "cumulative_excess_lower")
    upper = values(rows, "cumulative_excess_upper")
    canvas = canvas_for(
        view, "cumulative", sid, f"Excess {view.settings.counted} added up since {axes.names(rows.head(1))[0]}", 150
    )
    panel = canvas.panel(22, 104, f"{capital(view.settings.counted)} more than expected")
    (first, last) = extent(x)
    canvas.along(panel, first - 0.01 * (last - first), last + 0.01 * (last - first), dates=True)
    canvas.scale(panel, excess, lower, upper, 0, room=0.06)
    canvas.line(panel, "expected", x, excess, "Cumulative excess")
    canvas.band(panel, "band", x, lower, upper, f"{percent(view.settings.level)} limits")
    panel.axhline(0, color=MUTED, linewidth=0.8, zorder=2)
    some = np.arange(len(rows))[:: -len(rows) // MOST_TIPS][::-1]
    amounts = [round_for_display(each[some], 0).texts(signed=True) for each in (excess, lower, upper)]
    texts = [
        f"Up to {name}: {total}; limits {interval(*ends)}"
        for name, total, *ends in zip(axes.names(rows.take(some)), *amounts, strict=True)
    ]
    canvas.tip_columns(panel, x[some], texts)
    canvas.description = f"{texts[-1]}."
    return canvas


def _calibration(view: MortalityView) -> Canvas | None:
    table = view.table("calibration")
    if table.empty or table["observed"].isna().all():
        return None
    canvas = Canvas("calibration", "Do the limits hold what they claim?", 230)
    panel = canvas.panel(22, 166, "Share of past counts under the limit, less the share claimed (percentage points)")
    table = table.dropna(subset="observed").assign(place=lambda each: each["claimed"].rank(method="dense"))
    gaps = 100 * (table["observed"] - table["claimed"])
    claims = table.drop_duplicates("place")
    canvas.along(panel, 0.5, len(claims) + 0.5, title="Share that the limit claims to have under it")
    panel.set_xticks(claims["place"], [percent(each) for each in claims["claimed"]])
    canvas.scale(panel, gaps, -2, 2, room=0.06)
    canvas.line(panel, "reference", [0.5, len(claims) + 0.5], [0, 0], "As claimed")
    own = list(dict.fromkeys(view.text("model")))
    models = sorted(dict.fromkeys(table["model"]), key=lambda name: name not in own)
    for model, style in zip(models, ORDINALS, strict=False):
        rows = table[table["model"] == model]
        canvas.line(panel, style, rows["place"], gaps[rows.index], model)
        pairs = zip(rows["observed"], rows["claimed"], strict=True)
        texts = [f"{model}: {percent(seen)} under the {percent(claim)} limit" for seen, claim in pairs]
        canvas.tip_points(panel, rows["place"], gaps[rows.index], texts)
    canvas.description = WORDS.calibration_chart()
    canvas.note = WORDS.calibration_note()
    return canvas
