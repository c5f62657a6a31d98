import pandas as pd
import pytest

from exceedance.runs.changes import previous
from tests.runs.projects import WEEKLY, Project, weekly_deaths

pytestmark = pytest.mark.slow


def changes(project, analysis="deaths"):
    table = pd.read_csv(project.latest / analysis / "changes.csv", dtype=str, keep_default_na=False)
    return [tuple(row) for row in table.to_numpy()]


def test_twelve_weeks_of_a_growing_file(tmp_path):
    data = weekly_deaths(["North", "=South"])
    weeks = sorted(set(data["week"]))[-12:]

    def put(region, week, deaths):
        data.loc[(data["region"] == region) & (data["week"] == week), "deaths"] = deaths

    put("North", weeks[3], 300)
    put("North", weeks[4], 310)
    put("North", weeks[5], 190)
    put("=South", weeks[11], 290)
    expected = {
        3: [("new signal", "North", weeks[3], "within", "alarm")],
        4: [("continuing signal", "North", weeks[4], "alarm", "alarm")],
        5: [("resolved signal", "North", weeks[5], "alarm", "within")],
        8: [
            ("moved onset", "North", weeks[4], weeks[3], weeks[4]),
            ("revised value", "North", weeks[3], "300", "205"),
            ("changed status", "North", weeks[3], "above", "within"),
        ],
        11: [("new signal", "'=South", weeks[11], "within", "alarm")],
    }
    project = Project(tmp_path)
    for number, week in enumerate(weeks):
        if number == 8:
            put("North", weeks[3], 205)
        project.write(data[data["week"] <= week], {"deaths": WEEKLY}).run()
        if number:
            assert [row for row in changes(project) if row[0] != "added period"] == expected.get(number, [])
    news = changes(project)
    for commentary in ("First words", "Second words"):
        project.write(None, {"deaths": WEEKLY | {"commentary": commentary}}).run()
        assert changes(project) == news
    assert not (project.runs()[0] / "deaths/changes.csv").exists()
    assert len(project.runs()) == 14
    assert "the same bytes" in project.command("verify", project.latest)


def test_settings_limits_and_series_that_changed(tmp_path):
    project = Project(tmp_path).write(weekly_deaths(["East", "West"]), {"deaths": WEEKLY})
    project.run()
    project.write(weekly_deaths(["East", "North"]), {"deaths": WEEKLY | {"level": 0.99}}).run()
    found = changes(project)
    assert [row[:2] for row in found] == [
        ("changed setting", "level"),
        ("removed series", "West"),
        ("new series", "North"),
        ("changed limit", "East"),
    ]
    assert found[0][4] == "0.99"


def test_a_frozen_background_that_moved_is_a_finding(tmp_path, root):
    wells = {
        "kind": "groundwater",
        "input": "deaths.csv",
        "columns": {"well": "well", "constituent": "constituent", "time": "event", "value": "result"},
        "baseline": {"end": 12},
    }
    data = pd.read_csv(root / "resources/arsenic.csv")
    project = Project(tmp_path).write(data, {"site": wells})
    project.run()
    before, data.loc[2, "result"] = data.loc[2, "result"], 61
    project.write(data, {"site": wells}).run()
    moved = next(row for row in changes(project, "site") if row[0] == "background moved")
    assert (moved[2], float(moved[3]), moved[4]) == ("3", before, "61")


def test_previous_rows_are_found_across_batches_and_in_another_order(tmp_path, monkeypatch):
    monkeypatch.setattr(previous, "BATCH_BYTES", 256)
    rows = [
        f"{key},{year},baseline,within,frequentist,{year - 2000},5,0,9\n"
        for key in "CxAB"
        for year in range(2000, 2020)
    ]
    (tmp_path / "limits.csv").write_text(
        "region,time,role,status,method,observed,expected,lower,upper\n" + "".join(rows)
    )
    labels = previous.Labels(pd.DataFrame({"sid": range(4), "region": list("ABCD")}))
    with (tmp_path / "scratch").open("w+b") as scratch:
        old = previous.PreviousRows(tmp_path / "limits.csv", labels, scratch)
        found = old.of(range(1, 4))[["sid", "observed"]].to_numpy().tolist()
        assert found == [[sid, value] for sid in (1, 2) for value in range(20)]
        assert old.of(range(3, 4)).empty
