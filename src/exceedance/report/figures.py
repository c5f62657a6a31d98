"""The plot step: an analysis's figures as SVG and PNG files, and a catalogue that tells the page about them."""

import json
from importlib import import_module
from pathlib import Path

from exceedance.findings import Findings
from exceedance.report.charts.canvas import house_style
from exceedance.report.digest import Digest
from exceedance.report.index import write_text
from exceedance.report.inline import CATALOGUE


def draw(findings: Findings, folder: Path) -> None:
    kind = import_module(f"exceedance.report.charts.{findings.settings.kind}")
    folder.mkdir(parents=True, exist_ok=True)
    with house_style():
        catalogue = [canvas.save(folder) for canvas in kind.charts(Digest(findings)) if canvas]
    write_text(folder / CATALOGUE, json.dumps(catalogue, ensure_ascii=False) + "\n")
