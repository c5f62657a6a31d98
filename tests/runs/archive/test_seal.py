"""Under `suppress`, nothing in `latest` or in its name lets a guess at the hidden counts be tested."""

import hashlib
import json
import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest

from exceedance.runs.archive import layout
from tests.runs.projects import Project, contents

pytestmark = pytest.mark.slow

DEATHS = {"kind": "mortality", "input": "deaths.csv", "columns": {"time": "date", "value": "deaths"}, "backtest": False}
#: The second analysis hides nothing, and reads the same file.
ANALYSES = {"deaths": DEATHS | {"suppress": 5}, "lately": DEATHS | {"where": {"era": "new"}}}


def counts(hidden, weeks=260):
    frame = pd.DataFrame({"date": pd.date_range("2015-01-05", periods=weeks, freq="7D")})
    frame["deaths"] = np.random.default_rng(1).poisson(30, weeks)
    frame.loc[[10, 40], "deaths"] = hidden
    return frame.assign(era=np.where(frame.index < 52, "old", "new"))


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("published")).write(counts([1, 4]), ANALYSES)
    project.run()
    return project


@pytest.fixture
def project(published, tmp_path):
    return published.copy(tmp_path / "project")


def test_a_right_guess_and_a_wrong_one_look_alike(published, tmp_path):
    for name, guess in (("right", [1, 4]), ("wrong", [3, 2])):
        other = Project(tmp_path / name).write(counts(guess), ANALYSES)
        other.run()
        assert contents(other.latest) == contents(published.latest)
        differing = {key for key, value in other.manifest().items() if value != published.manifest()[key]}
        assert {"run", "seal"} <= differing <= {"run", "seal", "created"}


def test_no_hash_of_the_input_is_published(published):
    private = layout.manifest_of(published.latest)
    secrets = [hashlib.sha256((published.folder / "deaths.csv").read_bytes()).hexdigest()[:8], private["key"][:8]]
    files = [path for path in published.latest.resolve().rglob("*") if path.is_file()]
    texts = [path.read_text(errors="ignore") for path in files] + [published.latest.resolve().name]
    for workbook in published.latest.glob("*/tables.xlsx"):
        with zipfile.ZipFile(workbook) as parts:
            texts += [parts.read(name).decode() for name in parts.namelist()]
    assert not any(secret in text for secret in secrets for text in texts)


def test_it_verifies_exports_and_is_not_run_again(project):
    assert "the same bytes" in project.command("verify", "results/latest")
    project.run()
    assert len(project.runs()) == 1
    project.write(counts([1, 4], weeks=261), ANALYSES).run()
    project.write(None, ANALYSES, title="Reworded").run()
    assert "added period" in set(project.table("changes")["change"])
    project.command("export", "results/latest", "run.zip")
    assert "the same bytes" in project.command("verify", "run.zip")


def test_a_run_that_has_lost_its_seal_fails_and_the_next_goes_on(project):
    (project.results / "inputs" / project.manifest()["seal"]).unlink()
    assert "(the run's seal): removed" in project.command("verify", "results/latest", status=1)
    project.run()
    assert len(project.runs()) == 2
    project.command("verify", "results/latest")


def test_the_first_run_after_an_upgrade_does_not_name_the_run_before(tmp_path, root):
    project = Project(tmp_path)
    shutil.unpack_archive(root / "tests/data/run_release_0.2.0.zip", project.results)
    [before] = project.runs()
    stored = {name: digest for digest, name in layout.manifest_of(before)["inputs"].items()}
    text = (project.results / "inputs" / stored["synthetic_deaths.csv"]).read_text()
    keys = {"columns": {"time": "week", "value": "deaths", "by": ["region"]}, "baseline": {"end": 2018}}
    project.write(text, {"deaths": ANALYSES["deaths"] | keys}).run()
    assert "continuing signal" in set(project.table("changes")["change"])
    assert not re.search(before.name[-8:], json.dumps(project.manifest()))
