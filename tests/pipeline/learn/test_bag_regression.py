from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import ranksums
from sklearn.metrics import roc_auc_score

from kb.graph import Structure
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.matching import FactIndex, label, pair_keys
from pipeline.label.training_set import MIN_MATCHED, TrainingSet
from pipeline.learn.adagrad import FOLDS, LabelledBags, fit_bags
from pipeline.learn.bag_labels import BagLabeller
from pipeline.learn.bag_regression import BagRegression, scores_higher
from pipeline.learn.supervision import Supervision
from pipeline.score.calibrated import CalibratedScorer

CUE, SIZE, COUNT = 0, 60, 1500


def simulate(seed):
    """Bags of two sentences of noise. One sentence of each true bag has the cue, and the KB knows 60% of those."""
    random = np.random.default_rng(seed)
    true = random.random(COUNT) < 0.2
    values = random.integers(CUE + 1, SIZE, (COUNT, 2, 3)).astype(np.uint32)
    values[true, 0, 0] = CUE
    return (
        FeatureMatrix.from_hashes(3 * np.arange(2 * COUNT + 1), values.ravel()),
        true,
        true & (random.random(COUNT) < 0.6),
    )


def fit(rows, known):
    prior, fold = np.ones((COUNT, 1), np.float32), np.arange(COUNT) % FOLDS
    bags = LabelledBags(
        2 * np.arange(COUNT + 1), known, np.full(COUNT, 0.6), prior, np.ones(COUNT, bool), np.ones(COUNT), fold
    )
    return fit_bags(rows.counts, bags, np.arange(COUNT), penalty=1, epochs=40, rate=0.1, prior_rate=0.15)


def learn(rows, known):
    """Ten bags share each head."""
    bag = np.repeat(np.arange(COUNT), 2)
    pairs = pd.DataFrame({"head": bag // 10, "tail": COUNT + bag, "head_type": 0, "tail_type": 0, "identified": True})
    pairs = pairs.assign(pair=pair_keys(pairs["head"], pairs["tail"]), is_repeat=False)
    given = pairs.loc[::2, ["head", "tail"]][known].assign(relation=0)
    facts, signatures = FactIndex.of(given, 1), np.ones((1, 1, 1), bool)
    counts = pd.DataFrame([np.sum(label(pairs, facts, 0, signatures[0]), axis=1)], columns=["pos", "neg", "raw"])
    counts = counts.assign(given=len(given), matched=len(given))
    training = TrainingSet(pairs, pd.DataFrame(), counts, signatures, ["r"], ("T",), Structure([-1], [False]), 1)
    data = Supervision(training, lambda sets: rows, pd.DataFrame({"denied": np.zeros(len(bag), bool)}), given)
    extractor = BagRegression().fit(data)
    return extractor, CalibratedScorer().fit(extractor, data)


def test_a_planted_pattern_is_recovered_and_finds_the_missing_facts():
    rows, true, known = simulate(0)
    result = fit(rows, known)
    assert result.weights[CUE] > 3 * np.abs(result.weights[CUE + 1 :]).max()
    assert roc_auc_score(true[~known], result.held_out[~known]) > 0.99


def plain_adagrad(counts, bags, left_out, rate, prior_rate):
    """One epoch for one model, with a penalty of 1. The last weight is the bias."""
    rows = [[*counts.indices[start:end], -1] for start, end in pairwise(counts.indptr)]
    members = [rows[start:end] for start, end in pairwise(bags.bounds)]
    decay = [1 / sum(any(f in row for row in own) for own in members) for f in range(counts.shape[1])] + [0]
    weights, priors = np.append(np.zeros(counts.shape[1]), -3), np.array([-4.0, 0])
    squares, prior_squares = np.full(len(weights), 0.1), np.full(2, 0.1)
    for bag in pd.util.hash_array(np.arange(len(members))).argsort():
        p, b = expit([weights[row].sum() for row in members[bag]]), expit(priors @ bags.prior[bag])
        false = (1 - b) * np.prod(1 - p)
        chance = bags.coverage[bag] * (1 - false)
        error = -1 / chance if bags.known[bag] else 1 / (1 - chance)
        slope = bags.coverage[bag] * false * error * bags.weight[bag] * (bags.fold[bag] != left_out)
        prior_squares += (slope * b * bags.prior[bag]) ** 2
        priors -= prior_rate * slope * b * bags.prior[bag] / np.sqrt(prior_squares)
        for row, gradient in zip(members[bag], slope * p, strict=True):
            for f in row:
                squares[f] += gradient**2
                step = rate / np.sqrt(squares[f])
                weights[f] = (weights[f] - step * gradient) / (1 + step * decay[f])
    return weights, np.array([max(weights[row].sum() for row in own) for own in members])


def test_the_four_models_are_those_of_plain_adagrad():
    random, count = np.random.default_rng(0), 120
    bounds = np.append(0, random.integers(1, 4, count).cumsum())
    counts = FeatureMatrix.from_hashes(5 * np.arange(bounds[-1] + 1), random.integers(0, 30, 5 * bounds[-1])).counts
    prior, fold = np.column_stack([np.ones(count), random.random(count)]).astype(np.float32), np.arange(count) % FOLDS
    known, coverage, weight = random.random(count) < 0.3, random.uniform(0.2, 0.9, count), random.uniform(1, 3, count)
    bags = LabelledBags(bounds, known, coverage, prior, np.ones(count, bool), weight, fold)
    result = fit_bags(counts, bags, np.arange(count), penalty=1, epochs=1, rate=0.1, prior_rate=0.15)
    *folds, (weights, _) = (plain_adagrad(counts, bags, left_out, 0.1, 0.15) for left_out in range(FOLDS + 1))
    assert [*result.weights, result.bias] == pytest.approx(weights, abs=1e-4)
    assert result.held_out == pytest.approx(np.choose(fold, [logits for _, logits in folds]), abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_rank_sum_test_is_scipys(seed):
    random = np.random.default_rng(seed)
    facts, others = random.integers(1, 7, 15), random.integers(0, 6, 40)
    p = ranksums(facts, others, alternative="greater").pvalue
    assert scores_higher(facts, others, 1.001 * p) and not scores_higher(facts, others, 0.999 * p)


def test_another_relation_is_a_prior_if_it_overlaps_and_differs():
    pairs = pd.DataFrame({"head": np.arange(100), "tail": 100, "head_type": 0, "tail_type": 0})
    pairs = pairs.assign(pair=pair_keys(pairs["head"], pairs["tail"]), is_repeat=False).sort_values("pair")
    own, twin, overlapping, apart = range(40), range(45), range(25, 70), range(35, 90)
    given = [(head, r, 100) for r, heads in enumerate([own, twin, overlapping, apart]) for head in heads]
    structure, signatures = Structure([-1] * 4, [False] * 4), np.ones((4, 1, 1), bool)
    training = TrainingSet(pairs, pd.DataFrame(), pd.DataFrame(), signatures, list("abcd"), ("T",), structure, 1)
    syntax, facts = pd.DataFrame({"denied": [False] * 100}), pd.DataFrame(given, columns=["head", "relation", "tail"])
    labels = BagLabeller(Supervision(training, None, syntax, facts), BagRegression()).label(0)
    assert labels.bags.prior[:, 2:].tolist() == [[head in overlapping] for head in pairs["head"]]


def test_held_out_scores_do_not_know_their_own_label():
    _, _, known = simulate(1)
    random = np.random.default_rng(1)
    noise = FeatureMatrix.from_hashes(
        3 * np.arange(2 * COUNT + 1), random.integers(1, SIZE, 6 * COUNT).astype(np.uint32)
    )
    assert roc_auc_score(known, fit(noise, known).held_out) == pytest.approx(0.5, abs=0.07)


def test_a_relation_accepts_its_pattern_and_not_the_noise():
    rows, _, known = simulate(0)
    extractor, scorer = learn(rows, known)
    accepted = scorer.probabilities(extractor, rows)[:, 0] >= scorer.thresholds_
    assert (accepted == (rows.counts.toarray()[:, CUE] > 0)).mean() > 0.98


def test_no_signal_gives_no_model():
    assert not learn(simulate(0)[0], known=simulate(1)[2])[0].supported_


def test_too_few_facts_give_no_model():
    rows, _, known = simulate(0)
    assert not learn(rows, known & (known.cumsum() < MIN_MATCHED))[0].supported_


def test_where_no_pair_is_likely_the_threshold_stays_high():
    assert CalibratedScorer()._threshold(np.full(500, 0.02), decisions=0) > 0.02


def test_only_higher_scores_for_facts_are_a_signal():
    logits = np.arange(100.0)
    cases = logits > 80, logits < 20, logits % 2 == 0, logits < 0, logits >= 0
    assert [scores_higher(logits[known], logits[~known], 0.01) for known in cases] == [True, *[False] * 4]
