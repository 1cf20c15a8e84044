"""Hashed features as a sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from pipeline.compiled import compiled
from pipeline.data.arrays import find

_DENSE_CELLS = 2**24  # of weights, at a time
_HALF = np.uint64(32)  # bits


@dataclass(frozen=True)
class FeatureMatrix:
    """One row a candidate, and one column a feature. A feature that a candidate has twice is stored twice."""

    counts: sparse.csr_array
    hashes: np.ndarray  # of each column's feature

    @classmethod
    def from_hashes(cls, bounds: np.ndarray, hashes: np.ndarray) -> FeatureMatrix:
        """Row i has the features `hashes[bounds[i]:bounds[i + 1]]`."""
        return cls._of(bounds, *_number(hashes))

    @classmethod
    def stack(cls, parts: Sequence[FeatureMatrix]) -> FeatureMatrix:
        column, hashes = _number(np.concatenate([part.hashes for part in parts]))
        renumbered = np.split(column, np.cumsum([len(part.hashes) for part in parts])[:-1])
        bounds = np.concatenate([[0], *(np.diff(part.counts.indptr) for part in parts)]).cumsum()
        columns, start = np.empty(bounds[-1], np.int32), 0
        for part, numbers in zip(parts, renumbered, strict=True):
            columns[start : start + part.counts.nnz] = numbers[part.counts.indices]
            start += part.counts.nnz
        return cls._of(bounds, columns, hashes)

    @classmethod
    def _of(cls, bounds: np.ndarray, columns: np.ndarray, hashes: np.ndarray) -> FeatureMatrix:
        index = sparse.get_index_dtype(maxval=len(columns))
        arrays = np.ones(len(columns), np.int8), columns.astype(index, copy=False), bounds.astype(index, copy=False)
        return cls(sparse.csr_array(arrays, shape=(len(bounds) - 1, len(hashes))), hashes)

    def __len__(self) -> int:
        return self.counts.shape[0]

    def __getitem__(self, rows: np.ndarray) -> FeatureMatrix:
        return FeatureMatrix(self.counts[rows], self.hashes)

    def common(self, min_count: int = 1) -> FeatureMatrix:
        """The columns that occur often enough, commonest first, which keeps their weights close in memory."""
        bounds, columns = unsigned_arrays(self.counts)
        totals = _count(columns, len(self.hashes))
        kept = np.flatnonzero(totals >= min_count)
        kept = kept[np.argsort(-totals[kept], kind="stable")]
        becomes = np.full(len(totals), -1, np.int32)
        becomes[kept] = np.arange(len(kept))
        return self._of(*_renumber(bounds, columns, becomes), self.hashes[kept])

    def as_floats(self) -> sparse.csr_array:
        """For scikit-learn. Unlike `astype`, this keeps each row's order, on which sums depend in their last digits."""
        counts = self.counts
        return sparse.csr_array((counts.data.astype(np.float64), counts.indices, counts.indptr), counts.shape)

    def weights(self, hashes: np.ndarray, weights: sparse.csr_array) -> sparse.csr_array:
        """A row of weights for each column, from weights with a row for each of these sorted hashes."""
        row = find(hashes, self.hashes)
        known = np.flatnonzero(row >= 0)
        # With wider indices here, SciPy would widen all those of the weights.
        selector = (np.ones(len(known), weights.dtype), (known.astype(np.int32), row[known].astype(np.int32)))
        return sparse.csr_array(selector, shape=(len(row), len(hashes))) @ weights

    def dot(self, hashes: np.ndarray, weights: sparse.csr_array) -> np.ndarray:
        """For each row and each column of the weights, the sum of its features' weights."""
        own = self.weights(hashes, weights)
        sums = np.zeros((len(self), own.shape[1]), own.dtype)
        used = np.flatnonzero(np.bincount(own.indices))  # the other columns have no weight for any of these features
        width = max(_DENSE_CELLS // max(own.shape[0], 1), 1)
        for start in range(0, len(used), width):
            block = used[start : start + width]
            sums[:, block] = _sum_rows(*unsigned_arrays(self.counts), own[:, block].toarray(order="C"))
        return sums

    def save(self, path: Path) -> None:
        """As three arrays in a row, which load several times faster than an archive of them."""
        with path.open("wb") as file:
            for array in (self.counts.indptr, self.counts.indices, self.hashes):
                np.save(file, array)

    @classmethod
    def load(cls, path: Path) -> FeatureMatrix:
        with path.open("rb") as file:
            return cls._of(bounds=np.load(file), columns=np.load(file), hashes=np.load(file))


def unsigned_arrays(matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """The row bounds and the columns, for a compiled loop. With unsigned columns, numba tests for no negative index."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False).view(np.uint32)


def _number(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each 32-bit hash's place among the distinct ones, and those, sorted.

    A hash and its position are sorted as the halves of one number, which is faster than an argsort or a hash table.
    """
    cells = hashes.astype(np.uint64) << _HALF
    cells |= np.arange(len(hashes), dtype=np.uint32)
    cells.sort()
    return _number_sorted(cells)


@compiled()
def _number_sorted(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places, distinct, count = np.empty(len(cells), np.int32), np.empty(len(cells), np.uint32), 0
    for cell in cells:
        value, position = np.uint32(cell >> _HALF), np.uint32(cell)
        if count == 0 or value != distinct[count - 1]:
            distinct[count] = value
            count += 1
        places[position] = count - 1
    return places, distinct[:count].copy()


@compiled(nogil=True)
def _sum_rows(bounds: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """SciPy's product would first make a copy of the counts as floats, though all are 1."""
    sums = np.zeros((len(bounds) - 1, weights.shape[1]), weights.dtype)
    for row in range(len(sums)):
        for column in columns[bounds[row] : bounds[row + 1]]:
            for place in range(weights.shape[1]):
                sums[row, place] += weights[column, place]
    return sums


@compiled(nogil=True)
def _count(columns: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros(size, np.int32)
    for column in columns:
        totals[column] += 1
    return totals


@compiled(nogil=True)
def _renumber(bounds: np.ndarray, columns: np.ndarray, becomes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows with each column replaced by the one that it `becomes`, or left out if that is -1."""
    new_bounds, new_columns, size = np.zeros(len(bounds), np.int64), np.empty(len(columns), np.int32), 0
    for row in range(len(bounds) - 1):
        for column in columns[bounds[row] : bounds[row + 1]]:
            new_columns[size] = becomes[column]
            size += becomes[column] >= 0  # a branch here would stall on each look-up
        new_bounds[row + 1] = size
    return new_bounds, new_columns[:size]
