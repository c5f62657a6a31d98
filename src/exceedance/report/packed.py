"""Every series' values, packed small, for the page's script to open on request.

A pack is deflated and in base64. It holds a line of JSON, then columns of whole numbers. A column holds the steps
between neighbours, with the sign in the lowest bit, one byte plane after another: smooth series leave mostly zeros.
"""

import base64
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from exceedance.report import times, words
from exceedance.report.axes import Axes
from exceedance.report.cards import cards
from exceedance.report.charts import layers
from exceedance.report.index import write_text
from exceedance.report.listing import values
from exceedance.report.numbers import round_for_display, round_with_limits
from exceedance.report.parts import Part, Table
from exceedance.report.view import View, marks

SERIES_PER_PACK = 250
#: Up to this many series are packed into the page itself, and more into files beside it.
MOST_INLINE = 1500
#: The series share this many values, and each keeps its latest ones: never fewer than `LEAST_VALUES`.
VALUE_BUDGET = 600_000
LEAST_VALUES = 600
NO_VALUE = 99
#: The finer lines, which are left out of very large reports.
FINE_LINES = ("mean_lower", "mean_upper", "calm_upper")
CUMULATIVE = ("cumulative_excess", "cumulative_excess_lower", "cumulative_excess_upper")
MARKS = ("provisional", "nondetect", "suppressed", "estimated", "above_range")


def explorer(view: View, folder: Path | None) -> dict[str, Any]:
    """The list of series and their packs. Packs too many for the page are written to data/ in the folder, if any."""
    firsts = []
    inline = []
    for number, (first, pack) in enumerate(_packs(view)):
        firsts.append(first)
        if folder is None or len(view.series) <= MOST_INLINE:
            inline.append(pack)
        else:
            (folder / "data").mkdir(exist_ok=True)
            write_text(folder / "data" / f"{number}.js", f'receivePack({number},"{pack}");\n')
    axes = Axes(view)
    headings = {
        "state": "State" if axes.timed else "Result",
        "time": "When" if axes.timed else "",
        "limits": axes.words.limits,
    }
    return {
        "list": _list(view),
        "firsts": firsts,
        "packs": inline,
        "words": headings,
        "trims": not axes.words.marks_left_out,
        "window": view.window and times.positions(np.array(view.window, dtype="datetime64[s]")).tolist(),
        "cumulative": layers.describe_layers(layers.cumulative(view)),
    }


def _list(view: View) -> str:
    standards = np.where(view.text("standard_state") == "not_assessed", "", view.text("standard_state"))
    keys = pd.Index(["", *words.OUTCOMES])
    described, columns = _points(
        view.focus.drop(columns=[*FINE_LINES, "calm_expected", *CUMULATIVE], errors="ignore"), Axes(view)
    )
    described |= {
        "labels": view.labels.tolist(),
        "states": [{"key": key, "badge": words.outcome(key)} for key in keys],
    }
    columns |= {
        "state": keys.get_indexer(view.states),
        "standard": keys.get_indexer(standards),
        "rank": view.series["rank"].to_numpy(),
        "natural": np.argsort(view.natural),
    }
    return _pack(described, columns)


def _packs(view: View) -> Iterator[tuple[int, str]]:
    axes = Axes(view)
    most = max(VALUE_BUDGET // len(view.series), LEAST_VALUES)
    axis = {
        "title": axes.title,
        "dates": axes.dates,
        "timed": axes.timed,
        "layers": layers.describe_layers(layers.layers_of(axes)),
    }
    first = 0
    for block in view.findings.limits_in_blocks():
        wanted = ["sid", axes.column, "role", "status", "note", "observed", "expected", "lower", "upper", *MARKS]
        wanted += ["resample", "calm_expected", "alarm_level", *CUMULATIVE]
        wanted += [*(FINE_LINES if len(view.series) <= MOST_INLINE else ())]
        block = view.by_first_method(block[[name for name in dict.fromkeys([*wanted, "method"]) if name in block]])
        if view.window:
            # A long series keeps its last values, which must then be those of the window.
            block = block[~((block["time"] > view.window[1]) & (block["role"] == "excluded"))]
        sids = block["sid"].to_numpy()
        while len(sids) and first <= sids[-1]:
            members = np.arange(first, min(first + SERIES_PER_PACK, sids[-1] + 1))
            starts, ends = np.searchsorted(sids, [members, members + 1])
            rows = block.iloc[starts[0] : ends[-1]]
            if (ends - starts).max() > most:
                rows = rows[np.arange(starts[0], ends[-1]) >= np.repeat(ends - most, ends - starts)]
            described, columns = _points(rows, axes)
            columns |= {f"in {style}": covered for style, covered in layers.covered_rows(axes, rows).items()}
            described |= {
                "counts": np.minimum(ends - starts, most).tolist(),
                "totals": (ends - starts).tolist(),
                "x": axis,
            }
            yield first, _pack(described | _about(axes, members), columns)
            first += len(members)


def _about(axes: Axes, sids: np.ndarray) -> dict[str, Any]:
    """Each series' card and unit and, for a well, its standards and the upgradient values that it is judged by."""
    view = axes.view
    return {
        "cards": [
            {
                "badges": [[each.text, each.tone] for each in card.badges],
                "opening": [_plain(part) for part in card.opening],
                "parts": [_plain(part) for part in card.parts],
            }
            for card in cards(view, sids)
        ],
        "units": [view.measure(sid) for sid in sids.tolist()],
        **view.references(sids),
    }


def _plain(part: Part) -> dict[str, Any]:
    if isinstance(part, Table):
        rows = [[[cell.text, cell.tone] if cell.tone else cell.text for cell in row] for row in part.rows]
        return {"title": part.title, "headings": part.headings, "styles": part.styles, "rows": rows}
    return vars(part)


def _points(rows: pd.DataFrame, axes: Axes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Rows of limits as whole numbers, and the lists that their codes point into."""
    places, positions, names = axes.distinct(rows)
    described: dict[str, Any] = {"positions": np.nan_to_num(positions).tolist(), "times": names}
    columns = {"time": places} | {mark: marks(rows, mark) for mark in MARKS if mark in rows}
    for name in ("role", "status", "note"):
        codes, texts = pd.factorize(rows[name])
        columns[name] = codes + 1
        described[f"{name}s"] = ["", *texts]
    shown = round_with_limits(*(values(rows, name) for name in ("observed", "lower", "upper")))
    numbers = dict(zip(("observed", "lower", "upper"), shown, strict=True))
    numbers |= {
        name: round_for_display(rows[name]) for name in ("expected", "calm_expected", *FINE_LINES) if name in rows
    }
    numbers |= {name: round_for_display(rows[name], 0) for name in CUMULATIVE if name in rows}
    for name, each in numbers.items():
        missing = np.isnan(each.whole)
        columns[name] = np.where(missing, 0, each.whole)
        columns[f"{name}Places"] = np.where(missing, NO_VALUE, each.places)
    return described, columns


def _pack(described: dict[str, Any], columns: dict[str, np.ndarray]) -> str:
    planes = []
    widths = {}
    for name, column in columns.items():
        steps = np.diff(column.astype("<i8"), prepend=0)
        folded = (steps << 1) ^ (steps >> 63)
        widths[name] = (int(folded.max(initial=0)).bit_length() + 7) // 8
        planes += [folded.view(np.uint8)[byte::8].tobytes() for byte in range(widths[name])]
    head = json.dumps({**described, "rows": len(columns["time"]), "widths": widths}, separators=(",", ":"))
    return base64.b64encode(zlib.compress(b"".join([head.encode(), b"\n", *planes]), 1)).decode()
