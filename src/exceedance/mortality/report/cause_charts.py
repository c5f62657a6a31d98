"""The figures of what heat, cold and influenza explain."""

import numpy as np

from exceedance.mortality.report.causes import WORDS
from exceedance.mortality.report.view import MortalityView
from exceedance.report.axes import Axes
from exceedance.report.charts.canvas import Canvas, extent
from exceedance.report.charts.series import Plot, canvas_for
from exceedance.report.charts.style import MUTED
from exceedance.report.listing import values
from exceedance.report.numbers import percent
from exceedance.report.words import capital

#: The chart has at most this many of the newest periods, so that one heatwave can be made out.
MOST_PERIODS = 160


def explained_chart(view: MortalityView) -> Canvas | None:
    """The monitored counts, and each cause's part stacked on the calm level."""
    sid = view.told
    rows = view.rows("limits", sid)
    rows = rows[(rows["role"] == "monitored") | ((rows["role"] == "predicted") & rows["explained"].notna())]
    rows = rows[rows["time"].between(*view.window)] if view.window else rows.tail(MOST_PERIODS)
    if rows["explained"].count() < 2:
        return None
    has_calm = rows["calm_expected"].notna().any()
    level = values(rows, "calm_expected" if has_calm else "expected")
    parts = [np.maximum(np.nan_to_num(values(rows, f"{cause}_toll")), 0) for cause in view.settings.causes]
    edges = np.cumsum([level, *parts], axis=0)

    canvas = canvas_for(view, "explained", sid, WORDS.explained_title(view), 220)
    canvas.slot = "explained"
    plot = Plot(canvas, canvas.panel(22, 172, view.measure(sid)), Axes(view), rows)
    canvas.along(plot.panel, *extent(plot.x), True)
    canvas.scale(plot.panel, plot.observed, edges, room=0.06)
    for cause, below, above in zip(view.settings.causes, edges, edges[1:], strict=False):
        canvas.band(plot.panel, cause, plot.x, below, above, capital(cause))
    canvas.line(plot.panel, "calm", plot.x, level, "Calm level" if has_calm else "Expected")
    canvas.line(plot.panel, "observed", plot.x, plot.observed, "Observed")
    plot.tips("range")
    canvas.description = WORDS.explained_chart(view, "the calm level" if has_calm else "those expected")
    return canvas


def risk_chart(view: MortalityView) -> Canvas | None:
    """The risk against the temperature."""
    sid = view.told
    rows = view.rows("temperature_risk", sid)
    if rows.empty or np.isnan(best := view.series["least_mortality_temperature"].iloc[sid]):
        return None
    canvas = canvas_for(view, "risk", sid, "Risk against temperature", 200)
    canvas.slot = "risk"
    panel = canvas.panel(22, 136, f"{capital(view.counted)} added, as a share of the fewest")
    x = values(rows, "temperature")
    risk, lower, upper = (100 * (values(rows, name) - 1) for name in ("risk", "risk_lower", "risk_upper"))
    canvas.along(panel, x[0], x[-1], title="Temperature", unit=view.degrees)
    canvas.scale(panel, risk, lower, np.minimum(upper, 2 * risk.max()), room=0.06, unit="%")
    canvas.band(panel, "band", x, lower, upper, f"{percent(view.settings.level)} limits")
    canvas.line(panel, "expected", x, risk, "Added risk")
    canvas.line(panel, "predicted", [best], [0], "Least mortality")
    panel.axhline(0, color=MUTED, linewidth=0.8, zorder=2)
    canvas.tip_columns(
        panel, x, [f"{each:.1f}{view.degrees}: {added:+.0f}%" for each, added in zip(x, risk, strict=True)]
    )
    canvas.description = WORDS.risk_chart(view, rows.iloc[0], rows.iloc[-1])
    return canvas
