"""What a weekly bulletin meets: a pandemic in its baseline, provisional weeks, and counts that are nearly all zero."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import delay
from exceedance.config.mortality_models import MODELS
from exceedance.mortality.observations.ages import age_span
from tests.synthetic import weekly

BY_CALENDAR = "left out by the calendar: the COVID-19 pandemic"
WEEKLY = [name for name, model in MODELS.items() if "weekly" in model.frequencies]
YEARS = {"year": "year", "value": "deaths"}
ROLLING = {"lag": "1 year"}


@pytest.fixture(scope="module")
def countries(shared):
    return pd.read_csv(shared / "data/mortality/weekly_2015_2024.csv", parse_dates=["date"])


def with_pandemic(frame, factor=1.3):
    return frame.assign(
        deaths=(frame["deaths"] * np.where(frame["date"].between("2020-03", "2022-12"), factor, 1)).round()
    )


def test_a_new_week_barely_moves_germanys_past(analyse, countries):
    germany = countries.query("series == 'Germany'")
    excess = [analyse(germany, baseline=ROLLING, as_of=f"2022-W{week}").series["excess"][0] for week in (41, 46, 47)]
    assert np.ptp(excess) < 15_000


def test_new_zealand_keeps_a_baseline(analyse, countries):
    frame = countries.query("series == 'New Zealand'")
    for week in range(24, 37, 3):
        assert analyse(frame, baseline=ROLLING, as_of=f"2023-W{week}").series["n"][0] > 250


@pytest.mark.parametrize("model", ["auto", "linear", "quasi-poisson"])
def test_the_pandemic_is_left_out_of_yearly_counts(analyse, model):
    trend = np.linspace(560_000, 600_000, 20) * np.random.default_rng(1).normal(1, 0.01, 20)
    frame = pd.DataFrame({"year": range(2000, 2024), "deaths": [*trend.round(), 654_000, 644_000, 659_000, 623_600]})
    result = analyse(frame, columns=YEARS, model=model)
    assert result.limits["note"].tolist()[20:23] == [BY_CALENDAR] * 3
    assert result.series["verdict"][0] != "below"


def test_a_calm_series_is_not_told_that_it_had_a_shock(analyse):
    frame = weekly(100, 10, 1000, last=2023)
    noise = np.random.default_rng(1).normal(0, 0.035, (100, len(frame) // 100))
    for week in range(1, noise.shape[1]):
        noise[:, week] = 0.75 * noise[:, week - 1] + 0.66 * noise[:, week]
    spans = analyse(frame.assign(deaths=(frame["deaths"] * np.exp(noise.ravel())).round())).tables["exclusions"]
    assert (spans["reason"] == BY_CALENDAR).sum() == 100
    assert spans.query("reason != @BY_CALENDAR")["series"].nunique() <= 5


@pytest.mark.parametrize("model", WEEKLY)
def test_every_model_leaves_out_a_known_shock_unless_it_is_kept(analyse, model):
    frame = weekly(1, 9, 1000, last=2023)
    clean, struck = (analyse(each, model=model, monitor={"start": 2023}) for each in (frame, with_pandemic(frame)))
    assert struck.totals["expected"][0] == pytest.approx(clean.totals["expected"][0], rel=0.002)
    for baseline in ({"keep": [{"start": 2020, "end": 2022}]}, {"start": 2018, "end": 2022, "shocks": []}):
        kept = analyse(with_pandemic(frame), model=model, monitor={"start": 2023}, baseline=baseline)
        assert kept.totals["expected"][0] > 1.1 * clean.totals["expected"][0]


def test_a_shock_never_leaves_a_series_without_a_baseline(analyse):
    series = analyse(weekly(1, 4, last=2023)).series.iloc[0]
    assert series["verdict"] != "not_assessed"
    assert "known shock" in series["remark"]


def test_the_first_weeks_after_a_gap_do_not_swing_the_trend(analyse):
    frame = weekly(1, 10, 5000, last=2024).astype({"deaths": float})
    frame.loc[frame["date"].between("2023-01", "2023-01-20"), "deaths"] *= 1.12
    before, after = (
        analyse(frame, baseline={"end": end}, monitor={"start": 2024}).totals["expected"][0]
        for end in (2022, "2023-W03")
    )
    assert after == pytest.approx(before, rel=0.005)


def test_euromomo_and_farrington_are_not_lifted_by_the_pandemic(analyse, shared, countries):
    world = pd.read_csv(shared / "data/mortality/world_mortality.csv").query("country_name == 'United Kingdom'")
    columns = {"year": "year", "week": "time", "value": "deaths"}
    rows = analyse(world, columns=columns, model="euromomo").limits.query("role == 'monitored'")
    kept = analyse(world, columns=columns, model="euromomo", baseline={"shocks": []}).limits.query(
        "role == 'monitored'"
    )
    assert rows["expected"].iloc[-1] < 0.95 * kept["expected"].iloc[-1]
    states = analyse(
        countries.query("series == 'United States'"), model="farrington", monitor={"start": 2023, "end": 2023}
    )
    assert 0 < states.series["excess"][0] < 300_000


def test_ages_come_from_a_role(analyse):
    frame = weekly(1, 7, 50, amplitude=0.3)

    def upper(key, **role):
        columns = {"time": "date", "value": "deaths", "by": [key], **role}
        return analyse(frame.assign(**{key: "3"}), columns=columns, model="euromomo").limits["upper"]

    assert upper("town").equals(upper("village"))
    assert upper("village", age="village").equals(upper("Age group"))
    assert not upper("town").equals(upper("age"))


def test_the_backtest_replays_the_model_in_use(analyse):
    def score(**keys):
        table = analyse(weekly(3, 9, 500), model="quasi-poisson", backtest=True, **keys).tables["backtest"]
        return table.query("model == 'quasi-poisson' and season == 'all year'")["interval_score"].item()

    assert score(season=False) > 1.5 * score()


def test_an_uncorrected_provisional_week_is_in_no_total_and_can_only_be_above(analyse):
    frame = weekly(1, mean=500)
    frame.loc[frame.index[-3:], "deaths"] = [900, 200, 50]
    result = analyse(frame, provisional=3, baseline={"end": 2018})
    complete = analyse(frame[:-3], baseline={"end": 2018})
    assert result.limits["status"].tolist()[-3:] == ["above", "not_assessed", "not_assessed"]
    assert result.series["signal"][0]
    assert result.series["excess"][0] == pytest.approx(complete.series["excess"][0])
    assert result.totals[["observed", "periods"]].equals(complete.totals[["observed", "periods"]])


def test_a_corrected_count_cannot_fall_far_below_what_is_reported(analyse, shared):
    releases = pd.read_csv(shared / "data/mortality/us_state_reporting_vintages_2020.csv")
    keys = {"columns": delay.COLUMNS, "calendar": "mmwr", "baseline": {"end": "2020-02"}}
    for release in sorted(releases["report_date"].unique())[2::5]:
        rows = analyse(releases.query("state == 'New Jersey'"), as_of=release, **keys).limits
        assert not (rows["observed_lower"] < 0.9 * rows["reported"]).any()


def test_a_total_has_about_the_same_limits_at_any_frequency(analyse):
    days = pd.date_range("2010-01-04", "2019-12-29")
    counts = np.random.default_rng(1).poisson(0.1, (20, len(days)))
    frame = pd.DataFrame(
        {"series": np.repeat(np.arange(20), len(days)), "date": np.tile(days, 20), "deaths": counts.ravel()}
    )
    widths = []
    for frequency in ("daily", "weekly", "monthly"):
        totals = analyse(frame, frequency=frequency, baseline={"end": "2018-12"}, totals=[{"start": "2019-01"}]).totals
        widths.append((totals["upper"] - totals["lower"]) / np.sqrt(totals["expected"]))
    assert np.all(np.ptp(widths, axis=0) < 0.15 * np.min(widths, axis=0)), np.round(widths, 1)


@pytest.mark.parametrize("model", WEEKLY)
def test_deaths_after_a_baseline_of_zeros_can_signal(analyse, model):
    frame = weekly(1, 11).assign(deaths=0)
    quiet = analyse(frame, model=model)
    frame.loc[frame.index[-1], "deaths"] = 6
    assert analyse(frame, model=model).series["signal"][0]
    assert not quiet.series["signal"][0]


@pytest.mark.parametrize(
    "label", ["0-64 (years)", "0 to <65", "64 and younger", "[0,65)", "under 65", "<=64", "0 to under 65", "Y_LT65"]
)
def test_ways_to_write_the_ages_under_65(label):
    assert age_span(label) == (0, 64)


def test_a_long_run_of_provisional_flags_does_not_empty_the_totals(analyse):
    frame = weekly(1, mean=500)
    frame = frame.assign(
        deaths=np.where(frame["date"].between("2019-03", "2019-05"), 900, frame["deaths"]), p=frame["date"] > "2019"
    )
    result = analyse(
        frame,
        columns={"time": "date", "value": "deaths", "provisional": "p"},
        baseline={"end": 2018},
    )
    assert result.totals[["periods", "status"]].iloc[0].tolist() == [39, "above"]
    assert not result.tables["episodes"].query("periods > 4")["ongoing"].any()


def test_the_search_leaves_a_short_baseline_enough(analyse, countries):
    frame = countries.query("date >= '2019'")
    for week in (1, 20, 40):
        assert (analyse(frame, as_of=f"2024-W{week}").series["reason"] == "").all()


@pytest.mark.parametrize("since", ["2019", "2021"])
def test_a_level_that_changed_before_or_in_the_pandemic_is_taken_up(analyse, since):
    frame = weekly(1, 16, 1000, last=2025)
    plain = analyse(frame).totals["expected"][0]
    moved = analyse(frame.assign(deaths=frame["deaths"] * np.where(frame["date"] > since, 1.3, 1))).totals["expected"][
        0
    ]
    assert moved == pytest.approx(1.3 * plain, rel=0.03)
