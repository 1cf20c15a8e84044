from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit

from pipeline.learn.bag_regression import HeldOut
from pipeline.learn.supervision import no_facts
from pipeline.score.calibrated import CalibratedScorer
from pipeline.score.verified import VerifiedScorer


def fitted(scorer, decisions):
    """To a relation with so many unlikely pairs that the best expected F1 is at a low score."""
    random, size = np.random.default_rng(0), 5_000
    logits = random.normal(-4, 1, size)
    known, every = random.random(size) < 0.02, np.ones(size, bool)
    bags = HeldOut(logits, np.zeros(size), known, np.arange(size) < decisions, every, every, np.full(size, np.nan))
    extractor = SimpleNamespace(held_out_=[bags], supported_=np.array([True]), density_=0)
    training = SimpleNamespace(signatures=np.ones((1, 1, 1), bool), structure=SimpleNamespace(inverse=[-1]))
    return scorer.fit(extractor, SimpleNamespace(training=training, given=no_facts()))


def test_a_threshold_moves_only_as_far_as_the_number_of_decisions_warrants():
    thresholds = [fitted(CalibratedScorer(), count).thresholds_[0] for count in (0, 2, 40, 4_000)]
    assert thresholds == pytest.approx([0.35, 0.31, 0.15, 0.1])


def test_a_score_can_be_followed_through_a_review():
    before, after = fitted(VerifiedScorer(), 0), fitted(VerifiedScorer(), 400)
    old, new = (expit(-3 * scorer.slopes_[0] + scorer.offsets_[0]) for scorer in (before, after))
    assert new < 0.8 * old
    assert before.after_review(old) == pytest.approx([old])
    assert after.after_review(old) == pytest.approx([new], rel=0.1)
