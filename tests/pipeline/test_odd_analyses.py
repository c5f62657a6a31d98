"""Unusual but fair analyses go from a file to a report, twice, with no crash and no stray text."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from exceedance.config.load import load
from exceedance.pipeline import jobs
from exceedance.runs.changes.compare import compare
from tests.runs.projects import ROOT, reported
from tests.synthetic import METHODS, weekly

RANDOM = np.random.default_rng(1)
WEEKS = weekly(2, 5, [3, 200])
SITE = pd.read_csv(ROOT / "resources/synthetic_site.csv").query("constituent in ['Arsenic', 'Boron', 'Cadmium', 'pH']")
ONE_WELL = SITE.query("well == 'MW-5'")
LATE = pd.concat([WEEKS.assign(known=WEEKS["date"] + pd.Timedelta(days=days)) for days in (6, 13, 40)])
ROLES = {
    "mortality": {"time": "date", "value": "deaths", "by": ["series"]},
    "groundwater": {"well": "well", "constituent": "constituent", "time": "date", "value": "result", "unit": "unit"},
    "regression": {"x": "date", "value": "deaths", "by": ["series"]},
}


def every(rule, count, start="2010", series="A"):
    dates = pd.date_range(start, periods=count, freq=rule)
    return pd.DataFrame({"series": series, "date": dates, "deaths": RANDOM.poisson(30, count)})


DEATHS = {
    "one row": (WEEKS[-1:], {"baseline": {"end": 2019}}),
    "nothing monitored": (WEEKS, {"baseline": {"end": 2030}}),
    "upper side": (WEEKS, {"side": "upper", "model": "negative-binomial", "method": METHODS, "draws": 200}),
    "lower side": (WEEKS[:261], {"side": "lower", "level": 0.999}),
    "daily": (every("D", 1500), {"backtest": True}),
    "daily line": (every("D", 1200), {"model": "linear", "method": METHODS, "draws": 200}),
    "quarterly": (every("QS", 40), {"backtest": True}),
    "old years": (every("YS", 60, "1750"), {"backtest": True, "totals": [{"start": 1700, "end": 1710}]}),
    "three years": (every("YS", 3), {}),
    "mixed": (pd.concat([WEEKS, every("MS", 90), every("YS", 9, series="B"), every("17D", 9, series="C")]), {}),
    "a key called time": (WEEKS.rename(columns={"series": "time"}), {"columns": {"by": "time"}, "total_over": "time"}),
    "a key called sid": (WEEKS.rename(columns={"series": "sid"}), {"columns": {"by": "sid"}}),
    "no deaths": (WEEKS.assign(deaths=0), {"total_over": "series"}),
    "no last counts": (WEEKS.assign(deaths=WEEKS["deaths"].mask(WEEKS["date"] > "2019-10")), {"provisional": 2}),
    "no people": (WEEKS.assign(n=np.where(WEEKS.index % 7, 1e5, 0)), {"columns": {"population": "n"}}),
    "all hidden": (WEEKS[:261].assign(deaths=WEEKS["deaths"] % 4 + 1), {"suppress": 10}),
    "late and hidden": (LATE, {"columns": {"registered": "known"}, "suppress": 5, "total_over": "series"}),
    "late by month": (
        every("D", 1500).assign(known=lambda rows: rows["date"] + pd.Timedelta(days=9)),
        {"columns": {"registered": "known"}, "frequency": "monthly"},
    ),
    "people": (
        every("D", 1500).assign(known=lambda rows: rows["date"] + pd.Timedelta(days=9)),
        {"columns": {"value": None, "registered": "known"}, "individuals": True},
    ),
    "farrington too short": (WEEKS[200:261], {"model": "farrington", "monitor": {"start": "2019-10"}}),
}
WELLS = {
    "standards alone": (ONE_WELL, {"standards": {"Boron": 0.2}}),
    "too short": (ONE_WELL, {"baseline": {"end": "2019-06"}}),
    "nothing monitored": (ONE_WELL, {"baseline": {"end": 2030}}),
    "charts": (ONE_WELL, {"baseline": {"end": 2021}, "test": "control-chart"}),
    "means and seasons": (ONE_WELL, {"baseline": {"end": 2021}, "mean_of": 3, "adjust": "season", "assessment": {}}),
    "every method": (ONE_WELL, {"baseline": {"end": 2021}, "method": METHODS, "draws": 200, "side": "lower"}),
    "no limits known": (ONE_WELL.assign(result="ND"), {"baseline": {"end": 2021}}),
    "zeros": (ONE_WELL.assign(result=0), {"baseline": {"end": 2021}, "assessment": {}}),
    "mixed units": (ONE_WELL.assign(unit=np.resize(["NTU", "mg/L"], len(ONE_WELL))), {"baseline": {"end": 2021}}),
    "no background of one": (
        SITE.query("well in ['MW-1', 'MW-5']").query("well == 'MW-5' or constituent == 'pH'"),
        {"baseline": {"wells": "MW-1"}},
    ),
}
LINES = {
    "two points": (pd.DataFrame({"series": "A", "date": [1, 2], "deaths": [1, 2]}), {"predict": 3}),
    "groups": (WEEKS.assign(date=WEEKS.index % 50), {"predict": 99, "method": METHODS, "draws": 200}),
}
CASES = {
    f"{kind}: {name}": (kind, *case)
    for kind, cases in zip(ROLES, (DEATHS, WELLS, LINES), strict=True)
    for name, case in cases.items()
}


@pytest.mark.parametrize("name", CASES)
def test_an_odd_analysis_gets_a_report(name, tmp_path):
    kind, frame, keys = CASES[name]
    frame.to_csv(tmp_path / "data.csv", index=False)
    analysis = {"kind": kind, "input": "data.csv"} | keys | {"columns": ROLES[kind] | keys.get("columns", {})}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"analyses": {"it": analysis}}))
    project = load(tmp_path / "config.yaml")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(project.model_dump(mode="json"), sort_keys=False))
    reported(project, "it", tmp_path)
    findings = compare(jobs.conclude(project.analyses["it"], [tmp_path / "flagged"]), tmp_path, "it")
    jobs.report(project, "it", findings, tmp_path / "figures", tmp_path / "again")
    page = re.sub("(?s)<(script|style).*?</\\1>", "", (tmp_path / "again/report.html").read_text())
    assert not re.findall(r".{40}\b(?:nan|NaT|inf|False)\b", page)
    assert set(pd.read_csv(tmp_path / "again/changes.csv")["change"]) <= {"continuing signal"}
