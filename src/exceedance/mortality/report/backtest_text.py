"""The report's backtest section as text, for the terminal."""

from exceedance.core.findings import Findings
from exceedance.mortality.report.method import WORDS, backtest
from exceedance.mortality.report.view import MortalityView
from exceedance.report.parts import Table, Text


def backtest_text(findings: Findings) -> str:
    """Its paragraphs and tables."""
    lines = []
    for part in backtest(MortalityView(findings)):
        if isinstance(part, Text):
            lines.append(part.text)
        elif isinstance(part, Table):
            lines += ["", *_align(part), "", part.note]
    return "\n".join(lines) or WORDS.too_short_to_replay()


def _align(table: Table) -> list[str]:
    rows = [table.headings, *([cell.text for cell in row] for row in table.rows)]
    columns = []
    for style, cells in zip(table.styles, zip(*rows, strict=True), strict=True):
        width = max(map(len, cells))
        pad = str.rjust if style == "number" else str.ljust
        columns.append([pad(cell, width) for cell in cells])
    return ["  ".join(row) for row in zip(*columns, strict=True)]
