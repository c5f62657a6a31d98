"""Files that could be read in a wrong way without any error."""

import io
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from exceedance import InputError, analyse

PORTAL = {
    "well": "MonitoringLocationIdentifier",
    "time": "ActivityStartDate",
    "value": "ResultMeasureValue",
    "limit": "DetectionQuantitationLimitMeasure.MeasureValue",
}
CONDITION = {"qualifier": "ResultDetectionConditionText"}
EQUIS = {"well": "SYS_LOC_CODE", "time": "SAMPLE_DATE", "value": "REPORT_RESULT_VALUE"}


@pytest.fixture
def layout(root):
    return lambda name: (root / "tests/data/layouts" / name).read_bytes()


def counts(times):
    return "date,deaths\n" + "".join(f"{time},{10 + place % 3}\n" for place, time in enumerate(times))


def times_in(ingest, texts, **keys):
    return ingest(counts(texts), **keys)["observations"]["time"].tolist()


@pytest.mark.parametrize("header", ["DETECT_FLAG", "Detected?", "Column7"])
def test_a_detect_flag_cannot_be_overlooked(ingest, layout, header):
    with pytest.raises(InputError, match="nondetect"):
        ingest(layout("equis_detect_flag.csv").replace(b"DETECT_FLAG", header.encode()), wells=True, columns=EQUIS)


def test_one_letter_has_its_own_meaning_in_each_column(ingest, layout):
    columns = EQUIS | {"qualifier": ["SAMPLE_TYPE_CODE", "DETECT_FLAG"]}
    assert ingest(layout("equis_detect_flag.csv"), wells=True, columns=columns)["observations"]["nondetect"].sum() == 5


@pytest.mark.parametrize(("header", "yes", "no"), [("censored", "TRUE", "FALSE"), ("Non-detect", "1", "0")])
def test_a_censoring_flag_means_the_opposite(ingest, header, yes, no):
    text = f"well,date,result,{header}\nA,1,5,{yes}\nA,2,7,{no}\n"
    assert ingest(text, wells=True, columns={"qualifier": header})["observations"]["nondetect"].tolist() == [
        True,
        False,
    ]


def test_a_mark_accepted_for_one_column_is_not_taken_so_in_another(ingest):
    text = "well,date,result,remark,review\nA,1,5,<,R\nA,2,7,R,S\nA,3,7,,S\n"
    keys = {"wells": True, "columns": {"qualifier": ["remark", "review"]}}
    with pytest.raises(InputError, match="own meanings"):
        ingest(text, qualifiers={"R": "accepted", "S": "accepted"}, **keys)
    own = {"remark": {"R": "nondetect"}, "review": {"R": "accepted", "S": "accepted"}}
    assert ingest(text, qualifiers=own, **keys)["observations"]["nondetect"].tolist() == [True, True, False]


def test_a_lost_sample_is_no_nondetect(layout):
    frame = pd.read_csv(io.BytesIO(layout("wqp_lost_sample.csv")))
    result = analyse(frame, kind="groundwater", columns=PORTAL | CONDITION, baseline={"end": 2020})
    assert result.series["verdict"].tolist() == ["verified"]
    assert result.dropped["reason"].tolist() == ["no result"]


def test_a_result_above_the_range_is_at_least_its_limit(ingest, layout):
    rows = ingest(layout("wqp_above_range.csv"), wells=True, columns=PORTAL | CONDITION)["observations"]
    assert rows.query("above_range")[["value", "nondetect"]].to_numpy().tolist() == [[50, False]]


@pytest.mark.parametrize("name", ["wqp_lost_sample.csv", "wqp_above_range.csv"])
def test_a_detection_condition_cannot_be_overlooked(ingest, layout, name):
    with pytest.raises(InputError, match=r"Name the column under columns.qualifier"):
        ingest(layout(name), wells=True, columns=PORTAL)


def test_an_empty_result_is_no_nondetect_where_a_comment_says_why(ingest):
    text = "well,date,result,limit,comment\nA,1,,2,\nA,2,,2,well dry\n"
    assert len(ingest(text, wells=True, columns={"limit": "limit"})["observations"]) == 1


@pytest.mark.parametrize(
    ("text", "columns", "remedy"),
    [
        (
            "well,date,result,unit,limit,limit unit\nA,1,,mg/L,2,ug/L\n",
            {"unit": "unit", "limit": "limit"},
            "limit_unit",
        ),
        ("site,well,date,result\nNorth,A,1,2\nSouth,A,2,3\n", {}, "Keep one site"),
        ("well,date,,result\nA,1,<,2\nA,2,,3\n", {}, "columns.qualifier"),
    ],
)
def test_other_columns_that_cannot_be_overlooked(ingest, text, columns, remedy):
    with pytest.raises(InputError, match=remedy):
        ingest(text, wells=True, columns=columns)


def test_dates_under_wells_are_never_merged(ingest, layout):
    with pytest.raises(InputError, match=r"header: \[1, 2\]"):
        columns = {"well": None, "value": None, "constituent": "Date", "time": "day"}
        ingest(layout("crosstab.xlsx"), wells=True, columns=columns, across={"name": "day"}, repeats="mean")


@pytest.mark.parametrize(
    ("name", "encoding"), [("≥85", None), ("5 €", None), ("Łódź", "latin-2"), ("東京", "shift-jis")]
)
def test_names_are_read_as_written(ingest, name, encoding):
    data = f"group,date,deaths\n{name},2020,1\n".encode((encoding or "utf-8").replace("latin-", "latin"))
    assert ingest(data, columns={"by": "group"}, encoding=encoding)["series"]["group"].tolist() == [name]


def test_a_formula_with_no_stored_value_is_refused(ingest):
    book = openpyxl.Workbook()
    for row in (["date", "deaths"], [2019, 5], [2020, "=B2+1"]):
        book.active.append(row)
    book.save(empty := io.BytesIO())
    with xlsxwriter.Workbook(zero := io.BytesIO()) as other:
        sheet = other.add_worksheet()
        for place, row in enumerate(book.active.values):
            sheet.write_row(place, 0, row)
    for data in (empty, zero):
        with pytest.raises(InputError, match=r"line 3.*formula with no stored value"):
            ingest(data.getvalue())


def test_serials_in_a_workbook_that_counts_from_1904(ingest):
    with xlsxwriter.Workbook(data := io.BytesIO(), {"date_1904": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "deaths"])
        sheet.write_row(1, 0, [(date(2020, 1, 6) - date(1904, 1, 1)).days, 5])
    assert ingest(data.getvalue())["observations"]["time"].tolist() == [pd.Timestamp("2020-01-06")]


def test_one_far_off_cell_is_refused(ingest):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["date", "deaths"])
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="far-off cell"):
        ingest(data.getvalue())


MONDAYS = pd.date_range("2019-02-04", periods=60, freq="7D")


@pytest.mark.parametrize("form", ["%y-%m-%d", "%d-%m-%y", "%d/%m/%y", "%m/%d/%y", "%y%m%d", "%d%b%Y:10:00:00", "%G%V"])
def test_the_column_settles_how_its_dates_are_written(ingest, form):
    assert times_in(ingest, MONDAYS.strftime(form)) == MONDAYS.tolist()


def test_it_asks_where_the_year_could_be_at_either_end(ingest):
    with pytest.raises(InputError, match="year first or last"):
        times_in(ingest, ["19-02-12", "20-02-13"])


@pytest.mark.parametrize("zone", ["Europe/Oslo", "Europe/London", "Asia/Tokyo", "Asia/Kolkata", "America/Chicago"])
def test_local_midnights_written_in_utc(ingest, zone):
    assert times_in(ingest, MONDAYS.tz_localize(zone).tz_convert("UTC").strftime("%FT%TZ")) == MONDAYS.tolist()


@pytest.mark.parametrize("text", ["12 februari 2019", "12. Februar 2019", "12 de febrero de 2019", "12 févr. 2019"])
def test_months_in_other_languages(ingest, text):
    assert times_in(ingest, [text]) == [pd.Timestamp("2019-02-12")]


def test_a_month_that_languages_disagree_on_is_settled_by_the_others(ingest):
    assert times_in(ingest, ["listopad 2019", "grudzień 2019"])[0] == pd.Timestamp("2019-11-01")
    with pytest.raises(InputError, match="not a date"):
        times_in(ingest, ["listopad 2019"])


def test_six_digits_are_months_where_they_all_can_be(ingest):
    assert times_in(ingest, ["200402", "200403"]) == [pd.Timestamp("2004-02-01"), pd.Timestamp("2004-03-01")]


def test_running_totals_are_noticed_and_start_again_each_year(ingest):
    months = pd.date_range("2018-01-01", periods=36, freq="MS")
    deaths = pd.Series(np.random.default_rng(1).poisson(500, 36), months)
    text = deaths.groupby(months.year).cumsum().rename_axis("date").rename("deaths").to_csv()
    with pytest.raises(InputError, match="running totals"):
        ingest(text)
    assert ingest(text, cumulative=True)["observations"]["value"].tolist() == deaths.tolist()


def test_weeks_from_sunday_keep_their_own_year():
    days = pd.date_range("2014-12-29", "2021-01-25", freq="7D")
    deaths = np.random.default_rng(1).poisson(1000, len(days))
    frame = pd.concat(pd.DataFrame({"d": days - pd.Timedelta(days=n), "n": deaths, "c": c}) for n, c in enumerate("AB"))
    columns = {"time": "d", "value": "n", "by": "c"}
    result = analyse(
        frame, kind="mortality", columns=columns, baseline={"end": 2019}, totals=[{"start": 2020, "end": 2020}]
    )
    totals = result.totals.set_index("c")
    assert totals.loc["B", ["start", "end"]].tolist() == [pd.Timestamp("2019-12-29"), pd.Timestamp("2021-01-02")]
    assert totals["observed"].nunique() == 1
    assert set(result.limits.query("c == 'B'")["time"].dt.day_name()) == {"Sunday"}


def test_a_last_row_of_sums_is_not_fitted(root):
    cars = pd.read_csv(root / "resources/cars.csv")
    cars.loc[len(cars)] = cars.sum()
    result = analyse(cars, kind="regression", columns={"x": "speed", "value": "dist"})
    assert result.series["n"].tolist() == [50]
    assert result.dropped["reason"].tolist() == ["a row of totals"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("well,date,result,sample_type_code\nA,1,5,N\nA,1,55,MS\n", "a blank or a spike"),
        ("well,date,result,Hinweis\nA,1,5,\nA,2,1,<BG\n", "marks a nondetect"),
        ("well,date,result,zinc\nA,1,5,6\nwell,date,zinc,result\nA,2,6,5\n", "second header"),
    ],
)
def test_rows_that_mean_something_else_stop_the_run(ingest, text, words):
    with pytest.raises(InputError, match=words):
        ingest(text, wells=True)


def test_a_season_named_by_one_year_is_not_taken_for_that_year(ingest):
    rows = "".join(f"{year},{week},9\n" for year in (2018, 2019) for week in [*range(40, 53), *range(1, 40)])
    with pytest.raises(InputError, match="names a season"):
        ingest(f"year,week,deaths\n{rows}", columns={"time": None, "year": "year", "week": "week"})


@pytest.mark.parametrize("form", ["%Y-%B", "%Y %b", "%YM%m"])
def test_every_month_by_name(ingest, form):
    months = pd.date_range("2019-01-01", periods=12, freq="MS")
    assert times_in(ingest, months.strftime(form)) == months.tolist()


def test_a_footnote_or_an_uncertainty_is_no_part_of_a_number(ingest):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([["well", "date", "result"], ["A", 1], ["A", 2, "12¹"], ["A", 3, "12 ± 0.3"]]):
            sheet.write_row(place, 0, row)
        sheet.write_rich_string(1, 2, "12", book.add_format({"font_script": 1}), "1")
    assert ingest(data.getvalue(), wells=True)["observations"]["value"].tolist() == [12] * 3
