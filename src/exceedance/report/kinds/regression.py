"""What a regression's report says."""

import numpy as np
import pandas as pd

from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.listing import Listing, interval, judged
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Headline, Part, Section, Table, Text, Tile, present, under
from exceedance.report.words import agree, capital, listed, sentence, sentences
from exceedance.text import count


def headline(digest: Digest) -> Headline:
    settings = digest.settings
    series = digest.series
    level = percent(settings.level)
    value = settings.columns.value
    predictors = listed(settings.columns.x, most=6)
    fitted = series[~digest.not_assessed]
    values = int(fitted["n"].sum())
    outside = int(fitted["outside"].sum())
    limits = digest.by_rank(digest.deciding(digest.limits))
    asked = limits[(limits["role"] == "predicted") & limits["expected"].notna()]
    check = (
        f"{outside:,} of the {count(values, 'value')} {agree(outside, 'lies', 'lie')} outside the prediction limits. "
        f"About {percent(1 - settings.level)} would by chance."
    )
    if fitted.empty:
        verdict = common.nothing_assessed(digest)
    elif len(series) > 1:
        verdict = (
            f"A line of {value} on {predictors} was fitted to {count(len(fitted), 'series')}{common.gaps(digest)}."
        )
    elif len(asked):
        # The point at which the methods are compared.
        _, lower, upper = judged(asked.tail(1))
        verdict = (
            f"At {_point(digest, asked.iloc[-1])}, {value} is expected to be {number(asked['expected'].iloc[-1])}, "
            f"with {level} prediction limits of {interval(lower[0], upper[0])}."
        )
    else:
        share = percent(fitted["r_squared"].iloc[0])
        verdict = f"A line on {predictors} accounts for {share} of the variation in {value}."
    return Headline(
        f"Regression of {value} on {predictors}, from {count(int(series['n'].sum()), 'value')}.",
        verdict,
        "unknown" if fitted.empty else "plain",
        [check] if values else [],
        [
            Tile(f"{values:,}", "values fitted"),
            Tile(f"{outside:,}", "outside the limits"),
            *([Tile(percent(fitted["r_squared"].iloc[0]), "of the variation explained")] if len(fitted) == 1 else []),
            *(common.tiles(digest, ["not_assessed"]) if len(series) > 1 else []),
        ],
        _predictions(digest, asked, len(fitted) * len(settings.predict)),
        [
            ("Prediction limits", f"Where {level} of new values should fall."),
            ("Interval for the mean", "Where the average of many new values should fall. It is always narrower."),
        ],
    )


def findings(digest: Digest) -> list[Section]:
    return [Section("overview", "Overview", _overview(digest))]


def _overview(digest: Digest) -> list[Part]:
    fitted = digest.by_rank(digest.series[~digest.not_assessed])
    return present(
        len(digest.series) > 1
        and Listing(digest, fitted)
        .series()
        .number("Values", "n")
        .number("Outside the limits", "outside")
        .each("Variation explained", "r_squared", percent)
        .number("Typical error", "sigma")
        .table("The fitted lines", "The line with the largest share of values outside comes first.", "series.csv")
    )


def advice(digest: Digest) -> list[str]:
    return []


def facts(digest: Digest, sids: np.ndarray) -> list[list[Part]]:
    return [present(Text(sentence(why), style="note")) for why in digest.text("why")[sids]]


def extras(digest: Digest, sid: int) -> list[Part]:
    if digest.not_assessed[sid]:
        return []
    every = digest.rows("limits", sid, every_method=True)
    rows = digest.rows("limits", sid)
    last = every.groupby("method", observed=True, sort=False).tail(1)
    outside = _located(digest, Listing(digest, rows[rows["status"].isin(["above", "below"])], most=10))
    outside.observed().number("Expected", "expected").limits("Prediction limits").outcome("Result", "status")
    return present(
        outside.table(
            "Values outside the limits", "They are part of the fit, so they check it and are no signal.", "limits.csv"
        ),
        *common.methods_compared(digest, sid, f"at {_point(digest, last.iloc[0])}", Listing(digest, last)),
    )


def appendices(digest: Digest) -> list[Section]:
    settings = digest.settings
    words = sentences(
        f"{capital(settings.columns.value)} is modelled as a straight-line function of "
        f"{listed(settings.columns.x, most=20)}, fitted to every row with a value.",
        "The model takes the errors to be independent and of the same spread everywhere. A prediction beyond the range "
        "of the data also takes the line to go on unchanged, which the data cannot show.",
    )
    return [Section("method", "Method", [*under("The model", Text(words)), *common.methods_explained(digest)])]


def _predictions(digest: Digest, asked: pd.DataFrame, total: int) -> Table | None:
    listing = _located(digest, Listing(digest, asked, most=12, total=total).series())
    listing.number(f"Expected {digest.settings.columns.value}", "expected")
    listing.limits(f"{percent(digest.settings.level)} prediction limits")
    listing.range("Interval for the mean", "mean_lower", "mean_upper")
    notes = [capital(note) if note.startswith("beyond") else "" for note in listing.rows["note"].tolist()]
    return listing.add("Note", notes).table("Predictions", source="limits.csv")


def _predictors(digest: Digest) -> list[tuple[str, str]]:
    """Each predictor's name, and its column in the limits."""
    return list(zip(digest.settings.columns.x, digest.limits.columns[1:], strict=False))


def _located(digest: Digest, listing: Listing) -> Listing:
    for name, column in _predictors(digest):
        listing.number(name, column)
    return listing


def _point(digest: Digest, row: pd.Series) -> str:
    return listed([f"{name} {number(row[column])}" for name, column in _predictors(digest)], most=20)
