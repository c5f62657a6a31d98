import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from benchmarks import calibration
from exceedance import InputError
from exceedance.config.mortality_models import MODELS
from tests.synthetic import weekly

LIMITS = ["expected", "lower", "upper"]
WEEKLY = [name for name, model in MODELS.items() if "weekly" in model.frequencies]


def raised(frame, start, end, factor):
    return frame.assign(
        deaths=np.where(frame["date"].between(start, end), frame["deaths"] * factor, frame["deaths"]).round()
    )


def test_the_default_model_meets_its_targets_on_real_data(shared):
    words = [sys.executable, shared / "tools/calibration.py", shared / "data/mortality/calibration_panel.csv"]
    assert "every target met" in subprocess.run(words, capture_output=True, text=True).stdout


@pytest.mark.parametrize("keys", [{"monthly": True}, {"ahead": 3}, {"history": 3}])
def test_it_holds_for_months_far_ahead_and_from_three_years(shared, keys):
    panel = pd.read_csv(shared / "data/mortality/calibration_panel.csv", keep_default_na=False)
    assert min(map(calibration.within, calibration.predicted(panel, **keys))) >= 0.9


def test_the_season_is_learnt_and_limits_widen_with_the_years(analyse):
    rows = analyse(weekly(1, 9, 1000, amplitude=-0.2), baseline={"end": 2015}).limits.query("role == 'monitored'")
    assert rows.loc[rows["expected"].idxmax(), "time"].month in (6, 7)
    assert (rows["upper"] / rows["lower"]).groupby(rows["time"].dt.isocalendar().year).mean().is_monotonic_increasing


@pytest.mark.parametrize(
    ("start", "end", "factor"),
    [
        ("2018-09-20", "2018-12-01", 1.4),
        ("2018-01-10", "2018-03-10", 1.6),
        ("2014-03-15", "2014-05-15", 3),
        ("2016-03", "2018-03", 1.2),
    ],
)
def test_a_planted_shock_is_left_out_and_shown(analyse, start, end, factor):
    frame = weekly(20, 9, 1000)
    clean, shocked = analyse(frame), analyse(raised(frame, start, end, factor))
    assert np.abs(shocked.totals["expected"] / clean.totals["expected"] - 1).max() < 0.015
    assert clean.tables["exclusions"].empty
    spans = shocked.tables["exclusions"]
    assert spans["series"].nunique() == 20
    assert spans["reason"].str.startswith("a shock").all()


def test_the_user_can_overrule_a_shock_and_a_given_window_is_used_as_it_is(analyse):
    frame = raised(weekly(1, 9, 1000), "2016-03", "2016-06", 2)
    for baseline in ({"keep": [{"start": 2016, "end": 2016}]}, {"start": 2011, "end": 2018}):
        assert analyse(frame, baseline=baseline).tables["exclusions"].empty


def test_a_baseline_starts_after_a_lasting_change_of_level(analyse):
    series = analyse(raised(weekly(1, 10, 1000), "2000", "2014", 0.7), model="quasi-poisson").series
    assert pd.Timestamp("2013-12-01") < series["baseline_start"][0] < pd.Timestamp("2014-05-01")
    assert "change of level" in series["why"][0]


def test_a_new_level_with_too_few_years_keeps_the_old_ones(analyse):
    series = analyse(raised(weekly(1, 10, 1000), "2017-07", "2020", 0.7)).series
    assert series["n"][0] > 4 * 52


def test_yearly_series_get_the_same_care(analyse, root):
    result = analyse(
        pd.read_csv(root / "resources/norway_annual.csv"),
        columns={"year": "year", "value": "deaths", "population": "population"},
    )
    assert result.tables["exclusions"]["end"].dt.year.tolist() == [2022]
    assert result.series["verdict"][0] == "above"
    assert result.tables["windows"]["outcome"].tolist().count("chosen") == 1


@pytest.mark.parametrize("model", [name for name in WEEKLY if name != "farrington"])
def test_monitored_values_change_no_limit(analyse, model):
    frame = weekly(3, 8)
    one, other = (
        analyse(each, model=model, baseline={"end": 2018}) for each in (frame, raised(frame, "2018-12-31", "2020", 5))
    )
    pd.testing.assert_frame_equal(one.limits[LIMITS], other.limits[LIMITS])
    pd.testing.assert_frame_equal(one.totals[LIMITS], other.totals[LIMITS])


@pytest.mark.parametrize("model", WEEKLY)
def test_a_series_depends_on_no_other_and_not_on_row_order(analyse, model):
    random = np.random.default_rng(1)
    frame = raised(weekly(4, 12, [3, 40, 500, 9000], 2), "2016-03", "2016-06", 2)
    frame = frame[
        (random.random(len(frame)) > 0.03) & ((frame["series"] != "S2") | frame["date"].between("2012-05", "2019-07"))
    ]
    keys = {"model": model, "method": list(MODELS[model].methods), "draws": 200}
    together, alone = (
        analyse(frame.sample(frac=1, random_state=1), **keys),
        analyse(frame[frame["series"] == "S2"], **keys),
    )
    for name in ("limits", "totals"):
        np.testing.assert_allclose(
            together.tables[name].query("series == 'S2'")[LIMITS], alone.tables[name][LIMITS], rtol=1e-7
        )


def test_as_of_is_the_run_that_the_data_up_to_then_gives(analyse):
    frame, keys = weekly(2, 9), {"baseline": {"years": 5, "lag": "26 weeks"}}
    replayed, then = analyse(frame, as_of="2018-W20", **keys), analyse(frame[frame["date"] <= "2018-05-14"], **keys)
    pd.testing.assert_frame_equal(replayed.limits, then.limits)
    assert replayed.series[["baseline_start", "assessed"]].to_numpy().tolist() == [[pd.Timestamp("2012-11-19"), 26]] * 2


def test_a_total_with_gaps_compares_like_with_like(analyse):
    frame = weekly(1)
    result = analyse(frame.drop(frame.index[-10:-5]), baseline={"end": 2018})
    rows, total = result.limits.query("role == 'monitored'").dropna(subset="observed"), result.totals.iloc[0]
    assert (total["periods"], total["missing"]) == (47, 5)
    assert total["expected"] == pytest.approx(rows["expected"].sum())


def test_a_run_of_exceedances_is_one_episode_and_leads_the_ranks(analyse):
    frame = weekly(40, mean=400)
    frame = pd.concat([frame[frame["series"] != "S7"], raised(frame[frame["series"] == "S7"], "2019-11-20", "2020", 2)])
    result = analyse(frame)
    assert result.tables["episodes"].query("series == 'S7' and ongoing")["periods"].tolist() == [5]
    assert result.series.query("q_value < 0.05")[["series", "rank"]].to_numpy().tolist() == [["S7", 1]]
    assert result.tables["chance"]["expected_by_chance"][0] == pytest.approx(1)


def test_the_backtest_scores_every_model_and_other_baselines(analyse):
    tables = analyse(weekly(10, 9, 200), backtest=True).tables
    scores = tables["backtest"].query("season == 'all year'").set_index("model")
    assert set(scores.index) == set(WEEKLY)
    assert 0.93 < scores["coverage"]["quasi-poisson"] < 0.97
    # Poisson counts of 200 need about 2.8 standard deviations.
    assert scores["detectable"]["quasi-poisson"] == pytest.approx(2.8 / np.sqrt(200), rel=0.12)
    assert scores["interval_score"]["naive"] > 1.3 * scores["interval_score"]["quasi-poisson"]
    assert tables["sensitivity"].groupby("series")["excess"].nunique().min() > 5


@pytest.mark.parametrize("model", WEEKLY)
def test_series_that_cannot_be_judged_say_why(analyse, model):
    frame = weekly(4, 7)
    frame.loc[frame["series"] == "S1", "deaths"] = 0
    frame["deaths"] = frame["deaths"].mask(frame["series"] == "S2")
    series = analyse(
        frame[(frame["series"] != "S3") | (frame["date"] > "2018-10")],
        model=model,
        baseline={"end": 2018},
        backtest=True,
    ).series
    assert (series["verdict"] == "not_assessed").tolist() == [False, False, True, True]
    assert ((series["reason"] != "") == (series["verdict"] == "not_assessed")).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"baseline": {"end": 1990}}, "baseline is empty"),
        ({"model": "drift"}, "needs yearly"),
        ({"method": "bootstrap"}, "no bootstrap method"),
        ({"frequency": "monthly"}, "do not add up"),
        ({"as_of": 1990}, "no count was known"),
    ],
)
def test_settings_that_cannot_work_are_refused(analyse, keys, message):
    with pytest.raises(InputError, match=message):
        analyse(weekly(1), **keys)
