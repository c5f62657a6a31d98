"""Deaths due to heat, cold and influenza."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.api import families

from benchmarks.exposures import coverage
from exceedance.core.errors import InputError
from exceedance.stats.distributed_lag import curve_terms, lag_weights, whitened
from tests.runs.projects import Project
from tests.synthetic import COLUMNS, with_weather

WARM = COLUMNS | {"temperature": "temperature"}
HEATWAVE = {f"2019-07-{day}": 9 for day in range(20, 27)}


@pytest.fixture(scope="module")
def days():
    return with_weather(years=6, mean=200, added=HEATWAVE)


def first_screen(result):
    headline = result._presenter.headline
    return " ".join([headline.verdict, *headline.details])


def test_the_curves_coefficients_are_its_slopes():
    nodes = np.array([[0.0, 5, 12, 20, 30]])
    x = np.linspace(-10, 40, 501)
    slopes = np.array([-3, -1, 0, 1, 5])
    found = np.gradient(slopes @ curve_terms(x[None], nodes)[0], x)
    np.testing.assert_allclose(found, np.interp(x, nodes[0], slopes), atol=0.02)


@pytest.mark.parametrize("step", [1, 7])
def test_each_node_of_the_lags_spreads_an_effect_of_one(step):
    np.testing.assert_allclose(lag_weights((0, 1, 3, 8, 21), step).sum(1), 1)


def test_whitening_leaves_errors_independent():
    covariance = 0.4 * np.eye(200) + 0.6 * 0.9 ** np.abs(np.subtract.outer(*[np.arange(200)] * 2))
    filter_ = whitened(np.eye(200)[None], np.array([0.6]), np.array([0.9]))[0]
    late = (filter_.T @ covariance @ filter_)[100:, 100:]
    np.testing.assert_allclose(late, late[0, 0] * np.eye(100), atol=1e-9)


@pytest.mark.parametrize("frequency", ["daily", "weekly"])
def test_the_limits_of_attributable_deaths_hold(frequency):
    assert min(coverage(80, 100, frequency).values()) >= 0.88


def test_noise_explains_nothing(analyse):
    result = analyse(with_weather(20, 6, strength=0), columns=WARM | {"influenza": "influenza"})
    for cause in ("heat", "cold", "influenza"):
        assert (result.totals[f"{cause}_deaths"] == 0).mean() >= 0.9
        assert (result.totals[f"{cause}_deaths_lower"] > 0).mean() <= 0.05
    assert result.series["least_mortality_temperature"].isna().all()


@pytest.mark.parametrize("keys", [{}, {"frequency": "weekly"}, {"model": "quasi-poisson"}])
def test_an_explanation_changes_no_limit_excess_or_alarm(analyse, days, keys):
    plain, explained = analyse(days, **keys), analyse(days, columns=WARM, **keys)
    for name in ("limits", "totals", "events"):
        pd.testing.assert_frame_equal(plain.tables[name], explained.tables[name][plain.tables[name].columns])
    assert explained.limits["heat_deaths"].sum() == pytest.approx(days["true_heat"].sum(), rel=0.35)


def test_the_verdict_says_what_explains_an_event_and_what_nothing_does(analyse, days):
    hot = analyse(days, columns=WARM, as_of="2019-07-26")
    assert ", of which heat explains about" in hot.verdict
    assert "beyond anything in the baseline" in first_screen(hot)
    struck = days.assign(deaths=days["deaths"] + 100 * days["date"].between("2019-05-01", "2019-05-06"))
    assert (
        "Nothing known explains them: only the temperatures"
        in analyse(struck, columns=WARM, as_of="2019-05-06").verdict
    )


def test_an_event_whose_exposures_are_partly_unknown_is_not_called_unexplained(analyse, days):
    late = days.assign(temperature=days["temperature"].mask(days["date"] > "2019-07-23"))
    assert "the temperatures lack 3 of the" in analyse(late, columns=WARM, as_of="2019-07-26").verdict


def test_weeks_dated_on_sundays_need_a_calendar_beside_daily_temperatures(analyse, days):
    sundays = days["date"] - pd.to_timedelta((days["date"].dt.day_of_week + 1) % 7, "D")
    weeks = days.groupby(sundays)["deaths"].sum().iloc[1:-1].reset_index().assign(series="S0")
    weather = {"input": days[["date", "temperature"]], "columns": {"time": "date", "temperature": "temperature"}}
    with pytest.raises(InputError, match="dated on a Sunday"):
        analyse(weeks, exposures=weather)
    assert analyse(weeks, exposures=weather, calendar="mmwr").series["temperature_chance"].item() > 0.99


def test_a_second_file_in_fahrenheit_gives_the_same_deaths(analyse, days):
    weather = pd.DataFrame({"day": days["date"], "reading": days["temperature"] * 1.8 + 32})
    second = analyse(days, exposures={"input": weather, "columns": {"time": "day", "temperature": "reading"}})
    same = analyse(days, columns=WARM)
    np.testing.assert_allclose(second.limits["heat_deaths"], same.limits["heat_deaths"], atol=1e-6)
    best = [each.series["least_mortality_temperature"].item() for each in (same, second)]
    assert best[1] == pytest.approx(best[0] * 1.8 + 32)


def test_weekly_influenza_explains_daily_deaths(analyse, days):
    weeks = days.resample("W-SUN", on="date")["influenza"].mean().reset_index()
    exposures = {"input": weeks, "columns": {"time": "date", "influenza": "influenza"}}
    found = analyse(days, columns=WARM, exposures=exposures).limits["influenza_deaths"].sum()
    assert found == pytest.approx(days["true_influenza"].sum(), rel=0.3)


def test_a_gap_is_named_and_never_read_as_zero(analyse, days):
    is_gap = days["date"].between("2019-08-10", "2019-08-19")
    result = analyse(days.assign(temperature=days["temperature"].mask(is_gap)), columns=WARM)
    gap = result.tables["exposure_gaps"].iloc[0]
    assert (gap["start"], gap["days"]) == (pd.Timestamp("2019-08-10"), 10)
    assert result.limits["heat_deaths"].isna().tolist() == is_gap.tolist()
    assert result.limits.query("'2019-08-20' <= time < '2019-09'")["cold_deaths"].max() < 5
    assert result.totals["exposure_missing"].max() == 10
    assert "No value of “temperature” is known for 10 Aug to 19 Aug 2019" in first_screen(result)


@pytest.mark.parametrize(
    ("column", "value", "words"), [("temperature", 99.9, "no temperature of the air"), ("influenza", -1, "is negative")]
)
def test_an_impossible_value_is_named(analyse, days, column, value, words):
    with pytest.raises(InputError, match=f"line 12: .*{words}"):
        analyse(days.assign(**{column: days[column].mask(days.index == 10, value)}), columns=COLUMNS | {column: column})


def test_monthly_counts_are_refused(analyse, days):
    with pytest.raises(InputError, match="daily or weekly counts"):
        analyse(days, columns=WARM, frequency="monthly")


def test_a_forecast_gives_the_heat_deaths_ahead(analyse):
    days = with_weather(years=6, mean=200, added=dict.fromkeys(HEATWAVE, 3))
    weather = {"input": days.query("date <= '2019-07-26'"), "columns": {"time": "date", "temperature": "temperature"}}
    result = analyse(days.query("date < '2019-07-20'"), exposures=weather)
    ahead = result.limits.query("role == 'predicted'")
    truth = days.query("'2019-07-20' <= date <= '2019-07-26'")["true_heat"].sum()
    assert len(ahead) == 7
    assert ahead["heat_deaths_lower"].sum() < truth < ahead["heat_deaths_upper"].sum()
    assert "come true, heat will cause about" in first_screen(result)


def test_a_small_stratum_borrows_from_its_total(analyse, days):
    random = np.random.default_rng(1)
    small = random.binomial(days["deaths"], 0.005)
    frame = pd.concat([days.assign(series="small", deaths=small), days.assign(deaths=days["deaths"] - small)])
    alone, together = (
        analyse(frame, columns=WARM, total_over=over).limits.query("series == 'small'")["heat_deaths"].sum()
        for over in ([], ["series"])
    )
    truth = 0.005 * days["true_heat"].sum()
    assert abs(together - truth) < min(abs(alone - truth), 0.7 * truth)


def test_each_region_has_its_own_weather_and_a_total_their_mean(analyse):
    frame = with_weather(2, 5, mean=[300, 100])
    weather = frame.assign(place=frame["series"].str.lower())[["place", "date", "temperature"]]
    exposures = {"input": weather, "columns": {"time": "date", "by": "place", "temperature": "temperature"}}
    limits = analyse(frame, exposures=exposures, total_over=["series"]).limits
    seen = limits.pivot(index="time", columns="series", values="temperature")
    np.testing.assert_allclose(seen["S1"], frame.query("series == 'S1'")["temperature"])
    np.testing.assert_allclose(seen["All"], 0.75 * seen["S0"] + 0.25 * seen["S1"], atol=0.2)


def test_no_hidden_count_shows_in_its_attributable_deaths(analyse):
    frame = with_weather(2, 5, mean=[200, 2])
    limits = analyse(frame, columns=WARM, suppress=5, total_over=["series"]).limits
    assert limits["suppressed"].any()
    assert limits.query("suppressed").filter(regex="_deaths|_toll").isna().all(axis=None)


@pytest.mark.slow
def test_a_run_with_exposures_is_backtested_and_verifies(tmp_path, root):
    project = Project(tmp_path)
    project.command("init", root / "resources/synthetic_heat.csv")
    assert "of which heat explains about" in project.command("run")
    assert "Risk against temperature" in next(tmp_path.glob("results/latest/*/report.html")).read_text()
    project.command("verify", "results/latest")


def test_greeces_influenza_deaths_agree_with_a_fit_by_statsmodels(analyse, shared):
    deaths = pd.read_csv(shared / "data/mortality/greece_daily.csv", parse_dates=["date"])
    file = shared / "data/mortality/greece_influenza_weekly.csv"
    columns = {"time": "yearweek", "influenza": ["ppH1", "ppH3", "ppB"], "consultations": "ILI"}
    keys = {"exposures": {"input": file, "columns": columns}, "baseline": {"end": "2017-06-04"}, "frequency": "weekly"}
    result = analyse(deaths, columns={"time": "date", "value": "deaths", "temperature": "temperature"}, **keys)
    winters = result.tables["season_tolls"].query("start.dt.month == 10 and not ongoing")

    weeks = deaths.resample("W-SUN", on="date").agg({"deaths": "sum", "temperature": "mean"})[:-1]
    weeks = weeks.set_axis(weeks.index - pd.Timedelta(days=6)).assign(years=np.arange(len(weeks)) / 52.18)
    swabs = pd.read_csv(file)[: len(weeks)].set_axis(weeks.index)
    types = [f"{name}_{lag}" for name in ("ppH1", "ppH3", "ppB") for lag in (0, 2)]
    for name in types:
        weeks[name] = (swabs[name[:-2]] * swabs["ILI"]).shift(int(name[-1]), fill_value=0)
    weeks["before"] = weeks["temperature"].shift(1).rolling(2, min_periods=1).mean().bfill()
    season = "years + np.cos(2 * np.pi * years) + np.sin(2 * np.pi * years)"
    formula = f"deaths ~ {season} + bs(temperature, df=4) + bs(before, df=4) + {' + '.join(types)}"
    fit = smf.glm(formula, weeks, family=families.Poisson()).fit()
    due = weeks["deaths"] * -np.expm1(-weeks[types] @ fit.params[types])
    assert len(winters) == 4
    for winter in winters.to_dict("records"):
        theirs = due[winter["start"] : winter["end"]].sum()
        assert winter["influenza_deaths_lower"] < theirs < winter["influenza_deaths_upper"]
