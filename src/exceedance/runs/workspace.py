"""The work folder inside the output folder: one run at a time, from private copies of the inputs."""

import fcntl
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import yaml

from exceedance.errors import InputError, RunError
from exceedance.report import pdf
from exceedance.runs.keys import file_hash
from exceedance.runs.plan import WORK, Plan, make_plan
from exceedance.runs.publish import check_latest_is_ours
from exceedance.storage.atomic import PARTIAL, remove, whole


def open_run(config: Path, overrides: Mapping[str, Any] | None = None) -> tuple[Plan, IO[str]]:
    """Check the config, lock its output folder, and plan the run. The lock lasts until its file is closed."""
    from exceedance.config.load import load

    project = load(config, overrides)
    for file in project.files():
        file.check_size()
    if project.report.pdf:
        pdf.browser()
    output = (config.absolute().parent / Path(project.output).expanduser()).resolve()
    if output.is_file():
        raise InputError(f"{config.name}: output is {output}, which is a file.\nName a folder.")
    lock = _lock(output)
    check_latest_is_ours(output)
    plan = make_plan(project, output)
    _prune(plan)
    plan.save()
    return plan, lock


def stage_inputs(plan: Plan) -> None:
    """Jobs read copies, so that a file saved again mid-run cannot leave results under the wrong key."""
    for digest, source in plan.sources.items():
        with whole(plan.work / "inputs" / digest) as copy:
            shutil.copy(source, copy)
            if file_hash(copy) != digest:
                raise InputError(f"{source} changed while it was being read.\nRun again once it is saved.")
    with whole(plan.config) as copy:
        copy.write_text(yaml.safe_dump(plan.resolved, sort_keys=False, allow_unicode=True), encoding="utf-8")


def _lock(output: Path) -> IO[str]:
    (output / WORK).mkdir(parents=True, exist_ok=True)
    _guide_git(output)
    lock = (output / WORK / "lock").open("a")
    try:
        # The system lets go of this lock however the process ends, so there is never one to clear.
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise RunError(f"Another run is writing to {output}.\nWait for it to end, or set another output.") from None
    return lock


def _guide_git(output: Path) -> None:
    """Converted line endings would break every hash of a committed archive."""
    for name, text in ((".gitattributes", "* -text\n"), (f"{WORK}/.gitignore", "*\n")):
        if not (output / name).exists():
            (output / name).write_text(text, encoding="utf-8")


def _prune(plan: Plan) -> None:
    """Keep only the steps that this run can use."""
    routes = plan.routes.values()
    kept = {
        "lock",
        ".gitignore",
        "cache",
        "steps",
        *(each for route in routes for each in (route.tables, route.figures, route.report)),
    }
    if plan.archived:
        kept |= {"logs", "snakemake.log"}
    for path in [*plan.work.iterdir(), *plan.work.glob("steps/*")]:
        if path.relative_to(plan.work).as_posix() not in kept:
            remove(path)
    for path in list(plan.work.glob(f"steps/*/*{PARTIAL}")):
        remove(path)
