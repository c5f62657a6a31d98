import numpy as np
import pytest

from tests.synthetic import weekly


@pytest.mark.parametrize("model", ["linear", "quasi-poisson", "negative-binomial"])
@pytest.mark.parametrize("method", ["frequentist", "bootstrap"])
def test_a_time_of_year_that_the_baseline_never_saw_is_not_cleared(analyse, model, method):
    frame = weekly(1, mean=40)
    frame = frame.groupby(["series", frame["date"].dt.to_period("Q").dt.start_time])["deaths"].sum().reset_index()
    frame = frame[
        frame["date"].between("2014", "2019-10-01") & ((frame["date"].dt.quarter != 2) | (frame["date"] > "2019"))
    ]
    frame.loc[frame["date"] == "2019-04-01", "deaths"] *= 3
    limits = analyse(frame, model=model, method=method, baseline={"start": 2014, "end": 2018}).limits
    monitored = limits.query("role == 'monitored'")
    assert (monitored["status"] == "not_assessed").tolist() == [False, True, False, False]
    assert monitored["upper"].max() < 800


@pytest.mark.parametrize("model", ["linear", "quasi-poisson"])
@pytest.mark.parametrize("years", [2, 5])
def test_the_block_bootstrap_covers_a_count_and_the_slope(analyse, model, years):
    frame = weekly(200, years + 1, mean=100, dispersion=2, amplitude=0.05)
    result = analyse(frame, model=model, method="bootstrap", draws=1000, baseline={"start": 2019 - years, "end": 2018})
    assert 0.935 < (result.limits.query("role == 'monitored'")["status"] == "within").mean() < 0.97
    slopes = result.tables["parameters"].query("parameter == 'slope'")
    true = -0.005 * (100 if model == "linear" else 1)
    assert np.mean((slopes["lower"] < true) & (true < slopes["upper"])) > 0.91


@pytest.mark.parametrize("model", ["linear", "quasi-poisson", "negative-binomial"])
@pytest.mark.parametrize("method", ["frequentist", "bootstrap", "bayesian"])
def test_a_baseline_of_winters_does_not_clear_a_doubled_summer(analyse, model, method):
    frame = weekly(1, 8, mean=500, dispersion=2)
    frame = frame[frame["date"].dt.month.isin([11, 12, 1, 2]) | (frame["date"] >= "2019")].query("date < '2019-08'")
    frame.loc[frame["date"] >= "2019-06", "deaths"] *= 2
    result = analyse(frame, model=model, method=method, baseline={"end": 2018})
    assert set(result.limits.query("time >= '2019-06'")["status"]) == {"not_assessed"}
    assert result.verdict.startswith("Caution")
