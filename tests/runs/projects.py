"""Small synthetic projects, driven as a user drives them."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from exceedance.pipeline import jobs

ROOT = Path(__file__).parents[2]
#: These make NumPy and its linear algebra use the instructions of a processor of 2008.
OLDER_PROCESSOR = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR"}
YEARLY = {
    "kind": "mortality",
    "input": "deaths.csv",
    "columns": {"year": "year", "value": "deaths"},
    "baseline": {"start": 2000, "end": 2019},
    "model": "linear",
}
WEEKLY = {
    "kind": "mortality",
    "input": "deaths.csv",
    "columns": {"time": "week", "value": "deaths", "by": ["region"]},
    "baseline": {"start": 2015, "end": 2019},
    "model": "quasi-poisson",
}


def yearly_deaths(last=850):
    counts = [*(1000 - 7 * year + year * 37 % 23 for year in range(22)), last]
    return "year,deaths\n" + "".join(f"{2000 + year},{count}\n" for year, count in enumerate(counts))


def weekly_deaths(regions, weeks=280):
    """Poisson counts around 200, but calmer from 2020, so that only what a test plants is a signal.

    More weeks leave the earlier ones as they were.
    """
    days = pd.date_range("2014-12-29", periods=weeks, freq="7D")
    noise = np.array([np.random.default_rng([1, *name.encode()]).poisson(200, weeks) - 200 for name in regions])
    counts = 200 + np.where(days < "2019-12-30", noise, noise // 2)
    week = np.tile(days.strftime("%Y-%m-%d"), len(regions))
    return pd.DataFrame({"region": np.repeat(regions, weeks), "week": week, "deaths": counts.ravel()})


def copy_of_checkout(target):
    for name in ("src", "scripts", "workflow", "profiles", "resources"):
        shutil.copytree(ROOT / name, target / name)
    for name in ("Snakefile", "config.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, target)
    return target


def reported(project, name, folder):
    """Run an analysis's steps in this process, and return the folder of its report."""
    settings, between, flagged = project.analyses[name], folder / "between", folder / "flagged"
    jobs.ingest(settings, between)
    jobs.baseline(settings, between, flagged)
    jobs.fit(settings, flagged, between)
    jobs.flag(settings, between, flagged)
    findings = jobs.conclude(settings, [flagged])
    jobs.plot(findings, folder / "figures")
    jobs.report(project, name, findings, folder / "figures", folder / name, [flagged])
    return folder / name


def contents(run):
    """Every file of a run but the two that hold its time."""
    paths = (path for path in sorted(run.resolve().rglob("*")) if path.is_file())
    found = {path.relative_to(run.resolve()).as_posix(): path.read_bytes() for path in paths}
    return {name: data for name, data in found.items() if name not in ("manifest.json", "SHA256SUMS")}


class Project:
    def __init__(self, folder, engine="command", checkout=ROOT):
        self.folder, self.engine, self.checkout = folder, engine, checkout
        self.results, self.latest = folder / "results", folder / "results" / "latest"
        self.environment = {}
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, data=None, analyses=None, **settings):
        if data is not None:
            (self.folder / "deaths.csv").write_text(data if isinstance(data, str) else data.to_csv(index=False))
        config = {"analyses": analyses or {"deaths": YEARLY}, **settings}
        (self.folder / "my.yaml").write_text(yaml.safe_dump(config))
        return self

    def start(self, *words, **options):
        return subprocess.Popen(
            [sys.executable, *map(str, words)],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": str(self.checkout / "src")} | self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def python(self, *words, status=0):
        process = self.start(*words)
        printed = process.communicate()[0]
        assert process.returncode == status, printed
        return printed

    def command(self, *words, status=0):
        return self.python("-m", "exceedance", *words, status=status)

    def run_words(self, cores=2):
        if self.engine == "command":
            return ["-m", "exceedance", "run", "my.yaml", "--cores", cores]
        return ["-m", "snakemake", "-s", self.checkout / "Snakefile", "--configfile", "my.yaml", "--cores", cores]

    def run(self, *words, status=0, cores=2):
        return self.python(*self.run_words(cores), *words, status=status)

    def start_and_reach_the_jobs(self):
        work = self.results / ".exceedance"
        shutil.rmtree(work, ignore_errors=True)
        running = self.start(*self.run_words())
        while running.poll() is None and not any(work.glob("logs/*.ingest.log")):
            time.sleep(0.01)
        return running

    def table(self, name="limits", analysis="deaths"):
        return pd.read_csv(self.latest / analysis / f"{name}.csv")

    def runs(self):
        return sorted(self.results.glob("runs/*"))

    def manifest(self):
        return json.loads((self.latest / "manifest.json").read_text())

    def steps_run(self):
        """The analysis and step of each job of the last run."""
        return {tuple(log.name.split(".")[:2]) for log in self.results.glob(".exceedance/logs/*.log")}

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True, dirs_exist_ok=True)
        return Project(folder, self.engine, self.checkout)
