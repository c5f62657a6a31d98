import pytest

import exceedance
from benchmarks.counts import COLUMNS


@pytest.fixture(scope="session")
def analyse():
    return lambda frame, **keys: exceedance.analyse(frame, **{"kind": "mortality", "columns": COLUMNS} | keys)
