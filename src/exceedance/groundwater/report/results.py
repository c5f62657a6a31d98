"""The tables of record: each result of the reporting period, each value left out, and all the data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.groundwater.report.view import SiteView, filing_order
from exceedance.groundwater.report.worksheets import limit_name
from exceedance.groundwater.retesting.flag import OUT_OF_TEST
from exceedance.report.listing import Listing, value_and_limits
from exceedance.report.parts import Cell, Part, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import sentence

WORDS = Phrases(__file__, "appendices.txt")
NEVER_SAMPLED = -1


def results(view: SiteView) -> list[Part]:
    """A row for each result, and for each well and constituent that has none."""
    if view.latest is None:
        return []
    rows = _rows(view)
    period = view.span([view.period_start, view.latest])
    titled = rows["group"].replace("", "Other constituents" if view.settings.groups else "All constituents")
    return present(
        Text(WORDS.results(period)),
        *(_list_results(view, part).table(str(name)) for name, part in rows.groupby(titled, sort=False)),
    )


def _rows(view: SiteView) -> pd.DataFrame:
    limits = view.by_first_method(view.limits)
    is_in_period = limits["time"].between(view.period_start, view.latest) | (
        (limits["role"] == "monitored") & (limits["time"] >= view.period_start)
    )
    sampled = limits[is_in_period]
    outcome = sampled["outcome"].astype("str").replace("", "baseline")
    sampled = sampled.assign(outcome=outcome.mask(view.background[sampled["sid"]], "background"))
    absent = view.focus[~view.focus["sid"].isin(sampled["sid"])]
    standing = absent["sid"].map(view.series["latest_verdict"].astype("str"))
    absent = absent.assign(outcome="not_sampled", note=standing.map(WORDS.while_not_sampled))
    rows = pd.concat([sampled.astype({"note": "str"}), absent]).join(view.keys.astype("str"), on="sid")

    every = pd.MultiIndex.from_product(
        [rows[name].unique() for name in ("well", "constituent")], names=["well", "constituent"]
    )
    never = every.difference(pd.MultiIndex.from_frame(rows[["well", "constituent"]])).to_frame(index=False)
    rows = pd.concat(
        [rows, never.assign(sid=NEVER_SAMPLED, outcome="not_sampled", note="never sampled")], ignore_index=True
    )
    groups = dict(zip(view.keys["constituent"], view.text("group"), strict=True))
    rows = rows.assign(group=rows["constituent"].map(groups))
    return rows.take(filing_order(rows["group"], rows["constituent"], rows["well"]))


def _list_results(view: SiteView, rows: pd.DataFrame) -> Listing:
    sids = rows["sid"].to_numpy()
    is_judged = (sids != NEVER_SAMPLED) & ~view.background[sids]
    has_limit = is_judged & rows[["lower", "upper"]].notna().any(axis=1).to_numpy()
    levels = view.table("assessment").set_index("sid").reindex(sids, columns=["standard", "standard_lower"])
    reasons = np.where(
        (rows["outcome"] == "not_assessed") & ~has_limit, view.text("reason")[sids], rows["note"].fillna("")
    )
    rows = rows.assign(
        lower=rows["lower"].where(has_limit),
        upper=rows["upper"].where(has_limit),
        unit=np.where(sids == NEVER_SAMPLED, "", view.text("unit")[sids]),
        standard=levels["standard"].to_numpy(float),
        standard_lower=levels["standard_lower"].to_numpy(float),
        standard_state=np.where(is_judged, view.text("standard_state")[sids], ""),
        note=np.where(is_judged | (sids == NEVER_SAMPLED), reasons, ""),
    )
    listing = (
        Listing(view, rows.drop(columns="sid")).text("Constituent", "constituent").each("Well", "well", str, "time")
    )
    listing.outcome("Outcome", "outcome").time("Sampled").observed("Result").limits("Limit").text("Unit", "unit")
    listing.add(
        "Basis",
        (limit_name(int(basis)) if named else "" for basis, named in zip(rows["basis"], has_limit, strict=True)),
    )
    listing.standard("GWPS").outcome("Against it", "standard_state")
    return listing.add("Note", map(_note, listing.rows.to_dict("records")), "prose")


def _note(row: dict) -> str:
    is_grouped = pd.notna(row["compared"]) and row["compared"] != row["observed"]
    parts = [
        "a resample" if row["resample"] is True else "",
        f"compared as a mean or median of {row['compared']:.4g}" if is_grouped else "",
        row["note"],
    ]
    return sentence("; ".join(filter(None, parts)))


def left_out(view: SiteView) -> list[Part]:
    """The values that shaped no limit, or counted in no test."""
    limits = view.by_first_method(view.limits)
    rows = view.in_filing_order(limits[limits["ruled_out"]])
    listing = Listing(view, rows.assign(unit=view.text("unit")[rows["sid"]]), 100).series().time("Sampled")
    listing.observed("Result").text("Unit", "unit").each("Reason", "note", sentence, "prose")
    soon = view.in_filing_order(limits[limits["note"].isin(OUT_OF_TEST)])
    remarks = (
        Listing(view, soon, 100).series().time("Sampled").observed("Result").each("Remark", "note", sentence, "prose")
    )
    return present(
        listing.table("Values excluded from a background", WORDS.excluded_note(), "limits.csv"),
        Listing(view, view.in_filing_order(view.table("outliers")))
        .series()
        .time("Sampled")
        .observed("Result")
        .each("It holds up", "holds", {"review": "An all-clear", "update": "An update"}.__getitem__, "text")
        .table(
            "Suspect values that await a ruling",
            WORDS.outliers_note(),
            "outliers.csv",
        ),
        remarks.table("Results that counted in no test, or that only a control chart flagged", source="limits.csv"),
    )


def all_data(view: SiteView) -> list[Part]:
    """Every result, by constituent and well."""
    return [Text(WORDS.data_key()), *_data_tables(view)]


def _data_tables(view: SiteView) -> Iterator[Table]:
    rows = view.by_first_method(view.limits)
    marks = {
        " B": rows["role"] == "baseline",
        " X": rows["ruled_out"],
        " R": rows["resample"],
        " ▲": rows["status"] == "above",
        " ▼": rows["status"] == "below",
    }
    times = (
        rows["time"].dt.strftime("%Y-%m-%d")
        if rows["time"].dtype.kind == "M"
        else rows["time"].map("event {:g}".format)
    )
    entries = times.to_numpy(object) + ": " + np.array(value_and_limits(rows)[0], dtype=object)
    for mark, which in marks.items():
        entries[which.to_numpy()] += mark
    # An entry is never split between lines.
    by_series = pd.Series(entries).str.replace(" ", "\u00a0").groupby(rows["sid"].to_numpy()).agg("; ".join)
    series = view.in_filing_order(view.series[["sid", "unit"]].join(view.keys))
    series = series.assign(entries=series["sid"].map(by_series)).dropna(subset="entries")
    for (constituent, unit), part in series.groupby(["constituent", "unit"], sort=False, observed=True):
        cells: list[tuple[Cell, ...]] = [
            (Cell(well), Cell(text)) for well, text in zip(part["well"], part["entries"], strict=True)
        ]
        yield Table(
            f"{constituent}, {unit or 'unit not given'}",
            "",
            ["Well", "Results"],
            ["time", "data"],
            cells,
            len(cells),
            "",
        )
