"""What the Snakefile calls: the only place, with `launch`, that knows Snakemake."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from exceedance.errors import InputError, exiting_on_faults
from exceedance.places import PROJECT
from exceedance.runs.outcome import announce
from exceedance.runs.plan import Plan
from exceedance.runs.workers import Workers
from exceedance.runs.workspace import open_run, stage_inputs

#: Holds the plan's path, so that a cluster job, which reads the Snakefile again, need not hash anything.
PLAN_VARIABLE = "EXCEEDANCE_PLAN"
#: A failed job leaves its exit status and message here, wherever it ran.
FAULTS = "faults"
WORKERS = Workers()


class Engine:
    """A planned run inside a Snakemake workflow."""

    def __init__(self, workflow: Any) -> None:
        #: True under plain `snakemake`, where no launcher has planned the run or will report on it.
        self._in_charge = PLAN_VARIABLE not in os.environ
        if self._in_charge:
            with exiting_on_faults():
                self.plan, self._lock = open_run(_config_file(workflow), workflow.config_settings.config)
            os.environ[PLAN_VARIABLE] = str(self.plan.file)
        else:
            self.plan = Plan.read(Path(os.environ[PLAN_VARIABLE]))
        dag = workflow.dag_settings
        self._forced = dag is not None and bool(dag.forceall or dag.forcerun)
        # Relative paths keep the user's folder names out of Snakemake's patterns.
        os.chdir(self.plan.work)
        self._workflow = workflow

    def target(self) -> Callable[[Any], str]:
        """An input function, since the settings for executing exist only once Snakemake asks for inputs."""
        done = self.plan.is_published() and not self._forced
        if done:
            self.finish()

        def wanted(wildcards: Any) -> str:
            _adjust(self._workflow)
            return "../latest/manifest.json" if done else "published"

        return wanted

    def reports(self) -> list[str]:
        needed = self._forced or not self.plan.archived
        return [f"{route.report}/summary.json" for route in self.plan.routes.values() if needed]

    def start(self) -> None:
        if self._in_charge:
            with exiting_on_faults():
                stage_inputs(self.plan)

    def finish(self) -> None:
        if self._in_charge:
            with exiting_on_faults():
                announce(self.plan)

    def run(self, step: str, arguments: list[object], log: Any, threads: int = 1) -> None:
        """Run the step's script, as `python scripts/STEP.py ARGUMENTS` would."""
        from snakemake.exceptions import WorkflowError

        status, printed = WORKERS.run([str(PROJECT / "scripts" / f"{step}.py"), *map(str, arguments)], threads)
        with suppress(OSError):  # On a full disk the failure itself matters more than its record.
            Path(str(log)).write_text(printed, encoding="utf-8")
            if status:
                Path(FAULTS).mkdir(exist_ok=True)
                Path(FAULTS, f"{status}.{Path(str(log)).name}").write_text(printed, encoding="utf-8")
        if status:
            raise WorkflowError(printed)


def _config_file(workflow: Any) -> Path:
    given = workflow.config_settings.configfiles
    if len(given) > 1:
        raise InputError("Several config files were given.\nGive one, and override single keys with --config.")
    return next(Path(each) for each in [*given, "config.yaml", PROJECT / "config.yaml"] if Path(each).is_file())


def _adjust(workflow: Any) -> None:
    """Settings that this workflow needs however Snakemake was started."""
    if workflow.execution_settings:
        # The rules only hand a command to a worker, and need no Snakemake process of their own.
        workflow.execution_settings.use_threads = True
        # A path's key says all that metadata would.
        workflow.execution_settings.keep_metadata = False
    if workflow.scheduling_settings:
        # Its timer holds up the end of every run by a second.
        workflow.scheduling_settings.max_jobs_per_timespan = None
