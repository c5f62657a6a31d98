"""The report's backtest section as text, for every model."""

from exceedance.config.project import AnyAnalysis
from exceedance.findings import Findings
from exceedance.report.digest import Digest
from exceedance.report.kinds.mortality.method import backtest
from exceedance.report.parts import Table, Text


def replayed(settings: AnyAnalysis) -> str:
    lines = []
    for part in backtest(Digest(Findings.compute(settings.model_copy(update={"backtest": True})))):
        if isinstance(part, Text):
            lines.append(part.text)
        elif isinstance(part, Table):
            rows = [part.headings, *([cell.text for cell in row] for row in part.rows)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            aligned = [str.rjust if style == "number" else str.ljust for style in part.styles]
            table = ("  ".join(map(lambda pad, *cell: pad(*cell), aligned, row, widths)) for row in rows)
            lines += ["", *table, "", part.note]
    return "\n".join(lines) or "The baseline is too short to replay. That takes 4 years of counts, or 6 yearly ones."
