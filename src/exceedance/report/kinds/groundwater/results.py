"""The tables of record: each result of the reporting period, each value left out, and all the data."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds.groundwater.worksheets import limit_name
from exceedance.report.listing import Listing, judged
from exceedance.report.parts import Cell, Part, Table, Text, present
from exceedance.report.words import sentence

NEVER_SAMPLED = -1


def results(digest: Digest) -> list[Part]:
    """A row for each result, and for each well and constituent that has none."""
    if digest.latest is None:
        return []
    rows = _rows(digest)
    period = digest.span([digest.period_start, digest.latest])
    opening = (
        f"Every well and constituent, for {period}. A series that was not sampled then shows its last result. The "
        "column Basis names the limit’s worksheet."
    )
    titled = rows["group"].replace("", "Other constituents" if digest.settings.groups else "All constituents")
    return present(
        Text(opening), *(_listed(digest, part).table(str(name)) for name, part in rows.groupby(titled, sort=False))
    )


def _rows(digest: Digest) -> pd.DataFrame:
    limits = digest.deciding(digest.limits)
    is_in_period = limits["time"].between(digest.period_start, digest.latest) | (
        (limits["role"] == "monitored") & (limits["time"] >= digest.period_start)
    )
    sampled = limits[is_in_period]
    outcome = sampled["outcome"].astype("str").replace("", "baseline")
    sampled = sampled.assign(outcome=outcome.mask(digest.background[sampled["sid"]], "background"))
    absent = digest.focus[~digest.focus["sid"].isin(sampled["sid"])]
    standing = absent["sid"].map(digest.series["latest_verdict"].astype("str"))
    remarks = {"verified": "a verified increase still stands", "awaiting_resample": "an exceedance is still open"}
    absent = absent.assign(outcome="not_sampled", note=standing.map(remarks).fillna(""))
    rows = pd.concat([sampled.astype({"note": "str"}), absent]).join(digest.keys.astype("str"), on="sid")

    every = pd.MultiIndex.from_product(
        [rows[name].unique() for name in ("well", "constituent")], names=["well", "constituent"]
    )
    never = every.difference(pd.MultiIndex.from_frame(rows[["well", "constituent"]])).to_frame(index=False)
    rows = pd.concat(
        [rows, never.assign(sid=NEVER_SAMPLED, outcome="not_sampled", note="never sampled")], ignore_index=True
    )
    groups = dict(zip(digest.keys["constituent"], digest.text("group"), strict=True))
    rows = rows.assign(group=rows["constituent"].map(groups))
    return rows.take(digest.filing_order(rows["group"], rows["constituent"], rows["well"]))


def _listed(digest: Digest, rows: pd.DataFrame) -> Listing:
    sids = rows["sid"].to_numpy()
    is_judged = (sids != NEVER_SAMPLED) & ~digest.background[sids]
    has_limit = is_judged & rows[["lower", "upper"]].notna().any(axis=1).to_numpy()
    levels = digest.table("assessment").set_index("sid").reindex(sids, columns=["standard", "standard_lower"])
    reasons = np.where(
        (rows["outcome"] == "not_assessed") & ~has_limit, digest.text("reason")[sids], rows["note"].fillna("")
    )
    rows = rows.assign(
        lower=rows["lower"].where(has_limit),
        upper=rows["upper"].where(has_limit),
        unit=np.where(sids == NEVER_SAMPLED, "", digest.text("unit")[sids]),
        standard=levels["standard"].to_numpy(float),
        standard_lower=levels["standard_lower"].to_numpy(float),
        standard_state=np.where(is_judged, digest.text("standard_state")[sids], ""),
        note=np.where(is_judged | (sids == NEVER_SAMPLED), reasons, ""),
    )
    listing = (
        Listing(digest, rows.drop(columns="sid")).text("Constituent", "constituent").each("Well", "well", str, "time")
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


def left_out(digest: Digest) -> list[Part]:
    limits = digest.deciding(digest.limits)
    rows = digest.in_filing_order(limits[limits["ruled_out"]])
    listing = Listing(digest, rows.assign(unit=digest.text("unit")[rows["sid"]]), 100).series().time("Sampled")
    listing.observed("Result").text("Unit", "unit").each("Reason", "note", sentence, "prose")
    soon = digest.in_filing_order(
        limits[limits["note"].astype("str").str.contains("too soon|starts no test|cumulative sum")]
    )
    remarks = (
        Listing(digest, soon, 100).series().time("Sampled").observed("Result").each("Remark", "note", sentence, "prose")
    )
    return present(
        listing.table("Values excluded from a background", "These values did not shape any limit.", "limits.csv"),
        Listing(digest, digest.in_filing_order(digest.table("outliers")))
        .series()
        .time("Sampled")
        .observed("Result")
        .table(
            "Background outliers that await a ruling",
            "Where one would clear a well, it is held out of the standard and of an open background.",
            "outliers.csv",
        ),
        remarks.table("Results that counted in no test, or that only a control chart flagged", source="limits.csv"),
    )


def all_data(digest: Digest) -> list[Part]:
    key = (
        "Each entry is a date and a result. B marks a background value, X one that was excluded, R a resample, and ▲ "
        "or ▼ a result beyond its limit. “<” is a nondetect at that reporting limit, and J an estimated value."
    )
    return [Text(key), *_data_tables(digest)]


def _data_tables(digest: Digest) -> Iterator[Table]:
    rows = digest.deciding(digest.limits)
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
    entries = times.to_numpy(object) + ": " + np.array(judged(rows)[0], dtype=object)
    for mark, which in marks.items():
        entries[which.to_numpy()] += mark
    # An entry is never split between lines.
    by_series = pd.Series(entries).str.replace(" ", "\u00a0").groupby(rows["sid"].to_numpy()).agg("; ".join)
    series = digest.in_filing_order(digest.series[["sid", "unit"]].join(digest.keys))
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
