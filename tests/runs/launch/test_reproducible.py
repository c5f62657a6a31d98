import pandas as pd
import pytest

import exceedance
from tests.runs.projects import ROOT, WEEKLY, YEARLY, Project, contents, weekly_deaths

pytestmark = pytest.mark.slow


def test_bytes_do_not_depend_on_shards_cores_engine_folder_locale_or_zone(tmp_path):
    # Enough rows for two blocks, so that the shards really differ.
    data = weekly_deaths([f"Région {number}" for number in range(950)])
    first = Project(tmp_path / "one").write(data, {"deaths": WEEKLY}, shards=1)
    first.environment = {"TZ": "Pacific/Kiritimati", "LC_ALL": "C", "PYTHONHASHSEED": "1"}
    first.run(cores=1)
    second = Project(tmp_path / "deeper" / "three", "snakemake").write(data, {"deaths": WEEKLY}, shards=3)
    second.environment = {"TZ": "America/Adak", "LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "2"}
    second.run()
    assert len(list(second.results.glob(".exceedance/logs/deaths.fit.*"))) == 3
    one, three = contents(first.latest), contents(second.latest)
    assert [name for name in one | three if one.get(name) != three.get(name)] == []


def test_the_api_gives_the_tables_that_a_run_writes(first_run):
    keys = {key: value for key, value in YEARLY.items() if key != "input"}
    result = exceedance.analyse(pd.read_csv(first_run.folder / "deaths.csv"), **keys)
    for name in ("limits", "series", "totals"):
        written = first_run.table(name)
        assert list(written) == list(result.tables[name])
        numbers = result.tables[name].select_dtypes("number")
        pd.testing.assert_frame_equal(written[list(numbers)], numbers, check_dtype=False, rtol=1e-12)


def test_each_script_runs_by_hand(project):
    for step, *paths in (
        ("ingest", "read.arrow"),
        ("baseline", "read.arrow", "roles.arrow"),
        ("fit", "roles.arrow", "fitted.arrow"),
        ("flag", "fitted.arrow", "flagged.arrow"),
        ("plot", "flagged.arrow", "figures"),
        ("report", "flagged.arrow", "figures", "by-hand"),
    ):
        project.python(ROOT / "scripts" / f"{step}.py", "my.yaml", "deaths", *paths)
    assert (project.folder / "by-hand/limits.csv").read_bytes() == (project.latest / "deaths/limits.csv").read_bytes()
    assert "Choose from deaths" in project.python(ROOT / "scripts/ingest.py", "my.yaml", "other", "x", status=2)


def test_analyses_of_one_file_share_its_reading_and_keep_their_own_rows(tmp_path):
    data = weekly_deaths([f"R{number}" for number in range(6)])
    analyses = {name: WEEKLY | {"where": {"region": name}} for name in ("R1", "R2", "R3")}
    project = Project(tmp_path).write(data, analyses)
    project.run("--", "--until", "ingest")
    readings = [path for path in project.results.glob(".exceedance/sheets/*/*") if not path.suffix]
    assert len(readings) == 1
    project.run()
    for name in analyses:
        assert project.table("limits", name)["observed"].tolist() == data["deaths"][data["region"] == name].tolist()
        assert project.table("dropped", name)["rows"].tolist() == [5 * 280]
    assert "the same bytes" in project.command("verify", project.latest)
