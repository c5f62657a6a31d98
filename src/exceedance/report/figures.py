"""The plot step: an analysis's figures as SVG and PNG files, and a catalogue that tells the page about them."""

import json
from pathlib import Path

from exceedance.core.findings import Findings
from exceedance.report.account import view_of
from exceedance.report.charts.canvas import house_style
from exceedance.report.index import write_text
from exceedance.report.inline import CATALOGUE


def draw(findings: Findings, folder: Path) -> None:
    """Write every figure into the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with house_style():
        catalogue = [canvas.save(folder) for canvas in view_of(findings).charts() if canvas]
    write_text(folder / CATALOGUE, json.dumps(catalogue, ensure_ascii=False) + "\n")
