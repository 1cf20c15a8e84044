"""Fit the model of `bag_regression` by AdaGrad over shuffled bags.

Four models are trained in one pass, since they share every memory access: one without each of three folds, and one
on all the data.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pipeline.compiled import compiled
from pipeline.features.matrix import unsigned_arrays

FOLDS = 3
_MODELS = FOLDS + 1
_WEIGHT, _SQUARES = 0, 1  # a feature's state: its weight, and the sum of its squared gradients
_FIRST_BIAS, _FIRST_PRIOR, _FIRST_SQUARES = -3.0, -4.0, 0.1


class LabelledBags(NamedTuple):
    bounds: np.ndarray  # bag i is the rows from bounds[i] up to bounds[i + 1]
    known: np.ndarray  # 1 if the KB has its fact, or the chance that a checked sentence states it
    coverage: np.ndarray  # c
    prior: np.ndarray  # one row a bag: the features of b. The first is 1
    has_prior: np.ndarray  # if not, b is 0
    weight: np.ndarray
    fold: np.ndarray


class Fit(NamedTuple):
    weights: np.ndarray
    bias: float
    held_out: np.ndarray  # each bag's highest logit, from the model that did not see it
    unstated: np.ndarray  # each bag's b, likewise


def fit_bags(
    features: sparse.csr_array, bags: LabelledBags, penalty: float, epochs: int, rate: float, prior_rate: float
) -> Fit:
    """The L2 penalty falls on a feature bag by bag. One that recurs within a few bags is held back more than one that
    is spread over many, since it tells of their entities and not of the relation.
    """
    rows, size, count = unsigned_arrays(features), features.shape[1], len(bags.known)
    decay = penalty / np.maximum(_count_bags(*rows, bags.bounds, size), 1)
    state = np.zeros((size + 1, 2, _MODELS), np.float32)  # the last row is the bias
    priors = np.zeros((bags.prior.shape[1], 2, _MODELS), np.float32)
    state[:, _SQUARES] = priors[:, _SQUARES] = _FIRST_SQUARES
    state[-1, _WEIGHT], priors[0, _WEIGHT] = _FIRST_BIAS, _FIRST_PRIOR
    random = np.random.default_rng(0)
    for epoch in range(epochs):
        pace = min(1.0, 2 - 2 * epoch / epochs)  # falls to 0 over the second half
        rates = np.float32(rate * pace), np.float32(prior_rate * pace)
        _epoch(*rows, *bags, random.permutation(count), state, priors, decay, *rates)

    best = np.maximum.reduceat(_logits(*rows, state), bags.bounds[:-1])
    unstated = bags.has_prior[:, None] / (1 + np.exp(-bags.prior @ priors[:, _WEIGHT]))
    unseen, final = (np.arange(count), bags.fold), state[:, _WEIGHT, FOLDS]
    return Fit(final[:-1].copy(), final[-1], best[unseen], unstated[unseen])


@compiled(nogil=True)
def _count_bags(bounds: np.ndarray, columns: np.ndarray, bags: np.ndarray, size: int) -> np.ndarray:
    counts, latest = np.zeros(size, np.float32), np.full(size, -1, np.int32)
    for bag in range(len(bags) - 1):
        for column in columns[bounds[bags[bag]] : bounds[bags[bag + 1]]]:
            counts[column] += latest[column] != bag
            latest[column] = bag
    return counts


@compiled(nogil=True, fastmath=True, inline="always")
def _logit(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray, row: int, out: np.ndarray) -> None:
    for model in range(_MODELS):
        out[row, model] = state[-1, _WEIGHT, model]
    for column in columns[bounds[row] : bounds[row + 1]]:
        for model in range(_MODELS):
            out[row, model] += state[column, _WEIGHT, model]


@compiled(nogil=True, fastmath=True)
def _logits(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray) -> np.ndarray:
    out = np.empty((len(bounds) - 1, _MODELS), np.float32)
    for row in range(len(out)):
        _logit(bounds, columns, state, row, out)
    return out


@compiled(nogil=True, fastmath=True, error_model="numpy", inline="always")
def _step(
    state: np.ndarray, column: int, gradient: np.ndarray, value: np.float32, decay: np.float32, rate: np.float32
) -> None:
    for model in range(_MODELS):
        slope = gradient[model] * value
        state[column, _SQUARES, model] += slope * slope
        root = np.sqrt(state[column, _SQUARES, model])
        state[column, _WEIGHT, model] = (state[column, _WEIGHT, model] * root - rate * slope) / (root + rate * decay)


@compiled(nogil=True, fastmath=True, error_model="numpy")
def _epoch(
    bounds: np.ndarray,
    columns: np.ndarray,
    bags: np.ndarray,
    known: np.ndarray,
    coverage: np.ndarray,
    prior: np.ndarray,
    has_prior: np.ndarray,
    weight: np.ndarray,
    fold: np.ndarray,
    order: np.ndarray,
    state: np.ndarray,
    priors: np.ndarray,
    decay: np.ndarray,
    rate: np.float32,
    prior_rate: np.float32,
) -> None:
    p = np.empty((len(bounds), _MODELS), np.float32)
    slope, gradient = np.empty(_MODELS, np.float32), np.empty(_MODELS, np.float32)
    one, zero = np.float32(1), np.float32(0)
    for bag in order:
        for row in range(bags[bag], bags[bag + 1]):
            _logit(bounds, columns, state, row, p)
        for model in range(_MODELS):
            logit = 0.0
            for column in range(len(priors)):
                logit += prior[bag, column] * priors[column, _WEIGHT, model]
            unstated = has_prior[bag] / (1 + np.exp(-logit))
            false = 1 - unstated  # the chance that the fact is false: (1 − b) · Π (1 − p)
            for row in range(bags[bag], bags[bag + 1]):
                p[row, model] = one / (one + np.exp(-max(p[row, model], np.float32(-30))))
                false *= 1 - p[row, model]
            chance = coverage[bag] * (1 - false)
            error = (1 - known[bag]) / (1 - chance + 1e-9) - known[bag] / (chance + 1e-9)
            # The loss's gradient is this times b for the logit of b, and this times p for the logit of a p.
            slope[model] = coverage[bag] * false * error * weight[bag] * (model != fold[bag])
            gradient[model] = slope[model] * unstated
        for column in range(len(priors)):
            _step(priors, column, gradient, prior[bag, column], zero, prior_rate)
        for row in range(bags[bag], bags[bag + 1]):
            for model in range(_MODELS):
                gradient[model] = slope[model] * p[row, model]
            _step(state, len(state) - 1, gradient, one, zero, rate)
            for column in columns[bounds[row] : bounds[row + 1]]:
                _step(state, column, gradient, one, decay[column], rate)
