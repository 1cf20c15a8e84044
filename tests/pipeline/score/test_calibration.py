import numpy as np
import pytest
from scipy.special import expit

from pipeline.score.calibration import best_threshold, calibrate, known_share


@pytest.mark.parametrize(("coverage", "unstated"), [(1, 0), (0.5, 0), (0.5, 0.1)])
def test_calibration_recovers_the_true_probabilities_from_an_incomplete_kb(coverage, unstated):
    random = np.random.default_rng(0)
    logits = random.normal(-2, 2, 20_000)
    stated = expit(1.5 * logits + 2)
    known = random.random(len(logits)) < coverage * (1 - (1 - unstated) * (1 - stated))
    assert np.abs(calibrate(logits, known, unstated, coverage)(logits) - stated).max() < 0.05


def test_the_estimate_of_coverage_follows_the_true_one():
    random = np.random.default_rng(0)
    logits, draw = random.normal(-3, 4, 20_000), random.random(20_000)
    low, high = (known_share(logits, draw < c * expit(logits), np.zeros(len(draw))) for c in (0.45, 0.65))
    assert low < high
    assert (low, high) == pytest.approx((0.45, 0.65), abs=0.05)


def test_the_threshold_parts_likely_from_unlikely_pairs():
    assert 0.02 < best_threshold(np.repeat([0.95, 0.02], [50, 500])) <= 0.95
