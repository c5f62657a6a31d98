"""Archive a finished run and make it the latest. Each is one rename, so no reader ever sees part of a run."""

import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from exceedance.errors import InputError
from exceedance.runs import archive
from exceedance.runs.keys import file_hash, processor
from exceedance.runs.plan import Plan
from exceedance.storage.atomic import remove

if TYPE_CHECKING:
    from exceedance.config.project import Project


def publish(plan: Plan) -> None:
    run = Path(str(plan.previous)) if plan.archived else _archive(plan)
    link = plan.work / "latest"
    link.symlink_to(run.relative_to(plan.output))
    if plan.latest.is_dir() and not plan.latest.is_symlink():
        plan.latest.replace(plan.work / "copy")
    link.replace(plan.latest)
    _flush(plan.latest.parent)
    for spent in ("copy", "inputs", *(route.report for route in plan.routes.values())):
        remove(plan.work / spent)


def write_index(project: "Project", folder: Path) -> None:
    from exceedance.report import index

    summaries = {name: json.loads((folder / name / "summary.json").read_bytes()) for name in project.analyses}
    index.write(project, summaries, folder)


def check_latest_is_ours(output: Path) -> None:
    """`latest` is a link into the archive or, after a copy that followed links, an exact duplicate of a run."""
    latest = output / "latest"
    if latest.is_symlink():
        ours = archive.RUN_NAME.fullmatch(latest.readlink().name) is not None
    else:
        ours = not latest.exists() or (
            latest.is_dir()
            and (
                not any(latest.iterdir())
                or (not archive.alterations(latest) and (output / "runs" / archive.manifest_of(latest)["run"]).is_dir())
            )
        )
    if not ours:
        raise InputError(f"{latest} holds something that is not in the archive.\nMove it away, or set another output.")


def _archive(plan: Plan) -> Path:
    from exceedance.config.load import load

    project, output, now = load(plan.config), Path(plan.output), datetime.now(UTC)
    run = output / "runs" / f"{max(archive.archived_runs(output), default=0) + 1:04}_{now:%Y-%m-%d}_{plan.key[:8]}"
    staged = plan.work / "run"
    staged.mkdir()
    for name, route in plan.routes.items():
        (plan.work / route.report).replace(staged / name)
    write_index(project, staged)
    shutil.copyfile(plan.config, staged / archive.CONFIG)

    hashes = archive.hashes_in(staged)
    manifest = {
        "format_version": archive.FORMAT_VERSION,
        "run": run.name,
        "created": now.isoformat(timespec="seconds"),
        "key": plan.key,
        "previous": Path(plan.previous).name if plan.previous else None,
        "seed": project.seed,
        "versions": plan.versions,
        "processor": processor(),
        "inputs": {file.sha256: file.name for file in project.files()},
        "files": hashes,
    }
    (staged / archive.MANIFEST).write_bytes(json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n")
    sums = archive.sums_text(hashes | {archive.MANIFEST: file_hash(staged / archive.MANIFEST)})
    (staged / archive.SUMS).write_bytes(sums)

    for digest in plan.sources:
        stored = output / "inputs" / digest
        if not (stored.is_file() and file_hash(stored) == digest):
            stored.parent.mkdir(exist_ok=True)
            _flush((plan.work / "inputs" / digest).replace(stored), stored.parent)
    _flush(*staged.rglob("*"), staged)
    run.parent.mkdir(exist_ok=True)
    _flush(staged.replace(run).parent)
    return run


def _flush(*paths: Path) -> None:
    """Without this, a power cut could leave a run that is named but empty."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
