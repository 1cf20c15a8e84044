import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from kb.graph import Structure
from pipeline.features.matrix import Rows
from pipeline.label.matching import FactIndex, label, pair_keys
from pipeline.label.training_set import MIN_MATCHED, TrainingSet
from pipeline.learn.bag_regression import FOLDS, Bags, fit_bags
from pipeline.learn.calibration import calibrate, choose_threshold, estimate_coverage, has_signal
from pipeline.learn.relation import Labelled, learn_relation

CUE, SIZE, COUNT = 1, 60, 1500


def simulate(seed):
    """Bags of two sentences of noise. One sentence of each true bag has the cue, and the KB knows 60% of those."""
    random = np.random.default_rng(seed)
    true = random.random(COUNT) < 0.2
    values = random.integers(CUE + 1, SIZE, (COUNT, 2, 3)).astype(np.uint32)
    values[true, 0, 0] = CUE
    return Rows(3 * np.arange(2 * COUNT + 1), values.ravel()), true, true & (random.random(COUNT) < 0.6)


def fit(rows, known):
    prior, fold = np.ones((COUNT, 1), np.float32), np.arange(COUNT) % FOLDS
    return fit_bags(
        rows, Bags(2 * np.arange(COUNT + 1), known, np.full(COUNT, 0.6), prior, np.ones(COUNT), fold), SIZE, 1
    )


def learn(rows, known):
    """Ten bags share each head."""
    bag = np.repeat(np.arange(COUNT), 2)
    pairs = pd.DataFrame({"head": bag // 10, "tail": COUNT + bag, "head_type": 0, "tail_type": 0, "identified": True})
    pairs["pair"] = pair_keys(pairs["head"], pairs["tail"])
    given = pairs.loc[::2, ["head", "tail"]][known].assign(relation=0)
    facts, signatures = FactIndex.of(given, 1), np.ones((1, 1, 1), bool)
    counts = pd.DataFrame([np.sum(label(pairs, facts, 0, signatures[0]), axis=1)], columns=["pos", "neg", "raw"])
    counts = counts.assign(given=len(given), matched=len(given))
    training = TrainingSet(pairs, pd.DataFrame(), counts, signatures, ["r"], ("T",), Structure([-1], [False]), 1)
    feedback, decisions = FactIndex.of(given[:0], 1), given[:0].assign(accepted=True)
    return learn_relation(
        Labelled(training, rows, np.zeros(len(bag), bool), facts, known[:, None], feedback, decisions), 0
    )


def test_a_planted_pattern_is_recovered_and_finds_the_missing_facts():
    rows, true, known = simulate(0)
    result = fit(rows, known)
    assert result.weights[CUE] > 3 * np.abs(result.weights[CUE + 1 :]).max()
    assert roc_auc_score(true[~known], result.held_out[~known]) > 0.99


def test_held_out_scores_do_not_know_their_own_label():
    _, _, known = simulate(1)
    random = np.random.default_rng(1)
    noise = Rows(3 * np.arange(2 * COUNT + 1), random.integers(1, SIZE, 6 * COUNT).astype(np.uint32))
    assert roc_auc_score(known, fit(noise, known).held_out) == pytest.approx(0.5, abs=0.07)


def test_a_relation_accepts_its_pattern_and_not_the_noise():
    rows, _, known = simulate(0)
    model = learn(rows, known)
    weights = np.zeros(SIZE)
    weights[model.hashes] = model.weights
    sentences = rows.values.reshape(-1, 3)
    accepted = expit(weights[sentences].sum(axis=1) + model.bias) >= model.threshold
    assert (accepted == (sentences[:, 0] == CUE)).mean() > 0.98


def test_no_signal_gives_no_model():
    assert learn(simulate(0)[0], known=simulate(1)[2]) is None


def test_too_few_facts_give_no_model():
    rows, _, known = simulate(0)
    assert learn(rows, known & (known.cumsum() < MIN_MATCHED)) is None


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
    low, high = (estimate_coverage(logits, draw < c * expit(logits), np.zeros(len(draw))) for c in (0.45, 0.65))
    assert low < high
    assert (low, high) == pytest.approx((0.45, 0.65), abs=0.15)


def test_only_higher_scores_for_facts_are_a_signal():
    logits = np.arange(100.0)
    assert has_signal(logits, logits > 80)
    assert not any(has_signal(logits, known) for known in (logits < 20, logits % 2 == 0, logits < 0, logits >= 0))


def test_the_threshold_parts_likely_from_unlikely_pairs():
    assert 0.02 < choose_threshold(np.repeat([0.95, 0.02], [50, 500])) <= 0.95
    assert choose_threshold(np.full(500, 0.02)) > 0.02
