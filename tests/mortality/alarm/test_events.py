"""The calm level, the alarm's two levels, and events."""

import numpy as np
import pandas as pd
import pytest

from exceedance.core.errors import InputError
from exceedance.mortality.alarm.budget import in_alarm, shared_evidence
from exceedance.mortality.observations.panel import PeriodGrid
from tests.runs.feeds import Archive
from tests.synthetic import ordinary, weekly

ONE = {"time": "date", "value": "deaths"}


def with_winters(series=1, years=10, mean=2000, seed=1):
    """Synthetic weeks with an epidemic of varying size in every winter, and the true calm level in `calm`."""
    frame = weekly(series, years, mean, seed=seed)
    random = np.random.default_rng(seed)
    week = np.arange(len(frame) // series)
    peaks = 52.18 * np.arange(years) + random.normal(5, 2, (series, 1, years))
    heights = random.uniform(0.05, 0.35, (series, 1, years))
    epidemic = (heights * np.exp(-0.5 * ((week[:, None] - peaks) / 2.5) ** 2)).sum(2).ravel()
    time = np.tile(week * 7 / 365.25, series)
    calm = mean * np.exp(0.15 * np.cos(2 * np.pi * time) - 0.005 * time)
    return frame.assign(deaths=frame["deaths"] + random.poisson(calm * epidemic), calm=calm)


def times(frame, start, end, factor):
    return frame.assign(deaths=(frame["deaths"] * np.where(frame["date"].between(start, end), factor, 1)).round())


def real(shared, file, series, until):
    rows = pd.read_csv(shared / "data/mortality" / file, parse_dates=["date"])
    return rows.loc[(rows["series"] == series) & (rows["date"] <= until), ["date", "deaths"]]


def test_the_calm_level_is_that_of_a_year_with_no_epidemic(analyse):
    frame = with_winters(10)
    rows = analyse(frame).limits.merge(frame, left_on=["series", "time"], right_on=["series", "date"])
    february = rows.query("role == 'monitored' and time.dt.month == 2")
    assert (february["calm_expected"] / february["calm"]).mean() == pytest.approx(1, abs=0.02)
    assert (february["expected"] / february["calm"]).mean() > 1.08


@pytest.mark.parametrize("frequency", ["daily", "weekly", "monthly"])
def test_the_calm_limit_holds_where_nothing_happens(analyse, frequency):
    rows = analyse(ordinary(100, frequency)).limits.query("role == 'monitored'")
    assert 0.008 < (rows["observed"] > rows["calm_upper"]).mean() < 0.04


def test_the_calm_level_follows_a_small_step_but_not_an_epidemic(analyse):
    frame = weekly(10, 10, 2000)
    before, stepped, struck = (
        analyse(each).limits.query("time >= '2019-12'")["calm_expected"].sum()
        for each in (frame, times(frame, "2019-01", "2020", 0.96), times(frame, "2019-09", "2020", 1.25))
    )
    assert stepped / before < 0.98
    assert struck / before == pytest.approx(1, abs=0.01)


def test_a_backlog_that_comes_every_january_is_no_event(analyse):
    frame = weekly(10, 9, 2000)
    week = frame["date"].dt.isocalendar().week
    frame["deaths"] = (frame["deaths"] * np.select([week == 52, week == 2], [0.75, 1.2], 1)).round()
    assert not analyse(frame).limits.query("time.dt.month == 1")["alarm"].any()


def test_an_ordinary_epidemic_is_raised_and_one_key_lets_a_scheduler_sleep(analyse):
    frame = with_winters(seed=4).query("date < '2019-02-05'")
    result, quiet = analyse(frame), analyse(frame, signal="exceptional")
    assert result.series[["state", "alarm_level", "signal"]].iloc[0].tolist() == ["alarm", "raised", True]
    assert quiet.series[["state", "alarm_level", "signal"]].iloc[0].tolist() == ["alarm", "raised", False]
    assert quiet.verdict == result.verdict
    assert result.verdict.startswith("Alarm (raised)")
    assert analyse(times(frame, "2019-02", "2020", 2), signal="exceptional").series["signal"].item()


@pytest.mark.parametrize(("model", "level"), [("quasi-poisson", "exceptional"), ("euromomo", "raised")])
def test_a_named_model_has_one_level_and_no_calm_level(analyse, model, level):
    limits = analyse(times(weekly(1, 7, 2000), "2019-12-20", "2020", 1.5), model=model).limits
    assert limits["calm_expected"].isna().all()
    assert set(limits.query("alarm")["alarm_level"]) == {level}


def test_a_level_that_a_model_never_reaches_is_refused(analyse):
    with pytest.raises(InputError, match="never exceptional"):
        analyse(weekly(1), model="euromomo", signal="exceptional")


def test_every_alarm_lies_in_one_event_whose_toll_adds_up(analyse):
    result = analyse(with_winters(8, mean=300), total_over=["series"])
    rows = result.limits.merge(result.tables["events"], on="series", suffixes=("", "_of_event"))
    rows = rows[rows["time"].between(rows["start"], rows["end"])]
    assert not rows.duplicated(["series", "time"]).any()
    assert rows["alarm"].sum() == result.limits["alarm"].sum() > 10
    events = rows.assign(over=rows["observed"] - rows["calm_expected"]).groupby(["series", "start"])
    np.testing.assert_allclose(events["over"].sum(), events["toll"].first())


def test_the_limits_of_a_toll_hold_the_deaths_that_were_added(analyse):
    frame = ordinary(300)
    frame = frame[frame.groupby("series")["deaths"].transform("mean") > 100]
    struck = times(frame, "2019-06-01", "2019-07-05", 1.6)
    added = (struck["deaths"] - frame["deaths"]).groupby(frame["series"].astype(str)).sum()
    events = analyse(struck).tables["events"].query("peak >= '2019-06' and peak < '2019-07-06'")
    truth = events["series"].map(added).astype(float)
    assert len(events) == len(added)
    assert truth.between(events["toll_lower"], events["toll_upper"]).mean() > 0.88


def test_an_alarm_in_rare_cases_ends_within_three_weeks(analyse):
    frame = weekly(1, 8, 0.2, amplitude=0)
    frame.loc[frame.index[-24:], "deaths"] = [5, 3, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0]
    alarms = analyse(frame).limits["alarm"].to_numpy()[-24:]
    assert alarms[:2].all()
    assert not alarms[4:].any()


def test_a_hot_week_after_a_hard_winter_is_a_new_event(analyse):
    frame = times(weekly(1, 9, 8000), "2019-02-04", "2019-04-20", 1.3).query("date <= '2019-07-01'")
    frame.loc[frame.index[-1], "deaths"] += 1500
    result = analyse(frame)
    winter, heat = result.tables["events"].tail(2).to_dict("records")
    assert (winter["start"], winter["ongoing"]) == (pd.Timestamp("2019-02-04"), False)
    assert (heat["start"], heat["kind"]) == (pd.Timestamp("2019-07-01"), "spike")
    assert heat["toll"] == pytest.approx(1500, abs=250)
    assert "a spike in week 27 of 2019" in result.verdict


def test_a_slow_rise_stays_in_alarm_through_its_dips(analyse):
    frame = times(weekly(40, 9, 1000), "2019-07", "2020", 1.1)
    assert analyse(frame, baseline={"end": 2018}).limits.query("time >= '2019-11'")["alarm"].mean() > 0.95


def test_an_event_that_is_over_is_no_drift_and_a_mild_winter_no_broken_feed(analyse):
    over = analyse(times(times(weekly(1, 9, 2000), "2019-06", "2019-12-01", 1.3), "2019-12-02", "2020", 0.95))
    assert over.tables["cautions"].empty
    assert not over.series["signal"].item()
    frame = with_winters(4).query("date < '2019-02-08'")
    mild = frame.assign(deaths=frame["deaths"].mask(frame["date"] > "2019", (0.92 * frame["calm"]).round()))
    assert analyse(mild).tables["cautions"].empty


def test_a_season_is_ranked_against_the_others_up_to_the_same_day(analyse):
    frame = times(weekly(1, 9, 2000), "2015-03-01", "2015-04-10", 1.6)
    frame = times(frame, "2018-12-01", "2019-01-10", 1.2)
    early, late = (analyse(frame[frame["date"] < end]) for end in ("2019-01-10", "2019-06"))
    assert "winter 2018/19 is the worst of the last eight" in early._presenter.headline.details[0]
    assert "Winter 2018/19 was the second worst of the last eight" in late._presenter.headline.details[0]


def test_a_southern_winter_is_not_called_summer(analyse):
    frame = times(weekly(1, 9, 2000, amplitude=-0.15), "2019-07-01", "2019-08-01", 1.3)
    assert "May to September 2019 was the worst" in analyse(frame)._presenter.headline.details[0]


def test_a_total_needs_as_much_evidence_beside_its_strata_as_alone():
    series = pd.DataFrame({"sid": range(3), "is_total": [True, False, False]})
    grid = PeriodGrid("weekly", "iso", np.array([0]))
    for p, owners in ((0.03, {1, 2}), (0.024, {0, 1, 2})):
        shared = shared_evidence(series, grid, np.array([[p], [1e-6], [1e-6]]), np.nan, np.ones((3, 1)), 0.025)
        assert set(in_alarm(shared, 0.025)["owner"]) == owners


def test_a_replayed_bulletin_tells_of_every_onset_that_moves(analyse, tmp_path):
    frame = with_winters(12, 6, mean=400)
    archive = Archive(tmp_path)
    before, moves = None, 0
    for date in pd.date_range("2019-02-04", periods=8, freq="28D"):
        findings = archive.add(analyse(frame[frame["date"] <= date], backtest=False)._findings)
        events = findings.tables["events"]
        if before is not None:
            lost = before.query("alarm_level != ''").merge(events[["sid", "start"]], "left_anti")
            told = findings.changes.query("change == 'moved onset'")
            assert set(lost["start"].dt.strftime("%F")) <= set(told["before"])
            moves += len(lost)
        before = events
    assert moves


def test_scotland_sounds_from_the_first_week_of_2018(analyse, shared):
    result = analyse(real(shared, "weekly_temperature.csv", "Scotland", "2018-01-01"), columns=ONE)
    assert result.series["signal"].item()


def test_the_netherlands_sounds_through_the_winter_of_2015(analyse, shared):
    result = analyse(real(shared, "weekly_temperature.csv", "Netherlands", "2015-03-29"), columns=ONE)
    assert result.limits["alarm"].tail(13).sum() >= 11
    assert result.tables["events"]["start"].iloc[-1] > pd.Timestamp("2014-11")


def test_a_summer_week_after_the_pandemics_gap_sounds(analyse, shared):
    assert analyse(real(shared, "weekly_2015_2024.csv", "Spain", "2023-08-27"), columns=ONE).series["signal"].item()


@pytest.mark.parametrize(
    ("city", "onset", "later", "toll"),
    [("Chicago", "1995-07-14", "1995-08-05", 750), ("London", "2003-08-06", "2003-09-05", 700)],
)
def test_a_heatwave_sounds_on_its_first_day_and_then_ends(analyse, shared, city, onset, later, toll):
    assert analyse(real(shared, "daily_temperature.csv", city, onset), columns=ONE).series["signal"].item()
    result = analyse(real(shared, "daily_temperature.csv", city, later), columns=ONE)
    event = result.tables["events"].iloc[-1]
    assert not result.series["signal"].item()
    assert abs((event["start"] - pd.Timestamp(onset)).days) <= 1
    assert event["toll"] == pytest.approx(toll, rel=0.15)


def test_maria_has_ended_by_march(analyse, shared):
    deaths = pd.read_csv(shared / "data/mortality/puerto_rico_daily_age_sex.csv")
    columns = {"time": "date", "value": "deaths", "population": "population", "by": ["age", "sex"]}
    result = analyse(deaths, columns=columns, total_over=["age", "sex"], as_of="2018-03-20", backtest=False)
    event = result.tables["events"].query("age == 'All' and sex == 'All' and end > '2017-09-20'").iloc[0]
    assert not result.series["signal"].any()
    assert (event["peak"], event["ongoing"]) == (pd.Timestamp("2017-09-25"), False)
