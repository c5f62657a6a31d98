"""Each race gives the peer's seconds and ours on the same work, once it has checked that the answers agree."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

import exceedance
from benchmarks import script
from benchmarks.timing import cpu
from benchmarks.validation import DATA, plan_of
from exceedance.stats import retesting
from tests.synthetic import COLUMNS, weekly, with_weather

HERE = Path(__file__).parent
#: A peer that loops over series is timed on this many, and its time is scaled up to all of them.
SAMPLE = 10
FIXED = {"start": 2014, "end": 2018}


def in_r(job, frame, folder):
    """RSCRIPT may list several programs, separated as in PATH: the first that has the job's package is used."""
    frame.to_csv(folder / "in.csv", index=False)
    for program in os.environ.get("RSCRIPT", "Rscript").split(os.pathsep):
        done = subprocess.run(
            [program, HERE / "peers.R", job, "in.csv", "out.csv"], cwd=folder, capture_output=True, text=True
        )
        if not done.returncode:
            return float(done.stdout.split()[-1]), pd.read_csv(folder / "out.csv")["answer"].to_numpy()
    raise FileNotFoundError(done.stderr.strip().splitlines()[0])


def mixed(series, years):
    """Weekly series of every size, from 3 to 1,000 deaths."""
    return weekly(series, years, 10 ** np.random.default_rng(2).uniform(0.5, 3, series), dispersion=2)


def yearly_counts(series):
    """24 years of series of every size, each with a trend that wanders."""
    random = np.random.default_rng(3)
    trend = random.normal(-0.005, 0.01, (series, 24)).cumsum(1)
    frame = pd.MultiIndex.from_product([range(series), range(1996, 2020)], names=["series", "year"])
    counts = random.poisson(10 ** random.uniform(2, 5, (series, 1)) * np.exp(trend))
    return frame.to_frame(index=False).assign(deaths=counts.ravel())


def deaths(frame, **keys):
    return exceedance.analyse(frame, **{"kind": "mortality", "columns": COLUMNS} | keys).limits


def farrington(folder):
    frame = mixed(100, 9)
    peer, theirs = in_r("farrington", frame[: len(frame) * SAMPLE // 100], folder)
    ours, limits = cpu(lambda: deaths(frame, model="farrington", monitor={"start": 2017}))
    upper = limits.query("role == 'monitored'")["upper"].to_numpy()[: len(theirs)]
    np.testing.assert_array_equal(upper[~np.isnan(theirs)], theirs[~np.isnan(theirs)])
    return peer * 100 / SAMPLE, ours


def against_the_loops(tolerance, **keys):
    frame = mixed(10_000, 6)
    tenth = frame[: len(frame) // 10]
    plain, theirs = cpu(lambda: script.plain(tenth), 1)
    lean, the_same = cpu(lambda: script.lean(tenth), 2)
    ours, limits = cpu(lambda: deaths(frame, **keys))
    np.testing.assert_allclose(the_same[script.NUMBERS], theirs[script.NUMBERS], rtol=1e-6, atol=1e-6)
    assert np.abs(limits["expected"][: len(theirs)] / theirs["expected"].to_numpy() - 1).mean() < tolerance
    return lean * 10, ours, plain * 10


def quasi_poisson(folder):
    return against_the_loops(1e-6, model="quasi-poisson", baseline=FIXED)


def calibrated(folder):
    """A different model, so its expected values agree only roughly."""
    return against_the_loops(0.04, baseline=FIXED)


def default(folder):
    """With no baseline given, one is chosen and searched for shocks."""
    return against_the_loops(0.04)


def yearly(folder):
    """The peer estimates each series' variances, where ours averages over 24 sets of them."""
    frame = yearly_counts(10_000)
    keys = {"columns": {"year": "year", "value": "deaths", "by": "series"}, "baseline": {"start": 1996, "end": 2015}}
    peer, theirs = cpu(lambda: script.local_linear_trends(frame[: len(frame) // 100], last_year=2015), 2)
    ours, limits = cpu(lambda: deaths(frame, **keys))
    expected = limits.query("role == 'monitored'")["expected"][: len(theirs)]
    assert np.abs(expected / theirs["expected"].to_numpy() - 1).mean() < 0.03
    return peer * 100, ours


def dlnm(folder):
    """Twenty cities' daily series of 20 years. Ours is the whole analysis, with its limits, alarm and events."""
    frame = with_weather(20, years=20)[["series", "date", "deaths", "temperature"]]
    peer, theirs = in_r("dlnm", frame.query("series in ['S0', 'S1']"), folder)
    keys = {"columns": COLUMNS | {"temperature": "temperature"}, "baseline": {"start": 2000, "end": 2018}}
    ours, limits = cpu(lambda: deaths(frame, **keys))
    for cause, (_, lower, upper) in zip(("heat", "cold"), theirs[:6].reshape(2, 3), strict=True):
        assert lower < limits.query("series == 'S0'")[f"{cause}_deaths"].sum() < upper
    return peer * 10, ours


def weekly_bootstrap(folder, model="quasi-poisson"):
    """The peer's time is an allowance of 2 ms a series."""
    frame = mixed(1000, 6)
    ours, limits = cpu(lambda: deaths(frame, model=model, baseline=FIXED, method="bootstrap"), 2)
    assert 0.93 < (limits.query("role == 'monitored'")["status"] == "within").mean() < 0.97
    return 2.0, ours


def linear_bootstrap(folder):
    return weekly_bootstrap(folder, "linear")


def multipliers(folder):
    grid = pd.read_csv(DATA / "groundwater_reference/retest_multiplier.csv").query("status == 'ok'")

    def uncached(row):
        retesting._nodes.cache_clear()
        return exceedance.retest_multiplier(
            row["n"], row["conf.level"], plan_of(row), row["r"], row["n.mean"], row["df"]
        )

    peer, theirs = in_r("multipliers", grid, folder)
    ours, found = cpu(lambda: [uncached(row) for row in grid.to_dict("records")])
    np.testing.assert_allclose(found, theirs, rtol=2e-4, atol=2e-4)
    return peer, ours


def bootstrap(folder):
    frame = pd.DataFrame({"x": np.arange(20.0), "y": np.arange(20) + np.random.default_rng(1).normal(size=20)})
    keys = {
        "kind": "regression",
        "columns": {"x": "x", "value": "y"},
        "method": "bootstrap",
        "draws": 10_000,
        "predict": 21,
    }
    peer, theirs = in_r("bootstrap", frame, folder)
    ours, result = cpu(lambda: exceedance.analyse(frame, **keys), 5)
    np.testing.assert_allclose(result.limits[["lower", "upper"]].iloc[-1], theirs, atol=0.15 * np.ptp(theirs))
    return peer, ours


def bayesian(folder):
    frame = pd.MultiIndex.from_product([range(1000), range(2000, 2021)], names=["series", "year"]).to_frame(index=False)
    frame["deaths"] = np.random.default_rng(1).poisson(900 - 5 * (frame["year"] - 2000))
    keys = {"columns": {"year": "year", "value": "deaths", "by": "series"}, "baseline": {"start": 2000, "end": 2019}}
    peer, theirs = in_r("bayesian", frame[frame["series"] < SAMPLE], folder)
    ours, limits = cpu(lambda: deaths(frame, model="linear", method="bayesian", **keys))
    np.testing.assert_allclose(limits.query("role == 'monitored'")["upper"][:SAMPLE], theirs, rtol=0.015)
    return peer * 1000 / SAMPLE, ours


def site(folder):
    frame = pd.MultiIndex.from_product([range(200), range(50), range(1, 21)], names=["well", "constituent", "event"])
    frame = frame.to_frame(index=False).assign(result=np.random.default_rng(1).normal(20, 3, 200_000).round(2))
    columns = {"well": "well", "constituent": "constituent", "time": "event", "value": "result"}
    peer, theirs = in_r("site", frame.assign(series=frame.index // 20), folder)
    ours, result = cpu(
        lambda: exceedance.analyse(frame, kind="groundwater", columns=columns, baseline={"end": 12}, model="normal")
    )
    np.testing.assert_allclose(result.series["upper"], theirs, rtol=0.01)
    return peer, ours


#: Each race, with the least ratio of the peer's time to ours that it should reach.
RACES = {
    farrington: 100,
    default: 20,
    calibrated: 10,
    quasi_poisson: 32,
    yearly: 100,
    dlnm: 10,
    weekly_bootstrap: 1,
    linear_bootstrap: 1,
    multipliers: 50,
    bootstrap: 200,
    bayesian: 1000,
    site: 20,
}
