"""Learn one relation for the default system: choose its bags, fit them, and calibrate the result."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.features.fine import OF_NAMES
from pipeline.features.matrix import TEMPLATE_SHIFT, Rows
from pipeline.features.vocabulary import Vocabulary
from pipeline.label.matching import FactIndex, label, pair_keys
from pipeline.label.training_set import MIN_MATCHED, TrainingSet
from pipeline.learn.bag_regression import FOLDS, Bags, Fit, fit_bags
from pipeline.learn.calibration import Calibration, calibrate, choose_threshold, estimate_coverage, has_signal

# The chance that the KB has a true fact, if it has other facts of that head and relation, and if it has none.
_COVERED, _UNCOVERED = 0.6, 0.12
_NEW_TAIL = 0.33  # times that, for a tail that the KB lacks
_FEW_NEGATIVES = 3  # for each positive. With fewer, pairs of entities outside the KB are learned from too
_REVIEWED_WEIGHT = 3.0
_MIN_OVERLAP = 10
_POS_SHARES = 0.12, 0.25
_PENALTY, _DENSE_PENALTY = 3.0, 10.0  # the second multiplies the first
_FIRMNESS = 30, 5
_NAME_CREDIT = 0.5


class Labelled(NamedTuple):
    """What all relations share."""

    training: TrainingSet
    rows: Rows
    denied: np.ndarray
    facts: FactIndex
    known: np.ndarray  # for each bag and relation
    feedback: FactIndex
    decisions: pd.DataFrame


class RelationModel(NamedTuple):
    hashes: np.ndarray
    weights: np.ndarray
    bias: float
    threshold: float


def learn_relation(data: Labelled, relation: int) -> RelationModel | None:
    """None if the evidence is too little."""
    training, candidates = data.training, data.training.candidates
    pos, neg, raw = label(candidates, data.facts, relation, training.signatures[relation])
    linked = (candidates["head"].to_numpy() >= 0) & (candidates["tail"].to_numpy() >= 0)
    own = data.decisions[data.decisions["relation"] == relation]
    verdicts = pd.Series(own["accepted"].to_numpy(float), pair_keys(own["head"], own["tail"]))
    coverage = np.where(pos | neg, np.where(linked, _COVERED, _COVERED * _NEW_TAIL), _UNCOVERED * linked)
    if (raw & (coverage > 0)).sum() < _FEW_NEGATIVES * pos.sum():
        coverage[coverage == 0] = _UNCOVERED * _NEW_TAIL
    special = candidates["pair"].isin([*verdicts.index, *data.feedback.pairs[relation]]).to_numpy()
    chosen = np.flatnonzero((pos | raw) & ((coverage > 0) | special) & ~data.denied)

    starts = np.flatnonzero(np.diff(training.bag[chosen], prepend=-1))
    first = chosen[starts]
    pairs, known = candidates.iloc[first], pos[first]
    if known.sum() < MIN_MATCHED:
        return None
    verdict = verdicts.groupby(level=0).min().reindex(pairs["pair"]).to_numpy()
    reviewed, fed = ~np.isnan(verdict), data.feedback.holds(relation, pairs["pair"].to_numpy())
    known = np.where(reviewed, verdict == 1, known)
    # A pair and its mirror share their sentences, so they must share a fold.
    fold = pair_keys(*np.sort(pairs[["head", "tail"]].to_numpy(), axis=1).T) % np.uint64(FOLDS)
    bags = Bags(
        bounds=np.append(starts, len(chosen)),
        known=known | (fed & ~reviewed),
        coverage=np.select([reviewed, fed], [0.98, _COVERED], coverage[first]),
        prior=_priors(data, relation, training.bag[first], pairs["tail"].to_numpy(), known),
        weight=np.where(reviewed, _REVIEWED_WEIGHT, 1),
        fold=fold.astype(np.int64),
    )
    rows = data.rows.take(chosen)
    vocabulary = Vocabulary.of(rows, min_count=2)
    dense = density(training)
    fit = fit_bags(vocabulary.encode(rows), bags, len(vocabulary), _PENALTY * _DENSE_PENALTY**dense)
    if not has_signal(fit.held_out[known | ~fed], known[known | ~fed]):
        return None

    covered, everyone = (coverage[first] == _COVERED) & ~reviewed, (coverage[first] > 0) & ~reviewed
    calibration = _calibrate(fit, known, [(covered, 1 - dense), (everyone, dense)])
    if reviewed.any():
        calibration = calibrate(fit.held_out[reviewed], known[reviewed], 0, 1, calibration, _FIRMNESS)
    weights = fit.weights * calibration.slope
    # That a name is often in facts makes one more likely, but not stated.
    weights[1:][np.isin(vocabulary.hashes >> TEMPLATE_SHIFT, OF_NAMES) & (weights[1:] > 0)] *= _NAME_CREDIT
    threshold = choose_threshold(calibration(fit.held_out[~known]), checked=reviewed.any())
    return RelationModel(vocabulary.hashes, weights[1:], weights[0] + calibration.offset, threshold)


def density(training: TrainingSet) -> float:
    """From 0 to 1: how far merely sharing a sentence with a known head makes a pair a fact.

    In such a corpus many POS sentences do not state their fact, so the labels need a heavier penalty, and NEG is
    too unlike the rest of the text to calibrate on alone.
    """
    pos, neg = training.counts["pos"].sum(), training.counts["neg"].sum()
    return float(np.interp(pos / (pos + neg), _POS_SHARES, (0, 1)))


def _calibrate(fit: Fit, known: np.ndarray, groups: list[tuple[np.ndarray, float]]) -> Calibration:
    """The weighted mean of the calibrations on these groups of bags."""
    held = [(fit.held_out[bags], known[bags], fit.unstated[bags]) for bags, _ in groups]
    fitted = [calibrate(*group, estimate_coverage(*group)) for group in held]
    return Calibration(*np.average(fitted, axis=0, weights=[weight for _, weight in groups]))


def _priors(data: Labelled, relation: int, bags: np.ndarray, tail: np.ndarray, known: np.ndarray) -> np.ndarray:
    """What makes a fact likely whatever its sentences say: a popular tail, or another relation of the same pair.

    So relations compete. Where firms mostly sell what they make, "makes" need not explain their selling it.
    """
    tails = data.facts.tails[relation]
    popularity = np.searchsorted(tails, tail, side="right") - np.searchsorted(tails, tail) - known
    others = data.known[bags]
    # A relation that all but coincides with this one would explain everything.
    apart = (others != known[:, None]).sum(axis=0) > 0.3 * known.sum()
    useful = apart & (others[known].sum(axis=0) >= _MIN_OVERLAP)
    return np.column_stack([np.ones(len(bags)), np.log1p(np.maximum(popularity, 0)) / 3, others[:, useful]]).astype(
        np.float32
    )
