"""Each thing that we read of Snakemake's insides. If one of these fails after an upgrade, mend launch/internals.py."""

import json

import pytest

from tests.runs.projects import Project

PROBE = """
import json, threading
from exceedance.runs.launch import internals

seen = {
    "is_module": internals.is_module(workflow),
    "has_prefix": internals.has_prefix(workflow),
    "is_job": internals.is_job(workflow),
    "config_files": [path.name for path in internals.config_files(workflow)],
    "config_overrides": internals.config_overrides(workflow),
    "uses_conda": internals.uses_conda(workflow),
    "is_deleting_outputs": internals.is_deleting_outputs(),
}

def tell(wildcards):
    print("SEEN", json.dumps(seen | {"reruns_on_new_inputs": internals.reruns_on_new_inputs(workflow)}))
    return []

rule probe:
    input: tell
    output: touch("done")
    run: pass

onsuccess:
    def waiting():
        return sum(isinstance(each, threading.Timer) and not each.finished.is_set() for each in threading.enumerate())
    own = threading.Timer(600, print)
    own.start()
    before = waiting()
    internals.cancel_scheduler_timers()
    print("TIMERS", before > 1, waiting())
    own.cancel()
"""
IMPORTING = 'module inner:\n    snakefile: "probe.smk"\n    prefix: "elsewhere"\n\nuse rule * from inner\n'
PLAIN = {
    **dict.fromkeys(["is_module", "has_prefix", "is_job", "uses_conda", "is_deleting_outputs"], False),
    "config_files": [],
    "config_overrides": {},
    "reruns_on_new_inputs": True,
}


def snakemake(folder, *words):
    (folder / "probe.smk").write_text(PROBE)
    (folder / "Snakefile").write_text(IMPORTING)
    (folder / "my.yaml").write_text("title: Mine\n")
    printed = Project(folder).start("-m", "snakemake", "--cores", "1", *words).communicate()[0]
    seen = [json.loads(line[5:]) for line in printed.splitlines() if line.startswith("SEEN ")]
    assert seen, f"launch/internals.py does not suit this version of Snakemake:\n{printed}"
    return seen, printed


def test_a_plain_run_and_its_job(tmp_path):
    seen, printed = snakemake(tmp_path, "-s", "probe.smk", "--max-jobs-per-timespan", "100/60s")
    assert seen[0] == PLAIN
    assert any(each["is_job"] for each in seen)
    assert "TIMERS True 1" in printed


@pytest.mark.slow
def test_a_module_under_every_option(tmp_path):
    options = ["--configfile", "my.yaml", "--config", "seed=2", "--rerun-triggers", "mtime", "--sdm", "conda"]
    seen, _ = snakemake(tmp_path, *options, "--delete-all", "--", "elsewhere/done")
    assert seen[0] == PLAIN | {
        **dict.fromkeys(["is_module", "has_prefix", "uses_conda", "is_deleting_outputs"], True),
        "config_files": ["my.yaml"],
        "config_overrides": {"seed": 2},
        "reruns_on_new_inputs": False,
    }
