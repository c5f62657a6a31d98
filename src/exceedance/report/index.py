"""The front page and summary of a whole run. Imports no data library, so that the launcher can call it cheaply."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from exceedance.config.project import Project
from exceedance.report.templating import render


def write(project: Project, summaries: Mapping[str, dict[str, Any]], folder: Path) -> None:
    """Write index.html and summary.json from each analysis's own summary."""
    signal = any(summary["signal"] for summary in summaries.values())
    write_text(folder / "index.html", render("index.html", project, summaries=summaries))
    cautions = [{"analysis": name} | each for name, summary in summaries.items() for each in summary["cautions"]]
    whole = {"title": project.title, "signal": signal, "cautions": cautions, "analyses": dict(summaries)}
    write_json(folder / "summary.json", whole)


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, allow_nan=False, indent=1) + "\n")
