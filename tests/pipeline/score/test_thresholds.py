from types import SimpleNamespace

import numpy as np
import pytest

from pipeline.learn.bag_regression import HeldOut
from pipeline.learn.supervision import no_facts
from pipeline.score.calibrated import CalibratedScorer


def threshold_after(decisions):
    """Of a relation with so many unlikely pairs that the best expected F1 is at a low score."""
    random, size = np.random.default_rng(0), 5_000
    logits = random.normal(-4, 1, size)
    known, every = random.random(size) < 0.02, np.ones(size, bool)
    bags = HeldOut(logits, np.zeros(size), known, np.arange(size) < decisions, every, every, np.full(size, np.nan))
    extractor = SimpleNamespace(held_out_=[bags], supported_=np.array([True]), density_=0)
    data = SimpleNamespace(training=SimpleNamespace(signatures=np.ones((1, 1, 1), bool)), given=no_facts())
    return CalibratedScorer().fit(extractor, data).thresholds_[0]


def test_a_threshold_moves_only_as_far_as_the_number_of_decisions_warrants():
    assert [threshold_after(count) for count in (0, 2, 40, 4_000)] == pytest.approx([0.35, 0.31, 0.15, 0.1])
