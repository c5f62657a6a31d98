"""Every table is as it is declared, between steps and when published."""

import pandas as pd
import pytest

from exceedance import schema
from exceedance.config.load import load, parse_analysis
from exceedance.config.mortality_models import MODELS
from exceedance.core.tables import stack_frames
from exceedance.pipeline import steps
from exceedance.report.publication import published_tables
from exceedance.schema.__main__ import MARK, reference
from tests.runs.projects import ROOT
from tests.synthetic import weekly

EXAMPLES = load(ROOT / "config.yaml").analyses
DEATHS = {"kind": "mortality", "columns": {"time": "date", "value": "deaths", "by": "series"}, "backtest": False}
CASES = {name: (settings, None) for name, settings in EXAMPLES.items()}
CASES |= {name: (parse_analysis(DEATHS | {"model": name}), weekly(2)) for name in MODELS if name != "drift"}
CASES["hidden"] = (parse_analysis(DEATHS | {"suppress": 5, "total_over": "series", "provisional": 1}), weekly(3, 6, 6))
CASES["chart"] = (EXAMPLES["arsenic"].model_copy(update={"test": "control-chart", "method": ["frequentist"]}), None)


def faults_of(tables, declared, published):
    found = {name: list(schema.faults(tables[name], declared[name], published)) for name in tables if name in declared}
    return {name: each for name, each in found.items() if each}


def flag(block, settings):
    shared = block.pop(steps.SHARED, pd.DataFrame())
    return steps.flag(block, settings, steps.pool([shared], settings))


@pytest.mark.parametrize("name", CASES)
def test_the_tables_are_as_declared(name):
    settings, frame = CASES[name]
    declared = schema.tables_of(settings.kind)
    [block] = steps.ingest(settings, frame)
    for step in (steps.baseline, steps.fit, flag):
        if settings.is_timed:
            working = declared | {"observations": getattr(schema, settings.kind).OBSERVATIONS}
            assert faults_of(block, working, published=False) == {}, step.__name__
        block = step(block, settings)
    assert faults_of(block, declared, published=False) == {} or not settings.is_timed
    findings = steps.conclude([block], settings, lambda: iter([block["limits"]]))
    tables = published_tables(findings) | {"limits": stack_frames(list(findings.limits_in_blocks()))}
    if not settings.is_timed:
        tables["limits"] = tables["limits"].drop(columns=settings.columns.x)
    assert set(tables) - set(declared) == set()
    assert faults_of(tables, declared, published=True) == {}


def test_a_stray_or_missing_column_is_a_fault():
    frame = pd.DataFrame({"kind": [1], "sentense": ["a"]})
    assert list(schema.faults(frame, schema.common.TABLES["cautions"])) == [
        "kind holds int64",
        "sentense is not declared",
        "code is missing",
        "sentence is missing",
    ]


def test_the_reference_in_the_docs_is_current():
    assert (ROOT / "docs/outputs.md").read_text().partition(MARK)[2] == reference()
