"""The tokens of one shard, as columns."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


@dataclass(frozen=True)
class Strings:
    """A column of strings, as codes into its distinct values."""

    codes: np.ndarray
    values: list[str]

    def map(self, function: Callable[[str], object], dtype: type = np.bool_) -> np.ndarray:
        return np.array([function(value) for value in self.values], dtype)[self.codes]

    def isin(self, wanted: Collection[str]) -> np.ndarray:
        return self.map(wanted.__contains__)

    def __getitem__(self, row: int) -> str:
        return self.values[self.codes[row]]


def write_columns(columns: dict[str, np.ndarray | Strings], path: Path) -> None:
    arrays = {
        name: pa.DictionaryArray.from_arrays(column.codes.astype(np.int32), pa.array(column.values, pa.string()))
        if isinstance(column, Strings)
        else column
        for name, column in columns.items()
    }
    pq.write_table(pa.table(arrays), path, row_group_size=2**26, dictionary_pagesize_limit=2**30)


def read_columns(path: Path) -> dict:
    table = pq.ParquetFile(path).read(use_threads=False)
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    return {
        name: Strings(column.indices.to_numpy(), column.dictionary.to_pylist())
        if pa.types.is_dictionary(column.type)
        else column.to_numpy(zero_copy_only=False, writable=True)
        for name, column in columns.items()
    }


@dataclass(frozen=True)
class Tokens:
    """One row a token. White space is no token."""

    document: np.ndarray  # row in the text shard
    start: np.ndarray  # character offset in the document
    word: Strings
    tag: Strings
    dep: Strings
    head: np.ndarray  # row of the governor; a root's own row
    sentence: np.ndarray  # counts from 0 through the shard
    stop: np.ndarray
    entity: Strings  # NER label, or ""
    begins_entity: np.ndarray

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def end(self) -> np.ndarray:
        return self.start + self.word.map(len, np.int32)

    @cached_property
    def sentence_bounds(self) -> np.ndarray:
        """Sentence s is the tokens from bounds[s] up to bounds[s + 1]."""
        return np.append(np.flatnonzero(np.diff(self.sentence, prepend=-1)), len(self))

    @cached_property
    def lower(self) -> Strings:
        return Strings(self.word.codes, [word.lower() for word in self.word.values])

    @classmethod
    def load(cls, path: Path) -> Tokens:
        return cls(**read_columns(path))
