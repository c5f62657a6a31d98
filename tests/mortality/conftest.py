import pytest

import exceedance
from tests.synthetic import COLUMNS


@pytest.fixture(scope="session")
def analyse():
    return lambda frame, **keys: exceedance.analyse(frame, **{"kind": "mortality", "columns": COLUMNS} | keys)
