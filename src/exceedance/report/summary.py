"""An analysis's conclusion, for other systems to read."""

from typing import Any

import numpy as np
import pandas as pd

from exceedance import periods
from exceedance.report.digest import Digest
from exceedance.report.kinds import account_of
from exceedance.report.parts import Headline
from exceedance.report.phrases import phrase

FORMAT = 1
MOST_LISTED = 1000
SERIES_COLUMNS = (
    "rank",
    "verdict",
    "latest_verdict",
    "q_value",
    "unit",
    "alarm_p",
    "alarm_kind",
    "alarm_start",
    "alarm_excess",
)
SIGNAL_COLUMNS = ("time", "status", "observed", "expected", "lower", "upper", "z", "provisional")


def summarise(digest: Digest, title: str, headline: Headline, changes: pd.DataFrame | None) -> dict[str, Any]:
    signals = digest.signals[:MOST_LISTED]
    evidence = digest.focus.take(signals).filter(SIGNAL_COLUMNS)
    verdicts = digest.series.take(signals).filter(SERIES_COLUMNS)
    dated = isinstance(digest.latest, np.datetime64)
    return {
        "format": FORMAT,
        "title": title,
        "kind": digest.settings.kind,
        "scope": headline.scope,
        "verdict": headline.verdict,
        "tone": headline.tone,
        "signal": bool(len(signals) or digest.above_standard),
        "cautions": digest.tables["cautions"].to_dict("records"),
        "advice": _advice(digest),
        "latest": str(np.datetime_as_string(digest.latest, unit="D")) if dated else None,
        "data_until": _last_day(digest) if dated else None,
        "counts": {
            "series": len(digest.series),
            "signals": len(digest.signals),
            "not_assessed": int(digest.not_assessed.sum()),
            "stopped": int(digest.stopped.sum()),
        },
        "states": pd.Series(digest.states).value_counts().sort_index().to_dict(),
        "signals": _records(digest, signals, pd.concat([verdicts, evidence], axis=1)),
        "not_assessed": _chosen(digest, digest.not_assessed, "reason"),
        "stopped": _chosen(digest, digest.stopped, "latest"),
        "changes": None if changes is None else changes["change"].astype("str").value_counts().sort_index().to_dict(),
    }


def _advice(digest: Digest) -> list[str]:
    """What to change in the config. The command prints it."""
    advised = (phrase("cautions.txt", "advice", code=code, facts=facts) for code, facts in digest.findings.cautions)
    of_cautions = dict.fromkeys(filter(None, advised))
    return [*of_cautions, *account_of(digest.settings).advice(digest)]


def _last_day(digest: Digest) -> str:
    """The last day that the newest value covers."""
    newest = digest.series["latest"].idxmax()
    frequency = digest.frequencies[newest] or "daily"
    calendar = digest.text("calendar")[newest] or "iso"
    return str(
        periods.first_day(periods.period_of(digest.latest, frequency, calendar) + 1, frequency, calendar) - periods.DAY
    )


def _chosen(digest: Digest, which: np.ndarray, column: str) -> list[dict[str, Any]]:
    sids = np.flatnonzero(which)[:MOST_LISTED]
    return _records(digest, sids, digest.series.take(sids).filter([column]))


def _records(digest: Digest, sids: np.ndarray, rows: pd.DataFrame) -> list[dict[str, Any]]:
    keys = {name: column.take(sids).tolist() for name, column in digest.keys.items()}
    columns = {name: [_plain(value) for value in column.tolist()] for name, column in rows.items()}
    return [
        {"series": digest.labels[sid], "key": {name: texts[row] for name, texts in keys.items()}}
        | {name: cells[row] for name, cells in columns.items()}
        for row, sid in enumerate(sids.tolist())
    ]


def _plain(value: Any) -> Any:
    if pd.isna(value) or value in (np.inf, -np.inf):
        return None
    return value.date().isoformat() if isinstance(value, pd.Timestamp) else value
