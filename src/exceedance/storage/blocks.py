"""A run of blocks in one file: a compressed Arrow stream for each table, each after its length."""

import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from exceedance.core.errors import InputError
from exceedance.core.tables import Tables
from exceedance.storage.atomic import atomic_write

#: The first bytes of such a file.
START = b"exceedance blocks\n"
LENGTH = struct.Struct("<Q")
#: Most of a table of limits is constant or empty, and this codec is nearly as fast as a copy.
COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)


def write_blocks(path: Path, blocks: Iterable[Tables]) -> None:
    """A file is replaced only if an earlier step wrote it, so that a slip on the command line cannot destroy data."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if existing.read(len(START)) != START:
                raise InputError(f"{path} exists, and is not a step's output.\nName a new file to write.")
    with atomic_write(path) as partial, partial.open("wb") as file:
        file.write(START)
        for number, block in enumerate(blocks):
            for name, frame in block.items():
                table = pa.table(
                    {column: _array(values) for column, values in frame.items()},
                    metadata={"block": str(number), "name": name},
                )
                sink = pa.BufferOutputStream()
                with pa.ipc.new_stream(sink, table.schema, options=COMPRESSED) as stream:
                    stream.write_table(table)
                file.write(LENGTH.pack(sink.tell()))
                file.write(sink.getvalue())


def read_blocks(path: Path, shard: int = 1, shards: int = 1, wanted: Callable[[str], bool] = bool) -> Iterator[Tables]:
    """The blocks of one shard, counted from 1, with the tables that are `wanted`."""
    blocks = _streams(path)
    first, after = (-(-len(blocks) * each // shards) for each in (shard - 1, shard))
    for block in blocks[first:after]:
        yield {name: _frame(stream) for name, stream in block.items() if wanted(name)}


def _streams(path: Path) -> list[dict[str, pa.Buffer]]:
    """Each block's tables, mapped into memory but not yet read."""
    blocks: dict[bytes, dict[str, pa.Buffer]] = {}
    with pa.memory_map(str(path)) as file:
        if file.read(len(START)) != START:
            raise InputError(f"{path} is not a step's output.\nName the file that the step before wrote.")
        while file.tell() < file.size():
            stream = file.read_buffer(*LENGTH.unpack(file.read(LENGTH.size)))
            about = pa.ipc.open_stream(stream).schema.metadata
            blocks.setdefault(about[b"block"], {})[about[b"name"].decode()] = stream
    return list(blocks.values())


def _frame(stream: pa.Buffer) -> pd.DataFrame:
    options = pa.ipc.IpcReadOptions(use_threads=False)
    return pa.ipc.open_stream(stream, options=options).read_all().to_pandas(split_blocks=True)


def _array(column: pd.Series) -> pa.Array:
    # NaN stays NaN rather than null, which spares a pass over the numbers each way.
    return pa.array(column.to_numpy()) if column.dtype.kind == "f" else pa.array(column)
