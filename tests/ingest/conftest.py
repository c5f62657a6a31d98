import pytest

from exceedance.config.load import parse_analysis
from exceedance.core.tables import with_keys
from exceedance.pipeline.steps import read

DEATHS = {"kind": "mortality", "columns": {"time": "date", "value": "deaths"}}
WELLS = {"kind": "groundwater", "columns": {"well": "well", "time": "date", "value": "result"}}


@pytest.fixture
def ingest(tmp_path):
    """Read files with these contents. The tables come with their keys."""

    def tables(*contents, columns=None, wells=False, **keys):
        paths = [tmp_path / f"data{number or ''}.csv" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        given = WELLS if wells else DEATHS
        found = read(parse_analysis(given | {"input": paths, "columns": given["columns"] | (columns or {})} | keys))
        return {name: with_keys(table, found["keys"]) for name, table in found.items()}

    return tables
