"""Each race gives the peer's seconds and ours on the same work, once it has checked that the answers agree."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import exceedance
from benchmarks import script
from benchmarks.counts import COLUMNS, weekly
from benchmarks.validation import DATA, plan_of
from exceedance import steps
from exceedance.config.load import parse_analysis
from exceedance.stats import retesting

HERE = Path(__file__).parent
#: A peer that loops over series is timed on this many, and its time is scaled up to all of them.
SAMPLE = 10
FIXED = {"start": 2014, "end": 2018}


def cpu(work, repeats=3):
    """The least CPU time of a few runs, the first of which also pays for imports; and the answer."""
    spent = []
    for _ in range(repeats):
        started = time.process_time()
        answer = work()
        spent.append(time.process_time() - started)
    return min(spent), answer


def wall(*words, folder):
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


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


def deaths(frame, **keys):
    return exceedance.analyse(frame, **{"kind": "mortality", "columns": COLUMNS} | keys).limits


def farrington(folder):
    frame = mixed(100, 9)
    peer, theirs = in_r("farrington", frame[: len(frame) * SAMPLE // 100], folder)
    ours, limits = cpu(lambda: deaths(frame, model="farrington", monitor={"start": 2017}))
    upper = limits.query("role == 'monitored'")["upper"].to_numpy()[: len(theirs)]
    np.testing.assert_array_equal(upper[~np.isnan(theirs)], theirs[~np.isnan(theirs)])
    return peer * 100 / SAMPLE, ours


def quasi_poisson(folder, model="quasi-poisson", tolerance=1e-6):
    frame = mixed(10_000, 6)
    peer, theirs = cpu(lambda: script.table(frame[: len(frame) // 10]), 1)
    ours, limits = cpu(lambda: deaths(frame, model=model, baseline=FIXED))
    assert np.abs(limits["expected"][: len(theirs)] / theirs["expected"] - 1).mean() < tolerance
    return peer * 10, ours


def calibrated(folder):
    """A different model, so its expected values agree only roughly."""
    return quasi_poisson(folder, "calibrated", 0.04)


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


def project(folder, frame, **keys):
    frame.to_csv(folder / "deaths.csv", index=False)
    analysis = {"kind": "mortality", "input": "deaths.csv", "columns": COLUMNS} | keys
    (folder / "config.yaml").write_text(yaml.safe_dump({"analyses": {"deaths": analysis}}))
    return analysis


def ingest(folder):
    settings = parse_analysis(project(folder, mixed(10_000, 10)) | {"input": folder / "deaths.csv"})
    peer, frame = cpu(lambda: pd.read_csv(folder / "deaths.csv"))
    ours, blocks = cpu(lambda: steps.ingest(settings))
    assert sum(block["observations"]["value"].sum() for block in blocks) == frame["deaths"].sum()
    return peer, ours


def whole_run(folder):
    project(folder, mixed(10_000, 10), model="quasi-poisson", baseline={"start": 2010, "end": 2018})
    peer = wall(HERE / "script.py", "deaths.csv", "theirs.csv", folder=folder)
    ours = wall("-m", "exceedance", "run", "--cores", "2", folder=folder)
    tables = (
        pd.read_csv(folder / path, nrows=10**5)["expected"]
        for path in ("theirs.csv", "results/latest/deaths/limits.csv")
    )
    np.testing.assert_allclose(*tables, rtol=1e-5)
    return peer, ours


def small_run(folder):
    (folder / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    peer = min(wall("-m", "snakemake", "--cores", "2", folder=folder) for _ in range(3))
    project(folder, mixed(1, 10))
    return peer, wall("-m", "exceedance", "run", "--cores", "2", folder=folder)


#: Each race, with the least ratio of the peer's time to ours that it should reach.
RACES = {
    farrington: 100,
    quasi_poisson: 20,
    calibrated: 10,
    multipliers: 50,
    bootstrap: 200,
    bayesian: 1000,
    site: 20,
    ingest: 1 / 3,
    whole_run: 5,
    small_run: 1 / 5,
}
