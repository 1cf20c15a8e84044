"""MultiR (Hoffmann et al. 2011): the paper's extractor (steps 5 and 6 of Xu et al., Figure 2)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.compiled import compiled
from pipeline.features.matrix import FeatureMatrix, unsigned_arrays
from pipeline.label.matching import FactIndex, label
from pipeline.label.training_set import TrainingSet
from pipeline.learn.intrinsics import LANES, prefetch, sum_rows
from pipeline.learn.linear import LinearEstimator
from pipeline.learn.supervision import Supervision


@dataclass(eq=False)
class MultiR(LinearEstimator):
    """An averaged perceptron over at-least-one bags, as its authors released it.

    Weights are relative to NA. A score grows with a relation's lead, and only the best label passes 0.5.

    features: the feature sets.
    epochs: passes over the bags.
    softness: the lead that scores 0.75.
    """

    features: str = "mintz"
    epochs: int = 50
    softness: float = 4.0

    def fit(self, data: Supervision) -> Self:
        training, features = data.training, data.features(self.features).common()
        labels = bag_labels(training, data.index(pd.concat([data.known, data.feedback])))
        bag_bounds = np.append(training.bags["start"], len(training.bag))
        weights = perceptron(features.counts, bag_bounds, labels, self.epochs)
        lead = weights[:, 1:] - weights[:, :1]
        used = lead.any(axis=1)
        self._set_weights([features.hashes[used]] * lead.shape[1], list(lead[used].T))
        self.biases_ = np.zeros(len(training.relations), np.float32)
        self.supported_ = training.signatures.max(axis=(1, 2))
        return self

    def probabilities(self, features: FeatureMatrix) -> np.ndarray:
        sums = np.pad(self.decision_function(features), ((0, 0), (0, 1)))  # the last column is NA
        second, best = np.partition(sums, -2, axis=1)[:, -2:].T
        rival = np.where(sums == best[:, None], second[:, None], best[:, None])
        lead = (sums - rival)[:, :-1]
        return (1 + lead / (np.abs(lead) + self.softness)) / 2 * self.supported_


def bag_labels(training: TrainingSet, facts: FactIndex) -> np.ndarray:
    """Whether each bag (row) has each relation (column)."""
    signatures = enumerate(training.signatures)
    pos = [label(training.candidates, facts, relation, signature).pos for relation, signature in signatures]
    return np.column_stack([np.logical_or.reduceat(mask, training.bags["start"]) for mask in pos])


def perceptron(
    features: sparse.csr_array, bag_bounds: np.ndarray, labels: np.ndarray, epochs: int, seed: int = 0
) -> np.ndarray:
    """Averaged weights, with a row for each feature column, and a column for NA and then for each relation."""
    size, count = features.shape[1], labels.shape[1] + 1
    rows = unsigned_arrays(features)
    bags, relations = np.nonzero(labels)
    label_bounds = np.searchsorted(bags, np.arange(len(labels) + 1))
    # Most features are never updated. They share slot 0, so the weights in use stay few enough for the cache.
    slots = np.zeros(size, np.uint32)
    shape = size + 1, math.ceil(count / LANES) * LANES
    weights, lagged = np.zeros(shape, np.float32), np.zeros(shape, np.float64)
    random, used = np.random.default_rng(seed), 1
    for epoch in range(epochs):
        order = random.permutation(len(labels))
        bag_data = bag_bounds, label_bounds, relations + 1, order
        used = _epoch(*rows, *bag_data, slots, weights, lagged, count, used, epoch * len(labels))
    # The mean over all T steps of w_t is w_T − Σ t · update_t / T.
    averaged = weights[:used, :count] - lagged[:used, :count] / max(epochs * len(labels), 1)
    return averaged.astype(np.float32)[slots]


@compiled(fastmath=True)
def _epoch(
    bounds: np.ndarray,
    columns: np.ndarray,
    bag_bounds: np.ndarray,
    label_bounds: np.ndarray,
    labels: np.ndarray,
    order: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
    lagged: np.ndarray,
    count: int,
    used: int,
    step: int,
) -> int:
    largest = np.diff(bag_bounds).max()
    scores = np.empty((largest, weights.shape[1]), np.float32)
    predicted, wanted = np.empty((2, largest), np.int64)
    active = np.empty(np.diff(bounds).max() + 1, np.uint32)
    lanes = weights.shape[1]
    for turn, bag in enumerate(order):
        # Bags come in random order. Each line asks early for the memory that the next one will read.
        if turn + 9 < len(order):
            prefetch(bag_bounds, order[turn + 9])
            prefetch(label_bounds, order[turn + 9])
            prefetch(bounds, bag_bounds[order[turn + 6]])
            prefetch(columns, bounds[bag_bounds[order[turn + 4]]])
            prefetch(columns, bounds[bag_bounds[order[turn + 4]] + 1] - 1)
            for position in range(bounds[bag_bounds[order[turn + 2]]], bounds[bag_bounds[order[turn + 2]] + 1]):
                prefetch(slots, columns[position])
        first, size = bag_bounds[bag], bag_bounds[bag + 1] - bag_bounds[bag]
        for mention in range(size):
            live = 0
            for position in range(np.uint64(bounds[first + mention]), np.uint64(bounds[first + mention + 1])):
                active[live] = slots[columns[position]]
                live += active[live] > 0
            for lane in range(0, lanes, LANES):
                sum_rows(weights, active, live, lane, scores, mention)
            best, top = 0, scores[mention, 0]
            for candidate in range(1, count):
                if scores[mention, candidate] > top:
                    best, top = candidate, scores[mention, candidate]
            predicted[mention], wanted[mention] = best, 0
        if label_bounds[bag] < label_bounds[bag + 1]:
            assign(scores[:size], labels[label_bounds[bag] : label_bounds[bag + 1]], wanted[:size])
        for mention in range(size):
            if predicted[mention] != wanted[mention]:
                for column in columns[bounds[first + mention] : bounds[first + mention + 1]]:
                    if not slots[column]:
                        slots[column], used = used, used + 1
                    for target, change in ((wanted[mention], 1), (predicted[mention], -1)):
                        weights[slots[column], target] += change
                        lagged[slots[column], target] += change * step
        step += 1
    return used


@compiled()
def assign(scores: np.ndarray, relations: np.ndarray, labels: np.ndarray) -> None:
    """Label a bag's mentions to agree with its relations: each takes its best free mention, and the other mentions
    take their best among those relations and NA. With too few mentions, the best-scoring pairings go first."""
    labels[:] = -1
    scarce = len(labels) < len(relations)
    for turn in range(min(len(labels), len(relations))):
        best, chosen = -1, 0
        for relation in relations if scarce else relations[turn : turn + 1]:
            if scarce and relation in labels:
                continue
            for mention in range(len(labels)):
                if labels[mention] < 0 and (best < 0 or scores[mention, relation] > scores[best, chosen]):
                    best, chosen = mention, relation
        labels[best] = chosen
    for mention in range(len(labels)):
        if labels[mention] < 0:
            labels[mention] = 0
            for relation in relations:
                if scores[mention, relation] > scores[mention, labels[mention]]:
                    labels[mention] = relation
