"""The SVM's objective, the sampling of bags and the strengths of cues, on numbers alone."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from pipeline.seeds.bags import closest_pairs, sample_bags
from pipeline.seeds.contrast import BACKGROUND, NEGATIVE, POSITIVE, Contrast
from pipeline.seeds.strength import CueStrength
from pipeline.seeds.svm import fit_svm


def test_the_svm_minimises_the_objective_of_figure_2():
    positive = np.arange(20) < 14
    x, y = np.random.default_rng(0).normal(size=(20, 2)) + positive[:, None], np.where(positive, 1, -1)
    costs = 200 / 20 * np.where(positive, 0.1 * 6 / 20, 0.9 * 14 / 20)
    margins = {"type": "ineq", "fun": lambda v: y * (x @ v[:2] + v[2]) - 1 + v[3:]}
    bounds = [(None, None)] * 3 + [(0, None)] * 20
    best = minimize(lambda v: v[:2] @ v[:2] / 2 + costs @ v[3:], np.zeros(23), bounds=bounds, constraints=margins).x
    svm = fit_svm(x @ x.T, positive, c=200, c_p=0.1)
    assert svm.dual_coef_[0] @ x[svm.support_] == pytest.approx(best[:2], abs=1e-2)


def test_a_bag_takes_the_closest_occurrences():
    first = np.array([0, 5, 8, 20, 30])
    spans = pd.DataFrame({"first": first, "end": first + 1, "entity": [0, 1, 0, 1, 0], "sentence": [0, 0, 0, 0, 1]})
    rows = closest_pairs(spans, pd.DataFrame({"head": [0], "tail": [1]}))
    assert rows.to_dict("records") == [{"seed": 0, "sentence": 0, "head": 2, "tail": 1}]


def test_large_bags_are_cut_and_small_ones_kept():
    bags = pd.DataFrame({"seed": np.repeat([0, 1, 2], [40_000, 10, 10_000])})
    sample = sample_bags(bags, 1_010)
    assert np.bincount(sample["seed"]).tolist() == [500, 10, 500]
    assert sample.equals(sample_bags(bags, 1_010))


def strengths(*groups):
    """From groups of (kind, bag, cue, sentences)."""
    rows = np.repeat([group[:3] for group in groups], [group[3] for group in groups], axis=0)
    pairs = pd.DataFrame({"kind": rows[:, 0], "bag": rows[:, 1], "fit": 1.0})
    cues = pd.DataFrame({"pair": pairs.index, "key": rows[:, 2], "steps": 2, "in_name": False, "is_link": False})
    return CueStrength().cue_strengths(Contrast(pairs, cues, None)).reindex(range(4), fill_value=0)


def test_cues_of_one_bag_or_of_any_pair_count_for_little():
    shared, peculiar, common, filler = range(4)
    groups = [(POSITIVE, bag, cue, count) for bag in range(4) for cue, count in ((shared, 4), (common, 20))]
    groups += [(POSITIVE, 0, peculiar, 16), (BACKGROUND, -1, common, 900), (BACKGROUND, -1, filler, 100)]
    found = strengths(*groups)
    assert found[shared] == 1
    assert 0 < found[peculiar] < 0.4
    assert found[common] < 0.4


def test_a_few_rejections_weaken_a_cue_but_do_not_erase_it():
    groups = [(POSITIVE, bag, cue, 10) for bag in range(4) for cue in (0, 1)]
    found = strengths(*groups, *((NEGATIVE, bag, 1, 1) for bag in range(4, 14)))
    assert found[1] == pytest.approx(40 / 50 * found[0])
