"""Archive a finished run and make it the latest. Each is one rename, so no reader ever sees part of a run."""

import hashlib
import json
import os
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from exceedance.config.base import without_hashes
from exceedance.config.load import load_archived, write_config
from exceedance.config.project import Project
from exceedance.core.errors import InputError, RunError
from exceedance.runs.archive import layout
from exceedance.runs.archive.keys import file_hash, processor, versions
from exceedance.runs.launch.plan import SHEETS, WORK
from exceedance.storage.atomic import atomic_write, link_or_copy, remove


def publish(
    config: Path,
    output: Path,
    reports: Sequence[Path],
    limits: Sequence[Path],
    key: str,
    previous: Path | None,
    store: Path,
) -> None:
    """A run that is the newest in the archive already is not archived again."""
    check_latest_is_ours(output)
    runs = list(layout.archived_runs(output).values())
    newest = next((run for run in reversed(runs) if run == previous or layout.is_whole(run)), None)
    if newest is None or layout.manifest_of(newest)["key"] != key:
        newest = _archive(config, output, reports, limits, key, previous, store)
    latest = output / "latest"
    link = output / f"{WORK}/latest"
    link.parent.mkdir(exist_ok=True)
    remove(link)
    link.symlink_to(newest.relative_to(output))
    if latest.is_dir() and not latest.is_symlink():
        latest.replace(link.with_name("copy"))
    link.replace(latest)
    _flush(output)
    remove(link.with_name("copy"))
    remove(link.with_name(SHEETS))


def write_index(project: Project, folder: Path) -> None:
    from exceedance.report import index

    summaries = {name: json.loads((folder / name / "summary.json").read_bytes()) for name in project.analyses}
    index.write(project, summaries, folder)


def check_latest_is_ours(output: Path) -> None:
    """`latest` is a link into the archive or, after a copy that followed links, an exact duplicate of a run."""
    latest = output / "latest"
    if latest.is_symlink():
        ours = layout.RUN_NAME.fullmatch(latest.readlink().name) is not None
    else:
        ours = not latest.exists() or (
            latest.is_dir()
            and (
                not any(latest.iterdir())
                or (not layout.alterations(latest) and (output / "runs" / layout.manifest_of(latest)["run"]).is_dir())
            )
        )
    if not ours:
        raise InputError(f"{latest} holds something that is not in the archive.\nMove it away, or set another output.")


def _archive(
    config: Path,
    output: Path,
    reports: Sequence[Path],
    limits: Sequence[Path],
    key: str,
    previous: Path | None,
    store: Path,
) -> Path:
    project = load_archived(config, store)
    staged = output / WORK / "run"
    remove(staged)
    for name, report in zip(project.analyses, reports, strict=True):
        shutil.copytree(report, staged / name, ignore=shutil.ignore_patterns(".*"), copy_function=link_or_copy)
    for table in limits:
        link_or_copy(table, staged / table.parent.name / table.name)
    write_index(project, staged)
    resolved = yaml.safe_load(config.read_bytes())
    write_config(without_hashes(resolved) if project.hides_counts else resolved, staged / layout.CONFIG)

    now = datetime.now(UTC)
    manifest: dict[str, Any] = {
        "format_version": layout.FORMAT_VERSION,
        "run": "",
        "created": now.isoformat(timespec="seconds"),
        "key": key,
        "previous": previous.name if previous else None,
        "seed": project.seed,
        "versions": versions(),
        "processor": processor(),
        "inputs": {file.sha256: file.name for file in project.files()},
        "files": layout.hashes_in(staged),
    }
    if project.hides_counts:
        manifest = _seal(manifest, resolved, output / "inputs")
    number = max(layout.archived_runs(output), default=0) + 1
    manifest["run"] = f"{number:04}_{now:%Y-%m-%d}_{manifest.get('seal', key)[:8]}"
    run = output / "runs" / manifest["run"]
    (staged / layout.MANIFEST).write_bytes(json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n")
    sums = layout.sums_text(manifest["files"] | {layout.MANIFEST: file_hash(staged / layout.MANIFEST)})
    (staged / layout.SUMS).write_bytes(sums)

    for file in project.files():
        stored = output / "inputs" / file.path.name
        if not (stored.is_file() and file_hash(stored) == file.sha256):
            with atomic_write(stored) as copy:
                link_or_copy(file.path, copy)
                if file_hash(copy) != file.sha256:
                    remove(file.path)
                    raise RunError(f"The stored copy of {file.name} has been altered.\nRun again.")
            _flush(stored, stored.parent)
    _flush(*staged.rglob("*"), staged)
    run.parent.mkdir(exist_ok=True)
    _flush(staged.replace(run).parent)
    return run


def _seal(manifest: dict[str, Any], config: dict[str, Any], store: Path) -> dict[str, Any]:
    """Store the run's seal, and return the manifest that is safe to publish."""
    seal = layout.seal_of(manifest, config)
    digest = hashlib.sha256(seal).hexdigest()
    with atomic_write(store / digest) as partial:
        partial.write_bytes(seal)
    _flush(store / digest, store)
    return {name: value for name, value in manifest.items() if name not in layout.SEALED} | {"seal": digest}


def _flush(*paths: Path) -> None:
    """Without this, a power cut could leave a run that is named but empty."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
