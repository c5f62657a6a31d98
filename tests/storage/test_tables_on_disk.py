import csv
import io

import numpy as np
import pandas as pd
import pytest

from exceedance.storage.atomic import atomic_write
from exceedance.storage.blocks import read_blocks, write_blocks
from exceedance.storage.csv import revive, write_csv


def written(table):
    file = io.BytesIO()
    write_csv(table, file)
    return file.getvalue()


def test_numbers_come_back_to_the_last_bit():
    rng = np.random.default_rng(1)
    numbers = np.r_[rng.normal(size=70000) * 10.0 ** rng.integers(-30, 30, 70000), 0, 12, np.nan, np.inf, -np.inf]
    table = pd.DataFrame({"a": numbers, "b": np.round(numbers[::-1] * 1e-25), "c": np.arange(len(numbers))})
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(written(table))), table, check_exact=True)


def test_dates_flags_and_missing_values_have_one_spelling():
    times = np.array(["2020-03-09", "NaT"], dtype="datetime64[s]")
    table = pd.DataFrame({"time": times, "signal": [True, False], "n": [12.0, np.nan], "note": ["", "µg/L"]})
    assert written(table).decode() == "time,signal,n,note\n2020-03-09,true,12,\n,false,,µg/L\n"
    assert written(table[:0]).decode() == "time,signal,n,note\n"


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_no_text_acts_as_a_formula_and_all_of_it_can_be_recovered(dtype):
    rng = np.random.default_rng(2)
    texts = ["=1+1", "@SUM(A1)", "-2+3", *("".join(rng.choice(list("=+-@\t\r\n '\",;a1"), 4)) for _ in range(3000))]
    table = pd.DataFrame({"=well": pd.Series(texts, dtype=dtype), "n": 1})
    header, *cells = (row[0] for row in csv.reader(io.StringIO(written(table).decode(), newline="")))
    assert header == "'=well"
    assert all(cell.lstrip("+-").isdigit() for cell in cells if cell.lstrip().startswith(tuple("=+-@")))
    assert revive(pd.Series(cells)).tolist() == texts


@pytest.mark.parametrize("shards", [1, 2, 3, 7])
def test_shards_share_out_every_block_once_and_unchanged(tmp_path, shards):
    times = np.array(["2020-01-01", "NaT"], dtype="datetime64[s]")
    table = pd.DataFrame({"time": times, "value": [1.5, np.nan], "role": pd.Categorical(["b", "b"], ["a", "b"])})
    blocks = [{"rows": table.assign(sid=number), "none": table[:0]} for number in range(5)]
    write_blocks(tmp_path / "blocks", blocks)
    read = [block for shard in range(1, shards + 1) for block in read_blocks(tmp_path / "blocks", shard, shards)]
    for before, after in zip(blocks, read, strict=True):
        pd.testing.assert_frame_equal(before["rows"], after["rows"])
        assert list(after["none"]) == list(table)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError, match="midway"), atomic_write(tmp_path / "file") as partial:
        partial.write_text("new")
        raise OSError("midway")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
