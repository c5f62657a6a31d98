"""Run the workflow for the `run` command: progress in a line, and a step's own message when it fails."""

import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import chdir, redirect_stderr, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TextIO

from exceedance.errors import BAD_INPUT, InputError, RunError
from exceedance.places import PROJECT
from exceedance.runs.engine import FAULTS, PLAN_VARIABLE, WORKERS
from exceedance.runs.plan import Plan
from exceedance.runs.workspace import open_run, stage_inputs

FINISHED = re.compile(r"Finished jobid: \d+ \(Rule: (\w+)\)")
COUNTED = re.compile(r"(\d+) of (\d+) steps")


def launch(config: Path, cores: int, slurm: bool, passed_on: Sequence[str]) -> Plan | None:
    """Bring the results up to date. Returns None where the arguments passed on asked for no run, as `-n` does."""
    if slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError(
            "--slurm needs Snakemake's SLURM plugin.\nInstall it: pip install snakemake-executor-plugin-slurm"
        )
    plan, lock = open_run(config)
    with lock:
        if plan.is_published() and not passed_on:
            return plan
        WORKERS.warm_up()
        stage_inputs(plan)
        before, transcript = plan.latest.resolve(), Transcript(sys.stderr)
        profile = ["--profile", str(PROJECT / "workflow" / "profiles" / "slurm")] if slurm else []
        try:
            succeeded = _snakemake(plan, ["--cores", str(cores), *profile, *passed_on], transcript)
        finally:
            WORKERS.close()
            transcript.end_line()
        with suppress(OSError):
            (plan.work / "snakemake.log").write_text(transcript.getvalue(), encoding="utf-8")
        if not succeeded:
            raise _failure(plan, transcript.getvalue())
        if plan.latest.resolve() == before and not FINISHED.search(transcript.getvalue()):
            print(transcript.getvalue(), file=sys.stderr)
        return plan if plan.is_published() or plan.latest.resolve() != before else None


class Transcript(io.StringIO):
    """Keeps what Snakemake prints, and shows only the progress: one moving line on a terminal, plain lines in a log."""

    def __init__(self, screen: TextIO) -> None:
        super().__init__()
        self._screen, self._step = screen, ""

    def write(self, text: str) -> int:
        if finished := FINISHED.search(text):
            self._step = finished[1]
        if (counted := COUNTED.search(text)) and self._step != "all":
            done, total = int(counted[1]), max(int(counted[2]) - 1, 1)
            line = f"[{done}/{total}] {self._step}"
            if self._screen.isatty():
                print(f"\r\033[K{'#' * (20 * done // total):.<20} {line}", end="", file=self._screen, flush=True)
            else:
                print(line, file=self._screen, flush=True)
        return super().write(text)

    def end_line(self) -> None:
        if self._screen.isatty():
            print("\r\033[K", end="", file=self._screen, flush=True)


def _snakemake(plan: Plan, arguments: list[str], transcript: Transcript) -> bool:
    os.environ[PLAN_VARIABLE] = str(plan.file)
    # A profile kept for the user's other workflows is not meant for this command. It can be given after --.
    os.environ.pop("SNAKEMAKE_PROFILE", None)
    # Snakemake and matplotlib keep caches in the home folder, which a service's account may be unable to write.
    if not os.access(Path.home(), os.W_OK):
        os.environ["XDG_CACHE_HOME"] = os.environ["MPLCONFIGDIR"] = str(plan.work / "cache")
    fixed = ["--snakefile", str(PROJECT / "Snakefile"), "--directory", str(plan.work), "--scheduler", "greedy"]
    try:
        with redirect_stderr(transcript), chdir(Path.cwd()):
            from snakemake.cli import main

            main([*fixed, "--nocolor", *arguments])
    except SystemExit as stop:
        if stop.code == BAD_INPUT:
            raise InputError(transcript.getvalue().strip().splitlines()[-1]) from None
        return not stop.code
    finally:
        del os.environ[PLAN_VARIABLE]
    return True


def _failure(plan: Plan, transcript: str) -> Exception:
    kept = "No run was published, and the last one is untouched."
    faults = sorted((plan.work / FAULTS).glob("*"), reverse=True)
    if not faults or not (printed := faults[0].read_text(encoding="utf-8").strip()):
        errors = re.findall(r"^.*(?:Error|Exception|Errno).*(?:\n\S.*)?", transcript, re.MULTILINE)
        cause = next((each for each in errors if "Errno" in each), errors[0] if errors else "The run was interrupted.")
        return RunError(f"{cause}\n{kept} The engine's log is {plan.work / 'snakemake.log'}.")
    status, analysis, step, *_ = faults[0].name.split(".")
    if int(status) == BAD_INPUT:
        return InputError(f"{analysis}: {printed}" if len(plan.routes) > 1 else printed)
    cause = printed.splitlines()[-1] if "Traceback" in printed else printed
    return RunError(f"{analysis}: the {step} step failed: {cause}\n{kept} The step's log is {faults[0]}.")
