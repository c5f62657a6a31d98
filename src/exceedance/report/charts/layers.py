"""The one description of a series' chart, which matplotlib and the page's own script both draw from.

A layer is a style of charts/style.py and charts.css. This module decides which rows each one covers, and its words.
"""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from exceedance.report.axes import Axes
from exceedance.report.numbers import percent
from exceedance.report.view import View, marks

#: Up to this many values each get a mark.
MOST_MARKED = 90


@dataclass(frozen=True)
class Layer:
    style: str
    shape: Literal["shade", "band", "line", "mark"]
    meaning: str
    #: The columns of limits that a band or a line follows.
    columns: tuple[str, ...] = ()


def layers_of(axes: Axes) -> list[Layer]:
    """From the back to the front."""
    words = axes.words
    shades = [
        Layer("baseline", "shade", words.baseline),
        Layer("unsettled", "shade", "Provisional"),
        Layer("raised", "shade", "Alarm: raised"),
        Layer("exceptional", "shade", "Alarm: exceptional"),
        Layer("excluded", "shade", f"Left out of the {words.baseline.lower()}"),
    ]
    return [
        *(shades if axes.timed else []),
        Layer("band", "band", words.band, ("lower", "upper")),
        Layer("mean-band", "band", words.mean_band, ("mean_lower", "mean_upper")),
        Layer("expected", "line", words.expected, ("expected",)),
        Layer("calm", "line", "Calm level", ("calm_expected",)),
        Layer("calm-limit", "line", "Upper limit in calm times", ("calm_upper",)),
        *(Layer("limit", "line", "Limit", (side,)) for side in ("lower", "upper") if words.outlines_limit),
        *([Layer("observed", "line", words.value, ("observed",))] if axes.timed else []),
        Layer("value", "mark", words.value),
        Layer("nondetect", "mark", "Not detected, drawn at its reporting limit"),
        Layer("left-out", "mark", f"Neither {words.baseline.lower()} nor monitored"),
        Layer("provisional", "mark", ""),
        Layer("resample", "mark", "Resample"),
        Layer("above", "mark", words.above),
        Layer("below", "mark", words.below),
    ]


def covered_rows(axes: Axes, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    """The rows of each shade and mark. They may be of several series, one after another."""
    sid = rows["sid"].to_numpy()
    series = np.cumsum(np.diff(sid, prepend=sid[:1]) != 0)
    place = np.arange(len(rows))
    in_baseline = (rows["role"] == "baseline").to_numpy()
    excluded = (rows["role"] == "excluded").to_numpy()
    monitored = (rows["role"] == "monitored").to_numpy()

    def first_and_last(which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first = np.full(series.max(initial=0) + 1, len(rows))
        last = np.full(len(first), -1)
        first[series[which][::-1]] = place[which][::-1]
        last[series[which]] = place[which]
        return first[series], last[series]

    baseline_start, baseline_end = first_and_last(in_baseline)
    judged = monitored if axes.timed else in_baseline
    above = judged & (rows["status"] == "above").to_numpy()
    below = judged & (rows["status"] == "below").to_numpy()
    nondetect = marks(rows, "nondetect")
    provisional = marks(rows, "provisional")
    level = rows.get("alarm_level", pd.Series("", rows.index))
    left_out = excluded & axes.words.marks_left_out
    are_few = (np.bincount(series)[series] <= MOST_MARKED) | (not axes.timed)
    # A value between two gaps has no line to show it.
    known = np.pad(rows["observed"].notna().to_numpy(), 1)
    alone = ~(known[:-2] | known[2:])
    return {
        "baseline": (place >= baseline_start) & (place <= baseline_end),
        "unsettled": provisional,
        "raised": (level == "raised").to_numpy(),
        "exceptional": (level == "exceptional").to_numpy(),
        "excluded": excluded & (place < first_and_last(monitored)[0]) & (baseline_end >= 0),
        "value": (are_few | alone) & ~(nondetect | above | below | provisional | left_out),
        "nondetect": nondetect,
        "left-out": left_out & ~nondetect,
        "provisional": provisional & are_few & ~(above | below),
        "resample": marks(rows, "resample"),
        "above": above,
        "below": below,
    }


def cumulative(view: View) -> list[Layer]:
    """Of the running excess, which takes the place of the observed value."""
    level = percent(view.settings.level) if view.settings.level else ""
    return [
        Layer("band", "band", f"{level} limits", ("lower", "upper")),
        Layer("expected", "line", "Cumulative excess", ("observed",)),
    ]


def describe_layers(layers: list[Layer]) -> list[dict[str, Any]]:
    return [asdict(layer) for layer in layers]
