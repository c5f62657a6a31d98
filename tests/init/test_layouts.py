"""`init` on files as their publishers lay them out. The values are synthetic."""

import io
import zipfile
from itertools import product

import numpy as np
import openpyxl
import pandas as pd
import pytest

from exceedance import InputError
from exceedance.pipeline import steps

QUARTERS = pd.date_range("2018-01-15", periods=12, freq="91D")


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(data := io.BytesIO())
    return data.getvalue()


def noise(count, mean=500):
    return np.random.default_rng(1).poisson(mean, count)


@pytest.mark.parametrize(
    ("name", "series", "values", "first", "nondetects"),
    [
        ("equis_detect_flag.csv", 1, 16, "2018-01-15", 5),
        ("edf.csv", 1, 16, "2018-01-15", 5),
        ("crosstab.xlsx", 4, 36, "2010-03-02", 9),
        ("nwis.rdb", 1, 10, "2010-05-01", 0),
        ("wqp_lost_sample.csv", 1, 15, "2018-01-15", 0),
        ("stmf_pooled.csv", 15, 135, "2015-01-05", 0),
        ("weeks_across.xlsx", 2, 940, "2012-12-30", 0),
        ("season_weeks.csv", 1, 104, "2017-10-02", 0),
        ("two_row_header.xlsx", 1, 156, "2017-01-02", 0),
        ("unnamed_keys.csv", 4, 16, "2018-01-01", 0),
        ("sheet_per_year.xlsx", 1, 105, "2018-01-01", 0),
        ("swedish_months.csv", 1, 42, "2018-01-01", 0),
        ("running_totals.csv", 1, 29, "2020-03-01", 0),
        ("zipped.zip", 1, 2, "2020-01-04", 0),
        ("old.xls", 1, 4, "2020-01-06", 0),
        ("open.ods", 1, 4, "2020-01-06", 0),
    ],
)
def test_init_alone_reads_it(init, name, series, values, first, nondetects):
    rows = init(name).rows
    nondetect = rows.get("nondetect", pd.Series(False, rows.index))
    assert rows.groupby("time").size().max() == series
    assert (rows["value"].notna() | nondetect).sum() == values
    assert rows["time"].min() == pd.Timestamp(first)
    assert nondetect.sum() == nondetects


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("stmf_pooled.csv", 4, 450), ("season_weeks.csv", 1000, 1060), ("running_totals.csv", 900, 1100)],
)
def test_the_values_are_the_deaths(init, name, least, most):
    assert init(name).rows["value"].dropna().between(least, most).all()


def test_a_week_split_at_new_year_is_added_up(init):
    counts = init("split_weeks.csv").rows.set_index("time")["value"]
    assert counts["2020-12-28"] == 1750 + 1300
    assert counts.max() < 4000
    assert len(counts) == 19


def test_a_provisional_week_named_in_its_date_is_no_deficit(init):
    started = init("wonder_weekly.csv")
    assert started.settings.calendar == "mmwr"
    [limits] = steps.analyse(started.settings).limits_in_blocks()
    assert limits[["observed", "status"]].iloc[-1].tolist() == [90, "not_assessed"]


def test_weeks_from_sunday_beside_weeks_from_monday(init):
    assert init("two_calendars.csv").settings.columns.by == ["country"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("blank_unit.csv", "line 12: the result has no unit"), ("daily_turns_weekly.csv", "line 1276: from here on")],
)
def test_a_file_that_cannot_be_read_gets_a_config_and_the_reason(init, name, words):
    started = init(name)
    assert words in started.said
    assert "does not run yet" in started.said


def test_marks_in_the_number_formats_of_an_old_workbook_are_not_lost(init):
    with pytest.raises(InputError, match="number format"):
        init("old_marks.xls")


WEEKS = [["date", "deaths"], *zip(pd.date_range("2020-01-06", periods=30, freq="7D"), noise(30).tolist(), strict=True)]


def test_the_sheet_with_the_table_is_found(init):
    started = init("book.xlsx", workbook(Notes=[["About"], ["Version", 2]], Data=WEEKS, Other=[["a", "b"], [1, 2]]))
    assert started.settings.sheet == ["Data"]


def test_a_sheet_can_be_named(init):
    assert len(init("book.xlsx", workbook(Data=WEEKS, Other=WEEKS[:5]), sheet="other").rows) == 4


def test_a_sheet_for_each_well(init):
    table = [["Date", "Boron (mg/L)", "Chloride (mg/L)"], *([day, 1.5, "<2"] for day in QUARTERS)]
    rows = init("book.xlsx", workbook(**{"MW-1": table, "MW-2": table})).rows
    assert rows.groupby(["well", "constituent"]).size().tolist() == [12] * 4


@pytest.mark.parametrize("merged", [(), ("A2:A3", "A4:A5")])
def test_a_key_written_once_for_its_group_is_filled_down(init, merged):
    keys = [["Male", "0-64"], [None, "65+"], ["Female", "0-64"], [None, "65+"]]
    table = [["Sex", "Age", 2018, 2019, 2020], *([*key, 10, 12, 11] for key in keys)]
    assert init("book.xlsx", workbook(merged, Data=table)).rows["Sex"].value_counts().tolist() == [6, 6]


def test_wells_above_dates_with_a_column_of_marks_beside_each(init):
    days = [cell for day in QUARTERS[:3] for cell in (day, None)]
    table = [
        ["Well", None, "MW-1", *[None] * 5, "MW-2"],
        ["Date", None, *days, *days],
        ["Analyte", "Units", *["Result", "Q"] * 6],
        ["Boron", "mg/L", *[0.5, "U", 0.7, None, 0.6, "J"] * 2],
        ["Zinc", "ug/L", *[5, None] * 6],
    ]
    rows = init("book.xlsx", workbook(Data=table)).rows
    assert rows.groupby(["well", "constituent"])["nondetect"].sum().tolist() == [1, 0, 1, 0]
    assert len(rows) == 12


def test_names_are_preferred_to_codes(init):
    places = product((("NO", "Norway"), ("SE", "Sweden")), range(2000, 2010))
    lines = [f"{code},{name},{year},{500 + year % 7}" for (code, name), year in places]
    assert init("a.csv", "\n".join(["code,country,year,deaths", *lines])).settings.columns.by == ["country"]


def test_a_guess_that_cannot_be_right_is_said_to_be_wrong(init):
    started = init("a.csv", "date,deaths\n" + "".join(f"2020-01-{day:02},{day % 2}\n" for day in range(1, 20)))
    assert "probably wrong: every value is 0 or 1" in started.said
    assert "value: deaths  # CONFIRM: every value is 0 or 1" in started.config


def test_a_table_with_no_times_still_gets_a_config(init):
    assert "CONFIRM: no column of dates" in init("a.csv", "place,deaths\nA,1\nB,2\n").config


def test_the_names_are_shown_as_read(init):
    text = "region,year,deaths\n" + "".join(
        f"{name},{year},9\n" for name in ("Łódź", "Ełk") for year in range(2000, 2009)
    )
    assert '"Łódź"' in init("a.csv", text.encode("latin2"), encoding="latin-2").said


def test_englands_water_quality_archive(init):
    header = (
        "@id,sample.samplingPoint,sample.samplingPoint.notation,sample.samplingPoint.label,sample.sampleDateTime,"
        "determinand.label,determinand.definition,determinand.notation,resultQualifier.notation,result,"
        "codedResultInterpretation.interpretation,determinand.unit.label,sample.isComplianceSample"
    )
    kinds = (("Nitrate-N", "Nitrate as N", "0117", "", "mg/l"), ("Zinc - as Zn", "Zinc", "6455", "<", "ug/l"))
    lines = [
        f"m/{number},p/SW-{well},SW-{well},FARM BOREHOLE {well},{day:%Y-%m-%d}T09:{number:02}:00,{label},{name},{code},"
        f"{mark},{5 + number % 7},,{unit},false"
        for number, (well, day, (label, name, code, mark, unit)) in enumerate(product((1, 2), QUARTERS, kinds))
    ]
    rows = init("a.csv", "\n".join([header, *lines])).rows
    assert rows.groupby(["well", "constituent"])["nondetect"].sum().tolist() == [0, 12, 0, 12]


def test_californias_groundwater_database(init):
    header = (
        "GM_DATASET_NAME\tGM_WELL_CATEGORY\tGM_WELL_ID\tGM_CHEMICAL_VVL\tGM_CHEMICAL_NAME\tGM_RESULT_MODIFIER\tGM_RESULT\t"
        "GM_RESULT_UNITS\tGM_SAMP_COLLECTION_DATE\tGM_REPORTING_LIMIT\tGM_WELL_DEPTH_FT"
    )
    kinds = (("AS", "Arsenic", "ND\t0"), ("NO3N", "Nitrate as N", "=\t4.1"))
    lines = [
        f"WB_CLEANUP\tMONITORING\tT01-MW{well}\t{code}\t{name}\t{result}\tUG/L\t{day:%m/%d/%Y}\t2\t60"
        for well, day, (code, name, result) in product((1, 2), QUARTERS, kinds)
    ]
    rows = init("a.txt", "\n".join([header, *lines])).rows
    assert set(rows["well"]) == {"T01-MW1", "T01-MW2"}
    assert rows.query("nondetect").groupby("constituent")["value"].mean().to_dict() == {"Arsenic": 2}


def test_belgiums_daily_deaths_by_district(init):
    cells = list(product((11000, 12000, 21000), (1, 2), ("0-24", "85+"), pd.date_range("2020-01-01", periods=40)))
    lines = [
        f"{district}|{district // 10000}0000|2000|{sex}|{age}|{day:%d/%m/%Y}|2020|{day:%G-W%V}|{count}"
        for (district, sex, age, day), count in zip(cells, noise(len(cells), 2), strict=True)
        if count
    ]
    header = "CD_ARR|CD_PROV|CD_REGIO|CD_SEX|CD_AGEGROUP|DT_DATE|NR_YEAR|NR_WEEK|MS_NUM_DEATH"
    started = init("a.txt", "\n".join([header, *lines]))
    assert started.settings.columns.by == ["CD_ARR", "CD_SEX", "CD_AGEGROUP"]
    assert started.rows["value"].sum() == noise(len(cells), 2).sum()
    assert "If an absent row means no deaths" in started.config


def test_canadas_weekly_deaths_zipped_with_their_metadata(init):
    cells = list(product(pd.date_range("2020-01-04", periods=30, freq="7D"), enumerate(("Canada", "Quebec")), "FM"))
    lines = [
        f'{day:%Y-%m-%d},"{place}, place of occurrence",2016A{at},"Age at time of death, all ages",'
        f"{sex},Number of deaths,Number,223,v11{at}{ord(sex)},{at}.1.{ord(sex)},{count},"
        for (day, (at, place), sex), count in zip(cells, noise(len(cells)), strict=True)
    ]
    header = "REF_DATE,GEO,DGUID,Age at time of death,Sex,Characteristics,UOM,UOM_ID,VECTOR,COORDINATE,VALUE,STATUS"
    with zipfile.ZipFile(data := io.BytesIO(), "w") as bundle:
        bundle.writestr("13100768.csv", "\n".join([header, *lines]))
        bundle.writestr("13100768_MetaData.csv", "Cube Title,Product Id\nWeekly deaths,13100768\n")
    started = init("a.zip", data.getvalue())
    assert started.settings.columns.by == ["GEO", "Sex"]
    assert started.rows["value"].sum() == noise(len(cells)).sum()


def test_spains_weekly_deaths_with_the_year_to_date_among_them(init):
    counts = noise(30, 9000)
    kinds = {"Dato base": counts, "Acumulado en lo que va de año": counts.cumsum()}
    lines = [
        f"Total Nacional;Total;{kind};2020SM{week + 1:02};{f'{values[week]:,}'.replace(',', '.')}"
        for kind, values in kinds.items()
        for week in reversed(range(30))
    ]
    started = init("a.csv", "\n".join(["Provincias;Sexo;Tipo de dato;Periodo;Total", *lines]).encode("cp1252"))
    assert started.settings.columns.by == ["Tipo de dato"]
    assert 'Set decimal: "." or decimal: ","' in started.said


def test_a_column_added_later_is_read(init, tmp_path):
    started = init("a.csv", "region,2018,2019,2020,Average\nA,5,6,7,6\nB,5,6,7,6\n")
    (tmp_path / "a.csv").write_text("region,2018,2019,2020,2021,Average\nA,5,6,7,9,6\nB,5,6,7,9,6\n")
    assert len(started.rows) == 8
