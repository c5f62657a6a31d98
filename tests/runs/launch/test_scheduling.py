import pytest

from tests.runs.projects import YEARLY, yearly_deaths

pytestmark = pytest.mark.slow


def test_a_signal_sets_the_exit_status_only_on_request_and_every_time(project):
    project.run("--fail-on-signal")
    printed = project.write(yearly_deaths(last=999)).run()
    assert printed.splitlines()[-1].endswith(str(project.latest / "deaths" / "report.html"))
    assert "\r" not in printed
    project.run("--fail-on-signal", status=3)


def test_a_stale_feed_fails_though_nothing_has_changed(either):
    either.write(analyses={"deaths": YEARLY | {"max_age_days": 400}})
    for _ in range(2):
        assert "the data is stale" in either.run(status=2)
    assert len(either.runs()) == 2


def test_fresh_data_passes(project):
    project.write(analyses={"deaths": YEARLY | {"max_age_days": 10**6}})
    assert "stale" not in project.run()


@pytest.mark.parametrize("words", [["--dry-run"], ["--summary"]])
def test_arguments_after_two_dashes_reach_snakemake(project, words):
    assert "flag" in project.write(yearly_deaths(last=999)).run("--", *words)
    assert len(project.runs()) == 1


def test_a_forced_rerun_archives_no_duplicate(project):
    project.run("--", "--forceall")
    assert ("deaths", "fit") in project.steps_run()
    assert len(project.runs()) == 1


def test_the_closing_line_names_the_analyses_that_could_not_be_assessed(project):
    short = YEARLY | {"baseline": {"start": 2018, "end": 2019}}
    closing = project.write(analyses={"whole": YEARLY, "short": short}).run().splitlines()[-1]
    assert "not assessed, late or stopped in short." in closing


def test_the_closing_line_tells_of_a_well_above_its_standard_with_no_increase(project):
    results = "event,arsenic\n" + "".join(f"{event},{47 + event % 7}\n" for event in range(1, 25))
    columns = {"time": "event", "value": "arsenic"}
    site = {"kind": "groundwater", "input": "deaths.csv", "columns": columns, "baseline": {"end": 14}}
    project.write(results, {"site": site | {"standards": {"arsenic": 10}}})
    closing = project.run("--fail-on-signal", status=3).splitlines()[-1]
    assert "no verified increase" in closing
    assert "1 series is at a statistically significant level (SSL) above the protection standard" in closing
