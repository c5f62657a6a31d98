"""Imports point one way."""

import re

import pytest

from tests.runs.projects import ROOT

KINDS = ("mortality", "groundwater", "regression")
#: Each folder, and those that it must not import from.
FORBIDDEN = {
    "pipeline": ("runs",),
    **{kind: ("runs", "pipeline", *(other for other in KINDS if other != kind)) for kind in KINDS},
    **dict.fromkeys(("report", "ingest"), ("runs", "pipeline", *KINDS)),
    **dict.fromkeys(("core", "config", "schema", "storage"), ("runs", "pipeline", "report", "ingest", *KINDS)),
    "stats": ("runs", "pipeline", "report", "ingest", "config", "schema", "storage", *KINDS),
}


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_a_folder_imports_nothing_from_above_it(folder):
    sources = [path.read_text() for path in (ROOT / "src/exceedance" / folder).rglob("*.py")]
    imported = set(re.findall(r"from exceedance(?:\.| import )(\w+)", "".join(sources)))
    assert sources
    assert not imported.intersection(FORBIDDEN[folder])
