"""Seeded properties of the number and date parsers: what is written is what is read."""

import numpy as np
import pandas as pd
import pytest

from exceedance import InputError

DATES = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%d %B %Y"),
    *("%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y", "%Y-%m-%dT23:30:00-05:00", "%m/%d/%Y 1:05 PM", "%d.%m.%Y 08:00:00"),
]


def table(times, values, name="deaths"):
    return pd.DataFrame({"well": "A", "date": times, name: values}).to_csv(index=False, sep=";")


@pytest.mark.parametrize("form", [*DATES, "serial"])
def test_dates(ingest, form):
    days = np.sort(np.random.default_rng(1).choice(np.arange(365 * 60), 200, replace=False))
    dates = pd.to_datetime(days, unit="D")
    written = days + 25_569.25 if form == "serial" else dates.strftime(form)
    assert ingest(table(written, 1))["observations"]["time"].tolist() == dates.tolist()


@pytest.mark.parametrize("form", ["{}-W{:02}", "{}W{}", "Week {1} {0}", "{} w{}"])
def test_iso_weeks(ingest, form):
    mondays = pd.date_range("2003-12-29", periods=900, freq="7D")
    found = ingest(table([form.format(*day.isocalendar()) for day in mondays], 1))
    assert found["observations"]["time"].tolist() == mondays.tolist()


def test_mmwr_weeks_and_coded_periods(ingest):
    found = ingest(table(["KW201453", "KW201501"], 1), calendar="mmwr", time_pattern="KW{year}{week}")
    assert found["observations"]["time"].astype(str).tolist() == ["2014-12-28", "2015-01-04"]


def test_each_series_has_its_own_frequency(ingest):
    rules = {"daily": "D", "weekly": "W-SAT", "monthly": "ME", "quarterly": "QS", "yearly": "YS", "": "14D"}
    parts = [
        pd.DataFrame({"name": f"is {name}", "date": pd.date_range("2001", periods=30, freq=rule)})
        for name, rule in rules.items()
    ]
    series = ingest(pd.concat(parts).drop([3, 4, 9]).assign(deaths=1).to_csv(), columns={"by": "name"})["series"]
    assert ("is " + series["frequency"]).str.strip().tolist() == series["name"].tolist()


def test_months_named_as_weeks_are_refused(ingest):
    text = "year,part,deaths\n" + "".join(f"{year},{month},1\n" for year in (2019, 2020) for month in range(1, 13))
    with pytest.raises(InputError, match="look like months"):
        ingest(text, columns={"time": None, "year": "year", "week": "part"})


@pytest.mark.parametrize(("group", "mark"), [("", "."), (",", "."), ("'", "."), ("", ","), (".", ","), ("\u202f", ",")])
@pytest.mark.parametrize("seed", range(3))
def test_numbers_and_their_marks(ingest, group, mark, seed):
    random = np.random.default_rng(seed)
    forms = {
        "{}": "",
        "<{}": "nondetect",
        "< {}": "nondetect",
        "ND<{}": "nondetect",
        "{} U": "nondetect",
        "{}UJ": "nondetect",
    }
    forms |= {"ND ({})": "nondetect", "{} J": "estimated", ">{}": "above_range"}
    numbers = [f"{10 ** random.uniform(0, 7):,.{random.integers(5)}f}" for _ in range(300)]
    chosen = random.choice(list(forms), 300)
    cells = [form.format(text.translate({44: group, 46: mark})) for form, text in zip(chosen, numbers, strict=True)]
    found = ingest(table(range(1, 301), cells, "result"), wells=True)["observations"]
    assert found["value"].tolist() == [float(text.replace(",", "")) for text in numbers]
    for name in ("nondetect", "estimated", "above_range"):
        assert found[name].tolist() == [forms[form] == name for form in chosen]


@pytest.mark.parametrize("wells", [False, True])
def test_any_cell_is_read_or_refused_and_never_crashes(ingest, wells):
    random, outcomes = np.random.default_rng(1), set()
    pieces = [
        "1",
        "20",
        "2020",
        "0",
        ".",
        ",",
        "-",
        "/",
        " ",
        "<",
        "e",
        "W",
        "ND",
        "Jan",
        ":",
        "٣",
        "²",
        "+",
        "99",
        "%",
    ]
    for trial in range(300):
        cell = "".join(random.choice(pieces, random.integers(1, 6)))
        try:
            found = ingest(
                table(
                    *[(["2020-01-06", cell], 1), (["2020-01-06", "2020-01-13"], [1, cell])][trial % 2],
                    "result" if wells else "deaths",
                ),
                wells=wells,
            )
            outcomes.add(bool(np.isinf(found["observations"]["value"]).any()))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {False, "refused"}
