"""Trends that turn, and series that drift from their model."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import calibration
from tests.synthetic import weekly

COUNTS = {"time": "date", "value": "count"}
YEARS = {"year": "year", "value": "deaths"}


@pytest.fixture(scope="module")
def causes(shared):
    return pd.read_csv(shared / "data/mortality/causes_panel.csv.gz", parse_dates=["date"])


def codes(result):
    return result.tables["cautions"]["code"].tolist()


def times(frame, since, factor):
    return frame.assign(deaths=(frame["deaths"] * np.where(frame["date"] >= since, factor, 1)).round())


def test_salmonella_that_halves_is_followed_and_a_doubling_is_seen(analyse, causes):
    frame = causes.query("series == 'Germany, Salmonella' and date < '2011'")
    result = analyse(frame, columns=COUNTS)
    assert 20_000 < result.limits.query("role == 'monitored'")["expected"].sum() < 28_000
    assert not (result.tables["exclusions"]["start"].dt.year == 2009).any()
    assert not result.series["signal"][0]
    doubled = frame.assign(count=frame["count"] * np.where(frame["date"].between("2010-11-29", "2010-12-20"), 2, 1))
    assert analyse(doubled[doubled["date"] <= "2010-12-20"], columns=COUNTS).series["signal"][0]


def test_opioid_deaths_that_have_settled_at_a_new_level_raise_no_alarm(analyse, causes):
    frame = causes.query("series == 'Cook County, opioids' and date < '2018-12-31'")
    rows = analyse(frame, columns=COUNTS).limits.query("role == 'monitored'")
    assert rows["expected"].sum() == pytest.approx(1050, rel=0.11)
    assert not rows["alarm"].any()


def test_yearly_limits_are_as_wide_as_the_trend_is_unsure(analyse):
    deaths = (100 * np.cumprod([1, 1.5, 2, 1.8, 1.5, 1.1, 1.1, 1.55])).round()
    frame = pd.DataFrame({"year": range(2010, 2018), "deaths": deaths})
    for last in (2014, 2015, 2016, 2017):
        assert analyse(frame[frame["year"] <= last], columns=YEARS).series["state"][0] == "within"


@pytest.mark.parametrize("years_seen", [2, 4])
def test_a_fall_that_turns_into_a_rise_is_no_shock(analyse, years_seen):
    frame = weekly(20, 10, 1000)
    since_turn = (frame["date"] - pd.Timestamp(2019 - years_seen, 1, 1)).dt.days / 365.25
    factor = np.exp(np.maximum(0.05 * since_turn, -0.03 * since_turn))
    result = analyse(frame.assign(deaths=(frame["deaths"] * factor).round()))
    assert result.tables["exclusions"].empty
    assert (result.limits.query("role == 'monitored'")["status"] == "within").mean() > 0.9
    assert abs(result.series["p_score"].mean()) < 10 / years_seen


def test_a_disease_that_comes_in_epidemics_keeps_its_baseline(analyse):
    random = np.random.default_rng(1)
    frame = weekly(20, 11)
    week = (np.arange(len(frame)) % (len(frame) // 20)).reshape(20, -1, 1)
    peaks = 52.18 * np.arange(11) + random.normal(8, 2.5, (20, 1, 11))
    heights = random.lognormal(4.5, 0.7, (20, 1, 11))
    mean = 0.1 + (heights * np.exp(-0.5 * ((week - peaks) / 3) ** 2)).sum(2)
    result = analyse(frame.assign(deaths=random.poisson(mean).ravel()))
    assert result.series["n"].median() > 8 * 52
    share = result.limits.query("role == 'monitored'").groupby("series")["expected"].sum() / (mean.sum(1).mean() / 11)
    assert share.max() < 3
    # The largest epidemics are set aside as shocks.
    assert share.median() > 1 / 3


def test_a_strong_season_that_is_regular_has_no_wider_a_range_at_its_peak(analyse):
    frame = weekly(10, 9, 1000, amplitude=0.5)
    noise = np.random.default_rng(1).lognormal(0, 0.12, len(frame))
    rows = analyse(frame.assign(deaths=(frame["deaths"] * noise).round())).limits.query("role == 'monitored'")
    width = ((rows["upper"] - rows["lower"]) / rows["expected"]).groupby(rows["time"].dt.month).mean()
    assert width[1] < 1.25 * width[7]


@pytest.mark.parametrize("years", [2, 4])
def test_totals_of_several_years_hold(analyse, shared, years):
    frame = pd.read_csv(shared / "data/mortality/weekly_temperature.csv", parse_dates=["date"])
    keys = [{"baseline": {"end": end}, "monitor": {"end": end + years}} for end in range(2005, 2020 - years)]
    totals = pd.concat([analyse(frame, **each).totals for each in keys])
    totals = totals[(totals["window"] == "whole") & (totals["periods"] > 50 * years)]
    assert 0.93 <= calibration.within(totals.dropna(subset="upper")) <= 0.98


@pytest.mark.parametrize(("factor", "signal"), [(0.8, False), (1.25, True)])
def test_a_drift_either_way_withholds_the_all_clear(analyse, factor, signal):
    result = analyse(times(weekly(1, 9, 1000), "2019-03", factor))
    assert codes(result) == ["drift"]
    assert result.series["drift"][0] == pytest.approx(100 * (factor - 1), abs=2)
    assert result.series["signal"][0] == signal
    assert "the model for half a year" in result._repr_html_()


def test_neither_ordinary_series_nor_a_spike_have_drifted(analyse):
    frame = weekly(300, 9, 10 ** np.linspace(-1, 3, 300))
    assert not codes(analyse(frame))
    assert not codes(analyse(times(weekly(1, 9, 1000), "2019-11-15", 3)))


def test_an_excess_is_the_answer_of_a_study_and_no_drift(analyse):
    frame = times(weekly(1, 9, 1000), "2019-03", 1.25)
    assert not codes(analyse(frame, baseline={"end": 2018}, totals=[{"start": 2019}]))
