"""Colours and marks. Blue and vermilion stay apart for colour-blind readers, and shapes repeat what colours say.

charts.css gives the same names the same look, for the legends and the charts that the page draws itself.
"""

from typing import Any

INK = "#1c2833"
MUTED = "#55626f"
RULE = "#e1e6eb"
BLUE = "#0b5c9e"
VERMILION = "#b93c0b"
PURPLE = "#5b3f9e"
AMBER = "#8a5a00"
GREEN = "#1b6e53"

RC: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "exceedance",
    # A well may be named $x$.
    "text.parse_math": False,
    "text.color": INK,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.width": 0.6,
    "ytick.left": False,
    "ytick.major.size": 0,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.handlelength": 1.6,
    "legend.columnspacing": 1.3,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
}


def _mark(marker: str, colour: str, size: float, hollow: bool = False) -> dict[str, Any]:
    face = "white" if hollow else colour
    return {"linestyle": "", "marker": marker, "ms": size, "mec": colour, "mfc": face, "mew": 0.9, "zorder": 5}


LINES: dict[str, dict[str, Any]] = {
    "observed": {"color": INK, "linewidth": 0.9, "zorder": 4},
    "value": _mark("o", INK, 3),
    "expected": {"color": BLUE, "linewidth": 1.4, "zorder": 3},
    "calm": {"color": GREEN, "linewidth": 1.2, "dashes": (4, 1.5), "zorder": 3},
    "calm-limit": {"color": GREEN, "linewidth": 0.9, "dashes": (1, 1.5), "zorder": 3},
    "limit": {"color": BLUE, "linewidth": 1, "dashes": (4, 2), "zorder": 3},
    "above": _mark("^", VERMILION, 5.5) | {"zorder": 6},
    "below": _mark("v", PURPLE, 5) | {"zorder": 6},
    "provisional": _mark("o", INK, 4, hollow=True),
    "nondetect": _mark("v", MUTED, 4.5, hollow=True),
    "pooled": _mark("o", "#9aa5b1", 2.4) | {"zorder": 2.5},
    "left-out": _mark("x", MUTED, 4.5),
    "resample": _mark("s", INK, 9) | {"mfc": "none", "mew": 0.6},
    "predicted": _mark("D", BLUE, 5, hollow=True),
    "standard": {"color": VERMILION, "linewidth": 1, "dashes": (7, 2, 1, 2), "zorder": 3},
    "trend": {"color": AMBER, "linewidth": 1.2, "dashes": (1, 1.5), "zorder": 3},
    "reference": {"color": MUTED, "linewidth": 1.1, "dashes": (4, 2), "zorder": 2},
    "latest": {"color": VERMILION, "linewidth": 2.2, "zorder": 4},
    "earlier": {"color": "#9aa5b1", "linewidth": 0.8, "zorder": 2},
    "first": {"color": BLUE, "linewidth": 1.5, "marker": "o", "ms": 3.5, "zorder": 4},
    "second": {"color": VERMILION, "linewidth": 1.2, "marker": "s", "ms": 3.2},
    "third": {"color": AMBER, "linewidth": 1.2, "marker": "^", "ms": 3.8},
    "fourth": {"color": PURPLE, "linewidth": 1.2, "marker": "D", "ms": 3},
    "fifth": {"color": INK, "linewidth": 1, "marker": "x", "ms": 3.8},
    "alarm": _mark("^", VERMILION, 8),
    "watch": _mark("D", AMBER, 6),
    "eased": _mark("o", BLUE, 6, hollow=True),
    "clear": _mark("o", BLUE, 5),
    "unknown": _mark("x", MUTED, 5),
    "plain": _mark("s", MUTED, 6, hollow=True),
    "explained": _mark("^", PURPLE, 7, hollow=True),
    "absent": _mark("_", MUTED, 6),
    "ended": _mark("|", MUTED, 6),
    "in-alarm": _mark("^", INK, 3.5),
    "flagged": _mark("o", INK, 1.8),
}
#: Lines that only need telling apart.
ORDINALS = ("first", "second", "third", "fourth", "fifth")

AREAS: dict[str, dict[str, Any]] = {
    "band": {"facecolor": "#d3e4f4", "linewidth": 0, "zorder": 1.2},
    "mean-band": {"facecolor": "#9cc2e5", "linewidth": 0, "zorder": 1.4},
    "trend-band": {"facecolor": AMBER, "alpha": 0.14, "linewidth": 0, "zorder": 1.3},
    "excluded": {"facecolor": "none", "edgecolor": "#9aa5b1", "hatch": "////", "linewidth": 0, "zorder": 1.5},
    "baseline": {"facecolor": "#f1f3f5", "linewidth": 0, "zorder": 0},
    "unsettled": {"facecolor": "#fbeec9", "linewidth": 0, "zorder": 0.5},
    "raised": {"facecolor": "#fcdfbf", "linewidth": 0, "zorder": 0.6},
    "exceptional": {"facecolor": "#f3b49e", "linewidth": 0, "zorder": 0.6},
    "heat": {"facecolor": "#e8894a", "linewidth": 0, "zorder": 1.2},
    "cold": {"facecolor": "#7fb0dc", "linewidth": 0, "zorder": 1.2},
    "influenza": {"facecolor": "#b3a2d9", "linewidth": 0, "zorder": 1.2},
    "z-low": {"facecolor": "#7fb0dc"},
    "z-usual": {"facecolor": "#eef0f2"},
    "z-high": {"facecolor": "#f5b070"},
    "z-higher": {"facecolor": "#e0702a"},
    "z-highest": {"facecolor": "#a8360a"},
}
