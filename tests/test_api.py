"""A result in a notebook."""

import ast
import json
from contextlib import chdir

import pandas as pd
import pytest
from matplotlib.figure import Figure

import exceedance
from tests.synthetic import COLUMNS, weekly


@pytest.fixture(scope="module")
def result():
    frame = weekly(2).replace({"S0": "<b>North</b>", "S1": "South"})
    return exceedance.analyse(frame, kind="mortality", columns=COLUMNS, total_over=["series"])


def test_it_shows_itself_briefly_and_keeps_text_as_text(result):
    assert repr(result) == f"<Result: mortality, 3 series. {result.verdict}>"
    assert "&lt;b&gt;North" in result._repr_html_()
    assert set(dir(exceedance)) == {*exceedance.__all__, "__version__"}


def test_a_series_is_plotted_by_its_name_or_its_key(result):
    figures = [result.plot(), result.plot("south"), result.plot(series="South"), result.plot("All", chart="cumulative")]
    assert all(isinstance(each, Figure) for each in figures)
    assert [each.texts[0].get_text().partition(":")[0] for each in figures] == [
        "All deaths",
        "South",
        "South",
        "All deaths",
    ]
    with pytest.raises(exceedance.InputError, match="South"):
        result.plot("Suoth")


def test_the_report_is_one_file_with_the_same_verdict(result, tmp_path):
    assert result.verdict in result.report(tmp_path / "page.html").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


@pytest.mark.parametrize("named", [False, True])
def test_a_population_may_be_a_frame(named):
    people = pd.DataFrame({"Year": [2014, 2020] * 2, "series": ["S0", "S0", "S1", "S1"], "n": [1e5, 1e5, 2e5, 2e5]})
    given = {"input": people, "columns": {"year": "Year", "value": "n", "by": ["series"]}} if named else people
    limits = exceedance.analyse(weekly(2), kind="mortality", columns=COLUMNS, population=given).limits
    assert limits.groupby("series")["population"].mean().tolist() == [1e5, 2e5]


def test_the_example_notebook_runs(root, tmp_path):
    (tmp_path / "resources").symlink_to(root / "resources")
    (tmp_path / "docs").mkdir()
    cells = [
        cell for cell in json.loads((root / "docs/example.ipynb").read_text())["cells"] if cell["cell_type"] == "code"
    ]
    names = {}
    shown = []
    with chdir(tmp_path / "docs"):
        for cell in cells:
            *statements, last = ast.parse("".join(cell["source"])).body
            exec(compile(ast.Module(statements, []), "cell", "exec"), names)
            shown.append(eval(ast.unparse(last), names))
    assert "all deaths" in shown[0]._repr_html_()
    assert shown[1]._repr_png_().startswith(b"\x89PNG")
    assert (tmp_path / "docs" / shown[-1]).is_file()
