"""The plot step: an analysis's figures as SVG and PNG files, and a catalogue that tells the page about them."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from exceedance.config.groundwater import Groundwater
from exceedance.config.mortality import Mortality
from exceedance.config.regression import Regression
from exceedance.findings import Findings
from exceedance.report.charts import groundwater, mortality, regression
from exceedance.report.charts.canvas import Canvas, house_style
from exceedance.report.digest import Digest
from exceedance.report.index import write_text
from exceedance.report.inline import CATALOGUE

CHARTS: dict[type, Callable[[Digest], Iterator[Canvas | None]]] = {
    Mortality: mortality.charts,
    Groundwater: groundwater.charts,
    Regression: regression.charts,
}


def draw(findings: Findings, folder: Path) -> None:
    charts = CHARTS[type(findings.settings)]
    folder.mkdir(parents=True, exist_ok=True)
    with house_style():
        catalogue = [canvas.save(folder) for canvas in charts(Digest(findings)) if canvas]
    write_text(folder / CATALOGUE, json.dumps(catalogue, ensure_ascii=False) + "\n")
