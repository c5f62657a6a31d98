"""The appendix of plots: each series in time, each constituent by well, and each background against its model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import special

from exceedance.groundwater.limits.scales import to_model_scale
from exceedance.groundwater.report.sketches import NARROW, WIDE, Pad, Scale
from exceedance.groundwater.report.view import SiteView
from exceedance.groundwater.report.worksheets import bases_in_report, limit_name
from exceedance.report import times
from exceedance.report.parts import Part, Sketch, Sketches

ROW = 12
HEIGHT = 92
#: A standard further than this factor above every value would flatten a plot.
NEAR = 3
TIME_LEGEND = [
    ("dot", "Result"),
    ("nondetect", "Not detected"),
    ("above", "Above the limit"),
    ("left-out", "Excluded"),
    ("pooled", "Upgradient wells"),
    ("limit", "Limit"),
    ("standard", "Standard"),
]
BOX_LEGEND = [("interval", "The middle half, with the median and the range"), ("pooled-interval", "Upgradient well")]
FIT_LEGEND = [
    ("dot", "Value on the model’s scale, by normal score"),
    ("nondetect", "Not detected"),
    ("limit", "The model"),
]


def plots(view: SiteView) -> list[Part]:
    rows = view.by_first_method(view.limits)
    columns = {name: rows[name].to_numpy() for name in ("sid", "observed", "lower", "upper", "nondetect", "ruled_out")}
    columns |= {"x": times.positions(rows["time"]), "status": rows["status"].to_numpy(object)}
    series = view.in_filing_order(view.series[["sid", "unit", "background"]].join(view.keys))
    constituents = [part for _, part in series.groupby(["constituent", "unit"], sort=False, observed=True)]
    return [
        Sketches("Time plots", TIME_LEGEND, [each for part in constituents for each in _in_time(view, part, columns)]),
        Sketches(
            "Box plots, with nondetects at their reporting limits",
            BOX_LEGEND,
            [_boxes(view, part, columns) for part in constituents],
        ),
        Sketches("Probability plots of the backgrounds", FIT_LEGEND, list(_probability_plots(view))),
    ]


def _of(columns: dict[str, np.ndarray], sids: list[int]) -> dict[str, np.ndarray]:
    spans = [np.arange(*np.searchsorted(columns["sid"], [sid, sid + 1])) for sid in sids]
    rows = np.concatenate([np.zeros(0, dtype=int), *spans])
    return {name: column[rows] for name, column in columns.items()}


def _title(name: str, unit: str, scale: Scale) -> str:
    title = f"{name}, {unit}" if unit else name
    return f"{title} (log scale)" if scale.is_log else title


def _in_time(view: SiteView, series: pd.DataFrame, columns: dict[str, np.ndarray]) -> Iterator[Sketch]:
    is_upgradient = view.background[series["sid"]]
    upgradient = _of(columns, series["sid"][is_upgradient].tolist())
    span = _of(columns, series["sid"].tolist())["x"]
    levels = view.table("assessment").set_index("sid").reindex(series["sid"], columns=["standard", "standard_lower"])
    for sid, unit, standards in zip(series["sid"], series["unit"], levels.to_numpy(float), strict=True):
        own = _of(columns, [sid])
        pool = _of(columns, []) if view.background[sid] else upgradient
        limits = [] if view.background[sid] else [own["lower"], own["upper"]]
        shown = np.concatenate([own["observed"], pool["observed"], *limits])
        standards = standards[standards <= NEAR * np.nanmax(shown, initial=0)]
        up = Scale(np.append(shown, standards), HEIGHT - 16, 4, may_be_log=True)
        pad = Pad(_title(view.labels[sid], unit, up), NARROW, HEIGHT, Scale(span, 40, NARROW - 8), up)
        pad.label_up()
        pad.label_across(are_dates=isinstance(view.latest, np.datetime64))
        for style, which in (("pooled", ~pool["nondetect"]), ("pooled-nondetect", pool["nondetect"])):
            pad.marks(style, pool["x"][which], pool["observed"][which])
        pad.segments("standard", pad.across.low, standards, pad.across.high, standards)
        for limit in limits:
            # Each limit holds from just after the result before it.
            pad.line("limit", np.append(pad.across.low, own["x"].repeat(2))[:-1], limit.repeat(2))
        pad.line("observed", own["x"], own["observed"])
        kinds = [own["ruled_out"], own["status"] == "above", own["status"] == "below", own["nondetect"]]
        styles = np.select(kinds, ["left-out", "above", "below", "nondetect"], "dot")
        for style in np.unique(styles).tolist():
            pad.marks(style, own["x"][styles == style], own["observed"][styles == style])
        yield pad.sketch


def _boxes(view: SiteView, series: pd.DataFrame, columns: dict[str, np.ndarray]) -> Sketch:
    every = _of(columns, series["sid"].tolist())
    quartiles = pd.Series(every["observed"]).groupby(every["sid"]).quantile([0, 0.25, 0.5, 0.75, 1]).unstack()
    least, lower, median, upper, most = (
        quartiles.reindex(index=series["sid"], columns=[0, 0.25, 0.5, 0.75, 1]).to_numpy().T
    )
    y = np.arange(len(series))
    height = ROW * len(series)
    across = Scale(every["observed"], 110, WIDE - 20, may_be_log=True)
    title = _title(series["constituent"].iloc[0], series["unit"].iloc[0], across)
    pad = Pad(title, WIDE, height + 22, across, Scale([-0.5, len(series) - 0.5], 2, height + 4))
    pad.label_up(y, series["well"].tolist())
    pad.label_across()
    pad.segments("observed", least, y, most, y)
    is_upgradient = view.background[series["sid"]]
    for style, which in (("interval", ~is_upgradient), ("pooled-interval", is_upgradient)):
        pad.segments(style, lower[which], y[which], upper[which], y[which])
    pad.segments("median", median, y - 0.35, median, y + 0.35)
    return pad.sketch


def _probability_plots(view: SiteView) -> Iterator[Sketch]:
    """For the newest version of each background that has a detect."""
    bases = bases_in_report(view).drop_duplicates(["well", "constituent", "background"], keep="last")
    bases = bases[(bases["nondetect_share"] < 1) & (bases["model"] != "permit")]
    values = view.table("background_values").query("informative")
    owner = values["basis"].to_numpy()
    nondetect = values["nondetect"].to_numpy()
    filled = values["taken_as"].fillna(values["observed"]).to_numpy()
    for row in sorted(bases.to_dict("records"), key=lambda row: row["constituent"].casefold()):
        rows = np.arange(*np.searchsorted(owner, [row["basis"], row["basis"] + 1]))
        rows = rows[np.argsort(filled[rows], kind="stable")]
        y = to_model_scale(filled[rows], np.nan_to_num([row["exponent"]], nan=1))
        # Blom's plotting positions.
        x = special.ndtri((np.arange(len(rows)) + 0.625) / (len(rows) + 0.25))
        title = " · ".join(filter(None, [limit_name(row["basis"]), row["well"], row["constituent"], row["model"]]))
        pad = Pad(title, NARROW, HEIGHT, Scale(x, 48, NARROW - 8), Scale(y, HEIGHT - 16, 4))
        pad.label_up()
        pad.label_across()
        if row["adjust"] == "none":
            line = row["mean"] + row["sd"] * x
            inside = (line >= pad.up.low) & (line <= pad.up.high)
            pad.line("limit", x[inside], line[inside])
        pad.marks("dot", x[~nondetect[rows]], y[~nondetect[rows]])
        pad.marks("nondetect", x[nondetect[rows]], y[nondetect[rows]])
        yield pad.sketch
