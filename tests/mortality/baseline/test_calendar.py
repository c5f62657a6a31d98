"""Holidays, seasons, the weeks ahead, and a standard population of the user's own."""

import holidays
import numpy as np
import pandas as pd
import pytest

from exceedance import InputError
from exceedance.mortality.observations.ages import OLDEST, Standard, standard_of, standard_share
from exceedance.mortality.observations.offices import closed_days
from tests.synthetic import COLUMNS, weekly

FIXED = {"start": 2011, "end": 2018}
CLOSED = pd.DatetimeIndex(sorted(holidays.country_holidays("GB", "ENG", range(2010, 2021))))


def registrations(series, mean):
    """Each closed working day holds back an eighth of its week's deaths, most of them for one week."""
    frame = weekly(series, 9, mean, dispersion=1 + mean / 1500)
    weeks = pd.DatetimeIndex(frame["date"].unique())
    closed = (
        CLOSED[CLOSED.day_of_week < 5].to_period("W").start_time.value_counts().reindex(weeks, fill_value=0).to_numpy()
    )
    random = np.random.default_rng(2)
    deaths = frame["deaths"].to_numpy().reshape(series, -1)
    held = random.binomial(deaths, closed / 8)
    soon = random.binomial(held, 0.75)
    registered = deaths - held + np.roll(soon, 1, axis=1) + np.roll(held - soon, 2, axis=1)
    return frame.assign(deaths=registered.ravel()), weeks[closed > 0]


@pytest.mark.parametrize("mean", [500, 10_000])
def test_holiday_weeks_and_those_after_them_are_covered(analyse, mean):
    frame, weeks = registrations(200, mean)
    rows = analyse(frame, baseline=FIXED, holidays="GB-ENG").limits.query("role == 'monitored'")
    for which in (weeks, weeks + pd.Timedelta(days=7)):
        assert 0.93 <= (rows["status"][rows["time"].isin(which)] == "within").mean() <= 0.97


def test_without_the_key_holiday_weeks_are_below_and_dates_do_as_well_as_a_place(analyse):
    frame, weeks = registrations(5, 10_000)
    plain = analyse(frame, baseline=FIXED).limits.query("role == 'monitored'")
    assert (plain["status"][plain["time"].isin(weeks)] == "below").mean() > 0.4
    by_place, by_dates = (
        analyse(frame, baseline=FIXED, holidays=each).limits for each in ("gb-eng", list(CLOSED.date))
    )
    np.testing.assert_allclose(by_place["upper"], by_dates["upper"], rtol=1e-3)
    with pytest.raises(InputError, match="one of these: GB-ENG"):
        analyse(frame, holidays="GB-XYZ")
    with pytest.raises(InputError, match="no date in 2019"):
        analyse(frame, baseline=FIXED, holidays=list(CLOSED[CLOSED.year < 2019].date))


@pytest.mark.parametrize(("place", "sunday_off"), [("IL", "2019-06-09"), ("EG", "2019-10-06"), ("SA", "2019-08-11")])
def test_the_weekend_is_the_countrys_own(place, sunday_off):
    closed = closed_days((place,), 2019, 2019)
    assert set(pd.DatetimeIndex(closed.weekends).day_name()) == {"Friday", "Saturday"}
    assert np.datetime64(sunday_off) in closed.holidays


def test_holidays_are_the_days_on_which_offices_close(analyse):
    assert {"2019-06-21", "2019-12-24"} <= set(closed_days(("SE",), 2019, 2019).holidays.astype(str))
    with pytest.raises(InputError, match=r"each of its nations.*GB-ENG"):
        analyse(weekly(1), holidays="GB")
    assert analyse(weekly(1), holidays="de-augsburg").limits["holiday_factor"].nunique() > 1


def test_the_european_standard_shares_its_oldest_band_with_centenarians():
    shares = [standard_share(ages, standard_of("european")) for ages in ((95, 99), (100, OLDEST))]
    assert shares == pytest.approx([0.002 * 2 / 3, 0.002 / 3])


@pytest.mark.parametrize("keys", [{}, {"model": "quasi-poisson"}, {"holidays": "DK"}])
def test_a_total_of_small_counts_has_whole_limits(analyse, keys):
    limits = analyse(weekly(3, mean=1.5), total_over="series", **keys).limits.query("series == 'All'")
    assert (limits[["lower", "upper"]] % 1 == 0).all(axis=None)


@pytest.mark.parametrize("individuals", [False, True])
def test_a_part_week_at_the_end_is_accounted_for(analyse, individuals):
    days = pd.date_range("2015-01-05", "2019-12-26")
    frame = pd.DataFrame({"date": days.repeat(3)}) if individuals else pd.DataFrame({"date": days, "deaths": 3})
    columns = {"time": "date"} if individuals else {"time": "date", "value": "deaths"}
    result = analyse(frame, columns=columns, individuals=individuals, frequency="weekly")
    left_out = 4 * len(frame) // len(days)
    assert result.dropped["rows"].sum() == left_out
    assert result.dropped["reason"].str.contains("only in part").all()
    assert result.tables["inputs"][["used", "dropped"]].to_numpy().tolist() == [[len(frame) - left_out, left_out]]


@pytest.mark.parametrize("model", ["calibrated", "linear", "quasi-poisson", "mean", "farrington", "euromomo"])
def test_the_weeks_ahead_have_the_limits_that_they_will_have_and_change_nothing_else(analyse, model):
    frame = weekly(2, 9)
    so_far = frame[frame["date"] < "2019-10"]
    keys = {"baseline": FIXED, "model": model}
    result = analyse(so_far, monitor={"end": 2019}, **keys)
    ahead = result.limits.query("role == 'predicted'")
    assert len(ahead) == 2 * 12
    assert (ahead["status"] == "not_assessed").all()
    np.testing.assert_allclose(ahead["upper"], analyse(frame, **keys).limits["upper"][ahead.index], rtol=1e-6)
    same = ["verdict", "latest", "stopped", "excess", "alarm_p"]
    pd.testing.assert_frame_equal(result.series[same], analyse(so_far, **keys).series[same])


def test_a_season_rolls_forward_by_itself(analyse):
    frame = weekly(1, 9)
    keys = {"baseline": {"end": 2016}}
    totals = analyse(frame, seasons={"start": "W40", "end": "W20"}, **keys).totals.query("window == 'season'")
    assert totals["periods"].tolist() == [20, 33, 33, 13]
    given = analyse(frame, totals=[{"start": "2018-W40", "end": "2019-W20"}], **keys).totals
    figures = ["observed", "excess", "excess_lower"]
    np.testing.assert_allclose(totals[figures].iloc[2], given[figures].iloc[0])


def test_a_standard_of_ones_own_weighs_the_age_groups(analyse, tmp_path):
    frame = weekly(2, mean=[20, 400]).replace({"S0": "0-64", "S1": "65+"}).assign(people=1e5)
    keys = {"columns": COLUMNS | {"population": "people"}, "standardise": {"age": "series", "to": tmp_path / "own.csv"}}
    (tmp_path / "own.csv").write_text("Age;Share\n0-14;20\n15-64;70\n65+;10\n")
    rates = analyse(frame, **keys).limits.pivot(index="time", columns="series", values="observed_rate")
    np.testing.assert_allclose(rates["Age-standardised"], 0.9 * rates["0-64"] + 0.1 * rates["65+"])
    (tmp_path / "own.csv").write_text("Age,People\n0-14,20\n20-64,70\n65+,10\n")
    with pytest.raises(InputError, match=r"line 3.*does not start where"):
        analyse(frame, **keys)
    for text, fault in {"Age,n\n0-64,9\n65-84,1\n": "lacks some ages", "Age,n,year\n0+,9,2000\n": "3 columns"}.items():
        (tmp_path / "own.csv").write_text(text)
        with pytest.raises(InputError, match=fault):
            analyse(frame, **keys)


def test_groups_that_split_a_standards_oldest_band_share_it():
    standard = Standard((0, 85), (90, 10))
    shares = [standard_share(span, standard) for span in ((0, 84), (85, 89), (90, OLDEST))]
    assert shares == pytest.approx([0.9, 0.1 * 2 / 3, 0.1 / 3])
