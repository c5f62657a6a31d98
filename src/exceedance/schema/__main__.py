"""Write the reference of the tables into docs/outputs.md."""

from collections.abc import Iterator
from itertools import groupby

from exceedance.core.places import PROJECT
from exceedance.schema import BY_KIND, common
from exceedance.schema.columns import Table

MARK = "<!-- The rest is written by `python -m exceedance.schema`. -->\n"


def reference() -> str:
    lines = []
    for heading, tables in {"Every kind": common.TABLES, **BY_KIND}.items():
        lines += ["", f"### {heading.capitalize()}"]
        for name, table in tables.items():
            lines += ["", f"**{name}.csv.** {table.rows}.", "", "| Column | Type | Meaning |", "|---|---|---|"]
            lines += _rows(table)
    return "\n".join([*lines, ""])


def _rows(table: Table) -> Iterator[str]:
    for column, alike in groupby(table.columns.items(), key=lambda item: item[1]):
        names = ", ".join(f"`{name}`" for name, _ in alike)
        when = f". Only {column.when}" if column.when else ""
        yield f"| {names} | {column.type} | {column.meaning}{when} |"


if __name__ == "__main__":
    page = PROJECT / "docs/outputs.md"
    page.write_text(page.read_text(encoding="utf-8").partition(MARK)[0] + MARK + reference(), encoding="utf-8")
