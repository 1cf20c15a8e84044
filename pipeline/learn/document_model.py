"""What a whole document says of two entities, learned where the KB has a good share of the corpus's facts.

It learns from the documents that have a given fact. There, any pair that the KB lacks is a fair negative, so a plain
logistic regression gives k = P(the KB has the fact). With the coverage c, k / c is P(it is true), as in Elkan and Noto
(2008). But beside given facts, a true one would probably have been given too. One that was not is true with

    (1 − c) / c · k / (1 − k)
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from joblib import cpu_count
from scipy import sparse
from scipy.special import logit

from pipeline.features.matrix import FeatureMatrix
from pipeline.label.matching import FactIndex
from pipeline.label.training_set import MIN_MATCHED
from pipeline.learn.estimator import Storable, learned

_THREADS = 4  # each holds one relation's features


class _Sample(NamedTuple):
    """The pairs that one relation learns from."""

    relation: int
    rows: np.ndarray
    known: np.ndarray  # whether the user gave or accepted the fact
    rate: float  # the share of the other pairs that was drawn


@dataclass(eq=False)
class DocumentModel(Storable):
    """A fact's log odds are this model's, plus a share of those of its sentence.

    min_coverage, min_facts: it is used only if the KB has this share, and this number, of the facts that sentences
        plainly state. Otherwise it would learn which entities the KB knows.
    min_density: and only if this share of the documents' pairs are given facts. Where they are rarer, as in long
        articles that name many things in passing, its guesses are mostly wrong and crowd out what sentences state.
    max_pairs: to learn from.
    negatives, negatives_a_fact: each relation learns from a sample of this many other pairs.
    reviewed_weight: how many times over a pair that the user has decided is learned from.
    penalty: of the L2 norm.
    sentence_weight, neutral: that share, and the sentence's log odds that say nothing either way.
    unstated: the score that stands for a fact which no sentence suggests.
    taught_against: multiplies the odds of a fact that the KB passed over, since it was learned from as a negative.
    """

    min_coverage: float = 0.5
    min_facts: int = 100
    min_density: float = 0.015
    max_pairs: int = 600_000
    negatives: int = 20_000
    negatives_a_fact: int = 10
    reviewed_weight: int = 6
    penalty: float = 10.0
    sentence_weight: float = 0.6
    neutral: float = -1.0
    unstated: float = 0.2
    taught_against: float = 2.0

    hashes_: np.ndarray = learned()  # sorted
    weights_: np.ndarray = learned()  # a row for each hash, and a column for each relation
    biases_: np.ndarray = learned()  # -inf for a relation with too few facts
    signatures_: np.ndarray = learned()
    coverage_: np.ndarray = learned()

    def fit(
        self,
        pairs: pd.DataFrame,
        features: FeatureMatrix,
        facts: FactIndex,
        decisions: pd.DataFrame,
        signatures: np.ndarray,
        coverage: float,
    ) -> Self:
        """`pairs` has `pair` (its key), `head_type` and `tail_type`."""
        features = features.common(min_count=3)
        self.hashes_, self.signatures_, self.coverage_ = np.sort(features.hashes), signatures, np.array(coverage)
        self.weights_ = np.zeros((len(self.hashes_), len(signatures)), np.float32)
        self.biases_ = np.full(len(signatures), -np.inf, np.float32)
        samples = list(self._draw_samples(pairs, facts, decisions))
        with ThreadPoolExecutor(min(cpu_count(), _THREADS)) as pool:
            list(pool.map(partial(self._fit_relation, features), samples))
        return self

    def _draw_samples(self, pairs: pd.DataFrame, facts: FactIndex, decisions: pd.DataFrame) -> Iterator[_Sample]:
        """One for each relation that has enough facts, and enough other pairs."""
        random, count = np.random.default_rng(0), len(self.signatures_)
        accepted, rejected = (FactIndex.of(decisions[decisions["accepted"] == yes], count) for yes in (True, False))
        for relation, signature in enumerate(self.signatures_):
            rows = np.flatnonzero(signature[pairs["head_type"], pairs["tail_type"]])
            keys = pairs["pair"].to_numpy()[rows]
            is_rejected = rejected.holds(relation, keys)
            known = (facts.holds(relation, keys) | accepted.holds(relation, keys)) & ~is_rejected
            if min(len(np.unique(keys[known])), (~known).sum()) > MIN_MATCHED:
                rate = min(1, (self.negatives + self.negatives_a_fact * known.sum()) / len(rows))
                drawn = known | is_rejected | (random.random(len(rows)) < rate)
                yield _Sample(relation, rows[drawn], known[drawn], rate)

    def _fit_relation(self, features: FeatureMatrix, sample: _Sample) -> None:
        from sklearn.linear_model import LogisticRegression  # slow to import, and of no use to a worker

        own = features[sample.rows].common()
        model = LogisticRegression(alpha=self.penalty, solver="newton-cg").fit(own.as_floats(), sample.known)
        self.weights_[np.searchsorted(self.hashes_, own.hashes), sample.relation] = model.coef_[0]
        self.biases_[sample.relation] = model.intercept_[0] + np.log(sample.rate)

    def log_odds(self, features: FeatureMatrix) -> np.ndarray:
        return features.dot(self.hashes_, sparse.csr_array(self.weights_)) + self.biases_

    def combine(self, log_odds: np.ndarray, sentence_scores: np.ndarray | float, passed_over: np.ndarray) -> np.ndarray:
        """The scores of facts. One is `passed_over` if it was not given, though others of its document were."""
        said = logit(np.clip(sentence_scores, 0.01, 0.99)) - self.neutral
        odds = np.exp(log_odds + self.sentence_weight * said) / self.coverage_
        lacking = self.taught_against * (1 - self.coverage_) * odds
        # For small odds these are the two formulas above, but they never pass 1.
        return np.where(passed_over, -np.expm1(-lacking), odds / (1 + odds)).astype(np.float32)
