"""Open a file of any supported kind as a sheet. The kind is told from the contents, whatever the name."""

import gzip
import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from exceedance.config.base import MAX_BYTES, File
from exceedance.errors import InputError
from exceedance.ingest.column import Column
from exceedance.ingest.delimited import read_delimited
from exceedance.ingest.sheet import Sheet

MAX_ROWS = 150_000_000
FRAME = "frame"


def open_sheet(file: File, wanted: Sequence[str] = (), sheet: str | None = None) -> Sheet:
    """`wanted` are names that the header holds, by which it is told from a title."""
    file.check_size()
    with file.path.open("rb") as stream:
        start = stream.read(4)
    if start == b"PK\x03\x04":
        from exceedance.ingest.workbook import read_workbook

        return read_workbook(file, wanted, sheet)
    if start in (b"\xd0\xcf\x11\xe0", b"%PDF"):
        raise InputError(f"{file.name} is a PDF, or an old or protected workbook.\nSave the table as .xlsx or CSV.")
    try:
        if start == b"PAR1":
            return _parquet(file)
        with (gzip.open if start[:2] == b"\x1f\x8b" else open)(file.path, "rb") as stream:
            if isinstance(stream, gzip.GzipFile):
                file.check_size(stream.seek(MAX_BYTES + 1))
                stream.seek(0)
            return read_delimited(file.name, stream, wanted)  # type: ignore[arg-type]
    except (gzip.BadGzipFile, EOFError, zlib.error, pa.ArrowException) as error:
        raise InputError(f"{file.name} is damaged or cut short ({type(error).__name__}).\nSave it again.") from None


def sheet_of(frame: pd.DataFrame, file: str = FRAME) -> Sheet:
    """Lines are counted as in a CSV file of the frame, with the header on the first."""
    if any(frame.index.names):
        frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    columns = [Column.of(str(name).removesuffix(" 00:00:00"), values) for name, values in frame.items()]
    return Sheet(file, columns, np.arange(2, len(frame) + 2, dtype=np.int32))


def _parquet(file: File) -> Sheet:
    from pyarrow import parquet

    table = parquet.ParquetFile(file.path)
    if table.metadata.num_rows > MAX_ROWS:
        raise InputError(f"{file.name} has over {MAX_ROWS:,} rows.\nSplit its series among several analyses.")
    names = table.schema_arrow.names
    columns = [Column.of(name, table.read([name]).column(0).to_pandas(date_as_object=False)) for name in names]
    return Sheet(file.name, columns, np.arange(2, table.metadata.num_rows + 2, dtype=np.int32))
