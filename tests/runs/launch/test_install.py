import subprocess
import sys

import pytest

from tests.runs.projects import Project, contents, copy_of_checkout, yearly_deaths

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def wheel(checkout):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", checkout / "dist", checkout], check=True)
    return next(checkout.glob("dist/*.whl"))


def git_url(checkout):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        subprocess.run(["git", "-C", checkout, *words], check=True, capture_output=True)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_a_users_config_and_nothing_else(source, tmp_path, first_run):
    package = source(copy_of_checkout(tmp_path / "checkout"))
    subprocess.run([*PIP, "install", *OFFLINE, "--target", tmp_path / "site", package], check=True)
    project = Project(tmp_path / "mine").write(yearly_deaths())
    project.environment = {"PYTHONPATH": str(tmp_path / "site")}
    assert str(tmp_path / "site") in project.python("-c", "from exceedance.core.places import PROJECT; print(PROJECT)")
    project.run()
    assert contents(project.latest) == contents(first_run.latest)
    assert project.manifest()["versions"] == first_run.manifest()["versions"]
    project.command("init")
    assert (project.folder / "resources" / "arsenic.csv").is_file()
