"""Protection standards: how each follows from the background, and each well's confidence limits beside it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.core.text import count
from exceedance.groundwater.report.increases import BRIEF, MOST_INCREASES
from exceedance.groundwater.report.sketches import WIDE, Pad, Scale
from exceedance.groundwater.report.view import SiteView
from exceedance.groundwater.report.worksheets import worked_line
from exceedance.report.listing import Listing
from exceedance.report.numbers import percent
from exceedance.report.parts import Part, Sketch, Sketches, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import sentence

WORDS = Phrases(__file__, "body.txt")
ROW = 12


def leading_levels(view: SiteView) -> Table | None:
    """For the first screen."""
    rows = _open_questions(view)
    listing = confidence_limits(Listing(view, rows, BRIEF, brief=True).series(), brief=True)
    return listing.table("At an SSL, or undecided", source="the section on standards")


def section(view: SiteView) -> list[Part]:
    """The series that are not shown to meet their standards, and how each standard follows."""
    rows = with_words(view, view.table("assessment"))
    if rows.empty:
        return []
    listing = confidence_limits(Listing(view, _open_questions(view), MOST_INCREASES).series())
    complete = rows[rows["met_for_three_years"] & (view.settings.programme == "corrective-action")]
    return present(
        Text(WORDS.standards(view, len(rows))),
        confidence_limits(Listing(view, view.in_filing_order(complete), MOST_INCREASES).series(), brief=True).table(
            "Met for three years", source="assessment.csv"
        ),
        listing.table("At an SSL, or undecided", source="assessment.csv"),
        _derivations(view, rows),
    )


def appendix(view: SiteView) -> list[Part]:
    """Every confidence interval, as a table and as plots."""
    rows = with_words(view, view.in_filing_order(view.table("assessment")))
    if rows.empty:
        return []
    listing = confidence_limits(Listing(view, rows).series()).each("Note", "note", sentence, "prose")
    legend = [("interval", "Confidence limits"), ("dot", "Estimate"), ("standard", "Standard")]
    return present(
        listing.table("Every confidence interval", source="assessment.csv"),
        Sketches("Confidence intervals beside their standards", legend, list(_interval_plots(view, rows))),
    )


def with_words(view: SiteView, rows: pd.DataFrame) -> pd.DataFrame:
    if rows.empty:
        return rows
    outcome = rows["outcome"].astype("str")
    of_range = outcome.replace({"above_standard": "outside_range", "below_standard": "inside_range"})
    return rows.assign(
        unit=view.text("unit")[rows["sid"]],
        constituent=view.keys["constituent"].to_numpy(object)[rows["sid"]],
        outcome=outcome.where(rows["standard_lower"].isna(), of_range).mask(rows["explained"], "explained_level"),
    )


def confidence_limits(listing: Listing, brief: bool = False) -> Listing:
    rows = listing.rows
    if rows.empty:
        return listing
    listing.outcome("Outcome", "outcome").bounded("Confidence limits", "GWPS").text("Unit", "unit")
    listing.prose("Demonstration", "demonstration")
    if not brief:
        listing.number("Estimate", "estimate").number("n", "n").each("Level", "confidence", percent)
        listing.add(
            "Of, by model", (what and f"{what}, {model}" for what, model in rows[["parameter", "model"]].to_numpy())
        )
    if listing.view.settings.programme == "corrective-action":
        listing.time("Met since", "met_since")
        listing.each("Met for three years", "met_for_three_years", lambda met: "Yes" if met else "", "text")
    return listing.time("Up to", "end")


def _open_questions(view: SiteView) -> pd.DataFrame:
    """The gravest first, and then by how far the estimate is beyond the standard."""
    rows = view.table("assessment")
    if rows.empty:
        return rows
    rows = rows[rows["outcome"].isin(["above_standard", "undecided"]) | rows["latest_fails"]]
    order = np.lexsort(
        [-rows["estimate"] / rows["standard"], ~rows["latest_fails"], rows["outcome"] != "above_standard"]
    )
    return with_words(view, rows.take(order))


def _derivations(view: SiteView, rows: pd.DataFrame) -> Table | None:
    is_pooled = view.text("background")[rows["sid"]] != ""
    rows = rows.assign(tolerance_limit=rows["tolerance_limit"].where(is_pooled))
    alike = ["constituent", "unit", "standard", "standard_lower", "fixed_standard", "tolerance_limit"]
    rows = view.in_filing_order(rows.assign(wells=rows.groupby(alike, dropna=False)["sid"].transform("size")))
    listing = Listing(view, rows.drop_duplicates(alike), MOST_INCREASES).each("Constituent", "constituent", str, "name")
    shown = listing.rows
    wells = view.keys["well"].to_numpy(object)[shown["sid"]]
    listing.add(
        "At", (well if n == 1 else count(n, "well") for well, n in zip(wells, shown["wells"], strict=True)), "time"
    )
    listing.standard("MCL or other fixed level", "fixed_standard")
    listing.add("Background’s tolerance limit", map(_tolerance_limit, shown.to_dict("records")), "prose")
    listing.standard("GWPS").text("Unit", "unit")
    listing.each("From", "source", lambda source: "Background" if source == "background" else "Fixed level", "text")
    return listing.table("How each standard follows", WORDS.derivations_note(), "assessment.csv")


def _tolerance_limit(row: dict) -> str:
    if pd.isna(row["tolerance_limit"]):
        return ""
    terms = [row[f"tolerance_{name}"] for name in ("mean", "multiplier", "sd", "exponent", "limit")]
    formula = worked_line(*terms) if pd.notna(row["tolerance_multiplier"]) else ""
    return WORDS.tolerance_limit(row, formula)


def _interval_plots(view: SiteView, rows: pd.DataFrame) -> Iterator[Sketch]:
    for (constituent, unit), part in rows[rows["estimate"].notna()].groupby(["constituent", "unit"], sort=False):
        y = np.arange(len(part))
        height = ROW * len(part)
        across = Scale(part[["lower", "upper", "estimate", "standard", "standard_lower"]], 110, WIDE - 20, True)
        title = f"{constituent}, {unit or 'unit not given'}{' (log scale)' if across.is_log else ''}"
        pad = Pad(title, WIDE, height + 22, across, Scale([-0.5, len(part) - 0.5], 2, height + 4))
        pad.label_up(y, view.keys["well"].take(part["sid"]).tolist())
        pad.label_across()
        pad.segments("interval", part["lower"].fillna(part["estimate"]), y, part["upper"].fillna(part["estimate"]), y)
        for end in ("standard", "standard_lower"):
            pad.segments("standard", part[end], y - 0.5, part[end], y + 0.5)
        fails = part["outcome"].isin(["above_standard", "outside_range", "explained_level"]).to_numpy()
        pad.marks("dot", part["estimate"][~fails], y[~fails])
        pad.marks("above", part["estimate"][fails], y[fails])
        yield pad.sketch
