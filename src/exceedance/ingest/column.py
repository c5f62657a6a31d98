"""A column as its distinct cells and a code for each row, so that a cell is parsed once however often it occurs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SPACES = " \t\r\n\x00\u00a0\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    codes: np.ndarray
    #: Text, or the numbers of a frame or a Parquet file.
    distinct: pa.Array
    #: Its cell in each row of the header, where it comes from a file.
    headers: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, values: pd.Series) -> "Column":
        codes, distinct = pd.factorize(values.astype("str") if values.dtype == object else values)
        if distinct.dtype == "category":
            distinct = distinct.astype(distinct.categories.dtype)
        if distinct.dtype.kind == "f" or (distinct.dtype.kind in "iu" and np.abs(distinct).max(skipna=True) < 2**53):
            cells = pa.array(np.append(distinct.to_numpy(float), np.nan), from_pandas=True)
        else:
            cells = pa.array([*map(str, distinct.tolist()), ""], pa.string())
        # An empty cell has the code -1, and takes the last cell.
        is_empty = codes < 0
        codes[is_empty] = len(distinct)
        return cls(name, narrow(codes, len(cells)), cells if is_empty.any() else cells[:-1])

    @classmethod
    def constant(cls, name: str, text: str, rows: int) -> "Column":
        return cls(name, np.zeros(rows, dtype=np.int8), pa.array([text], pa.string()))

    @classmethod
    def stacked(cls, name: str, parts: Sequence["Column"]) -> "Column":
        if len(parts) == 1:
            return replace(parts[0], name=name, headers=())
        numeric = all(part.is_numeric for part in parts)
        cells = pa.concat_arrays([part.distinct if numeric else part.texts for part in parts])
        coded = cells.dictionary_encode(null_encoding="encode")
        recoded = np.split(
            narrow(coded.indices.to_numpy(), len(coded.dictionary)), np.cumsum([len(part.distinct) for part in parts])
        )
        codes = np.concatenate([new[part.codes] for new, part in zip(recoded, parts, strict=False)])
        return cls(name, codes, coded.dictionary)

    @property
    def is_numeric(self) -> bool:
        return pa.types.is_floating(self.distinct.type)

    @property
    def is_headed(self) -> bool:
        return any(self.headers) if self.headers else bool(self.name)

    @cached_property
    def texts(self) -> pa.Array:
        """The distinct cells as text, without outer spaces."""
        if self.is_numeric:
            numbers = self.distinct.to_pylist()
            return pa.array(["" if each is None else f"{each:.15g}" for each in numbers], pa.string())
        return pc.utf8_trim(self.distinct, SPACES)

    @cached_property
    def words(self) -> list[str]:
        return self.texts.to_pylist()

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])].as_py()

    def each(self, function: Callable[[str], Any], dtype: Any = None) -> np.ndarray:
        """The function of each row's text."""
        return np.array([function(text) for text in self.words], dtype=dtype)[self.codes]

    def spread(self, by_cell: np.ndarray) -> np.ndarray:
        """From a value for each distinct cell to one for each row."""
        if len(by_cell) and (by_cell == by_cell[0]).all():
            return np.full(len(self.codes), by_cell[0])
        return by_cell[self.codes]

    def blank(self) -> np.ndarray:
        empty = pc.is_null(self.distinct) if self.is_numeric else pc.equal(self.texts, "")
        return self.spread(flags(empty))

    def rewritten(self, texts: Any) -> "Column":
        """With other text for each distinct cell. Cells that become equal become one."""
        coded = pa.array(texts, pa.string()).dictionary_encode()
        same = len(coded.dictionary) == len(texts)
        codes = self.codes if same else narrow(coded.indices.to_numpy(), len(texts))[self.codes]
        return replace(self, codes=codes, distinct=coded.dictionary)

    def filled_down(self) -> "Column":
        """With each empty cell given the text of the nearest filled one above it."""
        rows = np.arange(len(self.codes))
        return self.take(np.maximum.accumulate(np.where(self.blank(), 0, rows)))

    def take(self, rows: np.ndarray) -> "Column":
        return replace(self, codes=self.codes[rows]).compacted()

    def compacted(self) -> "Column":
        """Without the distinct cells that no row has."""
        present = np.zeros(len(self.distinct), dtype=bool)
        present[self.codes] = True
        if present.all():
            return self
        codes = (np.cumsum(present) - 1).astype(self.codes.dtype)[self.codes]
        return replace(self, codes=codes, distinct=self.distinct.filter(pa.array(present)))

    def categorical(self) -> pd.Categorical:
        trimmed = self.rewritten(self.texts)
        return pd.Categorical.from_codes(trimmed.codes, pd.Index(trimmed.words, dtype="str"), validate=False)


def combine_columns(name: str, columns: Sequence[Column], join: Callable[..., str]) -> Column:
    """A column whose text is `join` of the others' texts."""
    codes, examples = combinations([column.codes for column in columns])
    texts = [join(*(column.words[column.codes[row]] for column in columns)) for row in examples.tolist()]
    return Column(name, codes, pa.array(texts, pa.string()))


def combinations(codes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct combinations of codes in sorted order. Returns each row's number, and a row of each."""
    numbering = np.zeros(len(codes[0]), dtype=np.int32)
    count = 1
    for each in codes:
        width = int(each.max(initial=0)) + 1
        if count * width <= max(len(numbering), 2**16):
            numbering *= width
            numbering += each
            present = np.zeros(count * width, dtype=bool)
            present[numbering] = True
            numbering = (np.cumsum(present, dtype=np.int32) - 1)[numbering]
            count = int(present.sum())
        else:
            numbers, distinct = pd.factorize(numbering.astype(np.int64) * width + each, sort=True)
            numbering = numbers.astype(np.int32)
            count = len(distinct)
    examples = np.zeros(count, dtype=np.int32)
    examples[numbering] = np.arange(len(numbering), dtype=np.int32)
    return numbering, examples


def narrow(codes: np.ndarray, count: int) -> np.ndarray:
    return codes.astype(np.int8 if count < 2**7 else np.int16 if count < 2**15 else np.int32, copy=False)


def flags(booleans: pa.Array) -> np.ndarray:
    return booleans.to_numpy(zero_copy_only=False)


def match_texts(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts match the whole pattern, in any case."""
    return flags(pc.match_substring_regex(texts, f"(?i)^(?:{pattern})$"))
