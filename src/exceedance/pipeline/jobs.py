"""The steps from files to files, as the workflow's scripts and `verify` run them."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from exceedance.config.project import AnyAnalysis, Project
from exceedance.core.findings import Findings
from exceedance.core.tables import Tables, with_keys
from exceedance.ingest.formats.shared import FOLDER
from exceedance.pipeline import steps
from exceedance.storage.atomic import atomic_write
from exceedance.storage.blocks import read_blocks, write_blocks
from exceedance.storage.csv import write_csv


def ingest(settings: AnyAnalysis, target: Path, shared_sheets: Path | None = None) -> None:
    """Read the input into blocks of tidy observations."""
    FOLDER.set(shared_sheets)
    write_blocks(target, steps.ingest(settings))


def baseline(settings: AnyAnalysis, source: Path, target: Path, shard: int = 1, shards: int = 1) -> None:
    """Give each observation of one shard its role."""
    write_blocks(target, (steps.baseline(block, settings) for block in read_blocks(source, shard, shards)))


def fit(settings: AnyAnalysis, source: Path, target: Path) -> None:
    """Beside the target, write what every shard's flag step needs to know of this one."""
    shared = []

    def fitted() -> Iterator[Tables]:
        for block in read_blocks(source):
            block = steps.fit(block, settings)
            shared.append({steps.SHARED: block.pop(steps.SHARED, pd.DataFrame())})
            yield block

    write_blocks(target, fitted())
    write_blocks(_shared_of(target), shared)


def flag(settings: AnyAnalysis, source: Path, target: Path, shared: Sequence[Path] = ()) -> None:
    """Compare a shard with its limits. `shared` is what every shard's fit wrote beside it."""
    tables = [block[steps.SHARED] for path in shared or [_shared_of(source)] for block in read_blocks(path)]
    pooled = steps.pool(tables, settings)
    write_blocks(target, (steps.flag(block, settings, pooled) for block in read_blocks(source)))


def tabulate(sources: Sequence[Path], target: Path) -> None:
    """Write limits.csv. A large one takes as long as the report, and so is a job beside it."""
    blocks = (block for path in sources for block in read_blocks(path, wanted={"limits", "keys"}.__contains__))
    with atomic_write(target) as partial, partial.open("wb") as file:
        for number, block in enumerate(blocks):
            write_csv(with_keys(block["limits"], block["keys"]), file, header=number == 0)


def conclude(settings: AnyAnalysis, sources: Sequence[Path]) -> Findings:
    """The findings in what flag wrote, shard by shard."""

    def limits() -> Iterator[pd.DataFrame]:
        return (block["limits"] for path in sources for block in read_blocks(path, wanted="limits".__eq__))

    rest = (block for path in sources for block in read_blocks(path, wanted="limits".__ne__))
    return steps.conclude(rest, settings, limits)


def plot(findings: Findings, target: Path) -> None:
    """Draw the figures into a new folder."""
    from exceedance.report.figures import draw

    with atomic_write(target) as folder:
        folder.mkdir()
        draw(findings, folder)


def report(
    project: Project,
    name: str,
    findings: Findings,
    figures: Path,
    target: Path,
    limits_from: Sequence[Path] = (),
    printed: bool = True,
) -> None:
    """Write an analysis's whole folder. It has limits.csv where `limits_from` names what flag wrote."""
    from exceedance.report import page, pdf
    from exceedance.report.publication import published_tables

    if not project.hides_counts:
        findings = _with_hashes(findings)
    with atomic_write(target) as folder:
        shutil.copytree(figures, folder / "figures", ignore=shutil.ignore_patterns(".*"))
        for table_name, table in published_tables(findings).items():
            with (folder / f"{table_name}.csv").open("wb") as file:
                write_csv(with_keys(table, findings.tables["keys"]), file)
        if limits_from:
            tabulate(limits_from, folder / "limits.csv")
        page.write(name, findings, project, folder)
        if project.report.pdf and printed:
            pdf.write(folder / "report.html", folder / "report.pdf")


def _with_hashes(findings: Findings) -> Findings:
    hashes = {file.name: file.sha256 for file in findings.settings.files() if file.sha256}
    if not hashes:
        return findings
    inputs = findings.tables["inputs"]
    # A worksheet is listed as "book.xlsx [sheet]".
    of_rows = [hashes.get(name) or hashes.get(name.rpartition(" [")[0], "") for name in inputs["file"]]
    return replace(findings, tables=findings.tables | {"inputs": inputs.assign(sha256=of_rows)})


def _shared_of(fitted: Path) -> Path:
    return fitted.with_name(f"{fitted.stem}.shared.arrow")
