"""The default system's scorer."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.data.arrays import find
from pipeline.data.candidates import Candidates
from pipeline.data.shard import Shard
from pipeline.features.assertion import is_denied
from pipeline.features.featuriser import Reasons, featurise
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.pairing import find_candidates
from pipeline.learn.bag_regression import BagRegression, HeldOut
from pipeline.learn.estimator import Estimator, learned
from pipeline.learn.supervision import Supervision
from pipeline.score.calibration import Calibration, best_threshold, calibrate, known_share
from pipeline.score.consistency import share_between_mentions, share_within_lists, weigh_rivals
from pipeline.score.scorer import Scorer

_REVIEW_FIRMNESS = 30, 5  # of the slope and the offset, against review decisions
_TIE = 0.98  # a relation with this share of its pair's best score is not beaten


@dataclass(eq=False)
class CalibratedScorer(Scorer):
    """Probabilities calibrated on held-out facts, times the chance that the mentions have the relation's types.

    Calibration:
    allowance: divides the KB's estimated coverage, since it has the plainly stated facts more often than the rest.
    min_coverage, max_coverage: bounds on that estimate.
    min_threshold, max_threshold: bounds on the score with the best expected F1, from which a mention is accepted.
    min_reviewed_threshold: the lower bound once review decisions have checked the scores.
    reached: the share of a corpus's facts that are candidates at all, as assumed from then on.
    half_reviewed: so many decisions on a relation move its threshold half of the way there.

    Mentions:
    min_fit: a pair is scored if it has some relation's types with this chance.
    consistent: whether the scores within a sentence bear on one another, as the next five say.
    list_share: of its score, that a name in a list gives the others.
    rival_head, rival_relation, rival_both, rival_from: see `weigh_rivals`.

    Facts:
    new_name_odds: multiplies the odds where the KB lacks an entity, whose name may be cut short or no name at all.
    min_novel_tail_odds: the least that multiplies them for a new tail, where a relation's tails keep recurring.
    second_best_odds: multiplies them where another relation is likelier for the pair.
    mean_score: that each relation's new facts must reach, since most of a corpus is neither POS nor NEG, and there
        the calibration is too hopeful. In a dense corpus it covers all pairs, and this fades out.
    """

    allowance: float = 1.22
    min_coverage: float = 0.3
    max_coverage: float = 0.68
    min_threshold: float = 0.35
    max_threshold: float = 0.5
    min_reviewed_threshold: float = 0.1
    reached: float = 0.5
    half_reviewed: int = 10
    min_fit: float = 0.1
    consistent: bool = True
    list_share: float = 0.85
    rival_head: float = 0.4
    rival_relation: float = 1.0
    rival_both: float = 0.4
    rival_from: float = 1.5
    new_name_odds: float = 0.4
    min_novel_tail_odds: float = 0.2
    second_best_odds: float = 0.3
    mean_score: float = 0.81

    signatures_: np.ndarray = learned()
    slopes_: np.ndarray = learned()
    offsets_: np.ndarray = learned()
    tails_: np.ndarray = learned()  # of the given facts, as entity × relations + relation, sorted
    novel_tail_odds_: np.ndarray = learned()

    def fit(self, extractor: BagRegression, data: Supervision) -> Self:
        count = len(extractor.held_out_)
        self.signatures_ = data.training.signatures & extractor.supported_[:, None, None]
        self.slopes_, self.offsets_ = np.ones(count, np.float32), np.zeros(count, np.float32)
        self.thresholds_ = np.ones(count)
        for relation, bags in enumerate(extractor.held_out_):
            if bags is not None:
                calibration = self._calibrate(bags, float(extractor.density_))
                self.slopes_[relation], self.offsets_[relation] = calibration
                self.thresholds_[relation] = self._threshold(calibration(bags.logits[~bags.known]), bags.reviewed.sum())
        self._fit_tails(data.given, count)
        return self

    def _calibrate(self, bags: HeldOut, density: float) -> Calibration:
        calibration = self._calibrate_unreviewed(bags, density)
        if not bags.reviewed.any():
            return calibration
        return calibrate(bags.logits[bags.reviewed], bags.known[bags.reviewed], 0, 1, calibration, _REVIEW_FIRMNESS)

    def _calibrate_unreviewed(self, bags: HeldOut, density: float) -> Calibration:
        """On POS and NEG or, the denser the corpus, on all pairs."""
        fitted = []
        for chosen in (bags.covered & ~bags.reviewed, bags.labelled & ~bags.reviewed):
            group = bags.logits[chosen], bags.known[chosen], bags.unstated[chosen]
            coverage = np.clip(known_share(*group) / self.allowance, self.min_coverage, self.max_coverage)
            fitted.append(calibrate(*group, float(coverage)))
        return Calibration(*np.average(fitted, axis=0, weights=[1 - density, density]))

    def _threshold(self, probabilities: np.ndarray, decisions: int) -> float:
        reviewed = np.clip(best_threshold(probabilities, self.reached), self.min_reviewed_threshold, self.max_threshold)
        thresholds = self._unreviewed_threshold(probabilities), reviewed
        return round(float(np.average(thresholds, weights=[self.half_reviewed, decisions])), 2)

    def _unreviewed_threshold(self, probabilities: np.ndarray) -> float:
        return float(np.clip(best_threshold(probabilities), self.min_threshold, self.max_threshold))

    def _fit_tails(self, given: pd.DataFrame, count: int) -> None:
        """By Good and Turing, the chance that the next fact has a new tail is the share whose tail is used once."""
        self.tails_, uses = np.unique(given["tail"] * count + given["relation"], return_counts=True)
        relation = self.tails_ % count
        novel = np.bincount(relation, uses == 1, count) / np.maximum(np.bincount(relation, uses, count), 1)
        novel[np.bincount(relation, minlength=count) == 0] = 1
        self.novel_tail_odds_ = np.clip(2 * novel, self.min_novel_tail_odds, 1, dtype=np.float32)

    def probabilities(self, extractor: BagRegression, features: FeatureMatrix) -> np.ndarray:
        """That each sentence states each relation, going by the features alone."""
        return expit(self.log_odds(extractor, features)) * extractor.supported_

    def log_odds(self, extractor: BagRegression, features: FeatureMatrix) -> np.ndarray:
        return self.slopes_ * extractor.decision_function(features) + self.offsets_

    def score_mentions(self, extractor: BagRegression, shard: Shard) -> tuple[Candidates, np.ndarray]:
        candidates = find_candidates(shard)
        head, tail = shard.type_fits[candidates.head], shard.type_fits[candidates.tail]
        fits_any = ((head @ self.signatures_.any(axis=0)) * tail).sum(axis=1) >= self.min_fit
        candidates = candidates[fits_any | candidates.marked]
        fit = self._type_fit(candidates) * ~is_denied(candidates)[:, None]
        scores = self.probabilities(extractor, featurise(candidates, extractor.features)) * fit
        if self.consistent:
            scores = share_within_lists(candidates, scores, fit >= self.min_fit, self.list_share)
            scores = share_between_mentions(candidates, scores)
            rivals = self.rival_head, self.rival_relation, self.rival_both, self.rival_from
            scores = weigh_rivals(candidates, scores, *rivals)
        return candidates, scores

    def _type_fit(self, candidates: Candidates) -> np.ndarray:
        """The chance that each candidate has the types of each relation."""
        head, tail = candidates.shard.type_fits[candidates.pairs.T]
        fit = np.zeros((len(self.signatures_), len(candidates)), np.float32)
        for relation, head_type, tail_type in np.argwhere(self.signatures_):
            fit[relation] += head[:, head_type] * tail[:, tail_type]
        return np.minimum(fit.T, 1)

    def score_facts(self, candidates: Candidates, relations: np.ndarray, scores: np.ndarray) -> np.ndarray:
        own, (head, tail) = super().score_facts(candidates, relations, scores), candidates.entities
        novel_tail = find(self.tails_, tail * len(self.slopes_) + relations) < 0
        beaten = own < _TIE * scores.max(axis=1, initial=0)
        odds = np.ones(len(own), np.float32)
        odds[(head < 0) | (tail < 0)] *= self.new_name_odds
        odds[novel_tail] *= self.novel_tail_odds_[relations[novel_tail]]
        odds[beaten] *= self.second_best_odds
        odds[candidates.is_across] = 1  # their scores are only a starting point for the verifier
        return own * odds / (own * odds + 1 - own)

    def min_mean_score(self, extractor: BagRegression) -> np.ndarray | float:
        return self.mean_score * (1 - float(extractor.density_))

    def explain(self, extractor: Estimator, candidates: Candidates, relations: np.ndarray) -> list[Reasons]:
        """In calibrated log odds."""
        pairs = zip(extractor.explain(candidates, relations), self.slopes_[relations].tolist(), strict=True)
        return [[(feature, slope * weight) for feature, weight in reasons] for reasons, slope in pairs]
