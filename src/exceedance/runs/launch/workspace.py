"""The work folder inside the output folder: one run at a time, and nothing kept that it cannot use."""

import fcntl
import sys
from pathlib import Path
from typing import IO

from exceedance.core.errors import RunError
from exceedance.runs.archive.publish import check_latest_is_ours
from exceedance.runs.launch.plan import WORK, RunPlan
from exceedance.storage.atomic import PARTIAL, atomic_write, remove

RECEIPT = "published"
KEPT = ("lock", "steps", "inputs", "cache", ".gitignore", ".snakemake")
#: The open lock files of this process, by their output folders.
_LOCKS: dict[Path, IO[str]] = {}


def lock(output: Path) -> None:
    """Keep other runs out of this output folder until the process ends."""
    if output in _LOCKS:
        return
    (output / WORK).mkdir(parents=True, exist_ok=True)
    file = (output / WORK / "lock").open("a")
    try:
        # The system lets go of this lock however the process ends, so there is never one to clear.
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise RunError(f"Another run is writing to {output}.\nWait for it to end, or set another output.") from None
    _LOCKS[output] = file


def claim(plan: RunPlan) -> None:
    """Lock the output folder, and make sure that a run may be published in it."""
    output = Path(plan.output)
    if output in _LOCKS:
        return
    lock(output)
    check_latest_is_ours(output)
    _guide_git(output)
    for run in plan.altered:
        print(f"Passing over {run}, which has been altered. `exceedance verify` shows how.", file=sys.stderr)


def tidy(plan: RunPlan, work: Path) -> None:
    """Remove the last run's logs, what a killed one left, and the steps and inputs that are no longer in the config."""
    work.mkdir(parents=True, exist_ok=True)
    receipts = sorted(work.glob(f"{RECEIPT}.*"), key=lambda path: int(path.suffix[1:]))
    spent = [path for path in work.iterdir() if path.name not in KEPT and path not in receipts[-1:]]
    spent += [path for path in work.glob("steps/*") if path.is_dir() and path.name not in plan.analyses]
    spent += [path for path in work.glob("inputs/*") if path.name not in plan.sources]
    for path in [*spent, *work.glob(f"steps/*/*{PARTIAL}")]:
        remove(path)


def _guide_git(output: Path) -> None:
    """Converted line endings would break every hash of a committed archive."""
    for name, text in ((".gitattributes", "* -text\n"), (f"{WORK}/.gitignore", "*\n")):
        if not (output / name).exists():
            with atomic_write(output / name) as partial:
                partial.write_text(text, encoding="utf-8")
