"""Hash candidates' features into sparse rows, and spell them out again for a reader."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from pipeline.features import fine, mintz, passage
from pipeline.features.fine import fine_features
from pipeline.features.mintz import mintz_features
from pipeline.features.passage import passage_features
from pipeline.features.paths import MAX_DEPTH, denied
from pipeline.features.symbols import REACH, SCRATCH, Symbols, symbolise
from pipeline.label.candidates import Shard

FINE, MINTZ, PASSAGE = 1, 2, 4  # feature sets, which `|` combines
_TEMPLATES = fine.TEMPLATES | mintz.TEMPLATES | passage.TEMPLATES
_UNREADABLE = set(fine.TEMPLATES) - fine.READABLE
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Rows(NamedTuple):
    """Binary features: row i has `values[bounds[i]:bounds[i + 1]]`, which are hashes or a vocabulary's columns."""

    bounds: np.ndarray
    values: np.ndarray

    def take(self, rows: np.ndarray) -> Rows:
        return Rows(*_take(self.bounds, self.values, rows))

    @staticmethod
    def stack(parts: Sequence[Rows]) -> Rows:
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return Rows(sizes.cumsum(), np.concatenate([part.values for part in parts]))


class Featuriser:
    """The features of one shard's candidates."""

    def __init__(self, shard: Shard) -> None:
        self.symbols, self._texts = symbolise(shard)

    def rows(self, pairs: np.ndarray, sets: int) -> Rows:
        return Rows(*_hash_rows(self.symbols, pairs, sets))

    def denied(self, pairs: np.ndarray) -> np.ndarray:
        text = self.symbols
        return denied(text.head, text.flags, text.mention, text.root[pairs[:, 0]], text.root[pairs[:, 1]])

    def spell(self, pair: np.ndarray, sets: int, positions: Sequence[int]) -> list[str]:
        """The features at these positions of the pair's row, in words; "" for one that would mean nothing."""
        out, starts = _spell(self.symbols, pair[0], pair[1], sets)
        spelled = []
        for position in positions:
            at = starts[position]
            words = filter(None, map(self._texts.__getitem__, out[at + 2 : at + 2 + out[at + 1]].tolist()))
            spelled.append("" if out[at] in _UNREADABLE else f"{_TEMPLATES[out[at]]}: {' '.join(words)}")
        return spelled


@njit(cache=True)
def _scratch() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.empty(SCRATCH, np.int64), np.empty(4 * MAX_DEPTH, np.int32), np.empty(4 * REACH, np.int64)


@njit(cache=True)
def _write(text: Symbols, head: int, tail: int, sets: int, out: np.ndarray, nodes: np.ndarray, run: np.ndarray) -> None:
    out[0] = 1
    if sets & FINE:
        fine_features(text, head, tail, out, nodes, run)
    if sets & MINTZ:
        mintz_features(text, head, tail, out, nodes)
    if sets & PASSAGE:
        passage_features(text, head, out)


@njit(cache=True)
def _hash_rows(text: Symbols, pairs: np.ndarray, sets: int) -> tuple[np.ndarray, np.ndarray]:
    out, nodes, run = _scratch()
    bounds, values, size = np.zeros(len(pairs) + 1, np.int64), np.empty(64 * len(pairs) + SCRATCH, np.uint32), 0
    for row in range(len(pairs)):
        if size + SCRATCH > len(values):
            values = np.concatenate((values, values))
        _write(text, pairs[row, 0], pairs[row, 1], sets, out, nodes, run)
        at = 1
        while at < out[0]:
            state, end = np.uint64(0), at + 2 + out[at + 1]
            for cell in range(at, end):
                state = (state ^ (state >> np.uint64(29)) ^ np.uint64(out[cell] + 1)) * _MULTIPLIER
            values[size] = state >> np.uint64(32)
            size, at = size + 1, end
        bounds[row + 1] = size
    return bounds, values[:size].copy()


@njit(cache=True)
def _spell(text: Symbols, head: int, tail: int, sets: int) -> tuple[np.ndarray, list[int]]:
    out, nodes, run = _scratch()
    _write(text, head, tail, sets, out, nodes, run)
    starts = [1]
    while starts[-1] < out[0]:
        starts.append(starts[-1] + 2 + out[starts[-1] + 1])
    return out, starts


@njit(cache=True, nogil=True)
def _take(bounds: np.ndarray, values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    taken = np.zeros(len(rows) + 1, np.int64)
    taken[1:] = np.cumsum(bounds[rows + 1] - bounds[rows])
    out = np.empty(taken[-1], values.dtype)
    for new, row in enumerate(rows):
        for offset in range(bounds[row + 1] - bounds[row]):
            out[taken[new] + offset] = values[bounds[row] + offset]
    return taken, out
