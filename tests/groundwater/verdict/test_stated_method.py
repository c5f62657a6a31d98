"""Findings follow from the method in the statement. The real cases are from Ashtracker and the USGS."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

import exceedance
from benchmarks import sites
from exceedance import InputError
from exceedance.config.load import parse_analysis
from exceedance.groundwater.background.proposals import write_updates
from exceedance.groundwater.report.statement import statement
from exceedance.pipeline import steps
from tests.groundwater.wells import BACKGROUND, COLUMNS, analyse, day, interwell, intrawell, well

PH = [7.0, 7.1, 6.9, 7.05, 6.85, 7.2, 6.95, 7.1, 7.0, 6.9]
HIGH = [30, 31, 33, 32, 29, 33, 30, 31]


@pytest.fixture
def case(shared):
    def run(folder, name="a"):
        keys = yaml.safe_load((shared / "cases/wells" / folder / "config.yaml").read_text())["analyses"][name]
        return exceedance.analyse(pd.read_csv(shared / "cases/wells" / folder / keys.pop("input"), dtype=str), **keys)

    return run


def compliance(result):
    return result.series.query("position == 'compliance'")


def demonstration(event):
    return [{"well": "MW-1", "constituent": "Boron", "date": day(event), "reference": "ASD-1"}]


def test_a_sample_too_soon_leaves_a_fall_awaiting_its_resample():
    frame = well([*PH, 5.9, 5.4], constituent="pH")
    frame.loc[11, "date"] = frame["date"][10] + pd.Timedelta(days=5)
    assert analyse(frame).series["state"].item() == "awaiting_resample"


def test_no_upgradient_well_is_discarded(case):
    series = compliance(case("upgradient_well_discarded"))
    assert series[["n", "upper", "state"]].drop_duplicates().to_numpy().tolist() == [[29, 0.475, "no_exceedance"]]


def test_an_event_of_two_days_has_one_limit(case):
    assert compliance(case("two_limits"))["upper"].nunique() == 1


def test_a_frozen_limit_stands_as_the_site_grows():
    first = well([*BACKGROUND, 10, 11, 10, 9])
    later = well([*BACKGROUND[:8], 10], "MW-2", first=5)
    grown = analyse(pd.concat([first, later]), overrides=[{"well": "MW-2", "baseline": {"end": day(12)}}])
    assert set(grown.limits.query("well == 'MW-1'")["upper"]) == {analyse(first[:11]).series["upper"].item()}
    assert grown.tables["site"]["achieved_rate"].item() == pytest.approx(1 - 0.9**1.5)


def test_a_nondetect_continues_no_increase_and_closes_an_exceedance(case):
    assert set(compliance(case("nondetect_as_increase"))["latest_verdict"]) == {"no_exceedance"}
    assert compliance(case("never_closes"))["verdict"].tolist() == ["disconfirmed", "no_exceedance"]


def test_a_release_each_spring_is_held_for_review(case):
    assert case("spring_release").series["state"].item() == "review"


def test_the_statement_owns_to_a_limit_that_fewer_values_shape():
    parts = statement(intrawell([*BACKGROUND[:7], "<100"], [10])._presenter.view)
    assert "fewer than that shape the limit" in str(parts)


def test_the_lines_that_update_prints_rule_on_the_value_that_held_it_up(tmp_path):
    frame = well([*BACKGROUND, 10, 10.3, 14, 10, 9.8])
    keys = {"kind": "groundwater", "columns": COLUMNS, "baseline": {"end": 2019}}
    message = write_updates("site", steps.analyse(parse_analysis(keys), frame), tmp_path)
    keys["baseline"]["keep"] = yaml.safe_load(message.split(":\n", 1)[1])
    assert "Added 1 update" in write_updates("site", steps.analyse(parse_analysis(keys), frame), tmp_path)


def test_a_constituent_with_no_standard_gives_no_all_clear(case):
    assert "Cobalt (Total) has no standard" in case("no_standard", "default").verdict


def test_a_wells_own_past_is_never_its_standard():
    assert "assessment" not in intrawell(BACKGROUND, BACKGROUND, assessment={"last": 8}).tables
    with pytest.raises(InputError, match="own past"):
        intrawell(BACKGROUND, BACKGROUND, programme="corrective-action", assessment={})


@pytest.mark.parametrize(
    ("keys", "has_standard"),
    [
        ({"assessment": {"last": 8}}, False),
        ({"programme": "assessment"}, True),
        ({"standards": {"Boron": "background"}}, True),
    ],
)
def test_the_background_is_a_standard_only_where_the_programme_or_the_user_says(keys, has_standard):
    assert (interwell(BACKGROUND, HIGH, **keys).series["standard_state"][0] == "above_standard") == has_standard


def test_a_certified_confidence_is_not_overridden(case):
    row = compliance(case("latest_four")).iloc[0]
    assert (row["state"], row["standard_state"]) == ("review", "not_assessed")


def test_a_nonparametric_limit_has_no_more_confidence_than_the_rule_allows():
    result = interwell([1] * 8, [30, 31, 300, 32, 9, 33, 30], standards={"Boron": 10})
    row = result.tables["assessment"].iloc[0]
    assert (row["model"], row["confidence"], row["outcome"]) == ("nonparametric", 0.95, "above_standard")


def test_an_interpolated_limit_has_its_confidence():
    values = np.random.default_rng(1).lognormal(size=(1500, 7))
    frame = well(values[0]).iloc[np.tile(range(7), 1500)].assign(well=np.arange(1500).repeat(7), result=values.ravel())
    rows = analyse(frame, baseline={}, model="nonparametric", standards={"Boron": 1}).tables["assessment"]
    assert (rows["outcome"] == "above_standard").mean() == pytest.approx(0.05, abs=0.015)


def test_colberts_arsenic_is_at_a_significant_level(shared):
    rows = pd.read_csv(shared / "data/groundwater/coal_ash_sites.csv", dtype=str)
    rows = rows.query("site == 'colbert-fossil' and constituent == 'Arsenic (Total)'")
    wells = rows["well"][rows["position"] == "upgradient"].unique().tolist()
    result = analyse(rows[[*COLUMNS.values()]], baseline={"wells": wells}, standards={"Arsenic (Total)": 0.01})
    assert result.series.query("well == 'COF-MC1'")["standard_state"].item() == "above_standard"


@pytest.mark.parametrize(("events", "is_met"), [(9, False), (10, True)])
def test_three_years_run_from_the_first_event_that_met_the_test(events, is_met):
    result = interwell(BACKGROUND, BACKGROUND[:events], standards={"Boron": 50}, programme="corrective-action")
    assert result.tables["assessment"]["met_for_three_years"].item() == is_met


def test_a_well_in_doubt_two_years_ago_has_not_met_its_standard_for_three(case):
    assert case("three_years", "y2017").series["state"].item() == "review"
    assert not case("three_years", "y2019").tables["assessment"]["met_for_three_years"].item()


def test_a_demonstration_covers_a_significant_level(case):
    result = case("demonstration_for_level")
    assert result.tables["assessment"][["outcome", "explained"]].to_numpy().tolist() == [["above_standard", True]]
    assert result._presenter.headline.tone == "watch"


@pytest.mark.parametrize(("event", "later", "is_explained"), [(15, [31], True), (15, [40], False), (11, [], False)])
def test_a_demonstration_covers_only_a_level_that_was_significant_and_has_not_risen(event, later, is_explained):
    keys = {"standards": {"Boron": 20}, "demonstrations": demonstration(event)}
    result = interwell(BACKGROUND, HIGH[:6] + later, first=10, **keys)
    assert result.tables["assessment"]["explained"].item() == is_explained


@pytest.mark.parametrize(("event", "is_late"), [(11, False), (17, True)])
def test_a_late_demonstration_is_shown_as_late(event, is_late):
    details = intrawell(BACKGROUND, HIGH, demonstrations=demonstration(event))._presenter.headline.details
    assert any("made late" in text for text in details) == is_late


@pytest.mark.parametrize("power", [0, 1 / 3, 1 / 2, 1])
def test_a_constituents_scale_is_that_of_box_and_cox(power):
    normal = np.random.default_rng(2).normal(size=(30, 11))
    values = np.exp(0.8 * normal) if power == 0 else (4 + normal) ** (1 / power)
    powers = {"lognormal": 0, "cube-root": 1 / 3, "square-root": 1 / 2, "normal": 1}
    likelihood = {name: sum(stats.boxcox_llf(each, row[:10]) for row in values) for name, each in powers.items()}
    expected = next(name for name in powers if likelihood[name] >= max(likelihood.values()) - 0.5)
    result = analyse(pd.concat([well(row, f"MW-{number}") for number, row in enumerate(values)]))
    assert set(result.tables["backgrounds"]["scale"]) == {expected}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "is_interwell", "size"), [("normal", False, 8), ("gamma", True, 8), ("lognormal", False, 12)]
)
def test_the_default_keeps_to_its_false_positive_rate(shape, is_interwell, size):
    assert 0.04 < sites.false_positive_rate(sites.simulate(400, shape, is_interwell, "auto", background=size)) < 0.15


@pytest.mark.parametrize(("background", "plan"), [(BACKGROUND, "1-of-2"), (["<1"] * 6 + [2, 3, 4, 5], "1-of-3")])
def test_init_proposes_a_plan_that_can_meet_the_target(tmp_path, background, plan):
    frame = pd.concat([well(background * 2, f"MW-{number}") for number in range(5)])
    frame.to_csv(tmp_path / "wells.csv", index=False)
    subprocess.run([sys.executable, "-m", "exceedance", "init", "wells.csv"], cwd=tmp_path, check=True)
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["analyses"]["wells"]["design"]["retest"] == plan


def test_an_empty_standard_is_refused_and_a_background_one_survives_a_resolved_config():
    keys = {"kind": "groundwater", "columns": COLUMNS}
    with pytest.raises(InputError, match="is empty"):
        parse_analysis(keys | {"standards": {"Boron": None}})
    resolved = parse_analysis(keys | {"standards": {"Boron": "background", "Zinc": 5}}).model_dump(mode="json")
    assert parse_analysis(keys | {"standards": resolved["standards"]}).standards["Boron"] is None
