"""Text tables: find the separator and the header, then let Arrow read the cells."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from exceedance.core.errors import InputError
from exceedance.core.text import decode
from exceedance.ingest.column import Column, narrow
from exceedance.ingest.formats.header import HEAD_ROWS, Header, Sought, check_width, find_header
from exceedance.ingest.sheet import Sheet

#: In order of preference: a comma may be a decimal comma.
SEPARATORS = "\t;|,"
PIECE_BYTES = 2**27
BLOCK_BYTES = 2**22
HEAD_BYTES = 2**21
COMMENT = "#"
NUMBER = re.compile(r"<?\d+([.,]\d+)?")
LINE_END = r"\r\n|\r|\n"


class Head(NamedTuple):
    separator: str
    header: Header
    #: How many cells the rows of data usually have.
    width: int


def read_delimited(file: str, stream: BinaryIO, sought: Sought) -> Sheet:
    pieces = _pieces(file, stream, sought.encoding)
    first = next(pieces, b"")
    if not first or first.isspace():
        raise InputError(f"{file} is empty.\nGive a CSV, TSV, xlsx or Parquet file with the data.")
    top = first[:HEAD_BYTES].decode(errors="ignore")
    head = _head(file, top, sought)
    header = head.header
    check_width(file, head.width)
    header_bytes = len("".join(islice(io.StringIO(top, newline=""), header.line)).encode())

    pieces = chain([first], pieces)
    del first
    parts: list[list[Column]] = []
    lines = []
    next_line = header.line + 1
    for data in pieces:
        columns, lengths = _cells(file, data, 0 if parts else header_bytes, head, next_line)
        parts.append(columns)
        lines.append(next_line + np.cumsum(lengths, dtype=np.int32) - lengths)
        next_line += int(lengths.sum())
    columns = [Column.stacked("", [part.pop(0) for part in parts]) for _ in range(head.width)]
    row_lines = np.concatenate(lines)
    for column in columns[header.width :]:
        if not (blank := column.blank()).all():
            raise _too_many_cells(file, row_lines[blank.argmin()], head)
    return Sheet(file, header.over(columns), row_lines, head.separator, header_line=header.line, above=header.above)


def _pieces(file: str, stream: BinaryIO, encoding: str | None) -> Iterator[bytes]:
    """The text as UTF-8, in pieces of whole rows, which bounds the memory that a huge file takes."""
    rest = b""
    while data := rest + (new := stream.read(PIECE_BYTES)):
        end = len(data)
        if len(new) == PIECE_BYTES:
            end = data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1 or end
            if data.count(b'"', 0, end) % 2:
                end = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1 or end
        rest = data[end:]
        try:
            text = data[:end].decode(encoding) if encoding else decode(data[:end])
        except UnicodeError:
            raise InputError(f"{file} is not text in {encoding}.\nCorrect encoding, or leave it out.") from None
        if not rest and text.rstrip().endswith("\0"):
            raise InputError(f"{file} ends in NUL bytes, as a file does whose writing was cut short.\nSave it again.")
        yield text.removeprefix("\ufeff").encode(errors="replace")


def _head(file: str, text: str, sought: Sought) -> Head:
    """The reading under which the header holds the most wanted names, and the rows below best match its width."""
    lines = list(io.StringIO(text.replace("\0", ""), newline=""))
    # Any number of comment lines may come first. The last could be the header itself.
    comments = max(sum(1 for _ in takewhile(lambda line: line.startswith(COMMENT), lines)) - 1, 0)
    readings = []
    for separator in SEPARATORS:
        reader = csv.reader(lines[comments:], delimiter=separator, skipinitialspace=True)
        rows = {}
        with suppress(csv.Error):
            for row in islice(reader, HEAD_ROWS):
                rows[comments + reader.line_num] = row
        header = find_header(file, rows, sought)
        widths = [len(row) for line, row in rows.items() if row and line > header.line]
        usual = int(np.median(widths)) if widths else header.width
        is_table = header.width > 1
        fit = (header.held, is_table and usual == header.width, is_table)
        readings.append((fit, Head(separator, header, max(usual, header.width, 1))))
    return max(readings, key=lambda reading: reading[0])[1]


def _cells(file: str, data: bytes, start: int, head: Head, first_line: int) -> tuple[list[Column], np.ndarray]:
    """The columns of a piece from its byte `start` on, and how many lines each row takes."""
    has_quotes = b'"' in data
    ragged = dict[int, str]()
    separator = head.separator.encode()
    if has_quotes and separator + b' "' in data:
        data = data[start:].replace(separator + b' "', separator + b'"')
        start = 0

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    names = [str(place) for place in range(head.width)]
    # Blocks fit the processor's cache, but a quoted cell may hold a line end, where a block must not be cut.
    table = arrow_csv.read_csv(
        pa.BufferReader(memoryview(data)[start:] or b"\n"),
        arrow_csv.ReadOptions(
            column_names=names, use_threads=False, block_size=len(data) + 1 if has_quotes else BLOCK_BYTES
        ),
        arrow_csv.ParseOptions(delimiter=head.separator, ignore_empty_lines=False, invalid_row_handler=set_aside),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
    )
    arrays = [each.combine_chunks() for each in table.unify_dictionaries().columns]
    columns = [Column("", narrow(each.indices.to_numpy(), len(each.dictionary)), each.dictionary) for each in arrays]
    overlong = np.zeros(len(table) + len(ragged), dtype=bool)
    if misfits := [row for row, text in ragged.items() if _has_other_separator(text, head)]:
        raise InputError(
            f"{file}, line {first_line + misfits[0]}: the row has another separator than the header.\n"
            "Save the whole file with one separator."
        )
    if ragged:
        columns = _with_ragged(columns, ragged, head, overlong)

    lengths = np.ones(len(overlong), dtype=np.int32)
    swallowing = np.zeros(len(overlong), dtype=bool)
    for column in columns if has_quotes else ():
        if (breaks := pc.count_substring_regex(column.distinct, LINE_END).to_numpy()).any():
            lengths += breaks[column.codes]
            separators = pc.count_substring(column.distinct, head.separator).to_numpy()
            swallowing |= ((breaks > 0) & (separators >= np.maximum(breaks * (head.width - 2), 1)))[column.codes]
    if (faulty := swallowing | overlong).any():
        line = first_line + int(lengths[: faulty.argmax()].sum())
        if swallowing[faulty.argmax()]:
            raise InputError(f"{file}, line {line}: a quote is never closed, and hides the rows after it.\nRemove it.")
        raise _too_many_cells(file, line, head)
    return columns, lengths


def _has_other_separator(text: str, head: Head) -> bool:
    """Whether a row of the wrong width would be one of data under another separator. It is then no note."""
    for separator in SEPARATORS.replace(head.separator, ""):
        cells = [cell.strip('" ') for cell in text.split(separator)]
        if len(cells) == head.width and any(map(NUMBER.fullmatch, cells[1:])):
            return True
    return False


def _with_ragged(columns: list[Column], ragged: dict[int, str], head: Head, overlong: np.ndarray) -> list[Column]:
    """Put the rows of another width back in their places, and mark those that have too many cells."""
    csv.field_size_limit(2 * PIECE_BYTES)
    rows = [next(csv.reader([re.sub(LINE_END, "\n", text)], delimiter=head.separator), []) for text in ragged.values()]
    aside = np.zeros(len(overlong), dtype=bool)
    aside[list(ragged)] = True
    overlong[aside] = [any(cell.strip() for cell in row[head.width :]) for row in rows]
    order = np.where(aside, len(aside) - len(rows) + np.cumsum(aside), np.cumsum(~aside)) - 1
    late = (pa.array(["".join(row[place : place + 1]) for row in rows], pa.string()) for place in range(head.width))
    return [
        Column.stacked("", [column, Column("", np.arange(len(rows)), cells)]).take(order)
        for column, cells in zip(columns, late, strict=True)
    ]


def _too_many_cells(file: str, line: int, head: Head) -> InputError:
    return InputError(
        f"{file}, line {line}: the row has more cells than the header on line {head.header.line}, which has "
        f"{head.header.width}.\nPut quotes around a cell that holds the separator, such as a number with a comma."
    )
