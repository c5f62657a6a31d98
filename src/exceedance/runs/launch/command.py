"""Run the workflow for the `run` command: progress in a line, and a step's own message when it fails."""

import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack, chdir, redirect_stderr, redirect_stdout, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple, TextIO

from exceedance.config.load import load
from exceedance.core.errors import BAD_INPUT, InputError, RunError
from exceedance.core.places import PROJECT
from exceedance.pipeline.scripting import BAD_INPUT_HEADING
from exceedance.runs.launch import workers
from exceedance.runs.launch.engine import Launched
from exceedance.runs.launch.plan import RunPlan, make_plan
from exceedance.runs.launch.workspace import claim

FINISHED = re.compile(r"Finished jobid: \d+ \(Rule: (\w+)\)")
COUNTED = re.compile(r"(\d+) of (\d+) steps")
#: Rules that take no time, and that the line of progress leaves out.
UNSHOWN = ("all", "copy_input", "settings", "whole_config")


class Launch(NamedTuple):
    plan: RunPlan
    #: Whether Snakemake used standard output, as it does to answer -n or --dag.
    has_answered: bool = False


def launch(config: Path, cores: int, slurm: bool, passed_on: Sequence[str]) -> Launch:
    """Bring the results up to date, as far as the arguments passed on to Snakemake ask."""
    if slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError(
            "--slurm needs Snakemake's SLURM plugin.\nInstall it: pip install snakemake-executor-plugin-slurm"
        )
    Launched.plan = plan = make_plan(load(config), config.absolute().parent)
    if not passed_on:
        claim(plan)
        if plan.is_published():
            return Launch(plan)

    transcript = Transcript(sys.stderr)
    profile = ["--profile", str(PROJECT / "workflow/profiles/slurm")] if slurm else []
    with ExitStack() as stack:
        answer = stack.enter_context(redirect_stdout(io.StringIO()))
        failures = [] if slurm else stack.enter_context(workers.serving(cores))
        try:
            succeeded = _snakemake(plan, ["--cores", str(cores), *profile, *passed_on], transcript)
        finally:
            transcript.end_line()
    said = transcript.getvalue()
    print(answer.getvalue(), end="")
    if Launched.has_started or not passed_on:
        with suppress(OSError):
            (plan.work / "snakemake.log").write_text(said, encoding="utf-8", errors="replace")
    elif succeeded:
        print(said, file=sys.stderr)
    if not succeeded:
        raise _failure(plan, said, failures)
    return Launch(plan, has_answered=bool(answer.getvalue()))


class Transcript(io.StringIO):
    """Keeps what Snakemake prints, and shows only the progress: one moving line on a terminal, plain lines in a log."""

    def __init__(self, screen: TextIO) -> None:
        super().__init__()
        self._screen = screen
        self._step = ""

    def write(self, text: str) -> int:
        if finished := FINISHED.search(text):
            self._step = finished[1]
        if (counted := COUNTED.search(text)) and self._step not in UNSHOWN:
            done = int(counted[1])
            total = max(int(counted[2]) - 1, 1)
            line = f"[{done}/{total}] {self._step}"
            if self._screen.isatty():
                print(f"\r\033[K{'#' * (20 * done // total):.<20} {line}", end="", file=self._screen, flush=True)
            else:
                print(line, file=self._screen, flush=True)
        return super().write(text)

    def end_line(self) -> None:
        if self._screen.isatty():
            print("\r\033[K", end="", file=self._screen, flush=True)


def _snakemake(plan: RunPlan, arguments: list[str], transcript: Transcript) -> bool:
    # A profile kept for the user's other workflows is not meant for this command. It can be given after --.
    os.environ.pop("SNAKEMAKE_PROFILE", None)
    # Snakemake keeps a cache in the home folder, which a service's account may be unable to write.
    if not os.access(Path.home(), os.W_OK):
        os.environ["XDG_CACHE_HOME"] = str(plan.work / "cache")
    fixed = ["--snakefile", str(PROJECT / "Snakefile"), "--directory", str(plan.work)]
    fixed += ["--workflow-profile", str(PROJECT / "profiles/default")]
    try:
        with redirect_stderr(transcript), chdir(Path.cwd()):
            from snakemake.cli import main

            main([*fixed, "--nocolor", *arguments])
    except SystemExit as stop:
        if stop.code == BAD_INPUT:
            raise InputError(transcript.getvalue().strip().splitlines()[-1]) from None
        return not stop.code
    return True


def _failure(plan: RunPlan, transcript: str, failures: list[tuple[list[str], str]]) -> Exception:
    """The failed step's own message, or else the engine's."""
    kept = "No run was published, and the last one is untouched."
    # The logs were cleared when the run started, and a step that goes well writes nothing.
    logs = sorted(plan.work.glob("logs/*.log"), key=os.path.getmtime, reverse=True) if Launched.has_started else []
    messages = {log: log.read_text(encoding="utf-8", errors="replace").strip() for log in logs if log.is_file()}
    # On a full disk the log is empty, but the worker's answer is known.
    if failures and logs and not any(messages.values()):
        messages = {logs[0]: failures[0][1].strip()}
    if not any(messages.values()):
        errors = re.findall(r"^.*(?:Error|Exception|Errno).*(?:\n\S.*)?", transcript, re.MULTILINE)
        cause = next((each for each in errors if "Errno" in each), errors[0] if errors else "The run was interrupted.")
        return RunError(f"{cause}\n{kept} The engine's log is {plan.work / 'snakemake.log'}.")
    log, printed = max(messages.items(), key=lambda each: (BAD_INPUT_HEADING in each[1], bool(each[1])))
    analysis, step, *_ = log.name.split(".")
    if BAD_INPUT_HEADING in printed:
        message = printed.partition(BAD_INPUT_HEADING)[2].strip()
        return InputError(f"{analysis}: {message}" if len(plan.analyses) > 1 else message)
    cause = printed.splitlines()[-1] if "Traceback" in printed else printed
    return RunError(f"{analysis}: the {step} step failed: {cause}\n{kept} The step's log is {log.resolve()}.")
