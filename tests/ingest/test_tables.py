import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from exceedance import InputError
from exceedance.config import base
from exceedance.ingest.formats import cell_formats, delimited

CLEAN = "region,date,deaths\nSør,2020-01-06,1200\nSør,2020-01-13,15.5\nNA,2020-01-06,7\n002,2020-01-06,0\n"
BY_REGION = {"by": "region"}


def saved(write):
    write(pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, parse_dates=["date"]), buffer := io.BytesIO())
    return buffer.getvalue()


def book(rows, formats=None):
    made = openpyxl.Workbook()
    for row in rows:
        made.active.append(row)
    for cell, form in (formats or {}).items():
        made.active[cell].number_format = form
    made.save(buffer := io.BytesIO())
    return buffer.getvalue()


FORMS = {
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16 tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "european": CLEAN.replace(",", ";").replace("15.5", "15,5").replace("1200", "1.200"),
    "thousands": CLEAN.replace("1200", '"1,200"'),
    "spaces": CLEAN.replace(",", ", ").replace("1200", "1\u00a0200"),
    "title and footer": f"Deaths by region, 2020\n\n{CLEAN}\n,,\nTotal,,1222.5\nSource: a register, 2021\n",
    "units": CLEAN.replace("deaths\n", "deaths\n,day,persons\n"),
    "headers": CLEAN.replace("region,date,deaths", '" Region\n",DATE ,Deaths'),
    "trailing separators": CLEAN.replace("\n", ",\n").replace("deaths,", "deaths"),
    "key case": CLEAN.replace("Sør,2020-01-13", " SØR ,2020-01-13"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "parquet": saved(lambda frame, buffer: frame.to_parquet(buffer)),
    "workbook": saved(lambda frame, buffer: frame.to_excel(buffer, index=False, startrow=2)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_rows(ingest, form):
    found = ingest(FORMS[form], columns=BY_REGION)
    assert found["observations"][["region", "value"]].to_numpy().tolist() == [
        ["002", 0],
        ["NA", 7],
        ["Sør", 1200],
        ["Sør", 15.5],
    ]
    assert found["inputs"][["rows", "used"]].to_numpy().tolist() == [[4 + len(found["dropped"]), 4]]


def test_a_file_read_in_pieces_and_several_files_are_one_input(ingest, monkeypatch):
    whole = ingest(CLEAN, columns=BY_REGION)["observations"]
    head, *rows = CLEAN.splitlines(keepends=True)
    in_two = ingest(head + "".join(rows[1:]), head + rows[0], columns=BY_REGION)["observations"]
    pd.testing.assert_frame_equal(in_two.drop(columns=["file", "line"]), whole.drop(columns=["file", "line"]))
    monkeypatch.setattr(delimited, "PIECE_BYTES", 48)
    pd.testing.assert_frame_equal(ingest(CLEAN, columns=BY_REGION)["observations"], whole)


def test_a_later_piece_that_is_not_text_is_refused_and_never_skipped(ingest, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 48)
    with pytest.raises(InputError, match="line 6"):
        ingest(CLEAN.encode() + b"2021-01-04,\x81\x00\xd8\x00\xd8\xd8,7\n", columns=BY_REGION)


def test_lines_are_those_of_the_file(ingest):
    text = 'Title\n\ndate,deaths,note\n2020-01-06,1,"two\nlines"\n\n2020-01-13,2\n2020-01-20,3,x\n'
    assert ingest(text, skip={"note": "X"})["dropped"].to_numpy().tolist() == [
        ["data.csv", 8, "filtered out by skip: note", 1]
    ]


def test_a_wide_table_with_packed_keys_flags_and_unknown_weeks(ingest):
    text = "sex,geo\t2020W99\t2020W02\t2020W01\nT,NO\t4\t153 p\t: \nF,NO\t:\t1\t2\n"
    keys = {"across": {"name": "date"}, "split": {"column": "sex,geo", "into": ["sex", "geo"]}, "where": {"sex": "T"}}
    found = ingest(text, columns={"by": "geo"}, **keys)
    np.testing.assert_array_equal(found["observations"]["value"], [np.nan, 153])
    assert found["observations"]["provisional"].tolist() == [False, True]
    assert found["series"]["unplaced"].tolist() == [4]


@pytest.mark.parametrize("cell", ["", ":", "..", "NA", "-", "<5", "*", "1-9", "Suppressed (counts 1-9)", "[c]"])
def test_a_missing_or_suppressed_count_is_never_zero(ingest, cell):
    assert ingest(f"date,deaths\n2020-01-06,{cell}\n2020-01-13,3\n")["observations"]["value"].isna().tolist() == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no rows below its header"),
        ("2020-01-06,-1,a", 'line 2: "-1" in column "deaths" is a negative count'),
        ("2020-01-06,-999,a", r"missing: \[-999\]"),
        ("2020-01-06,12 or so,a", "is not a number"),
        ("2020-01-06,inf,a", "is not a number"),
        ("2020-01-06,1.234,a", "Set decimal"),
        ('2020-01-06,1.5,a\n2020-01-13,2.5,a\n2020-01-20,"0,5",a', "line 4.*decimal comma, but line 2"),
        ("2020-01-06,12,5,a", "line 2: the row has more cells"),
        ('2020-01-06,1,"a\n2020-01-13,2,a\n2020-01-20,3,a', "line 2: a quote is never closed"),
        ("2020-01-06,1,a\n2020-13-45,2,a", "line 3.*is not a date"),
        ("2020-01-06,1,a\n,2,a", "line 3.*is empty"),
        ("01/02/2020,1,a\n01/03/2020,2,a", "Set dates"),
        ("13/02/2020,1,a\n02/14/2020,2,a", "cannot have the day first"),
        ("2021-W53,1,a", "its year does not have"),
        ("2020-01-06,1,men\n2020-01-06,2,women", 'line 3.*line 2. The column "sex" tells them apart'),
        ("2020,1,a\n2020-03,2,a", "another kind of period"),
    ],
)
def test_a_fault_is_named_with_its_line(ingest, rows, message):
    with pytest.raises(InputError, match=message):
        ingest(f"date,deaths,sex\n{rows}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"date,death\n2020,1\n", 'Did you mean "death"'),
        (b"date,deaths,deaths\n2020,1,2\n", "deaths #2"),
        (b"\xd0\xcf\x11\xe0 old", "Save it as .xlsx"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"PAR1 broken", "damaged"),
        (FORMS["gzip"][:-12], "cut short"),
        (bytes(range(256)) * 4, "data.csv"),
    ],
)
def test_a_file_that_is_no_table_gets_a_message(ingest, content, message):
    with pytest.raises(InputError, match=message):
        ingest(content)


def test_sizes_past_the_limits_are_refused(ingest, monkeypatch):
    monkeypatch.setattr(base, "MAX_BYTES", 10**5)
    monkeypatch.setattr(cell_formats, "MAX_UNPACKED_BYTES", 10**5)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("xl/workbook.xml", bytes(10**6))
    for content in (bytes(10**6), gzip.compress(bytes(10**6)), buffer.getvalue()):
        with pytest.raises(InputError, match="over"):
            ingest(content)


def test_marks_held_only_in_a_number_format(ingest):
    rows = [["well", "date", "result"], *([2, day, 0.5] for day in range(1, 7))]
    formats = {"C2": '"<"0.00', "C3": r"\<0.0", "C4": '[<1]"<"0.0;0.0', "C5": "[<1]0.00;0", "C6": '0.0" U"'}
    found = ingest(book(rows, formats | {f"A{row}": "000" for row in range(2, 8)}), wells=True)["observations"]
    assert found["nondetect"].tolist() == [True, True, True, False, True, False]
    assert set(found["well"]) == {"002"}


def test_too_many_series_are_refused_before_their_names_are_sorted(ingest, monkeypatch):
    monkeypatch.setattr("exceedance.ingest.gather.MAX_SERIES", 2)
    monkeypatch.delattr("exceedance.ingest.gather.unified_key")
    with pytest.raises(InputError, match="over 2 series"):
        ingest("date,deaths,place\n" + "".join(f"2020-01-06,1,{place}\n" for place in "abc"), columns={"by": "place"})
