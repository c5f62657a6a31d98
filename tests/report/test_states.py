"""One state for each series, which every part of the page reads; and the first screen's answer."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect

import exceedance
from exceedance.config.load import load
from exceedance.report.listing import value_and_limits
from exceedance.report.numbers import interval, number
from exceedance.report.words import OUTCOMES
from tests.report.reading import text_of
from tests.runs.projects import reported
from tests.synthetic import COLUMNS, weekly
from tests.test_real_files import RECIPES

FIXED = {"start": 2014, "end": 2018}
READ_CARDS = """async () => {
  const list = await unpack(packed.list);
  const cards = [];
  for (const sid of list.labels.keys()) {
    const link = Object.assign(document.createElement("a"), { href: `#series-${sid + 1}` });
    link.onclick = (event) => event.preventDefault();
    document.body.appendChild(link).click();
    const until = async (find) => { while (!find()) await new Promise((done) => setTimeout(done)); return find(); };
    const values = await until(() => document.querySelector(`#series-${sid + 1} details`));
    const card = values.closest("article");
    values.open = true;
    await until(() => values.querySelector("table"));
    const tables = [...card.querySelectorAll("table")].map((table) => [
      table.closest("details") ? "values" : table.caption.textContent,
      [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent)),
    ]);
    const badge = card.querySelector("h3 .badge").textContent;
    cards.push({ badge, charts: card.querySelectorAll("svg").length, ...Object.fromEntries(tables) });
    card.remove();
  }
  return cards;
}"""


def deaths(frame, **keys):
    return exceedance.analyse(frame, **{"kind": "mortality", "columns": COLUMNS, "baseline": FIXED} | keys)


def scaled(frame, rows, factor):
    return frame.assign(deaths=frame["deaths"].where(~rows, (frame["deaths"] * factor).round()))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["world", "denmark", "colbert"])
def test_every_card_and_tile_agrees_with_the_tables(shared, opened, tmp_path, name):
    for path in (shared / "data").rglob("*.*"):
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"analyses": yaml.safe_load(RECIPES[name])}))
    folder = reported(load(tmp_path / "config.yaml"), name, tmp_path)
    series, limits = (pd.read_csv(folder / f"{each}.csv", low_memory=False) for each in ("series", "limits"))
    keys = list(limits.columns[: limits.columns.get_loc("time")])
    page = opened(folder / "report.html")
    expect(page.locator("#explorer")).to_be_visible()

    for tile in page.locator(".tiles li:has(a)").all():
        state = tile.locator("a").get_attribute("data-state")
        expected = int(series.filter(["state", "standard_state"]).eq(state).any(axis=1).sum())
        tile.locator("a").click()
        assert tile.locator("strong").inner_text() == f"{expected:,}"
        expect(page.locator("#showing")).to_contain_text(f"of {expected:,} series")

    rows_of = limits.groupby(keys, sort=False)
    totals = pd.read_csv(folder / "totals.csv").groupby(keys) if name != "colbert" else None
    for (_, row), card in zip(series.iterrows(), page.evaluate(READ_CARDS), strict=True):
        assert card["badge"].startswith(OUTCOMES[row["state"]][0])
        assert row["state"] == "background" or re.search(r"20\d\d$", card["badge"])
        assert card["charts"]
        own = rows_of.get_group(tuple(row[keys]))[::-1]
        observed, lower, upper = value_and_limits(own)
        assert [(cells[1], cells[3]) for cells in card["values"][1:]] == list(
            zip(observed, map(interval, lower, upper), strict=True)
        )
        if totals:
            own = totals.get_group(tuple(row[keys]))
            ends = [[number(each, 0, True) for each in own[f"excess{end}"]] for end in ("", "_lower", "_upper")]
            assert [cells[1:3] for cells in card["Totals"][1:]] == [
                [a, interval(b, c)] for a, b, c in zip(*ends, strict=True)
            ]


def test_an_alarm_stands_while_its_series_lags_and_ends_once_it_has_long_stopped():
    frame = weekly(3, mean=1000)
    frame = scaled(frame, (frame["series"] != "S0") & (frame["date"] > "2019-02"), 1.5)
    last = frame["series"].map({"S0": "2020", "S1": "2019-06", "S2": "2019-12"})
    result = deaths(frame[frame["date"] < pd.to_datetime(last, format="ISO8601")])
    assert result.series["state"].tolist() == ["within", "stopped", "alarm"]
    assert result.series["signal"].tolist() == [False, False, True]
    assert set(result.tables["episodes"].query("ongoing")["series"]) == {"S2"}


def test_one_high_week_long_ago_is_no_state_now():
    frame = weekly(1, mean=1000)
    series = deaths(scaled(frame, frame["date"] == "2019-03-04", 2)).series.iloc[0]
    assert (series["verdict"], series["state"], series["state_time"]) == ("above", "within", frame["date"].max())


def test_a_bulletin_leads_with_all_deaths_and_lists_its_groups_in_natural_order():
    ages = {"S0": "10-64", "S1": "65+", "S2": "5-9", "S3": "Under 5"}
    frame = weekly(4, mean=1000).replace(ages).rename(columns={"series": "age"})
    frame = scaled(frame, (frame["age"] == "65+") & (frame["date"] == "2019-12-16"), 1.5)
    result = deaths(frame, columns=COLUMNS | {"by": ["age"]}, total_over=["age"], provisional=2)
    assert result.verdict.startswith("In week 50 of 2019, all deaths were within the expected range")
    groups = text_of(result, "summary").partition("Each group")[2]
    assert re.search("All deaths.*Under 5 Within Week 50.*Age 5-9.*Age 10-64.*Age 65\\+ In alarm Week 51", groups)


@pytest.mark.parametrize(
    "window",
    [{"monitor": {"start": "2019-W10", "end": "2019-W20"}}, {"totals": [{"start": "2019-W10", "end": "2019-W20"}]}],
)
def test_a_study_leads_with_its_excess_and_draws_its_window(window):
    frame = weekly(2, mean=1000)
    result = deaths(
        scaled(frame, frame["date"].between("2019-03-18", "2019-04-15"), 1.5), total_over=["series"], **window
    )
    total = result.totals.query("series == 'All'").iloc[0]
    assert result.verdict.startswith(
        f"In all, weeks 10–20 of 2019 had {total['excess']:,.0f} more deaths than expected"
    )
    assert "first sounded in week 12 of 2019" in result.verdict
    peak = result.limits.query("series == 'All'").set_index("time")["smoothed_p_score"]
    assert (peak.idxmax(), peak.max()) == (pd.Timestamp("2019-04-01"), pytest.approx(50, abs=5))
    for chart in ("smoothed", "heatmap"):
        first, last = np.array(result.plot(chart=chart).axes[0].get_xlim()).astype("datetime64[D]")
        assert np.datetime64("2019-02-25") < first <= np.datetime64("2019-03-04")
        assert np.datetime64("2019-05-13") <= last < np.datetime64("2019-05-20")


def test_the_list_searches_by_words_and_keeps_the_focus(opened, tmp_path):
    names = {"S0": "Female", "S1": "Male", "S2": "Réunion"}
    frame = weekly(14, mean=[3] * 14).replace(names)
    frame = scaled(frame, frame["date"] == "2019-12-16", 0)
    page = opened(deaths(frame, suppress=5).report(tmp_path / "page.html"), viewport={"width": 390, "height": 800})
    for term, found in (("male", "Male"), ("reunion", "Réunion"), ("s13", "S13")):
        page.fill("#search", term)
        expect(page.locator("#list tbody a")).to_have_text([found])
    page.fill("#search", "")
    page.click("#open-all")
    card = page.locator("#opened article").last
    expect(card.locator("svg").first).to_be_visible()
    address = f"#{card.get_attribute('id')}"
    card.get_by_text("Close").click()
    expect(page.locator(f"#list a[href='{address}']")).to_be_focused()


def test_a_phone_shows_the_newest_weeks_and_labels_that_do_not_overprint(examples, opened):
    page = opened(examples.latest / "denmark/report.html", viewport={"width": 390, "height": 800})
    expect(page.locator("#series .drawn").first).to_be_visible()
    newest = page.locator("figure.phone .tips rect").last.bounding_box()
    assert newest["x"] + newest["width"] < 390
    assert all(badge.bounding_box()["x"] < 300 for badge in page.locator("#summary .badge").all())
    overprinted = """[...document.querySelectorAll("svg")].flatMap((chart) => {
      const boxes = [...chart.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
      const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1
        && a.top < b.bottom - 3 && b.top < a.bottom - 3;
      return boxes.filter(([, a], at) => boxes.slice(0, at).some(([, b]) => meet(a, b))).map(([text]) => text);
    })"""
    assert page.evaluate(overprinted) == []


def test_a_week_below_its_range_has_a_dot_on_the_heat_map():
    frame = weekly(2, mean=1000)
    result = deaths(scaled(frame, frame["date"] == "2019-06-03", 0.6))
    outside = result.limits.query("role == 'monitored' and status != 'within' and not alarm")
    assert len(result.plot(chart="heatmap").axes[0].lines[-1].get_xdata()) == len(outside) >= 2


def test_a_wells_chart_has_its_limit_and_the_upgradient_values(examples, opened):
    page = opened(examples.latest / "site/report.html")
    page.fill("#search", "mw-7 sulfate")
    page.locator("#list tbody a").click()
    for layer in ("limit", "pooled"):
        expect(page.locator(f"#opened path.{layer}")).to_have_count(1)


def test_the_methods_are_compared_at_the_point_of_the_verdict(root):
    keys = {"columns": {"x": "speed", "value": "dist"}, "method": ["frequentist", "bayesian"], "predict": [10, 21]}
    result = exceedance.analyse(pd.read_csv(root / "resources/cars.csv"), kind="regression", **keys)
    point = re.match(r"At (speed \d+)", result.verdict)[1]
    assert f"side by side, at {point}" in text_of(result)


def test_a_study_says_how_much_of_its_window_it_could_count():
    frame = weekly(1, mean=1000)
    window = {"start": "2019-W10", "end": "2019-W20"}
    for result in (
        deaths(frame[~frame["date"].between("2019-03-04", "2019-04-08")], totals=[window]),
        deaths(frame, totals=[window], monitor={"end": "2019-W14"}),
    ):
        assert result.verdict.startswith("Only 5 of the 11 weeks in weeks 10–20 of 2019 can be counted")
    assert deaths(frame, totals=[{"start": 2025, "end": 2025}]).verdict.startswith("No count can be judged in 1 window")
