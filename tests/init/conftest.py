import pytest

from exceedance.config.load import load
from exceedance.core.tables import with_keys
from exceedance.init.first_config import start
from exceedance.pipeline.steps import read


class Started:
    """What `init` said of a file, and what its config reads."""

    def __init__(self, path, folder, **options):
        self.said = start(path, folder, **options)
        self.path = folder / "config.yaml"
        self.config = self.path.read_text()

    @property
    def settings(self):
        return next(iter(load(self.path).analyses.values()))

    @property
    def rows(self):
        tables = read(self.settings)
        return with_keys(tables["observations"], tables["keys"])


@pytest.fixture
def init(root, tmp_path):
    """Run `init` on a file of the shipped layouts, or on one with this content."""

    def started(name, content=None, **options):
        path = root / "tests/data/layouts" / name
        if content is not None:
            path = tmp_path / name
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Started(path, tmp_path, **options)

    return started
