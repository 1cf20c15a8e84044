"""An extractor whose logit for each relation is a sum of feature weights."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy import sparse

from pipeline.extract.model import Extractor
from pipeline.features.matrix import Featuriser, Rows
from pipeline.features.vocabulary import Vocabulary
from pipeline.label.candidates import Shard

_REASONS = 3


@dataclass
class LinearExtractor(Extractor):
    signatures: np.ndarray
    feature_sets: np.ndarray
    # The weights, as a sparse matrix with a row for each column of the vocabulary.
    hashes: np.ndarray
    bounds: np.ndarray
    labels: np.ndarray
    weights: np.ndarray

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.hashes)

    def sums(self, rows: Rows, labels: int) -> np.ndarray:
        return _sums(*self.vocabulary.encode(rows), self.bounds, self.labels, self.weights, labels)

    @abstractmethod
    def probabilities(self, rows: Rows) -> np.ndarray:
        """For each row of hashed features and each relation."""

    def explain(self, shard: Shard, pairs: np.ndarray, relations: np.ndarray) -> list[list[tuple[str, float]]]:
        featuriser, sets = Featuriser.of(shard), int(self.feature_sets)
        rows = self.vocabulary.encode(featuriser.rows(pairs, sets))
        return featuriser.strongest(
            pairs, sets, _weights_of(*rows, self.bounds, self.labels, self.weights, relations), _REASONS
        )


def pack(hashes: Sequence[np.ndarray], weights: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    """The weight fields of a `LinearExtractor`, from each label's features and their weights."""
    labels = np.repeat(np.arange(len(hashes)), [len(part) for part in hashes])
    values = np.concatenate(weights).astype(np.float32)
    distinct, row = np.unique(np.concatenate(hashes)[values != 0], return_inverse=True)
    shape = len(distinct) + 1, len(hashes)
    matrix = sparse.csr_array((values[values != 0], (row + 1, labels[values != 0])), shape=shape)
    columns = matrix.indices.astype(np.uint16)
    return {"hashes": distinct, "bounds": matrix.indptr.astype(np.uint32), "labels": columns, "weights": matrix.data}


@njit(cache=True, nogil=True)
def _sums(
    rows: np.ndarray, columns: np.ndarray, bounds: np.ndarray, labels: np.ndarray, weights: np.ndarray, width: int
) -> np.ndarray:
    sums = np.zeros((len(rows) - 1, width), np.float32)
    for row in range(len(sums)):
        for column in columns[rows[row] : rows[row + 1]]:
            for cell in range(bounds[column], bounds[column + 1]):
                sums[row, labels[cell]] += weights[cell]
    return sums


@njit(cache=True)
def _weights_of(
    rows: np.ndarray,
    columns: np.ndarray,
    bounds: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    label: np.ndarray,
) -> np.ndarray:
    """The weight of each feature of each row for that row's label."""
    found = np.zeros(len(columns), np.float32)
    for row in range(len(label)):
        for position in range(rows[row], rows[row + 1]):
            for cell in range(bounds[columns[position]], bounds[columns[position] + 1]):
                found[position] += weights[cell] * (labels[cell] == label[row])
    return found
