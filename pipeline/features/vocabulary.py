"""Give feature hashes consecutive columns."""

from __future__ import annotations

import numpy as np
from numba import njit

from pipeline.features.matrix import Rows


class Vocabulary:
    """Column 0 stands for every feature that is not in the vocabulary, and never has a weight."""

    def __init__(self, hashes: np.ndarray) -> None:
        self.hashes = hashes
        self._table = _build(hashes, 2 ** int(2 * len(hashes) + 1).bit_length())

    def __len__(self) -> int:
        return len(self.hashes) + 1

    @classmethod
    def of(cls, rows: Rows, min_count: int = 1) -> Vocabulary:
        """The features that occur often enough, commonest first, which keeps their weights close in memory."""
        hashes, counts = _count(np.sort(rows.values), min_count)
        return cls(hashes[np.argsort(-counts, kind="stable")])

    def encode(self, rows: Rows) -> Rows:
        return Rows(rows.bounds, _look_up(self._table, rows.values))


@njit(cache=True)
def _count(ordered: np.ndarray, min_count: int) -> tuple[np.ndarray, np.ndarray]:
    counts, size, start = np.empty(len(ordered), np.int32), 0, 0
    for end in range(1, len(ordered) + 1):
        if end == len(ordered) or ordered[end] != ordered[start]:
            if end - start >= min_count:
                ordered[size], counts[size] = ordered[start], end - start
                size += 1
            start = end
    return ordered[:size], counts[:size]


@njit(cache=True)
def _build(hashes: np.ndarray, size: int) -> np.ndarray:
    table = np.zeros((size, 2), np.uint32)
    for column, value in enumerate(hashes):
        slot = value & (size - 1)
        while table[slot, 1]:
            slot = (slot + 1) & (size - 1)
        table[slot, 0], table[slot, 1] = value, column + 1
    return table


@njit(cache=True, nogil=True)
def _look_up(table: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    columns = np.empty(len(hashes), np.uint32)
    for position, value in enumerate(hashes):
        slot = value & (len(table) - 1)
        while table[slot, 1] and table[slot, 0] != value:
            slot = (slot + 1) & (len(table) - 1)
        columns[position] = table[slot, 1]
    return columns
