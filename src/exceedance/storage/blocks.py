"""A run of blocks in one file: an Arrow stream for each table, one after another."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

import pandas as pd
import pyarrow as pa

from exceedance.errors import InputError
from exceedance.storage.atomic import atomic_write
from exceedance.tables import Tables

#: The first bytes of every Arrow stream.
STREAM_START = b"\xff\xff\xff\xff"


def write_blocks(path: Path, blocks: Iterable[Tables]) -> None:
    """A file is replaced only if an earlier step wrote it, so that a slip on the command line cannot destroy data."""
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if existing.read(len(STREAM_START)) != STREAM_START:
                raise InputError(f"{path} exists, and is not a step's output.\nName a new file to write.")
    with atomic_write(path) as partial, pa.OSFile(str(partial), "wb") as file:
        for number, block in enumerate(blocks):
            for name, frame in block.items():
                table = pa.table(
                    {column: _array(values) for column, values in frame.items()},
                    metadata={"block": str(number), "name": name},
                )
                with pa.ipc.new_stream(file, table.schema) as stream:
                    stream.write_table(table)


def map_blocks(path: Path) -> list[dict[str, pa.Table]]:
    """The file's blocks, mapped into memory but not yet read."""
    tables = []
    with pa.memory_map(str(path)) as file:
        while file.tell() < file.size():
            tables.append(pa.ipc.open_stream(file).read_all())
    return [
        {table.schema.metadata[b"name"].decode(): table for table in block}
        for _, block in groupby(tables, lambda table: table.schema.metadata[b"block"])
    ]


def read_blocks(path: Path, shard: int = 1, shards: int = 1, wanted: Callable[[str], bool] = bool) -> Iterator[Tables]:
    """The blocks of one shard, counted from 1, with the tables whose names are `wanted`."""
    blocks = map_blocks(path)
    first, after = (-(-len(blocks) * each // shards) for each in (shard - 1, shard))
    for block in blocks[first:after]:
        yield {name: table.to_pandas(split_blocks=True) for name, table in block.items() if wanted(name)}


def _array(column: pd.Series) -> pa.Array:
    # NaN stays NaN rather than null, which spares a pass over the numbers each way.
    return pa.array(column.to_numpy()) if column.dtype.kind == "f" else pa.array(column)
