import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests.runs.projects import YEARLY, contents, copy_of_checkout, yearly_deaths

pytestmark = pytest.mark.slow

#: For a longer trial: KILLS=50 pytest -k killed
KILLS = int(os.environ.get("KILLS", "4"))


@pytest.fixture(scope="module")
def undisturbed(first_run, tmp_path_factory):
    """A second run, and how long it took."""
    project = first_run.copy(tmp_path_factory.mktemp("undisturbed")).write(yearly_deaths(last=999))
    started = time.monotonic()
    project.run()
    return contents(project.latest), time.monotonic() - started


@pytest.mark.parametrize("trial", range(KILLS))
def test_a_killed_run_leaves_a_whole_latest_and_a_rerun_recovers(project, undisturbed, trial):
    expected, seconds = undisturbed
    project.engine = ["command", "snakemake"][trial // 2 % 2]
    running = project.write(yearly_deaths(last=999)).start(*project.run_words(), start_new_session=True)
    time.sleep(random.Random(trial).uniform(0.1, 1) * seconds)
    [os.kill, os.killpg][trial % 2](running.pid, signal.SIGKILL)
    running.communicate()
    project.command("verify", project.latest)
    project.run()
    assert contents(project.latest) == expected
    assert len(project.runs()) == 2


@pytest.mark.parametrize("spare_kilobytes", [0, 40, 200])
def test_a_full_disk_leaves_a_whole_latest_and_a_rerun_recovers(project, undisturbed, tmp_path, spare_kilobytes):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted without root")
    try:
        project = project.copy(disk / "project").write(yearly_deaths(last=999))
        shutil.rmtree(project.results / ".exceedance")
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 1024 * spare_kilobytes))
        printed = project.run(status=1)
        assert "No space left" in printed
        assert "Traceback" not in printed
        assert project.latest.resolve() == project.runs()[-1] == project.runs()[0]
        project.command("verify", project.latest)
        (disk / "filler").unlink()
        project.run()
        assert contents(project.latest) == undisturbed[0]
    finally:
        subprocess.run(["umount", disk], check=True)


def test_a_second_run_at_the_same_time_is_refused(either):
    running = either.write(yearly_deaths(last=999)).start_and_reach_the_jobs()
    running.send_signal(signal.SIGSTOP)
    try:
        assert "Another run is writing to" in either.run(status=1)
    finally:
        running.send_signal(signal.SIGCONT)
    running.communicate()
    assert running.returncode == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"columns": {"year": "year", "value": "death"}}, '"death"'),
        ({"input": "gone.csv"}, "gone.csv"),
        ({"baseline": {"start": 1950, "end": 1960}}, "baseline"),
        ({"monitor": {"start": 2015}}, "overlaps"),
    ],
)
def test_bad_input_gets_one_message_and_costs_no_report(project, change, message):
    before = contents(project.latest)
    printed = project.write(analyses={"deaths": YEARLY | change}).run(status=2)
    assert message in printed
    assert len(printed.splitlines()) <= 3
    assert contents(project.latest) == before


def test_an_input_whose_time_is_in_the_future(either):
    either.write(yearly_deaths(last=999))
    os.utime(either.folder / "deaths.csv", (time.time() + 3 * 3600,) * 2)
    assert "above the expected range" in either.run()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("input: ~nobody-at-all/x.csv", "there is no file"),
        ('input: "a\\0b.csv"', "NUL"),
        ("draws: !!int many", "draws"),
        ("kind: [mortality]", "kind must be one of"),
    ],
)
def test_an_odd_config_gets_one_message(project, line, message):
    keys = {key: value for key, value in YEARLY.items() if not line.startswith(key)}
    (project.folder / "my.yaml").write_text(f"analyses:\n  deaths:\n    <<: {keys}\n    {line}\n")
    printed = project.run(status=2)
    assert message in printed
    assert len(printed.splitlines()) == 1


def test_an_accented_folder_in_an_ascii_locale(project, tmp_path):
    project = project.copy(tmp_path / "décès").write(yearly_deaths(last=999), title="Décès")
    project.environment = {"LC_ALL": "POSIX", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "above the expected range" in project.run()
    assert project.command("verify", "results/latest").startswith("Verified")


def test_sparse_running_totals_with_periods_ahead(project):
    keys = {"columns": {"time": "date", "value": "deaths", "by": "place"}, "cumulative": True, "monitor": {"end": 2030}}
    analyses = {"deaths": {"kind": "mortality", "input": "deaths.csv", **keys}}
    project.write("place,date,deaths\nA,2019-10-13,31\nA,2019-11-10,150\n", analyses)
    assert "could not be assessed" in project.run("--fail-on-signal", status=4)


def test_a_browser_that_prints_nothing_is_one_message(project, tmp_path):
    browser = tmp_path / "chromium"
    browser.write_text("#!/bin/sh\necho out of memory >&2\nexit 9\n")
    browser.chmod(0o755)
    project.environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    printed = project.write(report={"pdf": True}).run(status=1)
    assert "Chromium wrote no PDF, and ended with status 9. out of memory" in printed
    assert "Traceback" not in printed


def test_an_internal_failure_is_told_apart_and_costs_no_report(project, tmp_path):
    project.checkout, before = copy_of_checkout(tmp_path / "checkout"), contents(project.latest)
    (project.checkout / "src/exceedance/report/page.py").write_text("raise KeyError('a bug')")
    assert "the report step failed: KeyError: 'a bug'" in project.run(status=1)
    assert contents(project.latest) == before


def test_a_folder_called_latest_that_is_the_users_is_left_alone(project):
    project.latest.unlink()
    project.latest.mkdir()
    (project.latest / "notes.txt").write_text("mine")
    assert "Move it away" in project.run(status=2)
    assert (project.latest / "notes.txt").read_text() == "mine"


def test_results_copied_with_their_links_followed_go_on_working(project):
    project.latest.unlink()
    shutil.copytree(project.runs()[0], project.latest)
    project.command("verify", project.latest)
    project.write(yearly_deaths(last=999)).run()
    assert project.latest.resolve() == project.runs()[1]


def test_an_altered_run_is_kept_but_not_served(project):
    (project.latest / "deaths" / "series.csv").write_text("altered")
    assert "has been altered" in project.run()
    assert (project.runs()[0] / "deaths" / "series.csv").read_text() == "altered"
    project.command("verify", project.latest)


def test_a_scheduler_with_no_home_a_long_tmpdir_and_a_profile_of_its_own(project, tmp_path):
    scratch = tmp_path / ("long" * 30)
    scratch.mkdir()
    project.environment = {"HOME": "/proc/none", "TMPDIR": str(scratch), "SNAKEMAKE_PROFILE": "absent"}
    project.write(report={"pdf": bool(shutil.which("chromium"))}).run()
    assert len(project.runs()) == 2


def test_a_script_does_not_write_over_a_data_file(project, root):
    before = (project.folder / "deaths.csv").read_bytes()
    assert "not a step's output" in project.python(
        root / "scripts/ingest.py", "my.yaml", "deaths", "deaths.csv", status=2
    )
    assert (project.folder / "deaths.csv").read_bytes() == before
