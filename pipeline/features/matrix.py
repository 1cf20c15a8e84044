"""Hash candidates' features into sparse rows, and spell them out again for a reader."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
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
_UNREADABLE = np.array(sorted(set(fine.TEMPLATES) - fine.READABLE))
TEMPLATE_SHIFT = 28  # the bits above hold the template of a FINE feature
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

    @staticmethod
    @lru_cache(maxsize=1)
    def of(shard: Shard) -> Featuriser:
        return Featuriser(shard)

    def rows(self, pairs: np.ndarray, sets: int) -> Rows:
        return Rows(*_hash_rows(self.symbols, pairs, sets))

    def denied(self, pairs: np.ndarray) -> np.ndarray:
        text = self.symbols
        return denied(text.head, text.flags, text.mention, text.root[pairs[:, 0]], text.root[pairs[:, 1]])

    def strongest(self, pairs: np.ndarray, sets: int, weights: np.ndarray, count: int) -> list[list[tuple[str, float]]]:
        """Each pair's heaviest features that can be put in words. `weights` is parallel to the values of its rows."""
        reasons: list[list[tuple[str, float]]] = [[] for _ in pairs]
        cells, heaviest = _strongest(self.symbols, pairs, sets, weights, count, _UNREADABLE)
        cells, at = cells.tolist(), 0
        for weight in heaviest:
            row, template, length = cells[at : at + 3]
            words = filter(None, map(self._texts.__getitem__, cells[at + 3 : at + 3 + length]))
            reasons[row].append((f"{_TEMPLATES[template]}: {' '.join(words)}", weight))
            at += 3 + length
        return reasons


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
            values[size] = (out[at] % 16 << TEMPLATE_SHIFT) + np.int64(state >> np.uint64(64 - TEMPLATE_SHIFT))
            size, at = size + 1, end
        bounds[row + 1] = size
    return bounds, values[:size].copy()


@njit(cache=True)
def _strongest(
    text: Symbols, pairs: np.ndarray, sets: int, weights: np.ndarray, count: int, unreadable: np.ndarray
) -> tuple[np.ndarray, list[float]]:
    """The chosen features as (row, template, length, symbols...), and their weights."""
    out, nodes, run = _scratch()
    cells, heaviest, seen = [0][:0], [0.0][:0], 0
    for row in range(len(pairs)):
        _write(text, pairs[row, 0], pairs[row, 1], sets, out, nodes, run)
        ceiling, features = np.inf, 0
        for _ in range(count):
            at, features, best, most = 1, 0, 0, 0.0
            while at < out[0]:
                if most < weights[seen + features] < ceiling and out[at] not in unreadable:
                    best, most = at, weights[seen + features]
                at, features = at + 2 + out[at + 1], features + 1
            if best:
                cells.append(row)
                cells.extend(out[best : best + 2 + out[best + 1]])
                heaviest.append(most)
            ceiling = most
        seen += features
    return np.array(cells), heaviest


@njit(cache=True, nogil=True)
def _take(bounds: np.ndarray, values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    taken = np.zeros(len(rows) + 1, np.int64)
    taken[1:] = np.cumsum(bounds[rows + 1] - bounds[rows])
    out = np.empty(taken[-1], values.dtype)
    for new, row in enumerate(rows):
        for offset in range(bounds[row + 1] - bounds[row]):
            out[taken[new] + offset] = values[bounds[row] + offset]
    return taken, out
