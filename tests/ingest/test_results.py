import numpy as np
import pytest

from exceedance import InputError


@pytest.fixture
def results(ingest):
    def read(header, *rows, named="", **keys):
        columns = {role: role for role in named.split()}
        return ingest("\n".join([f"well,date,result,{header}", *rows]), wells=True, columns=columns, **keys)

    return read


def test_a_nondetect_is_never_a_detect_or_a_zero(results):
    rows = [
        "A,1,ND,,2",
        "A,2,Not Detected,,",
        "A,3,,,3",
        "A,4,0,U,4",
        "A,5,0.5,<,",
        "A,6,<RL,,6",
        "A,7,7,,9",
        "A,8,NS,,1",
        "A,9,,,",
    ]
    found = results("qualifier,limit", *rows, named="qualifier limit")
    np.testing.assert_array_equal(found["observations"]["value"], [2, np.nan, 3, 4, 0.5, 6, 7])
    assert found["observations"]["nondetect"].tolist() == [True] * 6 + [False]
    assert found["dropped"]["reason"].tolist() == ["no result"] * 2


def test_proucl_columns_in_a_wide_table(ingest):
    text = "Lead (ug/L),d_Lead (ug/L),Zinc\n5,0,7\n6,1,\n"
    columns = {"well": None, "time": "row number", "constituent": "name"}
    found = ingest(text, wells=True, across={"name": "name"}, columns=columns)
    assert found["observations"][["constituent", "value", "nondetect"]].to_numpy().tolist() == [
        ["Lead", 5, True],
        ["Lead", 6, False],
        ["Zinc", 7, False],
    ]
    assert found["series"]["unit"].tolist() == ["ug/L", ""]


def test_units_are_converted_limits_included(results):
    rows = ["A,1,29,µg/L,,", "A,2,0.029,MG/L,,", "A,3,,,0.005,ppm", "A,4,30,ppb,,", "A,5,31,µg/L,,"]
    found = results("unit,limit,limit_unit", *rows, named="unit limit limit_unit")
    assert found["observations"]["value"].tolist() == [29, 29, 5, 30, 31]
    assert found["series"]["unit"].tolist() == ["µg/L"]


def test_wells_that_are_compared_share_a_unit(results):
    found = results("unit", "A,1,1,mg/L", "A,2,2,mg/L", "B,1,500,ug/L", named="unit", baseline={"wells": "A"})
    assert found["observations"]["value"].tolist() == [1, 2, 0.5]


@pytest.mark.parametrize("other", ["mg/l asNO3", "mg/L", "NTU"])
def test_units_that_cannot_be_converted_are_never_mixed(results, other):
    found = results("unit", "A,1,1,mg/L as N", f"A,2,4,{other}", "B,1,1,mg/L as N", named="unit")
    assert found["observations"]["well"].tolist() == ["B"]
    assert other in found["series"]["reason"][0]


@pytest.mark.parametrize(
    ("cells", "remedy"),
    [
        (("Total", "Dissolved"), "columns.fraction"),
        (("", "<"), "columns.qualifier"),
        (("mg/L", "ug/L"), "columns.unit"),
    ],
)
def test_a_column_that_changes_the_meaning_cannot_be_overlooked(results, cells, remedy):
    with pytest.raises(InputError, match=remedy):
        results("units" if "unit" in remedy else "other", f"A,1,1,{cells[0]}", f"A,2,2,{cells[1]}")


def test_fractions_are_series_of_their_own(results):
    assert results("fraction", "A,1,1,Total", "A,1,2,Dissolved", named="fraction")["keys"]["constituent"].tolist() == [
        "result (Dissolved)",
        "result (Total)",
    ]


def test_an_unknown_qualifier_is_named_and_mapped_by_the_user(results):
    rows = ["A,1,1,R", "A,2,2,B", "A,3,3,"]
    with pytest.raises(InputError, match=r'line 2.*"R", "B"'):
        results("qualifier", *rows, named="qualifier")
    for meaning, kept in (("rejected", [2, 3]), ("accepted", [1, 2, 3])):
        found = results("qualifier", *rows, named="qualifier", qualifiers={"R": meaning, "b": "accepted"})
        assert found["observations"]["value"].tolist() == kept


def test_blanks_duplicates_and_repeats(results):
    rows = [
        "A,1,9,dup",
        "A,1,1,",
        "A DUP,1,8,",
        "A,2,2,dup",
        "A,3,3,",
        "A,3,4,",
        "A,3,<9,",
        "A,3,7,resample",
        "Field Blank,3,1,",
        "A,4,5,blank",
    ]
    found = results("qualifier", *rows, named="qualifier")
    assert found["observations"]["value"].tolist() == [1, 2, 3.5, 7]
    assert found["inputs"][["rows", "used", "dropped"]].to_numpy().tolist() == [[10, 4, 6]]


def test_many_repeats_mean_a_missing_key(results):
    rows = [f"A,{day},{day},{name}" for day in range(1, 9) for name in ("Lead", "Zinc")]
    with pytest.raises(InputError, match='"analyte" tells them apart'):
        results("analyte", *rows)
    assert len(results("analyte", *rows, repeats="highest")["observations"]) == 8
