"""How a mortality report's limits were made, and how they did in the past."""

import numpy as np
import pandas as pd

from exceedance.mortality.backtest.replay import WHOLE_YEAR
from exceedance.mortality.report.view import MortalityView
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Charts, Part, Section, Table, Text, present
from exceedance.report.phrases import Phrases
from exceedance.report.words import capital

WORDS = Phrases(__file__, "method.txt")
#: The method speaks of this many kinds of baseline, and shows the windows that were tried for this many series.
MOST_EXAMPLES = 4


def appendices(view: MortalityView) -> list[Section]:
    """The method and the backtest."""
    model = view.settings.traits
    method = WORDS.parts(
        "method",
        view=view,
        summaries=sorted({model.summary_for(frequency) for frequency in set(view.frequencies) if frequency}),
        baselines=view.assessed["why"].value_counts().head(MOST_EXAMPLES).to_dict(),
        windows=None if model.is_robust else _windows_tried(view),
    )
    return [Section("method", "Method", method), Section("backtest", "Backtest", backtest(view))]


def backtest(view: MortalityView) -> list[Part]:
    """Each model's score on the data's own past, with the one in use first."""
    table = view.table("backtest")
    if table.empty:
        return []
    table = table.assign(own=table["model"].isin(view.text("model")))
    table = table.sort_values("own", ascending=False, kind="stable")
    own = table[table["own"] & (table["season"] == WHOLE_YEAR)]
    parts = [_scores(view, table), Charts("calibration"), *_alarm_backtest(view)]
    if len(own):
        coverage = np.average(own["coverage"], weights=own["periods"])
        parts.insert(0, Text(WORDS.backtest(view, int(own["periods"].sum()), int(own["series"].sum()), coverage)))
    return present(*parts)


def _windows_tried(view: MortalityView) -> Table | None:
    windows = view.table("windows")
    shown = windows[windows["sid"].isin(view.drawn[:MOST_EXAMPLES])]
    listing = Listing(view, shown, 16, len(windows)).series().time("From", "start").number("Usable years", "years")
    listing.each("Error a year ahead", "error", percent).each("Outcome", "outcome", capital, "text")
    return listing.table("The windows tried", source="windows.csv")


def _scores(view: MortalityView, table: pd.DataFrame) -> Table | None:
    is_whole_year = table["season"] == WHOLE_YEAR
    by_season = table.pivot(index=["frequency", "model"], columns="season", values="coverage")
    rows = table[is_whole_year].join(by_season, on=["frequency", "model"])
    listing = Listing(view, rows, 30).text("Model", "model")
    if rows["frequency"].nunique() > 1:
        listing.text("Counts", "frequency")
    listing.each("Within the range", "coverage", percent)
    for season in pd.unique(table["season"][~is_whole_year]):
        listing.each(capital(season), season, percent)
    listing.each("Above it", "false_alarms", percent).each("Score", "interval_score", lambda score: number(score, 3))
    listing.each("Excess it detects", "detectable", lambda share: f"{number(100 * share, 0, True)}%")
    return listing.table("Each model on this data’s own past", WORDS.scores_note(view.settings.level), "backtest.csv")


def _alarm_backtest(view: MortalityView) -> list[Part]:
    table = view.table("alarm_backtest")
    if table.empty:
        return []
    rises = table.iloc[1:]
    listing = Listing(view, rises).each("Change in every series", "rise", percent).number("Years tried", "trials")
    listing.each("Found within half a year", "alarmed", percent)
    listing.add("Usual wait for the alarm", (WORDS.wait(view, wait) for wait in rises["periods_to_alarm"]), "number")
    return present(
        Text(WORDS.past_alarms(view, table.iloc[0])),
        listing.table("How soon the alarm finds a lasting change", WORDS.waits_note(view), "alarm_backtest.csv"),
    )
