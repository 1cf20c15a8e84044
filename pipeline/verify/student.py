"""A last layer for the verifier, learned from the user's own text and facts.

The verifier knows English, but not what the user means by a relation, and it is surer of some statements than of
others. The extractor and the KB know that, but err on wordings that they have not seen. The student learns what all
three say together from the verifier's vectors alone, so it takes over what they agree on and not their accidents.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.learn.estimator import Storable, learned
from pipeline.score.calibration import log_odds_of
from pipeline.verify.answers import Answers


@dataclass(eq=False)
class Student(Storable):
    """A ridge regression that all relations share, and another for each relation on what that leaves.

    lessons, lessons_a_relation: the most sentences to learn from, in all and for one relation. Half have a head that
        the KB covers, if there are so many, since it says more of those.
    free_lessons: beyond this many, there are no more lessons than sentences for the final check, which they serve.
    min_lessons: with fewer in all, there is no student.
    shards: how many of the corpus's the sentences are drawn from.
    sharpness, verifier_weight, fact_odds: the teacher's log odds are the first times the sum of the extractor's, the
        second times the verifier's, and the third if the KB has the fact.
    known_weight: how many lessons a sentence weighs whose fact the user has given or decided.
    penalty: of the L2 norm, for vectors scaled to length 1.
    """

    lessons: int = 12_000
    lessons_a_relation: int = 1_000
    free_lessons: int = 4_000
    min_lessons: int = 200
    shards: int = 32
    sharpness: float = 1.5
    verifier_weight: float = 0.5
    fact_odds: float = 1.5
    known_weight: float = 3.0
    penalty: float = 1.0

    weights_: np.ndarray = learned()  # a row for each relation
    biases_: np.ndarray = learned()

    def worth_reading(self, lessons: pd.DataFrame, sentences_to_check: int) -> pd.DataFrame:
        """The first of the lessons, and all that the user has decided."""
        is_decided = lessons["verdict"].notna()
        is_early = (~is_decided).cumsum() <= max(self.free_lessons, sentences_to_check)
        return lessons[is_decided | is_early].reset_index(drop=True)

    def fit(self, lessons: pd.DataFrame, answers: Answers, relations: int) -> Self:
        """Each lesson has `relation`, the extractor's `score`, `given`, a `ceiling` and a `verdict` of 1, 0 or NaN."""
        from sklearn.linear_model import Ridge  # slow to import, and of no use to a worker

        target, weight = self._teach(lessons, answers.log_odds)
        vectors = answers.vectors.astype(np.float64)
        scale = np.maximum(vectors.std(axis=0), 1e-6) * np.sqrt(vectors.shape[1])
        vectors /= scale
        shared = Ridge(self.penalty).fit(vectors, target, weight)
        left = target - shared.predict(vectors)
        weights, biases = np.tile(shared.coef_, (relations, 1)), np.full(relations, shared.intercept_)
        for relation, rows in lessons.groupby("relation").indices.items():
            own = Ridge(self.penalty).fit(vectors[rows], left[rows], weight[rows])
            weights[relation] += own.coef_
            biases[relation] += own.intercept_
        self.weights_, self.biases_ = (weights / scale).astype(np.float32), biases.astype(np.float32)
        return self

    def _teach(self, lessons: pd.DataFrame, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each lesson's label, from 0 to 1, and its weight."""
        given, verdict = lessons["given"].to_numpy(), lessons["verdict"].to_numpy(float)
        said = log_odds_of(lessons["score"].to_numpy()) + self.verifier_weight * log_odds
        taught = np.minimum(expit(self.sharpness * (said + self.fact_odds * given)), lessons["ceiling"].to_numpy())
        is_decided = ~np.isnan(verdict)
        return np.where(is_decided, verdict, taught), np.where(is_decided | given, self.known_weight, 1)

    def predict(self, vectors: np.ndarray, relations: np.ndarray) -> np.ndarray:
        """About the chance that each passage states its relation. It may pass 0 or 1 a little."""
        return np.einsum("ij,ij->i", vectors, self.weights_[relations]) + self.biases_[relations]
