"""Columns of numbers or strings, in memory and in Parquet."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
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
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def isin(self, wanted: Collection[str]) -> np.ndarray:
        return self.map(wanted.__contains__)

    def __getitem__(self, row: int) -> str:
        return self.values[self.codes[row]]


def write_columns(columns: Mapping[str, np.ndarray | Strings], path: Path) -> None:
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
