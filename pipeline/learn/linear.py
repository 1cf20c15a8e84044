"""Estimators whose value for each relation is a sum of feature weights."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from pipeline.data.candidates import Candidates
from pipeline.features.featuriser import Reasons, featurise, heaviest_features
from pipeline.features.matrix import FeatureMatrix
from pipeline.learn.estimator import Estimator, learned
from pipeline.learn.supervision import Supervision

_REASONS = 3


@dataclass(eq=False)
class LinearEstimator(Estimator[Supervision]):
    hashes_: np.ndarray = learned()  # of the features that have a weight, sorted
    # The weights, as the three arrays of a sparse matrix with a row for each hash and a column for each relation.
    weights_: np.ndarray = learned()
    relations_: np.ndarray = learned()
    bounds_: np.ndarray = learned()
    biases_: np.ndarray = learned()
    supported_: np.ndarray = learned()  # whether there was enough evidence to learn each relation

    def decision_function(self, features: FeatureMatrix) -> np.ndarray:
        return features.dot(self.hashes_, self._matrix()) + self.biases_

    def probabilities(self, features: FeatureMatrix) -> np.ndarray:
        """`predict_proba` for candidates whose features are at hand."""
        return expit(self.decision_function(features)) * self.supported_

    def predict_proba(self, candidates: Candidates) -> np.ndarray:
        return self.probabilities(featurise(candidates, self.features))

    def explain(self, candidates: Candidates, relations: np.ndarray) -> list[Reasons]:
        if not len(candidates):
            return []
        features = featurise(candidates, self.features)
        relation_of_entry = np.repeat(relations, np.diff(features.counts.indptr))
        weights = features.weights(self.hashes_, self._matrix())[features.counts.indices, relation_of_entry]
        return heaviest_features(candidates, self.features, weights, _REASONS)

    def _matrix(self) -> sparse.csr_array:
        return sparse.csr_array((self.weights_, self.relations_, self.bounds_), (len(self.hashes_), len(self.biases_)))

    def _set_weights(self, hashes: Sequence[np.ndarray], weights: Sequence[np.ndarray]) -> None:
        """From each relation's features and their weights."""
        relation = np.repeat(np.arange(len(hashes), dtype=np.int32), [len(part) for part in hashes])
        values = np.concatenate(weights)
        used = values != 0
        self.hashes_, row = np.unique(np.concatenate(hashes)[used], return_inverse=True)
        cells = values[used], (row.astype(np.int32), relation[used])
        matrix = sparse.csr_array(cells, shape=(len(self.hashes_), len(hashes)))
        self.weights_, self.relations_, self.bounds_ = matrix.data, matrix.indices, matrix.indptr
