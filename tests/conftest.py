import os
from pathlib import Path

import pytest

# Tests run side by side, and small matrices gain nothing from threads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """Real files that may not be redistributed. Tests that ask for them carry the `shared` marker."""
    if not SHARED.is_dir():
        pytest.skip("the real data files in ../shared are absent")
    return SHARED


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The shipped examples, run as a new user runs them."""
    from tests.runs.projects import Project

    project = Project(tmp_path_factory.mktemp("examples"))
    project.command("init")
    project.command("run")
    return project


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "shared" in item.fixturenames:
            item.add_marker(pytest.mark.shared)
        # Whole real files and a browser take seconds for each test.
        if {"shared", "chromium"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
