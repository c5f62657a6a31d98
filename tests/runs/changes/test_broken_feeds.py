"""A feed that breaks after a signal never ends in an all-clear."""

import json

import numpy as np
import pandas as pd
import pytest

from exceedance import InputError, analyse
from tests.runs.projects import WEEKLY, Project, weekly_deaths

pytestmark = pytest.mark.slow

SITE = {
    "kind": "groundwater",
    "columns": {"well": "well", "constituent": "constituent", "time": "date", "value": "result", "unit": "unit"},
    "baseline": {"end": 2017},
}
DEATHS = {name: value for name, value in WEEKLY.items() if name != "input"}


def wells():
    """Quarterly results, with a verified increase in MW-1."""
    index = pd.MultiIndex.from_product(
        [["MW-1", "MW-2", "MW-3"], ["Boron", "Zinc"], pd.date_range("2015-01-15", periods=18, freq="91D")],
        names=["well", "constituent", "date"],
    )
    frame = index.to_frame(index=False).assign(result=np.random.default_rng(2).uniform(10, 11, len(index)), unit="mg/L")
    frame.loc[[15, 16, 17], "result"] = 60
    return frame


def deaths():
    frame = weekly_deaths(["North", "South", "West"])
    frame.loc[frame.index[-1], "deaths"] = 700
    return frame


def codes(frame, keys):
    return analyse(frame, **keys).tables["cautions"]["code"].tolist()


def cautions_of(project):
    return json.loads((project.latest / "deaths/summary.json").read_text())["cautions"]


def test_a_healthy_feed_has_no_caution():
    assert codes(wells(), SITE) == codes(deaths(), DEATHS) == []


@pytest.mark.parametrize("years", [1, 27])
def test_a_date_typed_late_is_named_and_the_signal_stands(years):
    samples = wells()
    samples.loc[samples.index[-1], "date"] += pd.DateOffset(years=years)
    counts = deaths()
    counts.loc[279, "week"] = str(pd.Timestamp(counts["week"][279]) + pd.DateOffset(years=years))[:10]
    for frame, keys, line in ((samples, SITE, 109), (counts, DEATHS, 281)):
        result = analyse(frame, **keys)
        assert result.series.sort_values("rank")["signal"].iloc[0]
        assert not result.series["stopped"].any()
        assert f"line {line}" in result.tables["cautions"].set_index("code")["sentence"]["stray_date"]


def test_a_stray_date_does_not_make_a_stale_feed_fresh(tmp_path):
    frame = wells()
    frame.loc[frame.index[-1], "date"] += pd.DateOffset(years=27)
    project = Project(tmp_path).write(frame, {"deaths": SITE | {"input": "deaths.csv", "max_age_days": 400}})
    assert "the data is stale" in project.run(status=2)


def test_a_year_typed_centuries_early_is_refused():
    frame = deaths()
    frame.loc[5, "week"] = "1616-02-02"
    with pytest.raises(InputError, match="line 7: the date 1616-02-02"):
        analyse(frame, **DEATHS)


@pytest.mark.parametrize("unit", ["ug/L", "mg/kg"])
@pytest.mark.parametrize("events", [1, 2])
def test_a_whole_event_in_another_unit(unit, events):
    frame = wells()
    frame.loc[frame["date"].isin(frame["date"].unique()[-events:]), "unit"] = unit
    assert codes(frame, SITE) == ["low" if unit == "ug/L" else "nothing_judged"]


def test_a_true_change_of_unit_is_no_caution():
    frame = wells()
    last = frame["date"] == frame["date"].max()
    frame.loc[last, ["result", "unit"]] = frame[last].assign(result=frame["result"] * 1000, unit="ug/L")
    assert codes(frame, SITE) == []


def test_small_counts_that_collapse_together():
    frame = weekly_deaths([f"R{number}" for number in range(40)])
    frame["deaths"] = np.where(frame["week"] == frame["week"].max(), 0, np.random.default_rng(1).poisson(3, len(frame)))
    assert codes(frame, DEATHS) == ["low"]
    assert codes(frame, DEATHS | {"provisional": 1}) == []


def test_a_series_that_stops_is_a_caution_until_it_is_retired():
    frame = deaths().drop([278, 279])
    assert codes(frame, DEATHS) == ["late"]
    assert codes(frame, DEATHS | {"retired": "north"}) == []


def test_a_file_cut_in_its_last_number(tmp_path):
    project = Project(tmp_path).write(deaths().to_csv(index=False)[:-2], {"deaths": WEEKLY})
    assert (
        project.run("--fail-on-signal", status=4).splitlines()[-1].startswith("Caution: The last count is implausibly")
    )
    assert [each["code"] for each in cautions_of(project)] == ["low"]
    project.run()


def test_nothing_assessed_is_no_all_clear(tmp_path):
    project = Project(tmp_path).write(deaths().query("week > '2019-11'"), {"deaths": WEEKLY})
    project.run("--fail-on-signal", status=4)
    assert json.loads((project.latest / "summary.json").read_text())["cautions"][0]["kind"] == "missing"


def test_a_series_that_has_gone_is_named_in_every_run_until_it_is_retired(tmp_path):
    project = Project(tmp_path).write(deaths(), {"deaths": WEEKLY})
    project.run("--fail-on-signal", status=3)
    for weeks in (281, 282):
        printed = project.write(weekly_deaths(["North", "South"], weeks), {"deaths": WEEKLY}).run(
            "--fail-on-signal", status=4
        )
        assert "Gone from the data: 1 series (West), 1 with a signal" in printed
    assert "the same bytes" in project.command("verify", "results/latest")
    project.write(analyses={"deaths": WEEKLY | {"retired": ["West"]}}).run("--fail-on-signal")


def test_a_well_that_stops_on_an_increase_is_named_in_every_run(tmp_path):
    # Each year is a copy of the last, so a chance exceedance comes back.
    ruling = {"well": "MW-3", "constituent": "Zinc", "date": "2022-01-01", "ruling": "a copy"}
    analyses = {"deaths": SITE | {"input": "deaths.csv", "reviewed": [ruling]}}
    frame = wells()
    project = Project(tmp_path).write(frame, analyses)
    project.run("--fail-on-signal", status=3)
    for years in (1, 2):
        later = frame.query("well != 'MW-1' and date > '2018-06'")
        frame = pd.concat([frame, later.assign(date=later["date"] + pd.Timedelta(days=364 * years))]).drop_duplicates(
            ["well", "constituent", "date"]
        )
        assert "newest data is missing" in project.write(frame, analyses).run("--fail-on-signal", status=4)


def test_escape_codes_in_a_name_do_not_reach_the_terminal(tmp_path):
    project = Project(tmp_path).write(deaths().replace("West", "\x1b[2JWest"), {"deaths": WEEKLY})
    printed = project.run() + project.command("check", "my.yaml")
    assert "[2JWest" in printed
    assert "\x1b" not in printed


def test_an_older_copy_of_the_file_resolves_nothing(tmp_path):
    project = Project(tmp_path).write(deaths(), {"deaths": WEEKLY})
    project.run()
    project.write(deaths().query("week < '2020-03'"), {"deaths": WEEKLY}).run("--fail-on-signal", status=4)
    assert [each["code"] for each in cautions_of(project)] == ["withdrawn"]


def test_a_series_that_is_always_late_is_no_caution_once_that_is_known(tmp_path):
    project = Project(tmp_path)
    for weeks, status in ((280, 4), (281, 0)):
        frame = weekly_deaths(["North", "South"], weeks).iloc[:-2]
        project.write(frame, {"deaths": WEEKLY}).run("--fail-on-signal", status=status)


@pytest.mark.parametrize(
    ("column", "cell"), [("result", np.nan), ("result", 0), ("result", "ND"), ("constituent", "B")]
)
def test_a_latest_event_that_says_nothing_of_the_usual_series(column, cell):
    frame = wells().astype({"result": object}).query("constituent == 'Boron'")
    frame.loc[frame["date"] == frame["date"].max(), column] = cell
    assert codes(frame, SITE)


def test_a_new_title_does_not_clear_a_caution(tmp_path):
    data = weekly_deaths(["East", "North", "West"])
    project = Project(tmp_path).write(data[:-2], {"deaths": WEEKLY})
    assert "newest data is missing" in project.run("--fail-on-signal", status=4)
    project.write(None, {"deaths": WEEKLY}, title="Another")
    assert "newest data is missing" in project.run("--fail-on-signal", status=4)


@pytest.fixture
def layout(root):
    return lambda name: pd.read_csv(root / f"tests/data/layouts/{name}.csv")


ONE_SERIES = {"kind": "mortality", "columns": {"time": "week", "value": "deaths"}}


def test_zeros_from_before_reporting_began_are_no_baseline(layout):
    result = analyse(layout("leading_zeros"), **ONE_SERIES, baseline={"end": 2018})
    monitored = result.limits.query("role == 'monitored'")
    assert monitored["expected"].mean() == pytest.approx(396, rel=0.03)
    assert monitored["alarm"].sum() <= 2
    assert "zeros from before reporting began" in set(result.tables["exclusions"]["reason"])


def test_a_cause_that_is_new_since_the_baseline_alarms(layout):
    frame = layout("leading_zeros")
    frame["deaths"] = frame["deaths"].mask(frame["week"] < "2019-06", 0)
    assert analyse(frame, **ONE_SERIES, baseline={"end": 2018}).series["signal"].all()


def test_a_week_that_is_reported_with_the_next_is_no_spike(layout):
    frame = layout("catch_up")
    result = analyse(frame, **ONE_SERIES, baseline={"end": 2019})
    assert "together hold 697 against 707 expected" in result.verdict
    assert not result.series["signal"].any()
    frame.loc[frame.index[-1], "deaths"] = 1000
    assert analyse(frame, **ONE_SERIES, baseline={"end": 2019}).series["signal"].all()


def test_deaths_registered_before_they_occur_are_refused(layout):
    frame = layout("negative_delay")
    keys = {"kind": "mortality", "columns": {"time": "week", "value": "deaths", "registered": "registered"}}
    with pytest.raises(InputError, match=f"line {len(frame) + 1}: the deaths are registered on 2019-11-08"):
        analyse(frame, **keys)
    assert len(analyse(frame[:-1], **keys).series) == 1
