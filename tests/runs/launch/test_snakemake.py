"""The workflow, as a user of Snakemake expects it to behave."""

import signal
import time

import pytest

from tests.runs.projects import ROOT, YEARLY, Project, contents, yearly_deaths

pytestmark = pytest.mark.slow


def on_disk(project):
    files = (path for path in project.folder.rglob("*") if path.is_file() and ".snakemake" not in path.parts)
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in files}


def ask(project, *words):
    return project.run(*(["--"] if project.engine == "command" else []), *words)


def test_questions_change_nothing_and_give_no_verdict(either):
    before = on_disk(either.write(yearly_deaths(last=999)))
    assert "rule ingest" in ask(either, "-n")
    graph = ask(either, "--dag", "dot")
    assert "digraph" in graph
    assert "expected range" not in graph
    assert "steps/deaths/flag.1.arrow" in ask(either, "--summary")
    assert on_disk(either) == before


def test_a_run_that_stops_short_gives_no_verdict_and_is_taken_up_again(either):
    assert "expected range" not in ask(either.write(yearly_deaths(last=999)), "--until", "flag")
    assert len(either.runs()) == 1
    assert "above the expected range" in either.run()
    assert {step for name, step in either.steps_run() if name == "deaths"} == {"plot", "report"}


def test_a_rule_is_rerun_on_request_and_snakemake_reports_on_it(project):
    project.engine = "snakemake"
    before = contents(project.latest)
    project.run("-R", "fit")
    assert {("deaths", "fit"), ("deaths", "report")} <= project.steps_run()
    assert (len(project.runs()), contents(project.latest)) == (1, before)
    assert "Nothing to be done" in project.run()
    project.run("--report", "engine.zip")
    assert (project.folder / "engine.zip").stat().st_size


def importing(folder, **keys):
    (folder / "Snakefile").write_text(f"""
rule last_line:
    input: "results/latest/deaths/limits.csv"
    output: "last.txt"
    shell: "tail -n 1 {{input}} > {{output}}"

module surveillance:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"analyses": {{"deaths": {YEARLY | keys!r}}}}}

use rule * from surveillance as surveillance_*
""")
    return Project(folder).write(yearly_deaths())


def snakemake(project, *words, status=0):
    return project.python("-m", "snakemake", "--cores", "2", *words, status=status)


def test_another_snakefile_imports_it_and_uses_its_limits(tmp_path):
    project = importing(tmp_path)
    for deaths in (850, 999):
        snakemake(project.write(yearly_deaths(deaths)))
        assert f",{deaths}," in (tmp_path / "last.txt").read_text()
    assert "mtime input" in snakemake(project, "--rerun-triggers", "mtime", status=2)
    assert "Name a file" in snakemake(project, "results/latest/deaths/figures", status=2)
    snakemake(project, "--delete-all-output")
    for run in project.runs():
        project.command("verify", run)


def test_a_module_keeps_a_folder_that_is_not_its_own_and_fails_on_stale_data(tmp_path):
    project = importing(tmp_path, max_age_days=14)
    notes = tmp_path / "results/latest/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    snakemake(project, status=1)
    assert notes.read_text() == "mine"
    notes.unlink()
    assert "the data is stale" in snakemake(project, status=1)
    assert not (tmp_path / "last.txt").exists()


def test_the_command_is_refused_while_an_importing_workflow_runs(tmp_path):
    project = importing(tmp_path)
    running = project.start("-m", "snakemake", "--cores", "2")
    while running.poll() is None and not any(project.results.glob(".exceedance/logs/*.ingest.log")):
        time.sleep(0.01)
    running.send_signal(signal.SIGSTOP)
    try:
        assert "Another run is writing to" in project.run(status=1)
    finally:
        running.send_signal(signal.SIGCONT)
    printed = running.communicate()[0]
    assert running.returncode == 0, printed


def test_the_status_is_that_of_the_published_run_whatever_snakemake_prints(project):
    quietly = ("--fail-on-signal", "--", "--quiet", "all")
    project.write(yearly_deaths(last=999))
    assert "no all-clear" in project.run("--fail-on-signal", "--", "-n", status=4)
    for _ in range(2):
        assert "above the expected range" in project.run(*quietly, status=3)
    project.write(analyses={"deaths": YEARLY | {"columns": {"year": "year", "value": "death"}}})
    assert 'no column "death"' in project.run(*quietly, status=2)


def test_settings_after_the_dashes_are_refused_rather_than_ignored(project):
    assert "from one file" in project.run("--", "--config", "seed=2", status=2)
