"""What we need to know of Snakemake that it does not document. Nothing else reaches into it.

tests/runs/launch/test_internals.py tries each of these, and pyproject.toml allows only the versions that have passed.
"""

import sys
import threading
from pathlib import Path
from typing import Any


def is_module(workflow: Any) -> bool:
    """Whether another Snakefile has imported ours. `onstart` and `onsuccess` are then not run."""
    return not workflow.modifier.is_main_snakefile()


def has_prefix(workflow: Any) -> bool:
    """Whether that import moves our paths, so that the rules would look for the archive where it is not."""
    return bool(workflow.modifier.path_modifier.prefix)


def is_job(workflow: Any) -> bool:
    """Whether this process reads the Snakefile only to run one job."""
    return not workflow.is_main_process


def config_files(workflow: Any) -> set[Path]:
    """The files that the config came from. We read them again, since Snakemake reads NO as false."""
    return {Path(each).absolute() for each in workflow.configfiles}


def config_overrides(workflow: Any) -> dict[str, Any]:
    """What was given with --config."""
    return dict(workflow.config_settings.config)


def reruns_on_new_inputs(workflow: Any) -> bool:
    """Whether a rule with other input files is run again. Our content keys are in their names."""
    return any(trigger.name == "INPUT" for trigger in workflow.rerun_triggers)


def uses_conda(workflow: Any) -> bool:
    """Whether --sdm conda was given."""
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


def is_deleting_outputs() -> bool:
    """Whether --delete-all-output was given, perhaps abbreviated. Snakemake tells a Snakefile nothing of it."""
    return any(word.startswith("--delete-a") for word in sys.argv)


def cancel_scheduler_timers() -> None:
    """Snakemake's rate limiter leaves a timer, which would hold up the end of a run by a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and thread.function.__module__.startswith("snakemake.scheduling"):
            thread.cancel()
