"""The steps from files to files, as the workflow's scripts and `verify` run them."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from exceedance import steps
from exceedance.config.project import AnyAnalysis, Project
from exceedance.findings import Findings
from exceedance.ingest.formats.shared import FOLDER
from exceedance.storage.atomic import atomic_write
from exceedance.storage.blocks import read_blocks, write_blocks
from exceedance.storage.csv import write_csv
from exceedance.tables import Tables, with_keys


def ingest(settings: AnyAnalysis, target: Path, shared_sheets: Path | None = None) -> None:
    FOLDER.set(shared_sheets)
    write_blocks(target, steps.ingest(settings))


def baseline(settings: AnyAnalysis, source: Path, target: Path, shard: int = 1, shards: int = 1) -> None:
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
    tables = [block[steps.SHARED] for path in shared or [_shared_of(source)] for block in read_blocks(path)]
    pooled = steps.pool(tables, settings)
    write_blocks(target, (steps.flag(block, settings, pooled) for block in read_blocks(source)))


def tabulate(sources: Sequence[Path], target: Path) -> None:
    """Write limits.csv. A large one takes as long as the report, and so is a job beside it."""
    blocks = (block for path in sources for block in read_blocks(path, wanted={"limits", "keys"}.__contains__))
    with atomic_write(target) as partial, partial.open("wb") as file:
        for number, block in enumerate(blocks):
            write_csv(with_keys(block["limits"], block["keys"]), file, header=number == 0)


def plot(settings: AnyAnalysis, sources: Sequence[Path], target: Path) -> None:
    from exceedance.report.figures import draw

    with atomic_write(target) as folder:
        folder.mkdir()
        draw(_findings(settings, sources), folder)


def report(
    project: Project,
    name: str,
    sources: Sequence[Path],
    figures: Path,
    target: Path,
    previous: Path | None = None,
    printed: bool = True,
    with_limits: bool = True,
) -> None:
    """Write an analysis's whole folder. `previous` is the run to compare with, or a changes.csv recorded earlier."""
    from exceedance.report import pdf
    from exceedance.report.page import write
    from exceedance.runs.changes import changes_since
    from exceedance.runs.feed import with_cautions_since

    findings = _findings(project.analyses[name], sources)
    if not project.hides_counts:
        findings = _with_hashes(findings)
    changes = changes_since(previous, name, findings) if previous else None
    if changes is not None:
        findings = with_cautions_since(findings, changes)
    with atomic_write(target) as folder:
        shutil.copytree(figures, folder / "figures", ignore=shutil.ignore_patterns(".*"))
        _write_tables(findings, changes, folder)
        if with_limits:
            tabulate(sources, folder / "limits.csv")
        write(name, findings, project, changes, folder / "figures", folder)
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


def _write_tables(findings: Findings, changes: pd.DataFrame | None, folder: Path) -> None:
    tables = findings.tables | ({} if changes is None else {"changes": changes})
    keys = tables.pop("keys")
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("wb") as file:
            write_csv(with_keys(table, keys), file)


def _findings(settings: AnyAnalysis, sources: Sequence[Path]) -> Findings:
    def limits() -> Iterator[pd.DataFrame]:
        return (block["limits"] for path in sources for block in read_blocks(path, wanted="limits".__eq__))

    rest = (block for path in sources for block in read_blocks(path, wanted="limits".__ne__))
    return Findings.gather(settings, rest, limits)


def _shared_of(fitted: Path) -> Path:
    return fitted.with_name(f"{fitted.stem}.shared.arrow")
