"""How a mortality report's limits were made, and how they did in the past."""

import numpy as np
import pandas as pd

from exceedance.config.base import File
from exceedance.config.mortality_models import MODELS
from exceedance.report.digest import Digest
from exceedance.report.kinds import common
from exceedance.report.kinds.mortality.sentences import period_word
from exceedance.report.listing import Listing
from exceedance.report.numbers import number, percent
from exceedance.report.parts import Charts, Part, Section, Text, present, under
from exceedance.report.words import capital, listed, sentences
from exceedance.text import count

STANDARDS = {"european": "2013 European Standard Population", "who": "WHO World Standard Population"}


def appendices(digest: Digest) -> list[Section]:
    return [Section("method", "Method", _method(digest)), Section("backtest", "Backtest", backtest(digest))]


def _method(digest: Digest) -> list[Part]:
    series = digest.series[~digest.not_assessed]
    settings = digest.settings
    model = MODELS[settings.chosen_model]
    summaries = dict.fromkeys(model.summary_for(frequency) for frequency in set(digest.frequencies) if frequency)
    whys = series["why"].value_counts().head(4)
    windows = digest.table("windows")
    shown = windows[windows["sid"].isin(digest.drawn[:4])]
    return [
        *under("The model", *(Text(summary, f"{model.title}.") for summary in sorted(summaries))),
        *under(
            "The baseline",
            *(Text(capital(why), (f"{number:,} series:" if len(whys) > 1 else "")) for why, number in whys.items()),
            Text("Monitored counts never enter the fit." if not model.refits else ""),
            not model.forgets
            and Listing(digest, shown, 16, len(windows))
            .series()
            .time("From", "start")
            .number("Usable years", "years")
            .each("Error a year ahead", "error", percent)
            .each("Outcome", "outcome", capital, "text")
            .table("The windows tried", source="windows.csv"),
        ),
        *common.methods_explained(digest),
        *under("The alarm", Text(_alarm_method(digest))),
        *under(
            "The counts",
            Text(
                "A total covers the periods that have a count, so like is compared with like. "
                + (
                    "Its limits allow for neighbouring periods running high or low together."
                    if not model.independent_totals
                    else ""
                ),
                "Totals.",
            ),
            settings.holidays
            and Text(
                "The dip in registrations on public holidays, and the rebound after them, are estimated from the "
                "baseline. The expected deaths and their range allow for both.",
                "Holidays.",
            ),
            settings.total_over
            and Text(
                f"A series named All adds up its groups over {listed(settings.total_over)}, and so does its expected "
                "value. Its limits come from its own past, so they allow for groups having bad times together.",
                "Groups.",
            ),
            settings.standardise
            and Text(
                "An age-standardised series gives the deaths that its population would have had with the ages of the "
                f"{_standard_name(settings.standardise.to)}. Its rate is the age-standardised rate.",
                "Ages.",
            ),
            digest.limits["provisional"].any()
            and Text(
                sentences(
                    "A provisional count is kept out of the baseline, and is never called a deficit. Unless it is "
                    "corrected for delay, it is in no total.",
                    "reported" in digest.limits
                    and "Where enough is reported, it is raised by as much as recent counts rose at the same delay, "
                    "and the range is widened by the past errors of that correction.",
                ),
                "Delay.",
            ),
            settings.suppress
            and Text(
                f"Counts from 1 to {max(settings.suppress - 1, 2)} are hidden. Every figure is worked out with an "
                "estimate in their place, so sums that hold them are approximate, and none gives one away.",
                "Small counts.",
            ),
        ),
    ]


def _alarm_method(digest: Digest) -> str:
    return (
        "Each count is judged alone, and together with those before it over spans of up to half a year, allowing for "
        "neighbouring periods running high together and for doubt about the expected level. All series share one "
        f"budget: in ordinary times, at most {percent(digest.settings.false_alarm_rate)} of periods have any alarm. "
        "Half of the budget goes to the widest totals or, without them, to the largest series. Series that rise "
        "together support each other, by Benjamini and Hochberg’s procedure."
    )


def _alarm_backtest(digest: Digest) -> list[Part]:
    table = digest.table("alarm_backtest")
    if table.empty:
        return []
    period = period_word(digest)
    past = table.iloc[0]
    rises = table.iloc[1:]
    waits = (count(int(wait), period) if wait > 0 else "Over half a year" for wait in rises["periods_to_alarm"])
    listing = Listing(digest, rises).each("Change in every series", "rise", percent).number("Years tried", "trials")
    return present(
        Text(
            f"Replayed on {count(int(past['trials']), period)} of that past, the alarm sounded in "
            f"{percent(past['alarmed'])} of them. Its budget is {percent(digest.settings.false_alarm_rate)}, and the "
            "past may hold true events, such as an epidemic or a heatwave."
        ),
        listing.each("Found within half a year", "alarmed", percent)
        .add("Usual wait for the alarm", waits, "number")
        .table(
            "How soon the alarm finds a lasting change",
            "The change starts halfway through each replayed year, and the wait is the median. A baseline that rolls "
            "up to the newest counts takes in part of a change, and finds it later.",
            "alarm_backtest.csv",
        ),
    )


def _standard_name(given: str | File) -> str:
    return STANDARDS[given] if isinstance(given, str) else f"standard population in {given.name}"


def backtest(digest: Digest) -> list[Part]:
    table = digest.table("backtest")
    level = digest.settings.level
    if table.empty:
        return []
    table = table.assign(own=table["model"].isin(digest.text("model"))).sort_values(
        "own", ascending=False, kind="stable"
    )
    rows = table[table["season"] == "all year"]
    by_season = table.pivot(index=["frequency", "model"], columns="season", values="coverage")
    rows = rows.join(by_season, on=["frequency", "model"])
    listing = Listing(digest, rows, 30).text("Model", "model")
    if rows["frequency"].nunique() > 1:
        listing.text("Counts", "frequency")
    listing.each("Within the range", "coverage", percent)
    for season in pd.unique(table["season"][table["season"] != "all year"]):
        listing.each(capital(season), season, percent)
    listing.each("Above it", "false_alarms", percent).each("Score", "interval_score", lambda score: number(score, 3))
    listing.each("Excess it detects", "detectable", lambda share: f"{number(100 * share, 0, True)}%")
    own = rows[rows["own"]]
    return present(
        len(own)
        and Text(
            "The baseline’s last years were each predicted from the years before them: "
            f"{count(int(own['periods'].sum()), 'count')} in {int(own['series'].sum()):,} of "
            f"{count(len(digest.series), 'series')}. Of these, "
            f"{percent(np.average(own['coverage'], weights=own['periods']))} fell within the range of the model in "
            f"use, which claims {percent(level)}. Periods left out of the baseline were not replayed."
        ),
        listing.table(
            "Each model on this data’s own past",
            f"{percent(level)} should be within the range in every season, and {percent((1 - level) / 2)} above it. "
            "The score is the range’s width plus a penalty for misses, as a share of the deaths: lower is better. The "
            "last column is the smallest excess in one period that is flagged four times in five, in a series of "
            "middling size.",
            "backtest.csv",
        ),
        Charts("calibration"),
        *_alarm_backtest(digest),
    )
