import numpy as np
import pandas as pd
import pytest

import exceedance

ALL_METHODS = ["frequentist", "bootstrap", "bayesian"]


def analyse(frame, x="x", value="y", by=(), **keys):
    return exceedance.analyse(frame, kind="regression", columns={"x": x, "value": value, "by": list(by)}, **keys)


def lines(sizes):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 10, sum(sizes))
    return pd.DataFrame({"group": np.repeat([f"g{size}" for size in sizes], sizes), "x": x, "y": rng.normal(x)})


@pytest.mark.parametrize(
    ("x", "point", "answer"),
    [
        ("wt", 3, [21.251711, 14.929874, 27.573549]),
        (["wt", "hp"], {"hp": 150, "wt": 3}, [20.827836, 15.431695, 26.223977]),
    ],
)
def test_mtcars_matches_r(root, x, point, answer):
    limits = analyse(pd.read_csv(root / "resources/mtcars.csv"), x, "mpg", predict=[point]).limits
    np.testing.assert_allclose(limits.query("role == 'predicted'")[["expected", "lower", "upper"]], [answer], atol=1e-6)
    assert (limits["role"] == "baseline").sum() == 32


def test_a_line_depends_neither_on_row_order_nor_on_other_series():
    frame, keys = lines([9, 12, 15, 300]), {"by": ["group"], "method": ALL_METHODS, "predict": [4]}
    together = analyse(frame.sample(frac=1, random_state=1), **keys).limits.query("group == 'g12'")
    alone = analyse(frame.query("group == 'g12'"), **keys).limits
    pd.testing.assert_frame_equal(together.reset_index(drop=True), alone, rtol=1e-6)


def test_the_seed_moves_the_bootstrap_alone():
    first, second = (analyse(lines([20]), method=ALL_METHODS, seed=seed).limits for seed in (1, 2))
    assert set(first["method"][first["upper"] != second["upper"]]) == {"bootstrap"}


def test_one_side_takes_the_whole_tail():
    upper, both = analyse(lines([20]), side="upper").limits, analyse(lines([20]), level=0.9).limits
    np.testing.assert_allclose(upper["upper"], both["upper"])
    assert upper["lower"].isna().all()


def test_a_short_series_is_not_assessed_and_an_extrapolation_is_noted():
    result = analyse(lines([2, 20]), by=["group"], predict=[5, 50])
    assert result.series["verdict"].tolist() == ["not_assessed", "fitted"]
    assert "too short" in result.series["reason"][0]
    assert result.limits["note"].tail(2).tolist() == ["no value to compare", "beyond the range of the data"]


def test_a_predictor_may_share_its_name_with_an_output_column():
    frame = lines([20]).rename(columns={"x": "expected"})
    np.testing.assert_allclose(analyse(frame, "expected").limits["expected_x"], np.sort(frame["expected"]))
