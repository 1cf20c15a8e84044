"""The default ranker and extractor (steps 2, 5 and 6 of Xu et al., Figure 2), after Ritter et al. (2013).

Sentence i states the fact with probability p_i = σ(w · x_i). A fact may also be true with no sentence stating it,
with probability b = σ(β · prior). The KB has a true fact only with probability c, its coverage. So

    P(the KB has the bag's fact) = c · (1 − (1 − b) · Π (1 − p_i))

and a pair that the KB lacks counts as false only as far as the KB would be expected to know it.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from joblib import cpu_count
from scipy.special import ndtr

from pipeline.console import progress
from pipeline.features.featuriser import is_name_feature
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.training_set import MIN_MATCHED, TrainingSet
from pipeline.learn.adagrad import fit_bags
from pipeline.learn.bag_labels import BagLabeller
from pipeline.learn.estimator import learned
from pipeline.learn.linear import LinearEstimator
from pipeline.learn.supervision import Supervision

_THREADS = 4  # each holds one relation's features


class HeldOut(NamedTuple):
    """One relation's training bags, as models that did not see them judge them. Calibration learns from these."""

    logits: np.ndarray
    unstated: np.ndarray  # b
    known: np.ndarray  # whether the user gave or accepted the fact
    reviewed: np.ndarray
    covered: np.ndarray  # whether the bag is in POS or NEG, with both entities in the KB
    labelled: np.ndarray  # whether the KB says anything of it: c > 0
    stated: np.ndarray  # for a sentence that the verifier has checked, the chance that it states the fact; else NaN


class _Relation(NamedTuple):
    hashes: np.ndarray
    weights: np.ndarray
    bias: float
    held_out: HeldOut | None


@dataclass(eq=False)
class BagRegression(LinearEstimator):
    """A logistic regression on sentences for each relation, learned from whether the KB has their bags' facts.

    features: the feature sets.
    covered: c for a head that has other facts of the relation.
    uncovered: c for any other pair of KB entities.
    new_entity: multiplies c where the KB lacks an entity.
    min_negatives: with fewer negatives than this for each positive, heads outside the KB are learned from too.
    reviewed_weight: how many facts of the KB a review decision weighs.
    checked_weight: the same for a sentence that the verifier has checked.
    background, background_weight: where the verifier teaches a relation, so many candidates of which the KB says
        nothing count as negatives of this weight. Otherwise it would see only likely sentences.
    use_priors: whether b grows with the tail's popularity and with the pair's other relations.
    penalty: of the L2 norm.
    few_facts: with fewer positive bags the penalty shrinks, or nothing at all would be learned.
    dense_from, dense_at: the shares of POS among POS and NEG at which `density_` leaves 0, and reaches 1.
    dense_penalty: multiplies the penalty at a density of 1.
    name_credit: multiplies the positive weights of the names' own words. A famous name is in many facts, which makes
        a further one likelier, but does not show that the sentence states it.
    significance: a relation is learned only if its held-out facts score above other pairs at this level.
    epochs, min_steps, max_epochs: few bags get more epochs than the first, for enough steps, up to the last.
    rate, prior_rate: AdaGrad's, for w and for β.
    """

    features: str = "fine"
    covered: float = 0.6
    uncovered: float = 0.12
    new_entity: float = 0.33
    min_negatives: float = 3.0
    reviewed_weight: float = 3.0
    checked_weight: float = 2.0
    background: int = 4_000
    background_weight: float = 0.2
    use_priors: bool = True
    penalty: float = 3.0
    few_facts: int = 100
    dense_from: float = 0.12
    dense_at: float = 0.25
    dense_penalty: float = 10.0
    name_credit: float = 0.5
    significance: float = 0.01
    epochs: int = 8
    min_steps: int = 60_000
    max_epochs: int = 50
    rate: float = 0.1
    prior_rate: float = 0.15

    # From 0 to 1: how far merely sharing a sentence with a known head makes a pair a fact. In a dense corpus many
    # POS sentences do not state their fact, and NEG is unlike the rest of the text.
    density_: np.ndarray = learned()

    def fit(self, data: Supervision) -> Self:
        """Also sets `held_out_`, with an item for each relation. That is not stored with the model."""
        self.density_ = self._density(data.training)
        labeller = BagLabeller(data, self)
        features, count = data.features(self.features), len(data.training.relations)
        with ThreadPoolExecutor(min(cpu_count(), _THREADS)) as pool:
            fitted = pool.map(lambda relation: self._fit_relation(relation, labeller, features), range(count))
            relations = list(progress("Training", iterable=fitted, total=count, unit="relation"))
        self._set_weights([one.hashes for one in relations], [one.weights for one in relations])
        self.biases_ = np.array([one.bias for one in relations], np.float32)
        self.held_out_ = [one.held_out for one in relations]
        self.supported_ = np.array([one is not None for one in self.held_out_])
        return self

    def _density(self, training: TrainingSet) -> np.ndarray:
        pos, neg = training.counts["pos"].sum(), training.counts["neg"].sum()
        return np.array(np.interp(pos / max(pos + neg, 1), (self.dense_from, self.dense_at), (0, 1)))

    def _fit_relation(self, relation: int, labeller: BagLabeller, features: FeatureMatrix) -> _Relation:
        unsupported = _Relation(features.hashes[:0], np.zeros(0, np.float32), 0.0, None)
        if labeller.data.wanted is not None and relation not in labeller.data.wanted:
            return unsupported
        labels = labeller.label(relation)
        if labels.examples < MIN_MATCHED:
            return unsupported
        bags, features = labels.bags, features[labels.rows].common(min_count=2)
        penalty = self.penalty * self.dense_penalty ** float(self.density_)
        penalty *= min(1, float(np.sqrt(bags.known.sum() / self.few_facts)))
        epochs = max(self.epochs, min(self.min_steps // len(bags.known), self.max_epochs))
        fit = fit_bags(features.counts, bags, labels.keys, penalty, epochs, self.rate, self.prior_rate)
        facts = np.where(labels.checked, bags.known > 0.5, labels.known)
        others = ~facts & (labels.checked | ~labels.fed_back)
        nearly_all_stated = others.sum() < MIN_MATCHED <= (facts & labels.checked).sum()  # so there is nothing to test
        if not nearly_all_stated and not scores_higher(fit.held_out[facts], fit.held_out[others], self.significance):
            return unsupported
        fit.weights[is_name_feature(features.hashes) & (fit.weights > 0)] *= self.name_credit
        held_out = HeldOut(
            fit.held_out,
            fit.unstated,
            labels.known,
            labels.reviewed,
            labels.covered,
            labels.labelled,
            np.where(labels.checked, bags.known, np.nan),
        )
        return _Relation(features.hashes, fit.weights, fit.bias, held_out)


def scores_higher(facts: np.ndarray, others: np.ndarray, significance: float) -> bool:
    """By Wilcoxon's rank-sum test, as `scipy.stats.ranksums` does it. That takes a second to import."""
    if not len(facts) or not len(others):
        return False
    others, pairs = np.sort(others), len(facts) * len(others)
    wins = (np.searchsorted(others, facts, "left").sum() + np.searchsorted(others, facts, "right").sum()) / 2  # ties: ½
    z = (wins - pairs / 2) / np.sqrt(pairs * (len(facts) + len(others) + 1) / 12)
    return bool(ndtr(-z) < significance)
