"""A site over the years: updated backgrounds, permit limits, demonstrations, and the calibrated limit."""

import numpy as np
import pandas as pd
import pytest

import exceedance
from exceedance import InputError
from exceedance.config.load import parse_analysis
from exceedance.groundwater.background.proposals import proposals, write_updates
from exceedance.pipeline import steps
from tests.groundwater.wells import BACKGROUND, COLUMNS, analyse, day, interwell, intrawell, well

HEADER = "well,constituent,end,in_force_after,note\n"
STEADY = [10.1, 11.2, 9.4, 10.8]
SITE = {"wells": 10, "constituents": 10}
DETERMINED = ["well", "constituent", "time", "status", "lower", "upper"]


def demonstration(event, **more):
    return [{"well": "MW-1", "constituent": "Boron", "date": day(event), "reference": "ASD-1", **more}]


def test_each_event_is_judged_by_the_version_then_in_force(tmp_path):
    (tmp_path / "updates.csv").write_text(f"{HEADER}MW-1,Boron,{day(13)},{day(14)},\n")
    results = [*STEADY, 10, 11]
    frozen = intrawell(BACKGROUND, results).limits["upper"]
    updated = intrawell(BACKGROUND, results, updates=tmp_path / "updates.csv")
    moved = intrawell([*BACKGROUND, *STEADY], results[4:]).limits["upper"]
    assert updated.limits["upper"].tolist() == [*frozen[:15], moved.iloc[-1]]
    assert updated.series[["n", "version"]].to_numpy().tolist() == [[14, 2]]


def test_a_pooled_background_is_updated_without_its_excluded_values(tmp_path):
    (tmp_path / "updates.csv").write_text("Well;Constituent;End;In_force_after\n;boron;31.07.2021;31.07.2021\n")
    baseline = {"end": day(9), "exclude": [{"start": day(11), "end": day(11), "reason": "turbid"}]}
    result = interwell([*BACKGROUND, *STEADY, 10], [10] * 15, baseline=baseline, updates=tmp_path / "updates.csv")
    assert result.tables["backgrounds"]["n"].tolist() == [10, 13]


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (f"MW-9,Boron,{day(13)},{day(13)},", 'line 2: The config names the well "MW-9"'),
        (f"MW-1,Boron,{day(13)},{day(12)},", "is before the row's end"),
        (f",Boron,{day(13)},{day(13)},", "has no pooled background"),
        ("MW-1,Boron,soon,later,", "is not a time"),
    ],
)
def test_a_wrong_update_is_refused(tmp_path, row, fault):
    (tmp_path / "updates.csv").write_text(f"{HEADER}{row}\n")
    with pytest.raises(InputError, match=fault):
        intrawell(BACKGROUND, STEADY, updates=tmp_path / "updates.csv")


def test_the_command_writes_only_accepted_updates_and_each_once(tmp_path):
    frame = pd.concat([well([*BACKGROUND, *STEADY]), well([*BACKGROUND, 30, 31, 32, 33], "MW-2")])
    frame.to_csv(tmp_path / "wells.csv", index=False)
    keys = {"kind": "groundwater", "input": tmp_path / "wells.csv", "columns": COLUMNS, "baseline": {"end": 2019}}
    findings = steps.analyse(parse_analysis(keys))
    assert "Added 1 update to site_updates.csv" in write_updates("site", findings, tmp_path)
    assert "does not use it" in write_updates("site", findings, tmp_path)
    adopted = steps.analyse(parse_analysis(keys | {"updates": tmp_path / "site_updates.csv"}))
    assert "No background can be updated" in write_updates("site", adopted, tmp_path)
    assert pd.read_csv(tmp_path / "site_updates.csv").iloc[:, :4].to_numpy().tolist() == [
        ["MW-1", "Boron", day(13), day(13)]
    ]


def test_a_permit_limit_needs_no_background_and_takes_no_share_of_the_error_rate():
    frame = pd.concat([well([*BACKGROUND, 11]), well([400, 600, 700], "MW-2", first=10)]).assign(unit="ug/L")
    keys = {"columns": COLUMNS | {"unit": "unit"}, "overrides": [{"well": "MW-2", "limit": "0.5 mg/L"}]}
    series = analyse(frame, **keys).series
    assert series.iloc[1][["model", "upper", "state"]].tolist() == ["permit", 500, "verified"]
    assert series["upper"][0] == intrawell(BACKGROUND, [11]).series["upper"][0]


@pytest.mark.parametrize(
    ("later", "state"),
    [
        ([], "explained"),
        ([29, 25], "explained"),
        ([10, 28], "explained"),
        ([25, 32], "verified"),
        ([10, 32], "awaiting_resample"),
    ],
)
def test_an_explained_increase_signals_again_only_past_its_level(later, state):
    result = intrawell(BACKGROUND, [30, 31, *later], demonstrations=demonstration(11))
    assert result.series[["state", "signal"]].iloc[0].tolist() == [state, state != "explained"]
    assert result.tables["increases"].iloc[0][["outcome", "demonstration", "covers"]].tolist() == [
        "verified",
        "ASD-1",
        31,
    ]


def test_a_demonstration_covers_its_stated_level_and_nothing_before_it_is_made():
    assert not intrawell(BACKGROUND, [30, 31, 39], demonstrations=demonstration(11, level=40)).series["signal"].item()
    assert intrawell(BACKGROUND, [10, 10, 30, 31], demonstrations=demonstration(11)).series["signal"].item()
    assert (
        intrawell(BACKGROUND, [30, 31, 30], demonstrations=demonstration(12), monitor={"end": day(11)})
        .series["signal"]
        .item()
    )


def test_the_manager_site_is_replayed_and_no_earlier_determination_changes(shared, tmp_path):
    data = pd.read_csv(shared / "data/groundwater/manager_gw_data.csv", parse_dates=["sample_date"])
    data = data[data["default_unit"].isin(["mg/L", "ug/L"])]
    names = ["location_id", "param_name", "sample_date", "analysis_result", "default_unit", "lt_measure"]
    columns = dict(zip(["well", "constituent", "time", "value", "unit", "qualifier"], names, strict=True))
    keys = {"kind": "groundwater", "columns": columns, "baseline": {"end": 2009, "minimum": 6}, "demonstrations": []}
    dates = data["sample_date"][data["sample_date"] > "2010"]
    events = dates.groupby(dates.dt.to_period("Q")).max().tolist()
    updates = []
    before = None
    for number, event in enumerate(events):
        known = data[data["sample_date"] <= event]
        result = exceedance.analyse(known, **keys)
        if before is not None:
            for name, same in (
                ("limits", DETERMINED),
                ("increases", ["well", "constituent", "time", "limit", "outcome"]),
            ):
                settled = before.tables[name].query(
                    "role == 'monitored'" if name == "limits" else "outcome != 'awaiting_resample'"
                )
                assert len(settled[same].merge(result.tables[name][same].drop_duplicates())) == len(settled)
        before = result
        if number in (len(events) // 3, 2 * len(events) // 3):
            updates.append(proposals(steps.analyse(parse_analysis(keys), known)))
            pd.concat(updates).to_csv(tmp_path / "updates.csv", index=False)
            keys["updates"] = tmp_path / "updates.csv"
        if not keys["demonstrations"] and len(verified := result.series.query("state == 'verified'")):
            subject = verified.iloc[0][["well", "constituent"]].to_dict()
            keys["demonstrations"] = [subject | {"date": str(event.date()), "reference": "ASD-1"}]
    assert min(map(len, updates)) > 0
    assert result.series["version"].max() == 3
    assert (result.tables["increases"]["demonstration"] == "ASD-1").any()


def wells_of(values):
    return pd.concat([well(each, f"MW-{number}") for number, each in enumerate(values)])


def test_a_calibrated_limit_borrows_spread_from_the_other_wells():
    random = np.random.default_rng(1)
    steady = np.round(random.normal(100, 1, 11), 1)
    scattered = np.round(random.normal(100, 25, (5, 11)), 1)
    alone, among = (
        analyse(wells_of(each), model="calibrated").series.iloc[0] for each in ([steady], [steady, *scattered])
    )
    assert among["sd"] > 2 * alone["sd"] > 2 * 4
    assert among["mean"] == pytest.approx(np.average(steady[:10], weights=0.85 ** np.arange(10)[::-1]))
    assert among["upper"] == pytest.approx(among["mean"] + among["multiplier"] * among["sd"])


@pytest.mark.parametrize("background", [[5] * 10, ["<2"] * 6 + [2, 3, 2.5, 4], [-5, 3, 0, 2, -1, 4, 1, -2, 0, 3]])
def test_a_calibrated_limit_is_above_an_awkward_background_and_finds_a_release(background):
    series = intrawell(background, [50, 50], model="calibrated", design=SITE).series.iloc[0]
    assert (series["model"], series["state"]) == ("calibrated", "verified")
    assert series["upper"] > max(each for each in background if not isinstance(each, str))


def test_a_later_wells_background_moves_no_earlier_calibrated_limit():
    frame = pd.concat(
        [well([*BACKGROUND, *STEADY * 3]), well([10, 40, 5, 80, 20, 60, 7, 90, 30, 50], "MW-2", first=10)]
    )
    keys = {
        "model": "calibrated",
        "overrides": [{"well": "MW-2", "baseline": {"end": day(19)}}],
        "design": {"wells": 2},
    }
    early, late = (
        analyse(frame[frame["date"] <= day(last)], **keys).limits.query("well == 'MW-1'") for last in (18, 21)
    )
    assert early["upper"].tolist() == late["upper"][: len(early)].tolist()


def test_the_calibrated_limit_is_a_second_opinion_that_softens_nothing():
    slight, large = (intrawell(BACKGROUND, results, design=SITE) for results in ([14, 14.1], [40, 41]))
    assert [each.series["state"].item() for each in (slight, large)] == ["verified"] * 2
    assert [each.tables["increases"]["beyond_calibrated"].item() for each in (slight, large)] == [0, 2]
    assert (
        large.tables["increases"]["calibrated_limit"].item()
        == intrawell(BACKGROUND, [1], model="calibrated", design=SITE).series["upper"].item()
    )


@pytest.mark.parametrize("keys", [{"design": {"retest": "none"}}, {"level": 0.99}, {"baseline": {"wells": ["MW-1"]}}])
def test_the_calibrated_model_is_refused_where_it_would_not_hold(keys):
    with pytest.raises(InputError, match="the calibrated model"):
        analyse(well(BACKGROUND), model="calibrated", **keys)


@pytest.mark.parametrize(
    ("background", "new"),
    [(BACKGROUND, [10, 10.3, 25, 10, 9.8]), (["<1"] * 8, ["<1", 2.8, "<1", "<1"]), (["<1"] * 8, ["<10"] * 4)],
)
def test_no_update_is_proposed_that_could_hide_a_later_release(background, new):
    own = intrawell(background, new)
    pooled = interwell(
        [*background, *new], [1] * (len(background) + len(new)), baseline={"end": day(len(background) - 1)}
    )
    for result in (own, pooled):
        assert result.tables["checks"].query("check == 'update'")["outcome"].tolist() == ["refused"]


def test_a_demonstration_is_about_what_was_verified_by_then_and_lapses_for_good():
    assert intrawell(BACKGROUND, [20, 20, 10, 80, 80], demonstrations=demonstration(13)).series["signal"].item()
    assert intrawell(BACKGROUND, [20, 20, 90, 10, 19, 19], demonstrations=demonstration(11)).series["signal"].item()


def test_a_permit_limit_from_a_date_leaves_the_past_alone():
    frame = pd.concat([well([*BACKGROUND, 20, 21, 22]), well([*BACKGROUND, 10, 10, 10], "MW-2")])
    before = analyse(frame).limits
    after = analyse(frame, overrides=[{"well": "MW-1", "limit": 25, "limit_from": day(12)}])
    earlier = before["time"] < day(12)
    pd.testing.assert_frame_equal(before[earlier][DETERMINED], after.limits[earlier][DETERMINED])
    assert after.series[["upper", "verdict", "state"]].iloc[0].tolist() == [25, "verified", "no_exceedance"]
    with pytest.raises(InputError, match="Give a range"):
        intrawell([7] * 8, [4], "pH", overrides=[{"well": "MW-1", "limit": 8.5}])
