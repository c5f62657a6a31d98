"""Compare an archived run with its recomputation on another processor or version, where bytes may differ."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from exceedance.runs.archive.tolerance import TERMS, are_close

CHUNK_ROWS = 2**18
NOT_TEXT = re.compile(r"(?s)<(script|style|svg)\b.*?</\1>|<[^>]*>")
NUMBER = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?)")
#: A whole number under this in a page is taken to be a count, which no rounding moves.
EXACT_BELOW = 100
#: What every release has written for an analysis of each kind, and the columns that every one gave these tables.
ALWAYS_WRITTEN = {
    "mortality": ("totals.csv", "episodes.csv", "chance.csv"),
    "groundwater": ("increases.csv", "resamples.csv", "site.csv", "wells.csv"),
    "regression": (),
}
FOR_EVERY_KIND = ("report.html", "tables.xlsx", "limits.csv", "series.csv", "dropped.csv", "inputs.csv")
ALWAYS_COLUMNS = {
    "limits.csv": {"role", "method", "observed", "expected", "lower", "upper", "status", "note"},
    "series.csv": {"verdict", "reason", "signal", "stopped", "rank"},
    "totals.csv": {"start", "end", "method", "observed", "expected", "lower", "upper", "excess", "status"},
}
#: What a summary concludes, as against how it words it.
CONCLUSIONS = (
    "kind",
    "signal",
    "tone",
    "latest",
    "data_until",
    "counts",
    "signals",
    "not_assessed",
    "stopped",
    "cautions",
)


def omissions(run: Path, kinds: Mapping[str, str], again: Path | None) -> Iterator[str]:
    """Tables and columns that the run lacks: those of `again`, or else those that every release has written."""
    for analysis, kind in kinds.items():
        wanted = {name: ALWAYS_COLUMNS.get(name, set()) for name in (*FOR_EVERY_KIND, *ALWAYS_WRITTEN[kind])}
        if again:
            wanted |= {path.name: set(_columns(path)) for path in (again / analysis).glob("*.csv")}
        for name, columns in sorted(wanted.items()):
            archived = run / analysis / name
            if not archived.is_file():
                yield f"{analysis}/{name}: missing"
            elif columns and (lacking := sorted(columns - set(_columns(archived)))):
                yield f"{analysis}/{name}: lacks {', '.join(lacking)}"


def contradictions(run: Path) -> Iterator[str]:
    """Where a run's summaries disagree with its own tables, as no release's do."""
    whole = _summary(run)
    for folder in _analyses(run):
        summary = _summary(folder)
        if whole.get("analyses", {}).get(folder.name) != summary:
            yield f"summary.json: differs from {folder.name}/summary.json"
        if not ALWAYS_COLUMNS["series.csv"] <= set(_columns(folder / "series.csv")):
            continue
        signals = int(_table(folder / "series.csv")["signal"].eq("true").sum())
        assessment = folder / "assessment.csv"
        is_over = assessment.is_file() and "above_standard" in set(_table(assessment).get("outcome", ()))
        if summary.get("counts", {}).get("signals") != signals or summary.get("signal") != bool(signals or is_over):
            yield f"{folder.name}/summary.json: its signal is not that of series.csv"
        if summary.get("signal") and summary.get("tone") in ("clear", "plain"):
            yield f"{folder.name}/summary.json: it has a signal, and the tone of none"
    if whole.get("signal") != any(_summary(folder).get("signal") for folder in _analyses(run)):
        yield "summary.json: its signal is not that of the analyses"


def differences(run: Path, again: Path, is_this_release: bool) -> list[str]:
    """For each table and summary, the first real difference. A later release may add tables, columns and keys."""
    by_file = {}
    for folder in _analyses(run):
        for table in sorted(folder.glob("*.csv")):
            by_file[f"{folder.name}/{table.name}"] = _table_difference(table, again / folder.name / table.name)
        was = _summary(folder)
        now = _summary(again / folder.name)
        keys = now if is_this_release else [key for key in CONCLUSIONS if key in was]
        changed = [key for key in keys if not _agree(key, was.get(key), now.get(key))]
        by_file[f"{folder.name}/summary.json"] = f"differs in {', '.join(changed)}" if changed else ""
    return [f"{name}: {text}" for name, text in by_file.items() if text]


def page_differences(run: Path, again: Path) -> Iterator[str]:
    """The pages whose words differ, or whose numbers differ by more than a last digit can. The same code wrote both."""
    for page in sorted(again.rglob("*.html")):
        name = page.relative_to(again).as_posix()
        was = NUMBER.split(_text_of(run / name))
        now = NUMBER.split(_text_of(page))
        if was[::2] != now[::2] or not all(map(_round_alike, was[1::2], now[1::2])):
            yield f"{name}: its text differs"


def _text_of(page: Path) -> str:
    return NOT_TEXT.sub(" ", page.read_text(encoding="utf-8", errors="replace")) if page.is_file() else ""


def _round_alike(was: str, now: str) -> bool:
    """Two numbers on either side of a rounding step differ by one in their last digit. A small count is exact."""
    if was == now:
        return True
    places = max(len(each.partition(".")[2]) for each in (was, now))
    steps = [round(float(each.replace(",", "")) * 10**places) for each in (was, now)]
    return abs(steps[0] - steps[1]) <= 1 and (places > 0 or min(steps) >= EXACT_BELOW)


def _table_difference(archived: Path, recomputed: Path) -> str:
    if not recomputed.is_file():
        return "no longer written"
    with _table(archived, CHUNK_ROWS) as old, _table(recomputed, CHUNK_ROWS) as new:
        for was, now in zip_longest(old, new, fillvalue=pd.DataFrame()):
            if len(was) != len(now) or not set(was) <= set(now):
                return "other rows or columns"
            if difference := _cell_difference(was, now):
                return difference
    return ""


def _cell_difference(was: pd.DataFrame, now: pd.DataFrame) -> str:
    terms = pd.DataFrame({name: _numbers(cells) for name, cells in now.filter(TERMS).items()}, now.index)
    largest_term = terms.abs().max(axis=1).fillna(0)
    for column in was:
        rows = was.index[was[column] != now[column]]
        before = was[column][rows]
        after = now[column][rows]
        far = rows[~are_close(str(column), _numbers(before), _numbers(after), largest_term[rows])]
        if len(far):
            return f'row {far[0] + 1}, {column} was "{before[far[0]]}" and is "{after[far[0]]}"'
    return ""


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells, errors="coerce").astype(float)


def _agree(key: str, was: Any, now: Any) -> bool:
    if isinstance(was, dict) and isinstance(now, dict):
        return all(_agree(inner, value, now.get(inner)) for inner, value in was.items())
    if isinstance(was, list) and isinstance(now, list):
        return len(was) == len(now) and all(_agree(key, *pair) for pair in zip(was, now, strict=True))
    if isinstance(was, float) and isinstance(now, int | float):
        return bool(are_close(key, was, now))
    return was == now


def _analyses(run: Path) -> list[Path]:
    return sorted(path.parent for path in run.glob("*/summary.json"))


def _summary(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "summary.json").read_bytes()))
    except (ValueError, TypeError, FileNotFoundError):
        return {}


def _table(path: Path, chunk_rows: int | None = None) -> Any:
    return pd.read_csv(path, dtype=str, keep_default_na=False, chunksize=chunk_rows)


def _columns(path: Path) -> list[str]:
    return list(pd.read_csv(path, nrows=0)) if path.is_file() and path.stat().st_size > 1 else []
