"""The recipes in the docs, and `init`, on the files as their publishers made them."""

import re
from functools import cache

import pandas as pd
import pytest
import yaml

from exceedance.config.load import TextLoader, load
from exceedance.core.tables import stack_frames, with_keys
from exceedance.init.first_config import start
from exceedance.pipeline import steps
from tests.runs.projects import ROOT, reported

RECIPES = {
    block.split(":")[0]: block
    for block in re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)
}


@pytest.fixture(scope="module")
def recipe(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    for path in (shared / "data").rglob("*.*"):
        (folder / path.name).symlink_to(path)

    @cache
    def project(name):
        (folder / "config.yaml").write_text(yaml.safe_dump({"analyses": yaml.load(RECIPES[name], TextLoader)}))
        return load(folder / "config.yaml")

    return project


def tables_of(settings):
    found = steps.analyse(settings)
    tables = found.tables | {"limits": stack_frames(list(found.limits_in_blocks()))}
    return {name: with_keys(table, tables["keys"]) for name, table in tables.items() if name != "keys"}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_runs_to_a_report_and_accounts_for_every_row(recipe, name, tmp_path):
    project = recipe(name)
    settings, report = project.analyses[name], reported(project, name, tmp_path)
    assert not re.search(r"\bnan\b|\bNaT\b", re.sub("(?s)<script.*", "", (report / "report.html").read_text()))
    read, path = pd.read_csv(report / "inputs.csv").iloc[0], settings.input[0].path
    assert read["used"] + read["dropped"] == read["rows"]
    if path.suffix != ".xlsx":
        above = 10 if name == "colbert" else 1
        assert read["rows"] == len(path.read_bytes().splitlines()) - above


def test_spring_2020_is_flagged_with_defaults(recipe):
    limits = tables_of(recipe("eurostat").analyses["eurostat"])["limits"]
    above = limits[limits["time"].between("2020-03-15", "2020-05-01") & (limits["status"] == "above")][
        "geo"
    ].value_counts()
    assert above[["ES", "IT", "BE", "NL", "SE"]].min() >= 4


def test_the_danish_pandemic_is_left_out_of_the_baseline(recipe):
    spans = tables_of(recipe("denmark").analyses["denmark"])["exclusions"].query("Age == 'All' and Sex == 'All'")
    assert spans["end"].iloc[-1].year == 2021
    assert "calendar" in spans["reason"].iloc[-1]


def test_every_country_is_assessed(recipe):
    series = tables_of(recipe("world").analyses["world"])["series"]
    assert series.query("verdict != 'not_assessed'")["frequency"].value_counts().to_dict() == {
        "monthly": 67,
        "weekly": 51,
    }


@pytest.mark.parametrize("name", ["manager", "colbert"])
def test_no_verified_increase_comes_from_a_falling_reporting_limit(recipe, name):
    tables = tables_of(recipe(name).analyses[name])
    background = tables["limits"].query("role == 'baseline'").sort_values("time").groupby("constituent").tail(8)
    usual = background.query("nondetect").groupby("constituent")["observed"].min().rename("usual_limit")
    verified = tables["increases"].query("outcome == 'verified' and direction == 'above'").join(usual, on="constituent")
    assert verified["usual_limit"].notna().any()
    assert not (verified["observed"] < verified["usual_limit"]).any()


@pytest.mark.parametrize(
    ("file", "series"),
    [
        ("world_mortality", 118),
        ("denmark_weekly", 8),
        ("manager_gw", 363),
        ("ashtracker", 675),
        ("gwsdat*Data", 33),
        ("eurostat", 109),
        ("stmf", 15),
        ("austria", 36),
    ],
)
def test_init_alone_gives_a_config_that_runs(shared, tmp_path, file, series):
    assert "Confirm baseline" in start(next((shared / "data").rglob(f"{file}*")), tmp_path)
    [settings] = load(tmp_path / "config.yaml").analyses.values()
    table = tables_of(settings)["series"]
    assert len(table) == series
    assert (table["verdict"] != "not_assessed").mean() > 0.5


def test_init_says_what_a_workbook_for_reading_needs(shared, tmp_path):
    assert "does not run yet" in start(shared / "data/mortality/ons_weekly_2019.xlsx", tmp_path)
