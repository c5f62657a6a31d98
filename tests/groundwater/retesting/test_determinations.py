import numpy as np
import pandas as pd
import pytest

import exceedance
from benchmarks import sites
from exceedance import InputError
from tests.groundwater.wells import BACKGROUND, COLUMNS, analyse, well


@pytest.mark.parametrize(
    ("plan", "results", "verdict"),
    [
        ("1-of-2", [10, 10], "no_exceedance"),
        ("1-of-2", [10, 30], "awaiting_resample"),
        ("1-of-2", [30, 10], "disconfirmed"),
        ("1-of-2", [30, 30, 10], "verified"),
        ("1-of-2", [30, 30, 30], "verified"),
        ("1-of-2", [30, "<50"], "disconfirmed"),
        ("1-of-2", [30, "<50", 30], "awaiting_resample"),
        ("1-of-2", ["<50"], "no_exceedance"),
        ("1-of-3", [30, 30], "awaiting_resample"),
        ("1-of-3", [30, 30, 10], "disconfirmed"),
        ("california-3", [30, 10, 30], "verified"),
        ("california-3", [30, 10, 10], "disconfirmed"),
        ("modified-california", [30, 10, 30, 10], "disconfirmed"),
        ("modified-california", [30, 10, 30, 30], "verified"),
        ("none", [30], "verified"),
    ],
)
def test_an_exceedance_is_followed_through_its_resamples(plan, results, verdict):
    result = analyse(well(BACKGROUND + results), design={"retest": plan})
    assert result.series["verdict"][0] == verdict
    assert len(result.tables["resamples"]) == (verdict == "awaiting_resample")


def test_a_high_reporting_limit_in_the_background_never_becomes_the_limit():
    series = analyse(well(["<1"] * 6 + [2, 3, 4, "<100", 5, 6])).series
    assert (series["model"][0], series["upper"][0]) == ("nonparametric", 4)


def test_a_result_equal_to_the_limit_passes():
    assert analyse(well([*BACKGROUND, 12, 12]), model="nonparametric").series["verdict"][0] == "no_exceedance"


def test_ph_has_two_sides():
    series = analyse(well([7 + each / 50 for each in BACKGROUND] + [5, 5], constituent="pH (field)")).series
    assert series["verdict"][0] == "verified"
    assert series["lower"][0] > 5


def test_series_that_cannot_be_judged_say_why_and_the_others_go_on():
    parts = [
        well([*BACKGROUND, 10]),
        well([5] * 11, "MW-2"),
        well([0, *BACKGROUND], "MW-3"),
        well([*BACKGROUND, 10], "MW-4")[4:],
    ]
    series = analyse(pd.concat(parts), model="lognormal").series
    assert series["verdict"].tolist() == ["no_exceedance"] * 2 + ["not_assessed"] * 2
    for reason, words in zip(series["reason"][2:], ["zero or less", "too short"], strict=True):
        assert words in reason


def test_an_outlier_is_flagged_and_kept_until_the_user_excludes_it():
    frame = well([*BACKGROUND[:9], 40, 10])
    kept = analyse(frame, model="normal")
    assert kept.tables["checks"].query("check == 'outliers'")["outcome"].tolist() == ["flag"]
    removal = {"start": "2019-07", "end": "2019-07", "reason": "lab error"}
    removed = analyse(frame, model="normal", baseline={"end": 2019, "exclude": [removal]})
    assert (kept.series["n"][0], removed.series["n"][0]) == (10, 9)
    assert removed.limits["note"][9] == "lab error"


def test_a_trend_is_flagged_with_the_limit_that_allows_for_it():
    frame = well([each + 3 * step for step, each in enumerate([*BACKGROUND, 10, 10, 10, 10])])
    offer = analyse(frame).tables["checks"].query("check == 'trend'").iloc[0]
    adjusted = analyse(frame, adjust="trend").series
    assert offer["outcome"] == "flag"
    assert adjusted["upper"][0] == pytest.approx(offer["offered_upper"])
    assert adjusted["verdict"][0] == "no_exceedance"


@pytest.mark.parametrize(
    ("new", "outcome"), [([10, 11, 9, 10], "proposed"), ([30, 31, 29, 30], "refused"), ([10], "not_tested")]
)
def test_an_update_is_only_proposed(new, outcome):
    result = analyse(well(BACKGROUND + new))
    assert result.tables["checks"].query("check == 'update'")["outcome"].tolist() == [outcome]
    assert result.series["n"][0] == 10


def test_a_plan_that_cannot_meet_its_share_says_what_would():
    frame = well(["<1"] * 7 + [2, 3, 4, 2])
    tables = analyse(frame, design={"retest": "1-of-2", "wells": 20, "constituents": 10}).tables
    assert tables["site"]["achieved_rate"][0] > 0.9
    assert "would meet the target" in tables["site"]["statement"][0]
    assert analyse(frame, design={"wells": 2, "constituents": 5, "retest": "auto"}).series["plan"][0] == "1-of-3"


def test_overrides_reach_their_series_alone_and_survive_a_resolved_config():
    from exceedance.config.load import parse_analysis

    frame = pd.concat([well([*BACKGROUND, 10]), well([*BACKGROUND, 10], constituent="Zinc")])
    keys = {"model": "gamma", "level": 0.99, "overrides": [{"constituent": "zinc", "model": "normal"}]}
    series = analyse(frame, **keys).series
    assert series["model"].tolist() == ["gamma", "normal"]
    resolved = parse_analysis({"kind": "groundwater", "columns": COLUMNS, "baseline": {"end": 2019}} | keys).model_dump(
        mode="json"
    )
    del resolved["input"]
    pd.testing.assert_frame_equal(exceedance.analyse(frame, **resolved).series, series)


def test_a_standard_needs_its_unit_where_the_data_has_several():
    frame = well([*BACKGROUND, 30, 31, 32, 33]).assign(unit="ug/L")
    frame.loc[0, ["result", "unit"]] = "0.01", "mg/L"
    keys = {"columns": COLUMNS | {"unit": "unit"}}
    assert (
        analyse(frame, standards={"Boron": "0.02 mg/L"}, **keys).tables["assessment"]["outcome"][0] == "above_standard"
    )
    with pytest.raises(InputError, match="several units"):
        analyse(frame, standards={"Boron": 0.02}, **keys)


@pytest.mark.parametrize("side", ["upper", "two-sided"])
def test_a_retest_limit_has_its_confidence(side):
    k = analyse(well([*BACKGROUND, 10]), model="normal", side=side).series["multiplier"][0]
    z = np.random.default_rng(1).normal(size=(100_000, 14))
    new = (z[:, 10:] - z[:, :10].mean(1, keepdims=True)) / z[:, :10].std(1, ddof=1, keepdims=True)
    new = new.reshape(-1, 2, 2)
    verified = (new > k).all(2) | ((side == "two-sided") & (new < -k).all(2))
    assert verified.any(1).mean() == pytest.approx(0.10, abs=0.004)


@pytest.mark.parametrize(
    ("shape", "interwell", "model", "nondetects", "least", "most"),
    [
        ("normal", True, "normal", 0, 0.06, 0.14),
        ("lognormal", False, "lognormal", 0, 0.06, 0.14),
        ("lognormal", True, "lognormal", 0.3, 0.06, 0.15),
    ],
)
def test_clean_sites_keep_to_their_false_positive_rate(shape, interwell, model, nondetects, least, most):
    assert least < sites.false_positive_rate(sites.simulate(300, shape, interwell, model, nondetects)) < most


def test_a_rise_is_found_at_the_computed_power():
    series = sites.simulate(30, "normal", False, "normal", shift=3)
    assert (series["verdict"] == "verified").mean() == pytest.approx(series["power_3sd"].mean(), abs=0.03)


def test_a_leak_that_goes_on_stays_verified_until_a_result_passes():
    result = analyse(well([*BACKGROUND, 30, 30, 30]))
    assert result.series["latest_verdict"][0] == "verified"
    assert result.tables["increases"][["resamples", "continued_to"]].to_numpy().tolist() == [
        [1, pd.Timestamp("2021-01-01")]
    ]
    again = analyse(well([*BACKGROUND, 30, 30, 30, 10, 30]))
    assert again.tables["increases"]["outcome"].tolist() == ["verified", "awaiting_resample"]
