import pytest

from tests.runs.projects import Project, yearly_deaths


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("first")).write(yearly_deaths())
    project.run()
    return project


@pytest.fixture
def project(first_run, tmp_path):
    """A project that has been run once."""
    return first_run.copy(tmp_path / "project")


@pytest.fixture(params=["command", "snakemake"])
def either(project, request):
    """The same, run through the command and through plain Snakemake."""
    project.engine = request.param
    return project
