"""An analysis's conclusion, for other systems to read."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance.core import periods
from exceedance.report.account import account_of
from exceedance.report.parts import Headline
from exceedance.report.publication import advice_on, cautions_in_words
from exceedance.report.view import View

FORMAT = 1
MOST_LISTED = 1000
SERIES_COLUMNS = (
    "rank",
    "verdict",
    "latest_verdict",
    "q_value",
    "unit",
    "alarm_level",
    "alarm_p",
    "alarm_kind",
    "alarm_start",
    "alarm_excess",
)
SIGNAL_COLUMNS = ("time", "status", "observed", "expected", "lower", "upper", "z", "provisional", "calm_expected")


def summarise(view: View, title: str, headline: Headline) -> dict[str, Any]:
    """The contents of summary.json."""
    verdict = view.verdict
    changes = view.findings.changes
    signals = verdict.leading[:MOST_LISTED]
    evidence = view.focus.take(signals).filter(SIGNAL_COLUMNS)
    verdicts = view.series.take(signals).filter(SERIES_COLUMNS)
    dated = isinstance(view.latest, np.datetime64)
    return {
        "format": FORMAT,
        "title": title,
        "kind": view.settings.kind,
        "scope": headline.scope,
        "verdict": headline.verdict,
        "tone": verdict.tone,
        "signal": verdict.signal,
        "cautions": cautions_in_words(verdict.cautions).to_dict("records"),
        "advice": [*advice_on(verdict.cautions), *account_of(view.findings).advice(view)],
        "latest": str(np.datetime_as_string(view.latest, unit="D")) if dated else None,
        "data_until": _last_day(view) if dated else None,
        "counts": {
            "series": len(view.series),
            "signals": len(verdict.leading),
            "not_assessed": int(view.not_assessed.sum()),
            "stopped": int(view.stopped.sum()),
        },
        "states": verdict.counts,
        "signals": _records(view, signals, pd.concat([verdicts, evidence], axis=1)),
        "not_assessed": _chosen(view, view.not_assessed, "reason"),
        "stopped": _chosen(view, view.stopped, "latest"),
        "changes": None if changes is None else changes["change"].astype("str").value_counts().sort_index().to_dict(),
    }


def _last_day(view: View) -> str:
    """The last day that the newest value covers."""
    newest = view.series["latest"].idxmax()
    frequency = view.frequencies[newest] or "daily"
    calendar = view.text("calendar")[newest] or "iso"
    return str(
        periods.first_day(periods.period_of(view.latest, frequency, calendar) + 1, frequency, calendar) - periods.DAY
    )


def _chosen(view: View, which: np.ndarray, column: str) -> list[dict[str, Any]]:
    sids = np.flatnonzero(which)[:MOST_LISTED]
    return _records(view, sids, view.series.take(sids).filter([column]))


def _records(view: View, sids: np.ndarray, rows: pd.DataFrame) -> list[dict[str, Any]]:
    keys = {name: column.take(sids).tolist() for name, column in view.keys.items()}
    columns = {name: [_plain(value) for value in column.tolist()] for name, column in rows.items()}
    return [
        {"series": view.labels[sid], "key": {name: texts[row] for name, texts in keys.items()}}
        | {name: cells[row] for name, cells in columns.items()}
        for row, sid in enumerate(sids.tolist())
    ]


def _plain(value: Any) -> Any:
    if pd.isna(value) or value in (np.inf, -np.inf):
        return None
    return value.date().isoformat() if isinstance(value, pd.Timestamp) else value
