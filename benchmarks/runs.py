"""Races of reading, and of whole runs through the command."""

import shutil

import numpy as np
import pandas as pd
import yaml

from benchmarks import script
from benchmarks.races import mixed
from benchmarks.timing import cpu, wall
from exceedance.config.load import parse_analysis
from exceedance.ingest.formats import workbook
from exceedance.pipeline import steps
from tests.synthetic import COLUMNS


def run(folder):
    return wall("-m", "exceedance", "run", "--cores", "2", folder=folder)


def first_run(folder, tries=3):
    """The least time of a few runs, each from nothing."""
    spent = []
    for _ in range(tries):
        shutil.rmtree(folder / "results", ignore_errors=True)
        spent.append(run(folder))
    return min(spent)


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
    plain, lean = (wall(script.__file__, loop, "deaths.csv", "theirs.csv", folder=folder) for loop in ("plain", "lean"))
    ours = run(folder)
    tables = (
        pd.read_csv(folder / path, nrows=10**5)["expected"]
        for path in ("theirs.csv", "results/latest/deaths/limits.csv")
    )
    np.testing.assert_allclose(*tables, rtol=1e-5)
    return lean, ours, plain


def small_run(folder):
    (folder / "Snakefile").write_text("rule all:\n    input: 'Snakefile'\n")
    peer = min(wall("-m", "snakemake", "--cores", "2", folder=folder) for _ in range(3))
    project(folder, mixed(1, 10))
    return peer, first_run(folder)


def xlsx(folder):
    """400,000 cells."""
    frame = mixed(256, 10)
    frame.to_excel(folder / "deaths.xlsx", index=False)
    settings = parse_analysis({"kind": "mortality", "input": folder / "deaths.xlsx", "columns": COLUMNS})

    def afresh():
        workbook._open_book.cache_clear()
        return steps.ingest(settings)

    peer, theirs = cpu(lambda: pd.read_excel(folder / "deaths.xlsx"), 1)
    ours, blocks = cpu(afresh)
    assert sum(block["observations"]["value"].sum() for block in blocks) == theirs["deaths"].sum()
    return peer, ours


def where(folder):
    """One series picked from a 5 MB file. The peer is a run on a file of that series alone."""
    frame = mixed(500, 10)
    project(folder, frame.query("series == 'S7'"))
    peer = first_run(folder)
    alone = (folder / "results/latest/deaths/limits.csv").read_bytes()
    project(folder, frame, where={"series": "S7"})
    ours = first_run(folder)
    assert (folder / "results/latest/deaths/limits.csv").read_bytes() == alone
    return peer, ours


def twenty(folder):
    """Twenty analyses, each of one series of that file. The peer is a run on twenty files of one series each."""
    frame = mixed(500, 10)
    analysis = project(folder, frame)
    names = [f"S{number}" for number in range(20)]
    for name in names:
        frame[frame["series"] == name].to_csv(folder / f"{name}.csv", index=False)
    spent = []
    for keys in (lambda name: {"input": f"{name}.csv"}, lambda name: {"where": {"series": name}}):
        analyses = {name: analysis | keys(name) for name in names}
        (folder / "config.yaml").write_text(yaml.safe_dump({"analyses": analyses}))
        spent.append(first_run(folder, tries=2))
    return spent


RACES = {ingest: 1 / 3, xlsx: 5, where: 1 / 1.3, twenty: 1 / 1.3, whole_run: 8, small_run: 1 / 5}
