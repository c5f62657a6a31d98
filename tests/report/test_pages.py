"""Reports as a reader meets them: in a browser, a spreadsheet and a PDF."""

import json
import shutil
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from exceedance.report.numbers import round_with_limits
from tests.runs.projects import WEEKLY, YEARLY, Project, weekly_deaths, yearly_deaths
from tests.synthetic import COLUMNS, weekly

NAMES = ["<script>alert(1)</script>", "=1+1", "$x$", "../x", '"&{{7*7}}']
ANALYSES = ["norway", "denmark", "site", "arsenic", "cars"]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Series with names that could act as code, as wells and as regions."""
    project = Project(tmp_path_factory.mktemp("awkward"))
    frame = weekly_deaths(NAMES).assign(x=lambda rows: rows.index // 280, y=1)
    columns = {"well": "region", "constituent": "region", "time": "week", "value": "deaths", "x": "x", "y": "y"}
    wells = {"kind": "groundwater", "input": "deaths.csv", "columns": columns, "baseline": {"end": 2019}}
    words = {"title": NAMES[0], "commentary": NAMES[0]}
    project.write(frame, {"deaths": WEEKLY | words, "wells": wells | words}, report={"organisation": NAMES[0]}).run()
    return project.latest


@pytest.mark.parametrize("path", ["index.html", *(f"{name}/report.html" for name in ANALYSES)])
def test_an_example_is_accessible_and_fits_a_phone(examples, opened, path):
    page = opened(examples.latest / path, viewport={"width": 390, "height": 800})
    violations = Axe().run(page).response["violations"]
    assert [each["id"] for each in violations if each["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map((each) => each.id)")
    assert len(ids) == len(set(ids))
    assert page.evaluate("[...document.querySelectorAll('section')].every((each) => each.children.length > 1)")
    assert [text for text in page.locator("p").all_inner_texts() if text.startswith((".", ","))] == []


@pytest.mark.parametrize(
    ("name", "term", "found"), [("denmark", "85", 1), ("site", "mw-6 cal", 1), ("site", "boron", 8)]
)
def test_search_sort_and_open(examples, opened, name, term, found):
    page = opened(examples.latest / name / "report.html")
    rows = page.locator("#list tbody tr")
    page.get_by_role("button", name="Observed").click()
    values = [float(text.strip("<").replace(",", "")) for text in rows.locator("td:nth-child(4)").all_inner_texts()]
    assert values == sorted(values)
    page.fill("#search", term)
    expect(rows).to_have_count(found)
    link = rows.last.locator("a")
    link.click()
    expect(page.locator(f"{link.get_attribute('href')} svg").first).to_be_visible()


def test_a_few_series_need_no_javascript_and_values_show_on_focus(examples, opened):
    assert opened(examples.latest / "denmark/report.html", java_script_enabled=False).locator("article").count() == 9
    page = opened(examples.latest / "norway/report.html")
    page.locator(".chart").first.focus()
    page.keyboard.press("End")
    expect(page.locator("#tip")).to_contain_text("2023: 3,896")


def test_any_of_very_many_series_opens_from_the_files_beside_the_page(tmp_path, opened):
    frame = weekly(1600, 4)
    project = Project(tmp_path).write(
        frame, {"deaths": {"kind": "mortality", "input": "deaths.csv", "columns": COLUMNS}}
    )
    project.run()
    page = opened(project.latest / "deaths/report.html")
    expect(page.locator("#showing")).to_have_text("Showing 25 of 1,600 series")
    page.fill("#search", "S1599")
    page.locator("#list a").click()
    page.locator("#opened").get_by_text("The values as a table").click()
    expect(page.locator(".values tbody tr").first.locator("td").nth(1)).to_have_text(str(frame["deaths"].iloc[-1]))


@pytest.mark.parametrize("analysis", ["deaths", "wells"])
def test_names_stay_text_in_the_page(awkward, opened, analysis):
    page = opened(awkward / analysis / "report.html")
    expect(page.locator("h1")).to_have_text(NAMES[0])
    for name in NAMES:
        expect(page.locator("#list")).to_contain_text(name)
        expect(page.locator("article h3", has_text=name)).to_have_count(1)


def test_names_stay_text_in_the_files(awkward):
    folder = awkward / "deaths"
    assert "'=1+1" in set(pd.read_csv(folder / "series.csv")["region"])
    cells = [row[0] for row in openpyxl.load_workbook(folder / "tables.xlsx")["series"].iter_rows(min_row=2)]
    assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in NAMES}
    assert set(NAMES) <= {
        text.strip() for text in ElementTree.parse(folder / "figures/heatmap-weekly.svg").getroot().itertext()
    }
    assert {path.name for path in folder.iterdir() if path.is_dir()} == {"figures"}


def test_rounding_never_hides_an_exceedance():
    random = np.random.default_rng(1)
    upper = 10 ** random.uniform(-6, 7, 5000)
    observed = upper * (1 + random.choice([-1, 1], 5000) * 10 ** random.uniform(-12, -1, 5000))
    value, _, limit = (
        np.array([float(text.replace(",", "")) for text in each.texts()])
        for each in round_with_limits(observed, upper / 2, upper)
    )
    np.testing.assert_array_equal(value > limit, observed > upper)


def test_suppressed_counts_are_in_no_file(tmp_path, opened):
    frame = weekly_deaths(["A", "B"]).astype({"deaths": float})
    frame.loc[len(frame) - 1, "deaths"] = 3.141
    project = Project(tmp_path).write(frame, {"deaths": WEEKLY | {"suppress": 5}})
    project.run()
    for path in project.latest.glob("deaths/*.csv"):
        assert not pd.read_csv(path).select_dtypes("number").isin([3.141]).any(axis=None)
    page = opened(project.latest / "deaths/report.html")
    expect(page.locator("#list")).to_contain_text("suppressed")
    assert "3.141" not in page.inner_text("body") + json.dumps(page.locator("title").all_text_contents())


def test_a_logo_a_template_and_a_pdf_that_is_the_same_each_time(tmp_path, browser, examples):
    project = Project(tmp_path / "one")
    shutil.copy(next(examples.latest.glob("cars/figures/*.png")), project.folder / "logo.png")
    (project.folder / "own.html").write_text('{% extends "report.html" %}{% block footer %}Our own words{% endblock %}')
    project.write(yearly_deaths(), {"deaths": YEARLY}, report={"logo": "logo.png", "template": "own.html", "pdf": True})
    other = project.copy(tmp_path / "two")
    for each in (project, other):
        each.run()
    page, printed = ((project.latest / f"deaths/report.{ending}").read_bytes() for ending in ("html", "pdf"))
    assert b"Our own words" in page
    assert b'src="data:image/png' in page
    assert printed.startswith(b"%PDF")
    assert printed == (other.latest / "deaths/report.pdf").read_bytes()
    project.command("verify", project.latest)
