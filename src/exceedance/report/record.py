"""The sections that every kind of report keeps for the record: data quality, exclusions and provenance."""

import numpy as np
import pandas as pd
import yaml

from exceedance import __version__
from exceedance.config.base import without_hashes
from exceedance.config.project import Project
from exceedance.report.digest import Digest
from exceedance.report.listing import Listing
from exceedance.report.numbers import number
from exceedance.report.parts import Facts, Part, Text, present
from exceedance.report.words import agree, sentence, sentences
from exceedance.text import count

WIDE_ROWS = " A row that lost only some of its cells is listed here, and also counts as used."


def quality(digest: Digest) -> list[Part]:
    series = digest.series
    unassessed = int(digest.not_assessed.sum())
    stopped = int(digest.stopped.sum())
    judged = len(series) - int(digest.background.sum())
    reasons = pd.Series(digest.text("reason")[digest.not_assessed]).value_counts().rename_axis("reason").reset_index()
    return present(
        Text(
            sentences(
                f"{unassessed:,} of {count(judged, 'series')} could not be assessed at any time. That is no "
                "assurance: an exceedance there would not have been seen."
                if unassessed
                else f"{'The' if judged == 1 else 'Every'} series could be assessed.",
                f"{count(stopped, 'series')} {agree(stopped, 'is late or has', 'are late or have')} stopped reporting."
                if stopped
                else judged > 1 and digest.latest is not None and "None has stopped reporting.",
            )
        ),
        "unplaced" in series
        and (unplaced := series["unplaced"].sum())
        and Text(
            f"Deaths of unknown date are in no period, and so in no total: {number(unplaced)} of them, in "
            f"{count(int((series['unplaced'] > 0).sum()), 'series')}. The column unplaced in series.csv has the counts."
        ),
        unassessed > 10
        and Listing(digest, reasons, most=10)
        .each("Reason", "reason", sentence, "prose")
        .number("Series", "count")
        .table("Why series were not assessed", source="series.csv"),
        Listing(digest, series[digest.not_assessed])
        .series()
        .each("Reason", "reason", sentence, "prose")
        .table("Series not assessed", source="series.csv"),
        Listing(digest, series[digest.stopped])
        .series()
        .time("Last value", "latest")
        .table("Series that are late or have stopped", source="series.csv"),
        Listing(digest, digest.table("inputs"))
        .each("File", "file", str, "name")
        .number("Rows", "rows")
        .number("Used", "used")
        .number("Left out", "dropped")
        .table("Rows read", source="inputs.csv"),
    )


def exclusions(digest: Digest) -> list[Part]:
    dropped = digest.table("dropped")
    spans = digest.table("exclusions")
    reasons = pd.DataFrame()
    if len(dropped):
        groups = dropped.groupby(["reason", "file"], observed=True, sort=False)
        reasons = pd.DataFrame({"size": groups["rows"].sum(min_count=1), "min": groups["line"].min()}).reset_index()
        reasons = reasons.sort_values("size", ascending=False, kind="stable")
    return present(
        Listing(digest, digest.by_rank(spans))
        .series()
        .span("Period")
        .number("Values", "periods")
        .number("Against ordinary", "p_score", 0, True, "%")
        .each("Reason", "reason", sentence, "prose")
        .table(
            "Left out of a baseline",
            "These values did not shape the limits.",
            "exclusions.csv",
        ),
        Listing(digest, reasons)
        .each("Reason", "reason", sentence, "prose")
        .number("Rows", "size")
        .each("File", "file", str, "name")
        .each("First on line", "min", str)
        .table(
            "Input rows not used",
            "The file dropped.csv has their lines." + (WIDE_ROWS if digest.settings.across else ""),
            "dropped.csv",
        ),
    )


def provenance(digest: Digest) -> list[Part]:
    inputs = digest.table("inputs")
    hashes = inputs["sha256"].tolist() if "sha256" in inputs else [""] * len(inputs)
    named = [
        ("Input", sentences(str(name), digits and f"(SHA-256 {digits})"))
        for name, digits in zip(inputs.get("file", ()), hashes, strict=True)
    ]
    random = np.isin(digest.settings.method, ("bootstrap", "bayesian")).any()
    seed = f"{digest.settings.seed}" + (f", for {count(digest.settings.draws, 'draw')}" if random else "")
    return [
        Text(
            "The same inputs, settings and software give this report again, byte for byte. The time of the run and "
            "the versions of all libraries are in the run’s manifest.json."
        ),
        Facts([*named, ("Software", f"exceedance {__version__}"), ("Random seed", seed)]),
    ]


def settings_text(digest: Digest, project: Project) -> str:
    """The analysis's settings with the defaults written out, less those that are empty."""
    given = digest.settings.model_dump(mode="json", exclude={"commentary", "title"})
    if project.hides_counts:
        given = without_hashes(given)
    return yaml.safe_dump(
        _pruned({"kind": None, "input": None, "columns": None} | given),
        sort_keys=False,
        allow_unicode=True,
        default_flow_style=None,
        width=90,
    )


def files(digest: Digest, project: Project) -> list[str]:
    tables = sorted({"limits", *digest.tables} - {"keys"})
    return [
        "tables.xlsx",
        *(["report.pdf"] if project.report.pdf else []),
        "summary.json",
        *(f"{name}.csv" for name in tables),
    ]


def _pruned(given: object) -> object:
    if isinstance(given, list):
        return [_pruned(each) for each in given]
    if not isinstance(given, dict):
        return given
    kept = {key: _pruned(value) for key, value in given.items()}
    return {key: value for key, value in kept.items() if value not in (None, [], {})}
