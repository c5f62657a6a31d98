"""No default may clear a dirty well. Some of the values are from the Environmental Integrity Project's Ashtracker."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import exceedance
from exceedance import InputError
from exceedance.stats.outliers import dixon
from tests.groundwater.wells import BACKGROUND, COLUMNS, analyse, day, interwell, intrawell, well

LARGE = {"wells": 12, "constituents": 20}
ONE_NONDETECT = [260, 240, "<10", 180, 220, 210, 200, 170, 210, 200, 190, 190]
SPREAD = [0.036, 0.062, 0.022, "<0.01", "<0.01", 0.0027, 0.18, 0.16, 0.25, 0.21, 0.315, 0.46, 0.96]
CENSORED = ["<0.01"] * 7 + [0.042, 0.042, 0.031, 0.01, 0.025, 0.03, 0.145, 0.016, 0.01, 0.118]
STEADY = [300, 310, 290, 305, 320, 295, 300, 315, 298, 310]
LOW = [0.002, 0.003, 0.0025, 0.0035, 0.0028, 0.0022, 0.0031, 0.0026, 0.0033, 0.0024]
PH = [7.0, 7.1, 6.9, 7.05, 6.85, 7.2, 6.95, 7.1, 7.0, 6.9]


@pytest.mark.parametrize(
    ("background", "results", "most"),
    [
        (ONE_NONDETECT, [1900, 2100, 2050], 500),
        (SPREAD, [13, 20], 3 * 0.96),
        (CENSORED, [0.995, 1.15, 1.15], 3 * 0.145),
        (["<0.2"] * 9 + [0.26, 0.21], [5.9, 5.8, 5.5], 0.26),
    ],
)
def test_a_limit_stays_near_its_background(background, results, most):
    series = interwell(background, results, first=len(background), design=LARGE).series.iloc[0]
    assert series["upper"] <= most
    assert (series["plan"], series["verdict"]) == ("1-of-2", "verified")


def test_the_test_of_fit_sees_the_values_that_are_fitted():
    series = intrawell(ONE_NONDETECT, [200], model="lognormal").series.iloc[0]
    logs = np.log([5 if each == "<10" else float(each) for each in ONE_NONDETECT])
    assert series["mean"] == pytest.approx(logs.mean())
    assert series["shapiro_p"] == pytest.approx(stats.shapiro(logs).pvalue, rel=1e-3)


def test_a_model_that_is_passed_over_is_named_and_the_plain_ladder_keeps_it():
    values = [0.1, 0.15, 0.3, 0.6, 1.5, 4, 9, 20]
    auto, ladder = (intrawell(values, [1], design=LARGE, model=name).series.iloc[0] for name in ("auto", "ladder"))
    assert auto["upper"] <= 3 * 20 < ladder["upper"]
    assert "a lognormal limit would be over 3 times" in auto["why"]


@pytest.mark.parametrize(
    ("model", "power"), [("square-root", 0.5), ("cube-root", 1 / 3), ("square", 2), ("sixth-power", 6)]
)
def test_a_named_power_gives_the_textbook_limit(model, power):
    powers = np.array(BACKGROUND) ** power
    expected = (powers.mean() + stats.t.ppf(0.99, 9) * np.sqrt(1.1) * powers.std(ddof=1)) ** (1 / power)
    assert intrawell(BACKGROUND, [10], model=model, level=0.99).series["upper"][0] == pytest.approx(expected)


@pytest.mark.parametrize("model", ["auto", "lognormal"])
def test_a_constant_background_gets_a_limit(model):
    series = intrawell([0.2] * 10, [5.5, 6.0], model=model).series.iloc[0]
    assert (series["upper"], series["verdict"], series["why"]) == (0.2, "verified", "the background is constant")


@pytest.mark.parametrize(
    ("background", "results", "verdict"),
    [
        (["<1"] * 8, ["250 J", "400 J+", "900 J-"], "verified"),
        (["<1"] * 8, ["0.5 J", "0.7 J"], "no_exceedance"),
        (["<1"] * 8, [1.0, 1.0], "verified"),
        (["<1"] * 8, [12, "<1"], "disconfirmed"),
        (["<5"] * 2 + ["<1"] * 8, [3.8, 4.2, 4.6, 4.9], "verified"),
        (["<1"] * 9 + ["<100"], [30, 40], "verified"),
        (["<10"] * 8, ["<1", 6, 8, 9], "not_assessed"),
        (["<10"] * 7 + [0.5], [6, 8], "not_assessed"),
        (["<10"] * 3 + [0.5, 0.6, 0.7, 0.55, 0.65, 0.6, 0.75], [6, 8], "verified"),
    ],
)
def test_a_result_is_quantified_at_the_backgrounds_latest_reporting_limit(background, results, verdict):
    series = intrawell(background, results).series.iloc[0]
    assert series["verdict"] == verdict
    assert ("needs renewing" in series["reason"]) == (verdict == "not_assessed")


def test_a_reporting_period_does_not_cut_a_test_in_two():
    result = intrawell([18, 23, 20, 21, 19, 22, 20, 21], [21, 80, 85], monitor={"start": day(10)})
    assert result.series["verdict"][0] == "verified"
    assert result.limits["role"].tolist()[-2:] == ["excluded", "monitored"]


@pytest.mark.parametrize("keys", [{"monitor": {"start": day(8)}}, {"baseline": {"end": day(7)}}])
def test_a_standard_is_judged_on_all_of_a_wells_results(keys):
    table = interwell(LOW, np.linspace(0.048, 0.052, 10), standards={"Boron": 0.01}, **keys).tables["assessment"]
    assert (table["n"][0], table["outcome"][0]) == (10, "above_standard")


def test_monitor_does_not_define_a_background():
    with pytest.raises(InputError, match="which values are background"):
        analyse(well([*BACKGROUND, 80, 85]), baseline={}, monitor={"start": day(11)})


def test_a_resample_verifies_only_on_the_same_side():
    increases = intrawell(PH, [8.2, 6.1], "pH").tables["increases"]
    assert increases[["direction", "outcome"]].to_numpy().tolist() == [
        ["above", "disconfirmed"],
        ["below", "awaiting_resample"],
    ]


def test_the_events_in_a_year_come_from_the_dates():
    frame = well([*BACKGROUND, 10, 11, 9, 10], months=3)
    found, given = (analyse(frame, baseline={"end": day(9, 3)}, design=each) for each in ({}, {"events_per_year": 4}))
    assert found.tables["site"]["events_per_year"][0] == 4
    assert found.series["upper"][0] == given.series["upper"][0]

    slower = pd.concat([well(BACKGROUND, months=3), well([10, 11, 9], first=6)])
    assert analyse(slower, baseline={"end": day(9, 3)}).tables["site"]["events_per_year"][0] == 2


@pytest.mark.parametrize("n", [4, 8, 12, 20])
def test_dixons_test_holds_its_level(n):
    assert dixon(np.random.default_rng(n).normal(size=(20_000, n))).found.any(1).mean() == pytest.approx(
        0.05, abs=0.005
    )


@pytest.mark.parametrize(
    ("results", "standard", "is_held"),
    [
        ("0.10 0.09 0.085 0.07 0.062 0.05 0.044 0.03 0.022 0.016 0.013 0.012", 0.01, True),
        ("<0.001 " * 16 + "0.08 0.11 0.15 0.19", 0.01, True),
        ("<0.001 " * 18 + "0.15 0.19", 0.01, True),
        (
            "<0.001 0.00225 <0.001 0.007 0.01425 <0.001 0.0155 <0.001 0.00125 <0.001 0.0013 0.0012 <0.001 0.015",
            0.0055,
            False,
        ),
        ("0.51 0.50 0.51 0.90", 0.01, True),
        ("0.002 0.003 0.002 0.0025 0.003 0.002", 0.01, False),
        ("<0.001 " * 8 + "<0.1", 0.01, True),
    ],
)
def test_a_well_whose_recent_results_belie_its_test_is_held_for_review(results, standard, is_held):
    result = interwell(LOW, results.split(), standards={"Boron": standard})
    assert (result.series["state"][0] == "review") == is_held
    row = result.tables["assessment"].iloc[0]
    assert (row["outcome"] == "below_standard") == (row["upper"] <= standard)
    assert row["outcome"] != "above_standard"


def test_only_detects_raise_a_standard():
    results, standards = np.linspace(0.0075, 0.0085, 10), {"Boron": 0.004}
    row = interwell(["<0.001"] * 8 + ["<0.01"] * 2, results, standards=standards).tables["assessment"].iloc[0]
    assert (row["standard"], row["outcome"]) == (0.004, "above_standard")
    raised = interwell([5 * each for each in LOW], results, standards=standards).tables["assessment"].iloc[0]
    assert (raised["source"], raised["outcome"]) == ("background", "below_standard")


@pytest.mark.parametrize(
    ("level", "standard", "outcome"),
    [
        (4, "6.5-8.5", "above_standard"),
        (11, [6.5, 8.5], "above_standard"),
        (7, "6.5 to 8.5", "below_standard"),
        (4, 6.5, "above_standard"),
        (4, 8.5, "undecided"),
    ],
)
def test_ph_takes_a_range(level, standard, outcome):
    results = [each - 7 + level for each in PH]
    assert interwell(PH, results, "pH", standards={"pH": standard}).tables["assessment"]["outcome"][0] == outcome


def test_kaplan_meier_has_its_own_standard_error(root):
    frame = pd.read_csv(root / "tests/data/kaplan_meier.csv", dtype=str)
    keys = {"model": "normal", "nondetects": "kaplan-meier", "standards": {"Arsenic": 5.2}}
    row = analyse(frame, baseline={"wells": ["BG"]}, **keys).tables["assessment"].iloc[0]
    assert row["upper"] == pytest.approx(5.232, abs=5e-4)
    assert row["outcome"] == "undecided"


@pytest.mark.parametrize(
    "results", [[0.0019, 0.004, 0.009, 0.02, 0.036, 0.039, 0.059], np.linspace(0.001, 0.02, 12) ** 1.1]
)
def test_a_charts_band_is_the_one_that_decided_the_outcome(results):
    tables = interwell(LOW, results, standards={"Boron": 0.006}).tables
    row, band = tables["assessment"].iloc[0], tables["trend_bands"].query("well == 'MW-1'")
    assert row["outcome"] == "above_standard"
    assert band["lower"].tolist()[-1:] == ([row["lower"]] if "trend" in row["parameter"] else [])


def test_a_confidence_that_the_rule_forbids_is_refused():
    with pytest.raises(InputError, match=r"258\.53"):
        interwell(LOW, LOW, assessment={"confidence": 0.9999})


@pytest.mark.parametrize(("drift", "least", "most"), [(0, 0, 0.01), (0.5, 0.1, 1)])
def test_the_replay_shows_what_drift_costs(drift, least, most):
    values = 100 + np.random.default_rng(1).normal(size=(200, 21)) + drift * np.arange(21)
    frame = pd.concat([well(each, f"MW-{number}") for number, each in enumerate(values)])
    site = (
        exceedance.analyse(frame, kind="groundwater", columns=COLUMNS, baseline={"end": day(19)}).tables["site"].iloc[0]
    )
    assert site["replay_tests"] > 1500
    assert least <= site["replay_failed"] / site["replay_tests"] <= most
    assert "design false positive rate" in site["statement"]
    assert site["replay_lower"] <= site["replay_rate"] <= site["replay_upper"]


def test_j_is_no_excuse_above_a_background_of_detects():
    background = [1.2, 1.5, "<1", 1.1, 1.3, 1.4, 1.6, 1.2] + ["<100"] * 4
    assert interwell(background, [1.2] * 10 + ["50 J", "60 J"]).series["verdict"][0] == "verified"


@pytest.mark.parametrize(("result", "outcome"), [(">10", "above_standard"), (">8", "undecided")])
def test_a_result_over_the_laboratorys_range_meets_no_standard(result, outcome):
    assert interwell(LOW, [result] * 6, standards={"Boron": 10}).tables["assessment"]["outcome"][0] == outcome


@pytest.mark.parametrize(("background", "is_held"), [(["<1"] * 10 + ["<100"] * 4, True), (["<100"] * 14, False)])
def test_a_reporting_limit_that_stands_in_for_a_standard_clears_no_detect(background, is_held):
    series = interwell(background, ["<1"] * 8 + [50, 60, 55, 65, 70, 62], programme="assessment").series.iloc[0]
    assert (series["standard_state"], series["state"] == "review") == ("undecided", is_held)


@pytest.mark.parametrize(
    ("scorer", "words"), [("sites", ["coal_ash_sites.csv"]), ("ambient", ["ambient_panel.csv", "auto"])]
)
def test_the_defaults_meet_their_targets_on_real_wells(shared, scorer, words):
    command = [sys.executable, shared / f"tools/{scorer}.py", shared / "data/groundwater" / words[0], *words[1:]]
    assert "every target met" in subprocess.run(command, capture_output=True, text=True).stdout
