"""A scorer turns what an extractor says of candidates into the scores and thresholds that the user sees."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import Shard
from pipeline.features.featuriser import Reasons, featurise
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.pairing import find_candidates
from pipeline.learn.estimator import Estimator, Storable, learned
from pipeline.learn.linear import LinearEstimator
from pipeline.learn.supervision import Supervision


@dataclass(eq=False)
class Scorer(Storable, ABC):
    thresholds_: np.ndarray = learned()  # for each relation, the least score of an accepted mention

    @abstractmethod
    def fit(self, extractor: Any, data: Any) -> Self:
        """From a fitted extractor, and the data that it learned from."""

    @abstractmethod
    def score_mentions(self, extractor: Any, shard: Shard) -> tuple[Candidates, np.ndarray]:
        """The candidates worth scoring, and a score from 0 to 1 for each of them (row) and each relation (column)."""

    def score_facts(self, candidates: Candidates, relations: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """How far each candidate supports a fact of its relation, given its row of mention scores."""
        return scores[np.arange(len(scores)), relations].astype(np.float32)

    def weigh_together(self, facts: pd.DataFrame, documents: np.ndarray) -> np.ndarray:
        """The scores of a run's facts, given the others of each one's document."""
        return facts["score"].to_numpy()

    def min_mean_score(self, extractor: Any) -> np.ndarray | float:
        """What a relation's new facts must score on average, on top of each passing its threshold."""
        return 0.0

    def explain(self, extractor: Estimator, candidates: Candidates, relations: np.ndarray) -> list[Reasons]:
        return extractor.explain(candidates, relations)


@dataclass(eq=False)
class PlainScorer(Scorer):
    """For the paper's systems: the extractor's own scores, for the pairs whose types some relation has.

    threshold: a higher score is accepted.
    """

    threshold: float = 0.5

    signatures_: np.ndarray = learned()

    def fit(self, extractor: LinearEstimator, data: Supervision) -> Self:
        self.signatures_ = data.training.signatures
        self.thresholds_ = np.full(len(self.signatures_), np.nextafter(np.float32(self.threshold), np.float32(1)))
        return self

    def probabilities(self, extractor: LinearEstimator, features: FeatureMatrix) -> np.ndarray:
        """That each sentence states each relation, going by the features alone."""
        return extractor.probabilities(features)

    def score_mentions(self, extractor: LinearEstimator, shard: Shard) -> tuple[Candidates, np.ndarray]:
        candidates = find_candidates(shard, self.signatures_.max(axis=0))
        return candidates, self.probabilities(extractor, featurise(candidates, extractor.features))
