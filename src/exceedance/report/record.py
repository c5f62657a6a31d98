"""The sections that every kind of report keeps for the record: data quality, exclusions and provenance."""

import pandas as pd
import yaml

from exceedance import __version__
from exceedance.config.base import without_hashes
from exceedance.config.project import Project
from exceedance.report.listing import Listing
from exceedance.report.parts import Facts, Part, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.view import View
from exceedance.report.words import sentence

WORDS = Phrases(__file__, "record.txt")
#: With more series not assessed than this, their reasons are also counted.
FEW_UNASSESSED = 10


def quality(view: View) -> list[Part]:
    """What could not be assessed, what has stopped, and how many rows were read."""
    series = view.series
    unplaced = series.get("unplaced", pd.Series(0))
    unassessed = Listing(view, series[view.not_assessed]).series().each("Reason", "reason", sentence, "prose")
    stopped = Listing(view, series[view.stopped]).series().time("Last value", "latest")
    inputs = Listing(view, view.table("inputs")).each("File", "file", str, "name")
    inputs.number("Rows", "rows").number("Used", "used").number("Left out", "dropped")
    return present(
        Text(WORDS.cover(view)),
        Text(WORDS.unplaced(unplaced.sum(), int((unplaced > 0).sum()))),
        view.not_assessed.sum() > FEW_UNASSESSED and _reasons(view),
        unassessed.table("Series not assessed", source="series.csv"),
        stopped.table("Series that are late or have stopped", source="series.csv"),
        inputs.table("Rows read", source="inputs.csv"),
    )


def exclusions(view: View) -> list[Part]:
    """The periods left out of a baseline, and the rows left out of the data."""
    spans = Listing(view, view.by_rank(view.table("exclusions"))).series().span("Period").number("Values", "periods")
    spans.number("Against ordinary", "p_score", 0, True, "%").each("Reason", "reason", sentence, "prose")
    dropped = Listing(view, _dropped_by_reason(view.table("dropped"))).each("Reason", "reason", sentence, "prose")
    dropped.number("Rows", "size").each("File", "file", str, "name").each("First on line", "min", str)
    return present(
        spans.table("Left out of a baseline", WORDS.exclusions_note(), "exclusions.csv"),
        dropped.table("Input rows not used", WORDS.dropped_note(view.settings), "dropped.csv"),
    )


def provenance(view: View) -> list[Part]:
    """What it takes to make the report again."""
    inputs = [("Input", WORDS.input(row["file"], row.get("sha256"))) for row in view.table("inputs").to_dict("records")]
    software = ("Software", f"exceedance {__version__}")
    return [Text(WORDS.reproducible()), Facts([*inputs, software, ("Random seed", WORDS.seed(view.settings))])]


def settings_text(view: View, project: Project) -> str:
    """The analysis's settings with the defaults written out, less those that are empty."""
    given = view.settings.model_dump(mode="json", exclude={"commentary", "title"})
    if project.hides_counts:
        given = without_hashes(given)
    in_order = {"kind": None, "input": None, "columns": None} | given
    return yaml.safe_dump(
        _without_empty(in_order), sort_keys=False, allow_unicode=True, default_flow_style=None, width=90
    )


def files(view: View, project: Project) -> list[str]:
    """The files that the page links to."""
    tables = sorted({"limits", *view.tables} - {"keys"})
    pdf = ["report.pdf"] if project.report.pdf else []
    return ["tables.xlsx", *pdf, "summary.json", *(f"{name}.csv" for name in tables)]


def _reasons(view: View) -> Table | None:
    reasons = pd.Series(view.text("reason")[view.not_assessed], name="reason").value_counts().reset_index()
    listing = Listing(view, reasons, most=10).each("Reason", "reason", sentence, "prose").number("Series", "count")
    return listing.table("Why series were not assessed", source="series.csv")


def _dropped_by_reason(dropped: pd.DataFrame) -> pd.DataFrame:
    if dropped.empty:
        return pd.DataFrame()
    groups = dropped.groupby(["reason", "file"], observed=True, sort=False)
    reasons = pd.DataFrame({"size": groups["rows"].sum(min_count=1), "min": groups["line"].min()})
    return reasons.reset_index().sort_values("size", ascending=False, kind="stable")


def _without_empty(given: object) -> object:
    if isinstance(given, list):
        return [_without_empty(each) for each in given]
    if not isinstance(given, dict):
        return given
    kept = {key: _without_empty(value) for key, value in given.items()}
    return {key: value for key, value in kept.items() if value not in (None, [], {})}
