"""The default system's scorer when there is a verifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from kb.graph import with_mirrors
from pipeline.learn.bag_regression import BagRegression, HeldOut
from pipeline.learn.estimator import learned
from pipeline.learn.supervision import Supervision
from pipeline.score.calibrated import CalibratedScorer
from pipeline.score.calibration import Calibration, calibrate, shifted
from pipeline.score.roles import role_lifts, weigh_roles

_MIN_CHECKED = 20


@dataclass(eq=False)
class VerifiedScorer(CalibratedScorer):
    """Calibrated on the sentences that the verifier has read, so that neither the KB's size nor its coverage matters.

    It has the parameters of `CalibratedScorer`. Those for calibration serve the relations that the KB alone taught.

    allowance, min_coverage, max_coverage: the KB's coverage is taken as estimated, since the verifier has a say too.
    rival_both, second_best_odds: are off. Which relation a pair has is better settled after the final check.
    threshold: the least score of an accepted mention or fact.
    fact_odds, taught_odds: multiply a fact's odds, the second where the verifier taught the relation. A check judges
        words, and not whether they are the whole name of the right entity.
    mean_score: holds only for a relation that the KB alone taught, since only its calibration is too hopeful.
    across, list_item: the scores of a pair across sentences, and of a list's item, before the verifier reads them.
    role_weight: how much the other facts of a document count, where the verifier taught a relation. See `roles`.
    """

    allowance: float = 1.0
    min_coverage: float = 0.1
    max_coverage: float = 1.0
    rival_both: float = 0.0
    second_best_odds: float = 1.0
    threshold: float = 0.35
    fact_odds: float = 0.55
    taught_odds: float = 0.35
    mean_score: float = 0.88
    across: float = 0.15
    list_item: float = 0.3
    role_weight: float = 1.5

    taught_by_verifier_: np.ndarray = learned()
    role_lifts_: np.ndarray = learned()
    unreviewed_: np.ndarray = learned()  # each relation's slope and offset, had there been no review decisions

    def fit(self, extractor: BagRegression, data: Supervision) -> Self:
        self.taught_by_verifier_ = np.array([bags is not None and _is_checked(bags) for bags in extractor.held_out_])
        given = with_mirrors(data.given, data.training.structure.inverse)
        self.role_lifts_ = role_lifts(given, data.training.signatures).astype(np.float32)
        super().fit(extractor, data)
        self.unreviewed_ = np.column_stack([self.slopes_, self.offsets_])
        for relation, bags in enumerate(extractor.held_out_):
            if bags is not None and bags.reviewed.any():
                self.unreviewed_[relation] = self._calibrate_unreviewed(bags, float(extractor.density_))
        return self

    def after_review(self, score: float) -> np.ndarray:
        """For each relation, what the review decisions have made of this score."""
        slopes, offsets = self.unreviewed_.T
        return expit(self.slopes_ * (logit(score) - offsets) / slopes + self.offsets_)

    def weigh_together(self, facts: pd.DataFrame, documents: np.ndarray) -> np.ndarray:
        is_taught = self.taught_by_verifier_[facts["relation"]]
        odds = np.where(is_taught, self.taught_odds, self.fact_odds)
        lowered = np.where(facts["given"], facts["score"], shifted(facts["score"].to_numpy(), np.log(odds)))
        weighed, near = lowered.copy(), np.isin(documents, documents[is_taught])
        if near.any():
            own = facts.assign(score=lowered)[near]
            weighed[near] = weigh_roles(own, documents[near], self.role_lifts_, self.role_weight)
        return np.where(is_taught, weighed, lowered)

    def min_mean_score(self, extractor: BagRegression) -> np.ndarray | float:
        return super().min_mean_score(extractor) * ~self.taught_by_verifier_

    def _calibrate_unreviewed(self, bags: HeldOut, density: float) -> Calibration:
        if not _is_checked(bags):
            return super()._calibrate_unreviewed(bags, density)
        checked = ~np.isnan(bags.stated)
        return calibrate(bags.logits[checked], bags.stated[checked], unstated=0, coverage=1)

    def _unreviewed_threshold(self, probabilities: np.ndarray) -> float:
        return self.threshold


def _is_checked(bags: HeldOut) -> bool:
    return bool(np.isfinite(bags.stated).sum() >= _MIN_CHECKED)
