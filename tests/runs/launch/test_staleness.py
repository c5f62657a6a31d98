"""Changes that Snakemake's own detection misses, through the command and through plain Snakemake."""

import os
import shutil
from datetime import date

import pytest

from tests.runs.projects import YEARLY, contents, copy_of_checkout, yearly_deaths

pytestmark = pytest.mark.slow


def last(project, column):
    return project.table()[column].iloc[-1]


def test_an_untouched_or_only_touched_project_reruns_nothing(either):
    shutil.rmtree(either.results / ".exceedance" / "logs")
    (either.folder / "deaths.csv").touch()
    either.run()
    assert either.steps_run() == set()
    assert len(either.runs()) == 1


@pytest.mark.parametrize("seconds_older", [0, 10**6])
def test_other_data_of_the_same_size_and_no_newer_is_noticed(either, seconds_older):
    data = either.folder / "deaths.csv"
    before = data.stat().st_mtime_ns - seconds_older * 10**9
    data.write_text(yearly_deaths(last=999))
    os.utime(data, ns=(before, before))
    either.run()
    assert (last(either, "observed"), last(either, "status")) == (999, "above")


def test_a_changed_yaml_date_is_noticed_even_with_the_engines_records_gone(either):
    either.write(analyses={"deaths": YEARLY | {"baseline": {"start": 2000, "end": date(2018, 12, 31)}}}).run()
    for records in list(either.folder.rglob(".snakemake")):
        shutil.rmtree(records)
    either.write(analyses={"deaths": YEARLY | {"baseline": {"start": 2000, "end": date(2015, 12, 31)}}}).run()
    assert either.table("series")["n"].tolist() == [16]


def test_only_what_depends_on_a_setting_is_rerun(either):
    either.write(analyses={"deaths": YEARLY, "wider": YEARLY | {"level": 0.99}}).run()
    assert {step for name, step in either.steps_run() if name == "deaths"} == {"report"}
    assert either.table(analysis="wider")["upper"].iloc[-1] > last(either, "upper")


def test_an_edited_library_module_is_noticed(either, tmp_path):
    either.checkout, before = copy_of_checkout(tmp_path / "checkout"), last(either, "upper")
    module = either.checkout / "src/exceedance/stats/least_squares.py"
    module.write_text(module.read_text().replace("np.sqrt(squares / df)", "2 * np.sqrt(squares / df)"))
    either.run()
    assert last(either, "upper") > before


def test_data_replaced_during_a_run_cannot_pass_for_the_data_that_was_planned(either):
    running = either.write(yearly_deaths(last=900)).start_and_reach_the_jobs()
    either.write(yearly_deaths(last=999))
    running.communicate()
    assert last(either, "observed") == 900
    either.run()
    assert last(either, "observed") == 999


def test_a_removed_analysis_leaves_no_trace(either):
    either.write(analyses={"renamed": YEARLY}).run()
    assert {name.split("/")[0] for name in contents(either.latest) if "/" in name} == {"renamed"}
    assert "deaths/" not in (either.latest / "index.html").read_text()
    assert not any(either.results.glob(".exceedance/steps/deaths*"))


def test_paths_start_from_the_config_wherever_the_engine_works(project, tmp_path):
    project = project.copy(tmp_path / "a {folder} $x 'here'")
    decoy = tmp_path / "elsewhere"
    decoy.mkdir()
    (decoy / "deaths.csv").write_text(yearly_deaths(last=1))
    project.engine = "snakemake"
    project.write(yearly_deaths(last=999)).run("--directory", decoy)
    assert last(project, "observed") == 999
