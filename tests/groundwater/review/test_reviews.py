"""A safeguard withholds an all-clear until the user rules, and neither makes nor unmakes a finding."""

import numpy as np
import pandas as pd
import pytest

from exceedance.groundwater.limits import fit
from exceedance.groundwater.retesting import flag
from tests.groundwater.wells import BACKGROUND, COLUMNS, analyse, day, interwell, intrawell

STEADY = [300, 310, 290, 305, 320, 295, 300, 315, 298, 310]
LOW = [0.002, 0.003, 0.0025, 0.0035, 0.0028, 0.0022, 0.0031, 0.0026, 0.0033, 0.0024]
SPRINGS = [150, 10, 210, 11, 300, 10]


def first(result, *columns):
    return result.series[list(columns)].iloc[0].tolist()


def ruling(event):
    return [{"well": "MW-1", "constituent": "Boron", "date": day(event), "ruling": "Road salt"}]


@pytest.mark.parametrize(
    ("background", "results", "baseline"),
    [
        ([*STEADY, 3100], [950] * 11, {}),
        ([*STEADY, 3100, 3000, 3050], [950] * 13, {}),
        ([*STEADY[:7], 5000, *STEADY], [300] * 14 + [900] * 4, {}),
        ([*STEADY[:7], 5000, *STEADY], [300] * 14 + [900] * 4, {"end": day(11)}),
        (["<1"] * 8 + ["<100", 90] + ["<1"] * 6, ["<1"] * 12 + [60, 70, 80, 75], {}),
    ],
)
def test_a_well_that_only_a_suspect_value_clears_is_held_and_the_value_stays(background, results, baseline):
    result = interwell(background, results, baseline=baseline)
    assert first(result, "latest_verdict", "state", "signal") == ["no_exceedance", "review", True]
    assert first(result, "n") == [12 if baseline else len(background)]
    assert "suspect" in result.series["reason"][0]
    assert result.tables["outliers"]["observed"].min() >= 90


def test_the_page_names_the_well_and_the_value_and_a_ruling_on_the_value_ends_the_review():
    wells = [*STEADY, 3100], [300] * 9 + [950] * 2
    headline = interwell(*wells)._presenter.headline
    assert headline.verdict.startswith("1 series is held for review: MW-1")
    assert any("3,100" in text for text in headline.details)
    window = [{"start": day(10), "end": day(10), "reason": "checked"}]
    assert first(interwell(*wells, baseline={"keep": window}), "state") == ["disconfirmed"]
    assert first(interwell(*wells, baseline={"exclude": window}), "state") == ["verified"]


def test_a_suspect_value_that_clears_no_well_holds_none():
    result = interwell([*STEADY, 3100], [300] * 11)
    assert first(result, "state", "signal") == ["no_exceedance", False]
    assert result.tables["outliers"].empty


def test_a_standard_that_a_suspect_value_raises_stands_and_the_well_is_held():
    result = interwell([*LOW, 0.5], [0.05] * 11, standards={"Boron": 0.01})
    assert result.tables["assessment"][["standard", "outcome"]].iloc[0].tolist() == [0.5, "below_standard"]
    assert "suspect_standard" in result.tables["reviews"]["code"].tolist()


@pytest.mark.parametrize(("limit", "state"), [("<2", "disconfirmed"), ("<50", "review")])
def test_a_nondetect_passes_and_is_held_only_at_a_limit_far_above_the_usual(limit, state):
    assert first(intrawell(["<1"] * 8, [30, limit]), "verdict", "state") == ["disconfirmed", state]


def test_a_ruling_ends_a_review_until_new_evidence_comes():
    assert first(intrawell(BACKGROUND, SPRINGS), "state") == ["review"]
    assert first(intrawell(BACKGROUND, SPRINGS, reviewed=ruling(13)), "state") == ["review"]
    ruled = intrawell(BACKGROUND, [*SPRINGS, 10], reviewed=ruling(15))
    assert first(ruled, "state", "signal") == ["no_exceedance", False]
    assert ruled.tables["reviews"]["ruling"].tolist() == ["Road salt"]
    assert first(intrawell(BACKGROUND, [*SPRINGS, 420, 10], reviewed=ruling(15)), "state") == ["review"]


def test_a_review_of_the_standard_hides_no_increase():
    result = interwell(LOW, [0.51, 0.50, 0.51, 0.90], first=6, standards={"Boron": 0.01})
    assert first(result, "state", "latest_verdict") == ["review", "verified"]
    assert "1 verified increase" in result.verdict
    assert result._presenter.headline.tone == "alarm"


@pytest.mark.slow
def test_with_every_safeguard_removed_no_finding_changes_on_real_sites(shared, monkeypatch):
    table = pd.read_csv(shared / "data/groundwater/coal_ash_sites.csv", dtype={"well": str, "result": str})
    columns = COLUMNS | {"standard": "standard"}

    def run():
        for _, rows in table.groupby("site"):
            wells = rows["well"][rows["position"] == "upgradient"].unique().tolist()
            yield analyse(rows[[*columns.values()]], columns=columns, baseline={"wells": wells})

    guarded = list(run())
    reviews = flag.reviews
    monkeypatch.setattr(flag, "reviews", lambda *evidence: reviews(*evidence)[:0])
    monkeypatch.setattr(fit, "suspects", lambda site, samples: np.zeros(len(samples.rows), dtype=bool))
    assert len(guarded) == 7
    for held, bare in zip(guarded, run(), strict=True):
        assert (held.series["state"] == "review").any()
        assert not (bare.series["state"] == "review").any()
        for name in ("increases", "assessment", "backgrounds"):
            pd.testing.assert_frame_equal(held.tables[name], bare.tables[name])
        findings = ["lower", "upper", "verdict", "latest_verdict", "standard_state"]
        pd.testing.assert_frame_equal(held.series[findings], bare.series[findings])


def test_a_step_of_rounding_beside_a_constant_background_is_not_suspect():
    assert first(intrawell([26] * 7 + [27], [27]), "state") == ["no_exceedance"]


def test_a_ruling_gives_no_all_clear_while_the_latest_result_is_beyond_the_standard():
    high = [960, 1100, 1000, 1000, 1000, 1010, 1000, 1000, 1000, 1100]
    keys = {"standards": {"Boron": 500}, "model": "nonparametric"}
    assert first(intrawell(high, [1000, 990], **keys), "state") == ["review"]
    headline = intrawell(high, [1000, 990], reviewed=ruling(11), **keys)._presenter.headline
    assert headline.tone == "watch"
    assert "beyond its standard" in headline.verdict
    assert "A ruling has ended the review of MW-1 · Boron." in headline.details
