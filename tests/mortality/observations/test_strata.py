import numpy as np
import pandas as pd
import pytest

from exceedance import InputError
from exceedance.mortality.observations.ages import age_span
from tests.synthetic import COLUMNS, weekly

AGES = {"S0": "0-64", "S1": "65-84", "S2": "85+"}
BY_AGE = COLUMNS | {"by": ["age"]}


def by_age(mean=(20, 100, 200)):
    frame = weekly(3, mean=mean)
    return frame.assign(age=frame.pop("series").map(AGES))


def daily(days=2200, mean=8):
    dates = pd.date_range("2014-01-01", periods=days)
    return pd.DataFrame({"series": "A", "date": dates, "deaths": np.random.default_rng(1).poisson(mean, days)})


def test_totals_add_up_and_allow_for_strata_that_move_together(analyse):
    frame = weekly(8, mean=300)
    shared_weeks = np.random.default_rng(1).lognormal(0, 0.1, len(frame) // 8)
    frame["deaths"] = (frame["deaths"] * np.tile(shared_weeks, 8)).round()
    rows = analyse(frame, total_over="series").limits.query("role == 'monitored'")
    total, parts = rows[rows["series"] == "All"].set_index("time"), rows[rows["series"] != "All"]
    np.testing.assert_allclose(total[["observed", "expected"]], parts.groupby("time")[["observed", "expected"]].sum())
    if_independent = np.sqrt(((parts["upper"] - parts["lower"]) ** 2).groupby(parts["time"]).sum())
    assert ((total["upper"] - total["lower"]) > 1.8 * if_independent).all()
    assert ((total["z"] > 1.96) == (total["status"] == "above")).all()


def test_a_total_with_a_missing_part_is_missing(analyse):
    rows = analyse(by_age()[:-1], columns=BY_AGE, total_over="age").limits.query("age == 'All'")
    assert rows["observed"].isna().tolist()[-2:] == [False, True]


@pytest.mark.parametrize("label", ["Total", "b", "0-84"])
def test_a_total_is_never_summed_with_its_parts(analyse, label):
    frame = by_age()
    frame = pd.concat([frame, frame.groupby("date", as_index=False)["deaths"].sum().assign(age=label)])
    with pytest.raises(InputError, match="count them twice"):
        analyse(frame, columns=BY_AGE, total_over="age")


def test_an_age_standardised_rate(analyse):
    frame = by_age()
    frame["people"] = frame["age"].map({"0-64": 4e6, "65-84": 9e5, "85+": 1e5})
    rows = analyse(frame, columns=BY_AGE | {"population": "people"}, standardise={"age": "age"}).limits
    last = rows[rows["time"] == rows["time"].max()].set_index("age")[["observed_rate", "expected_rate"]]
    np.testing.assert_allclose(last.loc["Age-standardised"], [0.805, 0.17, 0.025] @ last.loc[list(AGES.values())])


@pytest.mark.parametrize(
    ("label", "span"),
    [
        ("7", (7, 7)),
        ("65–74 years", (65, 74)),
        ("85+", (85, 130)),
        ("Under 1", (0, 0)),
        ("[15,45)", (15, 44)),
        ("Y_GE90", (90, 130)),
        ("Age 5", (5, 5)),
        ("unknown", None),
    ],
)
def test_age_labels(label, span):
    assert age_span(label) == span


def test_a_population_file_is_summed_to_the_age_groups_and_interpolated(analyse, tmp_path):
    people = pd.DataFrame(
        [(year, age, 1000 + 100 * (year - 2014)) for year in range(2014, 2020) for age in range(100)],
        columns=["Year", "Age", "N"],
    )
    people.to_csv(tmp_path / "people.csv", index=False)
    population = {"input": tmp_path / "people.csv", "columns": {"year": "Year", "value": "N", "by": "Age"}}
    rows = analyse(by_age(), columns=BY_AGE, population=population).limits.set_index(["age", "time"])["population"]
    assert rows["65-84", "2016-06-27"] == pytest.approx(20 * 1250, rel=1e-3)
    assert rows["85+", "2019-07-01"] == pytest.approx(15 * 1550, rel=1e-2)
    people[people["Age"] != 70].to_csv(tmp_path / "people.csv", index=False)
    with pytest.raises(InputError, match='add up to the group "65-84"'):
        analyse(by_age(), columns=BY_AGE, population=population)


@pytest.mark.parametrize(("frequency", "rule"), [("weekly", "W"), ("monthly", "MS")])
def test_days_roll_up_without_the_incomplete_ends(analyse, frequency, rule):
    sums = daily().resample(rule, on="date")["deaths"].sum()
    assert (
        analyse(daily(), frequency=frequency).limits["observed"].tolist() == sums.tolist()[frequency == "weekly" : -1]
    )


def test_a_list_of_deaths_gives_the_counts_and_shows_no_row(analyse):
    counts = daily(mean=3)
    people = counts.loc[counts.index.repeat(counts["deaths"]), ["series", "date"]].assign(name="private").astype(str)
    keys = {"columns": {"time": "date", "by": "series"}, "individuals": True}
    pd.testing.assert_frame_equal(analyse(people, **keys).limits, analyse(counts, frequency="weekly").limits)
    people.iloc[5, 1] = "1931-13-45"
    with pytest.raises(InputError, match="line 7") as caught:
        analyse(people, **keys)
    assert "1931" not in str(caught.value)


def test_an_absent_row_is_a_gap_unless_it_is_said_to_be_zero(analyse):
    frame = weekly(2, mean=1)
    sparse = frame[(frame["deaths"] > 0) | (frame["series"] == "S1")]
    assert analyse(sparse).limits["observed"].isna().sum() > 50
    pd.testing.assert_frame_equal(analyse(sparse, absent="zero").limits, analyse(frame).limits)


def test_provisional_weeks_are_no_deficit_and_hide_no_signal(analyse):
    frame = weekly(1, mean=500)
    frame.loc[frame.index[-3:], "deaths"] = [900, 200, 50]
    result = analyse(frame, provisional=2)
    assert result.limits["status"].tolist()[-3:] == ["above", "not_assessed", "not_assessed"]
    assert result.series["signal"][0]


def test_registrations_are_corrected_for_delay_and_the_doubt_widens_the_limits(analyse):
    frame, shares = weekly(60, 4, 400), [0.4, 0.35, 0.15, 0.1]
    parts = np.random.default_rng(1).multinomial(frame["deaths"], shares)
    late = [
        frame.assign(deaths=parts[:, weeks], registered=frame["date"] + pd.Timedelta(days=7 * weeks + 6))
        for weeks in range(4)
    ]
    rows = analyse(pd.concat(late), columns=COLUMNS | {"registered": "registered"}, as_of="2019-W52").limits
    complete, open_weeks = analyse(frame).limits, rows["provisional"]
    assert open_weeks.sum() == 60 * 3
    assert (rows["observed"] / complete["observed"])[open_weeks].mean() == pytest.approx(1, abs=0.015)
    assert complete["observed"].between(rows["observed_lower"], rows["observed_upper"])[open_weeks].mean() > 0.93
    assert (rows["upper"] > complete["upper"])[open_weeks].all()
