"""Against EnvStats, NADA, independent quadrature and SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import exceedance
from benchmarks.validation import DATA, comparisons, plan_of
from exceedance.stats import censoring, groups, normality, outliers, trend
from exceedance.stats.plans import RetestPlan
from exceedance.stats.ranks import rank_failure_chance
from exceedance.stats.retesting import Comparison, failure_chance
from exceedance.stats.tolerance import tolerance_multiplier

CENSORED = json.loads((DATA / "groundwater_reference/censored.json").read_text())
RANK = "n.plus.one.minus.upl.rank"


def retest(row):
    return exceedance.retest_multiplier(row["n"], row["conf.level"], plan_of(row), row["r"], row["n.mean"], row["df"])


def power(row):
    comparison = Comparison(row["n"], row["df"], RetestPlan.named(plan_of(row)), row["r.shifted"], row["n.mean"])
    return failure_chance(comparison, retest(row), row["delta.over.sigma"])


GRIDS = {
    "prediction_multiplier": lambda row: exceedance.prediction_multiplier(
        row["n"], row["conf.level"], row["k"], row["n.mean"], row["pi.type"], row["method"].lower()
    ),
    "retest_multiplier": retest,
    "retest_power": power,
    "tolerance_multiplier": lambda row: tolerance_multiplier(
        row["n"],
        row["coverage"],
        row["conf.level"] if row["cov.type"] == "content" else None,
        row["ti.type"] == "two-sided",
    ),
    "rank_confidence": lambda row: (
        1 - rank_failure_chance(row["n"], row["lpl.rank"] + row[RANK], RetestPlan.named(f"{row['k']}-of-{row['m']}"))
    ),
    "rank_retest_confidence": lambda row: (
        1 - rank_failure_chance(row["n"], row[RANK], RetestPlan.named(plan_of(row)), row["r"], row["n.median"])
    ),
}


@pytest.mark.parametrize("name", GRIDS)
def test_every_row_of_a_grid(name):
    grid = pd.read_csv(DATA / f"groundwater_reference/{name}.csv")
    # Relative above 1: four of the grid's multipliers from EnvStats are up to 2.8e-4 from the exact integral.
    assert [GRIDS[name](row) for row in grid.to_dict("records")] == pytest.approx(grid["expected"].tolist(), 2e-4, 2e-4)


def test_the_guidances_examples():
    found = list(comparisons())
    assert len(found) > 60
    assert [row for row in found if row[1] != pytest.approx(row[2], rel=2e-5, abs=2e-6)] == []


@pytest.mark.parametrize("sample", CENSORED, ids=lambda sample: sample["id"])
def test_a_censored_sample(sample):
    values, nondetect, filled, times = (
        np.array([sample["input"][name]]) for name in ("value", "censored", "filled", "time")
    )
    informative = values <= values[~nondetect].max()
    logs = censoring.sort_censored(np.log(values[informative])[None], nondetect[informative][None])
    imputed = np.exp(censoring.impute_nondetects(*logs))
    rising = censoring.sort_censored(values * 1.0, nondetect)
    assert censoring.kaplan_meier(*rising)[0] == pytest.approx(censoring.kaplan_meier_filled(*rising).mean())
    found = {
        "km_restricted": {
            "mean": censoring.kaplan_meier_filled(*rising).mean(),
            "sd": censoring.kaplan_meier(*rising)[1],
            "se.mean": censoring.kaplan_meier_error(*rising),
        },
        "ros_NADA": {"mean": imputed.mean(), "sd": imputed.std(ddof=1)},
        "shapiro_filled": {"W": normality.shapiro_wilk(filled * 1.0)[0]},
        "kendall_filled": {
            "z": trend.mann_kendall(times, filled * 1.0)[0],
            "slope": trend.theil_sen(times, filled * 1.0)[0],
        },
        "gamma_kulkarni_powar_filled": {"power": normality.gamma_power(filled * 1.0)},
    }
    usable = {
        name: figures for name, figures in found.items() if "do_not_use" not in str(sample.get(name, "do_not_use"))
    }
    assert len(usable) > 2
    for name, figures in usable.items():
        assert {key: float(np.ravel(value)[0]) for key, value in figures.items()} == pytest.approx(
            {key: sample[name][key] for key in figures}, rel=2e-4, abs=1e-9
        ), name


@pytest.mark.parametrize("seed", range(5))
def test_the_batched_tests_agree_with_scipy(seed):
    random = np.random.default_rng(seed)
    values, later = random.normal(size=18).round(1), np.arange(18) >= 11
    owner, halves = np.zeros(18, dtype=int), (values[later], values[~later])
    assert groups.welch(owner, later, values, 1)[1][0] == pytest.approx(
        stats.ttest_ind(*halves, equal_var=False).pvalue
    )
    assert groups.wilcoxon(owner, later, values, 1)[1][0] == pytest.approx(
        stats.mannwhitneyu(*halves, method="asymptotic").pvalue
    )
    assert normality.shapiro_wilk(values[None])[1][0] == pytest.approx(stats.shapiro(values).pvalue, rel=1e-4)


def test_the_outlier_and_autocorrelation_tests_hold_their_levels():
    samples = np.random.default_rng(1).normal(size=(4000, 30))
    assert 0.03 < outliers.rosner(samples).found.any(1).mean() < 0.08
    assert 0.035 < (groups.von_neumann(np.arange(4000).repeat(30), samples.ravel(), 4000)[1] < 0.05).mean() < 0.065
