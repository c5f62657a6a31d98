"""Write tables as CSV: full precision, dates as YYYY-MM-DD, and text that no spreadsheet takes for a formula."""

from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

ROWS_AT_ONCE = 2**13
#: A signed number is harmless; any other cell that starts like this may be run.
#: Text that is already marked so gains another mark, which lets the marking be undone.
FORMULA = r"'*(?:\s*[-+=@]|[\t\r])"
SIGNED_NUMBER = r"^[-+][\d.]*$"


def write_csv(table: pd.DataFrame, file: BinaryIO, header: bool = True) -> None:
    if header:
        file.write((",".join(_quote(defuse(pa.array(table.columns, pa.string()))).to_pylist()) + "\n").encode())
    columns = [_encode(column) for _, column in table.items()]
    for first in range(0, len(table), ROWS_AT_ONCE):
        cells = [column.slice(first, ROWS_AT_ONCE).cast(pa.string()) for column in columns]
        cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "", null_handling="replace")
        lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
        _, offsets, text = lines.buffers()
        file.write(text[: np.frombuffer(offsets, np.int32)[len(lines)]])


def defuse(text: pa.Array) -> pa.Array:
    """Put an apostrophe before text that would act as a formula."""
    risky = pc.and_not(pc.match_substring_regex(text, f"^{FORMULA}"), pc.match_substring_regex(text, SIGNED_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def revive(text: pd.Series) -> pd.Series:
    """Text from a published table, as it was before `defused`."""
    return text.mask(text.str.match(f"'{FORMULA}"), text.str[1:])


def plain(column: pd.Series) -> pa.Array:
    """The column as an Arrow array whose cast to text is the value as published."""
    values = pa.array(column)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    return values.cast(pa.date32()) if pa.types.is_timestamp(values.type) else values


def as_published(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell as the text that a CSV file has, with rows numbered from 0."""
    return pd.DataFrame(
        {name: plain(column).cast(pa.string()).fill_null("").to_pandas() for name, column in table.items()}
    )


def _encode(column: pd.Series) -> pa.Array:
    """Text is made safe, and a date spelled, once for each distinct value."""
    values = plain(column)
    if column.dtype == float and _is_whole(column.to_numpy()):
        # The same text, in a fraction of the time.
        return values.cast(pa.int64())
    if column.dtype.kind in "fiub":
        return values
    coded = pc.dictionary_encode(values)
    return pa.DictionaryArray.from_arrays(coded.indices, _quote(defuse(coded.dictionary.cast(pa.string()))))


def _is_whole(numbers: np.ndarray) -> bool:
    return not (
        (np.abs(numbers - np.rint(np.clip(numbers, -1e9, 1e9))) > 0) | np.signbit(numbers) & (numbers == 0)
    ).any()


def _quote(text: pa.Array) -> pa.Array:
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[",;\t\r\n]'), wrapped, text)
