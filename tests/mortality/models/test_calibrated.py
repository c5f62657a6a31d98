"""The default model on real series."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.statespace.structural import UnobservedComponents

from benchmarks import pins, yearly
from exceedance.mortality.models import run
from exceedance.mortality.models.forecast import ForecastOptions
from exceedance.stats.local_linear_trend import Drift, smooth

METHODS = ["frequentist", "bootstrap", "bayesian"]
RATES = {"year": "year", "value": "deaths", "population": "population"}


def test_the_limits_of_real_series_are_pinned():
    pd.testing.assert_frame_equal(pins.limits(), pd.read_csv(pins.DATA / "pinned_limits.csv"), rtol=1e-6)


def test_weekly_limits_hold_on_real_series(analyse):
    frame = pd.read_csv(pins.DATA / "real_weekly.csv")
    years = [analyse(frame, baseline={"end": year - 1}, monitor={"end": year}) for year in (2018, 2019, 2024)]
    status = pd.concat([each.limits.query("role == 'monitored'")["status"] for each in years])
    assert 0.93 < (status == "within").mean() < 0.985


@pytest.mark.parametrize("method", METHODS)
def test_yearly_limits_hold_on_real_series_where_a_line_fails(method):
    panel = yearly.cases(pd.read_csv(pins.DATA / "real_yearly.csv"), 20, rates=True)
    options = ForecastOptions(method=method, streams=lambda: np.random.default_rng(1).spawn(len(panel.counts)))
    ours, line = (yearly.outcomes(panel, run(name, panel, options)).mean(1) for name in ("calibrated", "linear"))
    assert min(ours[[0, 1, 3]]) > 0.88
    assert line[1] < 0.8
    assert ours[-1] < 0.7 * line[-1]


@pytest.mark.parametrize("mean", [0.7, 8, 100])
def test_small_yearly_counts_are_rarely_above(analyse, mean):
    counts = np.random.default_rng(1).poisson(mean, (500, 24))
    frame = pd.DataFrame(
        {"id": np.repeat(range(500), 24), "year": np.tile(range(1990, 2014), 500), "deaths": counts.ravel()}
    )
    columns = {"year": "year", "value": "deaths", "by": "id"}
    rows = analyse(frame, columns=columns, baseline={"end": 2009}).limits.query("role == 'monitored'")
    assert (rows["status"] == "above").mean() < 0.03
    assert rows["expected"].mean() == pytest.approx(mean, rel=0.06)


def test_the_smoother_agrees_with_statsmodels():
    values = np.random.default_rng(1).normal(0, 0.02, 25).cumsum()
    gapped = np.where(np.isin(np.arange(25), [7, 8, 22, 23, 24]), np.nan, values)
    drift = Drift(*np.array([[0.01], [0.004], [0.02], [0]]) ** 2, fading=0)
    trend = smooth(values[None], ~np.isnan(gapped)[None] / 0.015**2, 1, drift)
    model = UnobservedComponents(gapped, "local linear trend")
    model.ssm.initialize_known(np.array([values[0], 0]), np.diag([1, 0.02**2]))
    theirs = model.smooth([0.015**2, 0.01**2, 0.004**2])
    np.testing.assert_allclose(trend.level[0], theirs.smoothed_state[0], atol=1e-8)
    np.testing.assert_allclose(trend.variance[0], theirs.smoothed_state_cov[0, 0], rtol=1e-5)


def test_norways_2021_is_within_the_default_range_and_above_the_lines(analyse, root):
    frame = pd.read_csv(root / "resources/norway_annual.csv")
    keys = {"columns": RATES, "baseline": {"start": 2000, "end": 2019}, "backtest": True}
    rows = analyse(frame, method=METHODS, **keys).limits.query("role == 'monitored'")
    assert rows.groupby("method")["status"].agg(tuple).tolist() == [("within", "within", "above", "above")] * 3
    other = analyse(frame, model="linear", **keys).tables["second_opinion"]
    assert other.query("status != own_status")["time"].dt.year.tolist() == [2021]


def test_a_prior_still_selects_the_line(analyse, root):
    prior = {"mean": [6500, -3], "sd": [500, 1], "sigma": 2}
    frame = pd.read_csv(root / "resources/norway_annual.csv")
    assert analyse(frame, columns=RATES, method="bayesian", prior=prior).series["model"][0] == "linear"


@pytest.mark.parametrize(
    ("scorer", "panel"),
    [
        ("yearly", "yearly_panel"),
        ("yearly", "yearly_panel_2"),
        ("replay", "weekly_2015_2024"),
        ("causes", "causes_panel"),
    ],
)
def test_it_meets_its_targets_on_the_whole_panels(shared, scorer, panel):
    words = [sys.executable, shared / f"tools/{scorer}.py", *shared.glob(f"data/mortality/{panel}.csv*")]
    assert "every target met" in subprocess.run(words, capture_output=True, text=True).stdout


def test_too_short_a_baseline_is_said_to_be_so(analyse, root):
    weeks = analyse(pd.read_csv(pins.DATA / "real_weekly.csv"), baseline={"start": "2018-06", "end": 2019})
    years = analyse(
        pd.read_csv(root / "resources/norway_annual.csv"), columns=RATES, baseline={"start": 2018, "end": 2019}
    )
    assert pd.concat([weeks.series, years.series])["reason"].str.startswith("too short").all()


def test_the_bootstrap_does_not_resample_a_handful_of_errors(analyse, root):
    keys = {"columns": RATES, "baseline": {"start": 2015, "end": 2019}, "method": METHODS[:2]}
    upper = analyse(pd.read_csv(root / "resources/norway_annual.csv"), **keys).limits.groupby("method")["upper"].last()
    assert upper["bootstrap"] == upper["frequentist"]
