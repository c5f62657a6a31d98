"""Each state that an analysis can be in, with its tone and its sentence. The data is synthetic."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import exceedance
from exceedance.report import phrases
from exceedance.report.page import headline_of
from exceedance.report.summary import summarise
from tests.groundwater.wells import BACKGROUND, day, interwell, intrawell
from tests.synthetic import COLUMNS, weekly

YEARS = [1000, 1012, 991, 1005, 996, 1009, 988, 1003, 1010, 994, 1001, 991]


def yearly(*monitored, **keys):
    """A level of 1,000 deaths a year, and then these."""
    counts = [*YEARS, *monitored]
    frame = pd.DataFrame({"year": 2008 + np.arange(len(counts)), "deaths": counts})
    given = {"columns": {"year": "year", "value": "deaths"}, "baseline": {"start": 2008, "end": 2019}, "model": "mean"}
    return exceedance.analyse(frame, kind="mortality", **given | keys)


def weeks(factor=1, last=1, series=1, stops=0, **keys):
    """The first series' last counts are multiplied, or left out."""
    frame = weekly(series, mean=1000)
    frame["deaths"] = frame["deaths"].mask(frame["date"] > "2019-12-20", 1120)
    own = frame.index[frame["series"] == "S0"]
    frame.loc[own[-last:], "deaths"] = (frame["deaths"][own[-last:]] * factor).round()
    frame = frame.drop(own[len(own) - stops :])
    return exceedance.analyse(frame, kind="mortality", columns=COLUMNS, baseline={"start": 2014, "end": 2018}, **keys)


def well(*results, **keys):
    return intrawell(BACKGROUND, results, **keys)


def assessed(*results, programme="assessment"):
    return interwell(BACKGROUND, results, programme=programme, standards={"Boron": 20})


def line(**keys):
    frame = pd.DataFrame({"x": range(8), "y": [1.1, 2.9, 5.2, 6.8, 9.1, 11.0, 12.8, 15.1]})
    return exceedance.analyse(frame, kind="regression", columns={"x": "x", "value": "y"}, **keys)


DEMONSTRATION = {"well": "MW-1", "constituent": "Boron", "date": day(12), "reference": "A report"}
#: For each state: how to reach it, its tone, whether it signals, and words that its first screen must have.
STATES = {
    "within": (lambda: yearly(1004), "clear", False, "In 2020, deaths were within the expected range: 1,004 against"),
    "a deficit": (lambda: yearly(900), "clear", False, "In all, 2020 had 100 fewer deaths than expected (−10.0%;"),
    "below": (lambda: yearly(900), "clear", False, "In 2020, deaths were below the expected range: 900 against 1,000"),
    "an excess": (lambda: yearly(1100), "alarm", True, "Alarm: a spike in 2020, with 100 more deaths than expected"),
    "a fall": (lambda: yearly(900, side="lower"), "alarm", True, "with at least 100 fewer deaths than expected"),
    "above alone": (lambda: weeks(1.1, model="quasi-poisson"), "watch", False, "That raises no alarm by itself."),
    "sustained": (lambda: weeks(1.08, 12), "alarm", True, "Alarm (exceptional): a sustained rise since week 42"),
    "provisional": (lambda: weeks(0.5, provisional=1), "clear", False, "The latest week is provisional."),
    "no alarm in any": (lambda: weeks(series=3), "clear", False, "none of the 3 series assessed was in alarm"),
    "one in alarm": (lambda: weeks(2, series=3), "alarm", True, "1 of 3 series was in alarm: S0."),
    "one is late": (
        lambda: weeks(series=3, stops=2),
        "watch",
        False,
        "The newest data is missing for 1 series",
    ),
    "one has stopped": (lambda: weeks(series=3, stops=30), "clear", False, "; 1 is late or has stopped reporting."),
    "a collapse": (lambda: weeks(0.1), "watch", False, "Caution: The last count is implausibly low"),
    "a study with an excess": (
        lambda: yearly(1100, 1000, monitor={"end": 2020}),
        "alarm",
        True,
        "2020 had 100 more deaths than expected (+10.0%; 95% limits +",
    ),
    "a study that is over": (
        lambda: yearly(1000, 1500, monitor={"end": 2020}),
        "clear",
        False,
        "The later data, up to 2021, is not judged.",
    ),
    "a window with no count": (
        lambda: yearly(1000, totals=[{"start": 2030, "end": 2031}]),
        "watch",
        False,
        "No count can be judged in 1 window",
    ),
    "too short": (
        lambda: yearly(1000, baseline={"start": 2019, "end": 2019}),
        "watch",
        False,
        "The series could not be assessed",
    ),
    "a clean well": (lambda: well(10), "clear", False, "shows no verified increase, and neither does any before it."),
    "awaiting a resample": (
        lambda: well(30),
        "watch",
        True,
        "1 exceedance that awaits a resample, among 1 series.",
    ),
    "verified": (lambda: well(30, 31), "alarm", True, "The latest results show 1 verified increase (SSI), among"),
    "disconfirmed": (lambda: well(30, 10), "clear", False, "The latest result shows no verified increase"),
    "over": (lambda: well(30, 31, 10), "clear", False, "1 series had a verified increase at an earlier event."),
    "again": (lambda: well(30, 31, 10, 30), "alarm", True, "and 1 of those exceeds again."),
    "explained": (
        lambda: well(30, 31, demonstrations=[DEMONSTRATION]),
        "watch",
        False,
        "an increase goes on that an alternative source demonstration explains.",
    ),
    "a limit too high to tell": (lambda: well(10, "<100"), "watch", True, "is held for review: MW-1"),
    "over its standard": (
        lambda: assessed(30, 31, 29, 32, 30, 31, 29, 32, 30, 31),
        "alarm",
        True,
        "1 of 1 series is at a statistically significant level (SSL) above the protection standard: MW-1 · Boron.",
    ),
    "under its standard": (
        lambda: assessed(*BACKGROUND[::-1]),
        "clear",
        False,
        "None of the 1 series compared is at",
    ),
    "a remedy that has worked": (
        lambda: assessed(*BACKGROUND[::-1], programme="corrective-action"),
        "clear",
        False,
        "The standard is shown to be met in 1, and for three years in 1 of those; 0 are not yet shown to meet it.",
    ),
    "a line": (line, "plain", False, "A line on x accounts for 99.9"),
    "a prediction": (lambda: line(predict=[10]), "plain", False, "At x 10, y is expected to be 20.9, with 95%"),
}


def summary_of(result):
    view = result._presenter.view
    return summarise(view, "Title", headline_of(view))


@pytest.mark.parametrize("state", STATES)
def test_a_state_has_its_tone_and_its_sentence(state):
    analysis, tone, signal, words = STATES[state]
    result = analysis()
    headline = result._presenter.headline
    assert words in " ".join([headline.verdict, *headline.details])
    assert (headline.tone, summary_of(result)["signal"]) == (tone, signal)


def decisions(result):
    """All that a first screen and a summary hold, but their words."""
    headline = headline_of(result._presenter.view)
    summary = summary_of(result)
    for caution in summary["cautions"]:
        del caution["sentence"]
    tables = [table and table.total for table in (headline.signals, headline.groups)]
    shapes = [len(headline.details), len(summary.pop("advice")), [(tile.value, tile.tone) for tile in headline.tiles]]
    return json.dumps([tables, shapes, {key: summary[key] for key in summary if key not in ("scope", "verdict")}])


@pytest.fixture
def reword(monkeypatch):
    """Spell every word of every template backwards, and leave its logic alone."""
    preprocess = phrases._OneLineMacros.preprocess

    def backwards(self, source, *others):
        pieces = re.split(r"(?s)(\{[{%#].*?[}%#]\})", source)
        pieces[::2] = [re.sub(r"[A-Za-z]+", lambda word: word[0][::-1], piece) for piece in pieces[::2]]
        return preprocess(self, "".join(pieces), *others)

    def apply():
        monkeypatch.setattr(phrases._OneLineMacros, "preprocess", backwards)
        phrases._macros.cache_clear()

    yield apply
    phrases._macros.cache_clear()


def test_rewording_every_sentence_changes_no_decision(reword):
    results = [analysis() for analysis, *_ in STATES.values()]
    verdicts = [summary_of(result)["verdict"] for result in results]
    before = list(map(decisions, results))
    reword()
    assert all(summary_of(result)["verdict"] != verdict for result, verdict in zip(results, verdicts, strict=True))
    assert list(map(decisions, results)) == before


def test_a_doubt_that_is_reworded_in_its_table_still_reaches_the_first_screen(monkeypatch):
    monkeypatch.setattr("exceedance.mortality.limits.summary.SHOCK_KEPT", "other words")
    frame = weekly(1, years=4, last=2023)
    result = exceedance.analyse(frame, kind="mortality", columns=COLUMNS, baseline={"start": 2020, "end": 2022})
    assert result.series["remark"].tolist() == ["other words"]
    assert any("holds a known shock" in text for text in result._presenter.headline.details)


@pytest.mark.parametrize("keys", [{}, {"totals": [{"start": "2019-06"}]}, {"model": "farrington", "total_over": []}])
def test_the_report_uses_the_users_word_for_what_is_counted(tmp_path, keys):
    frame = weekly(3, 8).rename(columns={"deaths": "n"}).assign(people=1e5)
    frame.loc[frame["date"] > "2019-04", "n"] *= 2
    columns = COLUMNS | {"value": "n", "population": "people"}
    keys = {"counted": "admissions", "total_over": ["series"], "holidays": []} | keys
    result = exceedance.analyse(frame, kind="mortality", columns=columns, backtest=True, **keys)
    page = result.report(tmp_path / "report.html").read_text()
    assert "Excess admissions" in page
    assert not re.findall(r".{20}death.{20}", page, re.IGNORECASE)
