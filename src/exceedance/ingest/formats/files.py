"""Open a file of any supported kind as sheets. The kind is told from the contents, whatever the name."""

import gzip
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath
from typing import BinaryIO, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from exceedance.config.base import MAX_BYTES, File
from exceedance.core.errors import InputError
from exceedance.core.text import fold
from exceedance.ingest.column import Column
from exceedance.ingest.formats.delimited import read_delimited
from exceedance.ingest.formats.header import Sought
from exceedance.ingest.sheet import SeveralSheets, Sheet

MAX_ROWS = 150_000_000
FRAME = "frame"
ZIP = b"PK\x03\x04"
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
GZIP = b"\x1f\x8b"
#: A zip file that holds one of these is a workbook.
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".rdb", ".xlsx", ".xls", ".ods", ".parquet")
NOT_A_TABLE = ("readme", "licen", "__macosx", ".")
DAMAGE = (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, NotImplementedError, zlib.error, pa.ArrowException)


def open_sheets(file: File, sought: Sought) -> list[Sheet]:
    file.check_size()
    try:
        with file.path.open("rb") as stream:
            if stream.read(4) == ZIP and not WORKBOOK_PARTS.intersection(zipfile.ZipFile(stream).namelist()):
                return _open_zip(file, zipfile.ZipFile(stream), sought)
            return _open_by_contents(file, stream, sought)
    except DAMAGE as error:
        raise InputError(f"{file.name} is damaged or cut short ({type(error).__name__}).\nSave it again.") from None


def sheet_of(frame: pd.DataFrame, file: str = FRAME) -> Sheet:
    """Lines are counted as in a CSV file of the frame, with the header on the first."""
    if any(frame.index.names):
        frame = frame.reset_index([name for name in frame.index.names if name and name not in frame])
    columns = [Column.of(str(name).removesuffix(" 00:00:00"), values) for name, values in frame.items()]
    return Sheet(file, columns, np.arange(2, len(frame) + 2, dtype=np.int32))


def _open_by_contents(file: File, stream: BinaryIO, sought: Sought) -> list[Sheet]:
    stream.seek(0)
    start = stream.read(4)
    stream.seek(0)
    if start in (ZIP, OLD_EXCEL):
        from exceedance.ingest.formats.workbook import read_workbook

        return read_workbook(file.name, stream.read(), sought)
    if start == b"%PDF":
        raise InputError(f"{file.name} is a PDF.\nSave the table as .xlsx or CSV.")
    if start == b"PAR1":
        return [_parquet(file.name, stream)]
    if start.startswith(GZIP):
        stream = cast(BinaryIO, gzip.GzipFile(fileobj=stream))
        file.check_size(stream.seek(MAX_BYTES + 1))
        stream.seek(0)
    return [read_delimited(file.name, stream, sought)]


def _open_zip(file: File, bundle: zipfile.ZipFile, sought: Sought) -> list[Sheet]:
    """The one table in a zip file, or those that `sheet` names."""
    members = [each for each in bundle.infolist() if _is_table(each.filename)]
    asked = set(map(fold, sought.sheets))
    named = [each for each in members if asked & {fold(each.filename), fold(PurePosixPath(each.filename).name)}]
    if not members:
        raise InputError(f"{file.name} holds no table.\nUnzip it, and name the file with the data.")
    if not named and len(members) > 1:
        raise SeveralSheets(file.name, [each.filename for each in sorted(members, key=lambda each: -each.file_size)])
    sheets = []
    for member in named or members:
        file.check_size(member.file_size)
        if member.flag_bits & 1:
            raise InputError(f"{file.name} is protected by a password.\nUnzip it.")
        with bundle.open(member) as stream:
            opened = _open_by_contents(file, cast(BinaryIO, stream), replace(sought, sheets=()) if named else sought)
        if len(named) > 1:
            opened = [replace(sheet, file=f"{file.name} [{member.filename}]") for sheet in opened]
        sheets += opened
    return sheets


def _is_table(name: str) -> bool:
    path = PurePosixPath(name.casefold())
    return path.suffix in TABLE_SUFFIXES and not any(part.startswith(NOT_A_TABLE) for part in path.parts)


def _parquet(file: str, stream: BinaryIO) -> Sheet:
    from pyarrow import parquet

    table = parquet.ParquetFile(stream)
    if table.metadata.num_rows > MAX_ROWS:
        raise InputError(f"{file} has over {MAX_ROWS:,} rows.\nSplit its series among several analyses.")
    names = table.schema_arrow.names
    columns = [Column.of(name, table.read([name]).column(0).to_pandas(date_as_object=False)) for name in names]
    return Sheet(file, columns, np.arange(2, table.metadata.num_rows + 2, dtype=np.int32))
