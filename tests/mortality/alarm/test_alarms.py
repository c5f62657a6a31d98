"""One alarm for a spike or a sustained rise, with one budget for all series."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import fdrcorrection

from benchmarks.alarms import share_in_alarm
from exceedance.mortality.alarm.budget import in_alarm, shared_evidence
from exceedance.mortality.observations.panel import PeriodGrid
from exceedance.stats.scan import Errors, Window, scan
from tests.synthetic import ordinary, weekly

FIXED = {"start": 2014, "end": 2018}


def raised(frame, start, factor, series=None):
    rows = (frame["date"] >= start) & (frame["series"].isin(series) if series else True)
    return frame.assign(deaths=np.where(rows, (frame["deaths"] * factor).round(), frame["deaths"]))


@pytest.mark.parametrize(("series", "runs"), [(30, 10), (600, 3)])
@pytest.mark.parametrize("model", ["calibrated", "quasi-poisson"])
def test_ordinary_series_are_quiet_however_many(series, runs, model):
    assert share_in_alarm(series, runs, model=model) <= 0.06


@pytest.mark.parametrize("model", ["calibrated", "linear", "quasi-poisson", "mean", "farrington", "euromomo"])
def test_no_alarm_depends_on_a_later_count(analyse, model):
    random = np.random.default_rng(3)
    frame = raised(weekly(6, mean=[0.5, 2, 10, 50, 300, 2000]), "2019-03", 1.15)
    keys = {"model": model, "baseline": {"end": 2018}, "total_over": ["series"]}
    whole = analyse(frame, **keys).limits
    assert whole["alarm"].any()
    for cut in random.choice(frame["date"][frame["date"] > "2019-02"].unique(), 3):
        later = frame["date"] > cut
        changed = frame.assign(deaths=np.where(later, random.poisson(3 * frame["deaths"]), frame["deaths"]))
        for other in (changed, frame[~later]):
            was, now = (each[each["time"] <= cut] for each in (whole, analyse(other, **keys).limits))
            assert was["alarm"].tolist() == now["alarm"].tolist()
            np.testing.assert_allclose(was["alarm_p"], now["alarm_p"], rtol=1e-6)


def test_a_slow_rise_in_a_small_series_alarms_with_no_week_above_its_range(analyse):
    frame = weekly(1, mean=1.7, amplitude=0)
    frame.loc[frame.index[-12:], "deaths"] = [3, 4, 5, 4, 3, 5, 4, 4, 3, 5, 4, 4]
    result = analyse(frame, baseline=FIXED)
    row = result.series.iloc[0]
    assert (result.limits["status"].tail(12) == "within").all()
    assert (row["signal"], row["alarm_kind"]) == (True, "sustained")
    assert abs((row["alarm_start"] - frame["date"].iloc[-12]).days) <= 14
    assert row["alarm_excess"] == pytest.approx(48 - 12 * 1.7, rel=0.2)


def test_a_spike_alarms_at_once_and_ends_with_it(analyse):
    frame = weekly(1, mean=1000)
    frame.loc[frame.index[-2], "deaths"] *= 2
    during = analyse(frame[:-1], baseline=FIXED).series.iloc[0]
    assert (during["alarm_kind"], during["alarm_start"]) == ("spike", frame["date"].iloc[-2])
    frame.loc[frame.index[-1], "deaths"] = 1080
    assert not analyse(frame, baseline=FIXED).series["signal"].item()


def test_a_fall_alarms_only_on_request(analyse):
    frame = raised(weekly(1, mean=1000), "2019-11", 0.8)
    assert not analyse(frame, baseline=FIXED).series["signal"].item()
    assert analyse(frame, baseline=FIXED, side="lower").series["signal"].item()


def test_a_total_is_not_drowned_by_its_strata(analyse):
    frame = raised(weekly(300, mean=3), "2019-12-23", 1.4)
    series = analyse(frame, baseline=FIXED, total_over=["series"]).series
    assert series.query("signal")["series"].tolist() == ["All"]


def test_equal_series_share_the_budget_as_benjamini_and_hochberg_do():
    p = np.random.default_rng(1).uniform(size=200) ** 4
    series = pd.DataFrame({"sid": range(200), "is_total": False})
    grid = PeriodGrid("weekly", "iso", np.array([0]))
    blocks = (slice(70), slice(70, None))
    in_blocks = pd.concat(
        [shared_evidence(series[rows], grid, p[rows, None], np.nan, np.ones((200, 1))[rows], 0.025) for rows in blocks],
        ignore_index=True,
    )
    assert sorted(in_alarm(in_blocks, 0.025)["owner"]) == np.flatnonzero(fdrcorrection(p, 0.025)[0]).tolist()


@pytest.mark.parametrize(("mean", "count"), [(0.01, 2), (0.1, 3), (0.5, 6), (1.7, 9), (1.7, 12)])
def test_the_far_tail_of_a_small_count_is_close_to_poissons_and_not_under_it(mean, count):
    expected = np.full((1, 1), mean)
    errors = Errors(np.sqrt(expected), 0 * expected, 0 * expected, np.zeros(1))
    chance = scan(np.full((1, 1), count), expected, np.ones((1, 1)), errors, [Window(1, 1.0, False)]).chance.item()
    assert 0.7 < chance / stats.poisson.sf(count - 1, mean) < 10


def test_one_key_sets_another_rate(analyse):
    frame = ordinary(30)
    strict, loose = (analyse(frame, baseline={"end": 2018}, alarm_rate=rate).limits for rate in (0.01, 0.5))
    assert strict["alarm"].sum() < loose["alarm"].sum()
    assert strict["status"].equals(loose["status"])


def test_the_backtest_finds_a_larger_rise_sooner(analyse):
    table = analyse(weekly(1, 9, mean=1000), baseline={"end": 2018}, backtest=True).tables["alarm_backtest"]
    table = table.set_index("rise")
    assert table.loc[0, "alarmed"] < 0.04
    assert table.loc[0.2, "periods_to_alarm"] <= 2 < table.loc[0.05, "periods_to_alarm"]


def test_denmarks_33_series_are_quiet_in_2019(analyse, shared):
    deaths = pd.read_csv(shared / "data/mortality/denmark_daily_age_sex_2007_2022.csv", sep=";")
    columns = {"time": "Date", "value": "Deaths", "by": ["Age", "Sex"]}
    keys = {"frequency": "weekly", "total_over": ["Age", "Sex"], "baseline": {"end": 2018}, "monitor": {"end": 2019}}
    result = analyse(deaths, columns=columns, **keys)
    assert len(result.series) == 33
    assert result.limits.query("alarm")["time"].nunique() <= 4


def test_maria_alarms_within_three_days(analyse, shared):
    deaths = pd.read_csv(shared / "data/mortality/puerto_rico_daily_age_sex.csv")
    columns = {"time": "date", "value": "deaths", "population": "population", "by": ["age", "sex"]}
    keys = {"total_over": ["age", "sex"], "baseline": {"end": "2017-08-31"}, "monitor": {"end": "2017-10-31"}}
    first = analyse(deaths, columns=columns, **keys).limits.query("alarm")["time"].min()
    assert pd.Timestamp("2017-09-20") <= first <= pd.Timestamp("2017-09-22")


@pytest.mark.parametrize("country", ["Belgium", "Spain"])
def test_spring_2020_alarms_by_the_second_week_that_is_a_fifth_high(analyse, shared, country):
    deaths = pd.read_csv(shared / "data/mortality/weekly_2015_2024.csv")
    limits = analyse(deaths, baseline={"end": 2019}, monitor={"end": "2020-06"}).limits
    rows = limits.query("series == @country and role == 'monitored'")
    first = rows.query("alarm_level == 'exceptional'")["time"].min()
    assert pd.Timestamp("2020-03") < first <= rows.query("p_score >= 20")["time"].iloc[1]


@pytest.mark.parametrize("model", ["linear", "mean", "naive", "karlinsky-kobak"])
def test_sparse_series_are_quiet_under_a_model_that_can_expect_no_deaths(analyse, model):
    frame = weekly(40, 8, mean=[0.1, 0.3, 1, 3] * 10)
    rows = analyse(frame, model=model, baseline={"years": 5, "end": 2016}).limits.query("role == 'monitored'")
    assert rows.groupby("time")["alarm"].any().mean() <= 0.05


def test_a_short_lag_still_finds_a_slow_rise_and_its_onset(analyse):
    frame = raised(weekly(1, 8, mean=1000), "2019-09", 1.12)
    row = analyse(frame, baseline={"years": 5, "lag": 4}).series.iloc[0]
    assert row["alarm_kind"] == "sustained"
    assert row["alarm_start"] < pd.Timestamp("2019-10-15")


def test_neither_a_gap_nor_unfinished_weeks_cut_an_alarm(analyse):
    frame = raised(weekly(1, mean=1000), "2019-02", 1.3)
    whole = analyse(frame[:-3], baseline=FIXED).series.iloc[0]
    ragged = raised(frame, frame["date"].iloc[-3], 0.5).drop(frame.index[-8])
    row = analyse(ragged, baseline=FIXED, provisional=3).series.iloc[0]
    assert (row["alarm_start"], row["alarm_end"]) == (whole["alarm_start"], whole["alarm_end"])
    assert whole["alarm_excess"] - row["alarm_excess"] == pytest.approx(300, abs=120)
