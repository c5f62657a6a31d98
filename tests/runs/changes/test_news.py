""" "What changed" is the difference between two runs' tables."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import yaml

import exceedance
from exceedance.runs.changes.compare import compare
from exceedance.storage.csv import write_csv
from tests.groundwater.wells import BACKGROUND, analyse, day, well
from tests.report.reading import text_of
from tests.synthetic import COLUMNS, weekly

SIGNALS = ("new signal", "continuing signal", "resolved signal", "disconfirmed exceedance")


def changes_between(old, new, folder):
    (folder / "a").mkdir(exist_ok=True)
    for name, table in old.tables.items():
        with (folder / f"a/{name}.csv").open("wb") as file:
            write_csv(table, file)
    (folder / "config.yaml").write_text(
        yaml.safe_dump({"analyses": {"a": old._findings.settings.model_dump(mode="json")}})
    )
    return compare(new._findings, folder, "a").changes


def told(changes):
    return set(changes[changes["change"].isin(SIGNALS)][["change", "series"]].itertuples(index=False, name=None))


@pytest.mark.slow
def test_twenty_weeks_of_alarms(tmp_path):
    random = np.random.default_rng(4)
    frame = weekly(6, mean=500)
    weeks = frame["date"].unique()[-21:]
    frame["deaths"] *= np.where(frame["date"].isin(weeks) & (random.uniform(size=len(frame)) < 0.3), 2, 1)
    runs = [exceedance.analyse(frame[frame["date"] <= week], kind="mortality", columns=COLUMNS) for week in weeks]
    kinds = {(False, True): SIGNALS[0], (True, True): SIGNALS[1], (True, False): SIGNALS[2]}
    seen = set()
    for old, new, week in zip(runs, runs[1:], weeks[1:], strict=False):
        changes = changes_between(old, new, tmp_path)
        pairs = zip(old.series["signal"], new.series["signal"], new.series["series"], strict=True)
        # An alarm that becomes exceptional is told as that, and not as one that continues.
        risen = {(SIGNALS[1], name) for name in changes["series"][changes["after"] == "exceptional"]}
        assert told(changes) | risen == {(kinds[was, now], name) for was, now, name in pairs if was or now}
        assert changes.query("change == 'added period'")["time"].tolist() == [str(week.date())]
        moved = new.series["series"][old.series["baseline_end"] != new.series["baseline_end"]]
        assert changes.query("change == 'moved baseline'")["series"].tolist() == moved.tolist()
        seen |= set(changes["change"])
    assert seen >= {*SIGNALS[:3], "moved baseline"}


@pytest.mark.slow
def test_twenty_events_of_exceedances(tmp_path, monkeypatch):
    # These exceedances keep coming back, and a review would go on signalling between them.
    monkeypatch.setattr("exceedance.groundwater.review.reasons.RECURRING", np.inf)
    random = np.random.default_rng(4)
    frame = pd.concat([well([*BACKGROUND, *random.choice([10, 30], 21)], f"MW-{number}") for number in range(5)])
    runs = [analyse(frame[frame["date"] <= day(event)]) for event in range(10, 31)]
    seen = set()
    for old, new in pairwise(runs):
        expected = set()
        for was, now, name in zip(old.series["state"], new.series["state"], new.series["well"], strict=True):
            if now in ("verified", "awaiting_resample"):
                expected.add((SIGNALS[1] if was == now else SIGNALS[0], f"{name}, Boron"))
            elif was in ("verified", "awaiting_resample"):
                expected.add((SIGNALS[2] if was == "verified" else SIGNALS[3], f"{name}, Boron"))
        assert told(changes_between(old, new, tmp_path)) == expected
        seen |= {change for change, _ in expected}
    assert seen == set(SIGNALS)


@pytest.mark.parametrize(
    ("later", "words"), [([31, 10], "1 newly verified increase."), ([10, 10], "1 disconfirmed exceedance.")]
)
def test_an_exceedance_decided_between_two_runs_is_told_as_it_was_decided(tmp_path, later, words):
    old, new = (analyse(well([*BACKGROUND, 30, 31, 10, 30, *more])) for more in ([], later))
    assert f"Since the previous report: {words}" in text_of(new, "changes", changes_between(old, new, tmp_path))


def test_the_page_names_the_new_week_the_revision_and_the_moved_baseline_in_its_own_words(tmp_path):
    frame = weekly(1, mean=2000)
    old = exceedance.analyse(frame[:-1], kind="mortality", columns=COLUMNS)
    was = frame["deaths"].iloc[-3]
    frame.loc[frame.index[-3], "deaths"] += 7
    new = exceedance.analyse(frame, kind="mortality", columns=COLUMNS)
    text = text_of(new, "changes", changes_between(old, new, tmp_path))
    assert "New in the data: week 52 of 2019. The baseline has moved in 1 series, which changes" in text
    assert f"Revised value S0 Week 50 of 2019 {was:,} {was + 7:,}" in text
