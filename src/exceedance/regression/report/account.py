"""The parts of a regression's report."""

import numpy as np
import pandas as pd

from exceedance.regression.flag import BEYOND
from exceedance.regression.report.view import RegressionView
from exceedance.report import common
from exceedance.report.account import Account
from exceedance.report.listing import Listing, value_and_limits
from exceedance.report.numbers import percent
from exceedance.report.parts import Headline, Part, Section, Table, Text, Tile, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import capital, sentence

WORDS = Phrases(__file__, "regression.txt")


def headline(view: RegressionView) -> Headline:
    """The first screen."""
    limits = view.by_rank(view.by_first_method(view.limits))
    asked = limits[(limits["role"] == "predicted") & limits["expected"].notna()]
    # The last point that was asked for is the one at which the methods are compared.
    _, lower, upper = value_and_limits(asked.tail(1))
    values = int(view.fitted["n"].sum())
    outside = int(view.fitted["outside"].sum())
    tiles = [Tile(f"{values:,}", "values fitted"), Tile(f"{outside:,}", "outside the limits")]
    if len(view.fitted) == 1:
        tiles.append(Tile(percent(view.fitted["r_squared"].iloc[0]), "of the variation explained"))
    if len(view.series) > 1:
        tiles += common.tiles(view, ["not_assessed"])
    return Headline(
        scope=WORDS.scope(view),
        verdict=WORDS.verdict(view, asked, lower, upper),
        tone=view.verdict.tone,
        details=[WORDS.check(view.settings, values, outside)] if values else [],
        tiles=tiles,
        signals=_predictions(view, asked),
        terms=WORDS.terms_of("terms", settings=view.settings),
    )


def findings(view: RegressionView) -> list[Section]:
    """An overview, where there are several lines."""
    listing = Listing(view, view.by_rank(view.fitted)).series().number("Values", "n")
    listing.number("Outside the limits", "outside").each("Variation explained", "r_squared", percent)
    lines = listing.number("Typical error", "sigma").table("The fitted lines", WORDS.lines_note(), "series.csv")
    return [Section("overview", "Overview", present(len(view.series) > 1 and lines))]


def facts(view: RegressionView, sids: np.ndarray) -> list[list[Part]]:
    """Each line's card says how it was fitted."""
    return [present(Text(sentence(why), style="note")) for why in view.text("why")[sids]]


def extras(view: RegressionView, sid: int) -> list[Part]:
    """The values outside the limits, and the methods side by side."""
    if view.not_assessed[sid]:
        return []
    rows = view.rows("limits", sid)
    outside = _add_predictors(view, Listing(view, rows[rows["status"].isin(["above", "below"])], most=10))
    outside.observed().number("Expected", "expected").limits("Prediction limits").outcome("Result", "status")
    last = view.rows("limits", sid, every_method=True).groupby("method", observed=True, sort=False).tail(1)
    return present(
        outside.table("Values outside the limits", WORDS.outside_note(), "limits.csv"),
        *common.compare_methods(view, sid, f"at {view.point(last.iloc[0])}", Listing(view, last)),
    )


def appendices(view: RegressionView) -> list[Section]:
    """The method."""
    return [Section("method", "Method", WORDS.parts("method", settings=view.settings))]


def _predictions(view: RegressionView, asked: pd.DataFrame) -> Table | None:
    total = len(view.fitted) * len(view.settings.predict)
    listing = _add_predictors(view, Listing(view, asked, most=12, total=total).series())
    listing.number(f"Expected {view.settings.columns.value}", "expected")
    listing.limits(f"{percent(view.settings.level)} prediction limits")
    listing.range("Interval for the mean", "mean_lower", "mean_upper")
    listing.add("Note", np.where(listing.rows["note"] == BEYOND, capital(BEYOND), "").tolist())
    return listing.table("Predictions", source="limits.csv")


def _add_predictors(view: RegressionView, listing: Listing) -> Listing:
    for name, column in view.predictors.items():
        listing.number(name, column)
    return listing


ACCOUNT = Account(
    view=RegressionView, headline=headline, findings=findings, facts=facts, extras=extras, appendices=appendices
)
