"""What the Snakefile calls."""

import os
import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from exceedance.config.load import load, load_given, write_config
from exceedance.core.errors import InputError, exiting_on_faults
from exceedance.core.threads import THREAD_VARIABLES
from exceedance.runs.archive.keys import file_hash
from exceedance.runs.archive.layout import SUMS
from exceedance.runs.launch import internals, workers
from exceedance.runs.launch.outcome import announce, staleness
from exceedance.runs.launch.plan import SHEETS, WORK, RunPlan, make_plan
from exceedance.runs.launch.workspace import RECEIPT, claim, lock, tidy
from exceedance.storage.atomic import atomic_write, remove

#: Holds the path of the saved plan, so that a cluster job, which reads the Snakefile again, need not hash anything.
PLAN_VARIABLE = "EXCEEDANCE_PLAN"


class Launched:
    """What `exceedance run` has done before it starts Snakemake in its own process."""

    plan: RunPlan | None = None
    #: Whether Snakemake found jobs to run. A question, such as -n or --dag, starts none.
    has_started = False


def is_planned() -> bool:
    return Launched.plan is not None or PLAN_VARIABLE in os.environ


def plan_of(workflow: Any, config: Mapping[str, Any]) -> RunPlan:
    """The plan that the command or the main process has made, or else a new one."""
    files = internals.config_files(workflow)
    overrides = internals.config_overrides(workflow)
    with exiting_on_faults():
        if Launched.plan:
            if files or overrides:
                raise InputError("`exceedance run` takes its settings from one file: put them there, not after --.")
            return Launched.plan
        if PLAN_VARIABLE in os.environ:
            return RunPlan.read(Path(os.environ[PLAN_VARIABLE]))
        is_module = internals.is_module(workflow)
        if is_module and internals.has_prefix(workflow):
            raise InputError("The exceedance module takes no prefix.\nSet `output` in its config instead.")
        # A module is given its config as values.
        if is_module or not files:
            return make_plan(load_given(config, Path.cwd()), Path.cwd())
        if len(files) > 1:
            raise InputError("Several config files were given.\nGive one, and override single keys with --config.")
        path = files.pop()
        return make_plan(load(path, overrides), path.parent)


def checked_use(workflow: Any, name: str, inputs: list[str]) -> list[str]:
    """The inputs, unless another rule cannot safely wait for the published file of this name."""
    with exiting_on_faults():
        # Snakemake writes into a folder that is a rule's output, which would alter the archive.
        if not Path(name).suffix and name != SUMS:
            raise InputError(f"latest/{name} is a folder, which cannot be an input.\nName a file in it.")
        if not internals.reruns_on_new_inputs(workflow):
            raise InputError(
                f"By file times alone, Snakemake would keep an old latest/{name}.\n"
                "Add input to the triggers: --rerun-triggers mtime input"
            )
    return inputs


def results_folder(plan: RunPlan) -> str:
    """The output folder as a rule names it. Snakemake would take braces in a path for wildcards."""
    output = Path(plan.output)
    here = Path.cwd().resolve()
    named = str(output.relative_to(here) if output.is_relative_to(here) else output)
    if here == output / WORK:
        return ".."
    return "results" if "{" in named else named


def work_folder(plan: RunPlan) -> str:
    results = results_folder(plan)
    return "../.exceedance" if results == ".." else os.path.normpath(f"{results}/{WORK}")


def command(workflow: Any, script: Path) -> str:
    """Python, on one thread, with the script."""
    if internals.uses_conda(workflow):
        python = ["python", "-P"]
    else:
        python = [sys.executable, *(workers.CLIENT if workers.ADDRESS in os.environ else ["-P"])]
    return shlex.join(["env", *(f"{name}=1" for name in THREAD_VARIABLES), *python, str(script)])


def receipt(plan: RunPlan, work: str) -> str:
    """The name of the file that says that the run is published. It is a new one wherever there is more to do or say."""
    last = max((int(path.suffix[1:]) for path in Path(work).glob(f"{RECEIPT}.*")), default=0)
    is_settled = last and plan.is_published() and not staleness(plan)
    return f"{RECEIPT}.{last if is_settled else last + 1}"


def lock_for_module(workflow: Any, plan: RunPlan) -> None:
    """A module has no `onstart`, so it takes the lock when it is read. Its jobs read it too, under that lock."""
    if internals.is_module(workflow) and not internals.is_job(workflow):
        with exiting_on_faults():
            lock(Path(plan.output))


def start(plan: RunPlan, work: str) -> None:
    with exiting_on_faults():
        claim(plan)
        tidy(plan, Path(work))
        Launched.has_started = True
        users = Counter(digest for each in plan.analyses.values() for digest in each.inputs)
        for digest in (digest for digest, number in users.items() if number > 1):
            Path(work, SHEETS, digest).mkdir(parents=True)
        saved = Path(work, "plan.json").absolute()
        plan.save(saved)
    os.environ[PLAN_VARIABLE] = str(saved)


def finish(plan: RunPlan) -> None:
    """Give the verdict, unless the jobs that were asked for stopped short of it."""
    internals.cancel_scheduler_timers()
    if not Launched.plan and plan.is_published():
        with exiting_on_faults():
            announce(plan)


def copy_input(source: str, target: str) -> None:
    """The target is named by the hash that the source had when the run was planned."""
    with atomic_write(Path(target)) as copy:
        shutil.copy(source, copy)
        if file_hash(copy) != Path(target).name:
            raise InputError(f"{source} changed while it was being read.\nRun again once it is saved.")


def write_settings(config: dict[str, Any], target: str) -> None:
    """Nothing that was made under other settings may remain, whatever its time."""
    for path in list(Path(target).parent.iterdir()):
        remove(path)
    write_config(config, Path(target))


def write_whole_config(config: dict[str, Any], target: str) -> None:
    steps = Path(target).parent
    for path in [*steps.glob("config.*"), *steps.glob("*/report")]:
        remove(path)
    write_config(config, Path(target))
