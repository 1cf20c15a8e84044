"""Logistic regression on sentences, learned from whether the KB has their bags' facts (after Ritter et al. 2013).

Sentence i states the fact with probability p_i = σ(w · x_i). A fact may also be true with no sentence stating it,
with probability b = σ(β · prior). The KB has a true fact only with probability c, its coverage. So

    P(the KB has the bag's fact) = c · (1 − (1 − b) · Π (1 − p_i))

and a pair that the KB lacks counts as false only as far as the KB would be expected to know it.

Four models are trained in one pass, since they share every memory access: one without each of three folds, and one
on all the data.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from pipeline.features.matrix import Rows

FOLDS = 3
_MODELS = FOLDS + 1
_FEW = 100  # positive bags; with fewer the penalty shrinks, or nothing at all would be learned
_EPOCHS, _MIN_STEPS, _MAX_EPOCHS = 8, 60_000, 50
_RATE, _PRIOR_RATE = 0.1, 0.15
_FIRST_BIAS, _FIRST_PRIOR = -3.0, -4.0


class Bags(NamedTuple):
    bounds: np.ndarray  # bag i is the rows from bounds[i] up to bounds[i + 1]
    known: np.ndarray
    coverage: np.ndarray
    prior: np.ndarray  # one row a bag
    weight: np.ndarray
    fold: np.ndarray


class Fit(NamedTuple):
    weights: np.ndarray  # the bias, then one for each feature column from 1
    held_out: np.ndarray  # each bag's highest logit, from the model that did not see it
    unstated: np.ndarray  # each bag's b, likewise


def fit_bags(rows: Rows, bags: Bags, size: int, penalty: float) -> Fit:
    """By AdaGrad over shuffled bags.

    The L2 penalty falls on a feature bag by bag: one that recurs within a few bags is held back more than one that
    is spread over many, since it tells of their entities and not of the relation.
    """
    penalty *= min(1, float(np.sqrt(bags.known.sum() / _FEW)))
    decay = penalty / np.maximum(_count_bags(*rows, bags.bounds, size), 1)
    state = np.zeros((size, 2, _MODELS), np.float32)  # weights, and sums of squared gradients
    priors = np.zeros((bags.prior.shape[1], 2, _MODELS), np.float32)
    state[:, 1] = priors[:, 1] = 0.1
    state[0, 0], priors[0, 0] = _FIRST_BIAS, _FIRST_PRIOR
    random, count = np.random.default_rng(0), len(bags.known)
    epochs = max(_EPOCHS, min(_MIN_STEPS // count, _MAX_EPOCHS))
    for epoch in range(epochs):
        pace = min(1.0, 2 - 2 * epoch / epochs)
        _epoch(*rows, *bags, random.permutation(count), state, priors, decay, pace)

    best = np.maximum.reduceat(_logits(*rows, state), bags.bounds[:-1])
    unstated = 1 / (1 + np.exp(-bags.prior @ priors[:, 0]))
    unseen = np.arange(count), bags.fold
    return Fit(state[:, 0, FOLDS].copy(), best[unseen], unstated[unseen])


@njit(cache=True, nogil=True)
def _count_bags(bounds: np.ndarray, columns: np.ndarray, bags: np.ndarray, size: int) -> np.ndarray:
    counts, latest = np.zeros(size, np.float32), np.full(size, -1, np.int32)
    for bag in range(len(bags) - 1):
        for column in columns[bounds[bags[bag]] : bounds[bags[bag + 1]]]:
            counts[column] += latest[column] != bag
            latest[column] = bag
    return counts


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _logit(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray, row: int, out: np.ndarray) -> None:
    for model in range(_MODELS):
        out[row, model] = state[0, 0, model]
    for column in columns[bounds[row] : bounds[row + 1]]:
        if column:
            for model in range(_MODELS):
                out[row, model] += state[column, 0, model]


@njit(cache=True, nogil=True, fastmath=True)
def _logits(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray) -> np.ndarray:
    out = np.empty((len(bounds) - 1, _MODELS), np.float32)
    for row in range(len(out)):
        _logit(bounds, columns, state, row, out)
    return out


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _step(
    state: np.ndarray, column: int, gradient: np.ndarray, value: np.float32, decay: np.float32, rate: np.float32
) -> None:
    for model in range(_MODELS):
        slope = gradient[model] * value
        state[column, 1, model] += slope * slope
        root = np.sqrt(state[column, 1, model])
        state[column, 0, model] = (state[column, 0, model] * root - rate * slope) / (root + rate * decay)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _epoch(
    bounds: np.ndarray,
    columns: np.ndarray,
    bags: np.ndarray,
    known: np.ndarray,
    coverage: np.ndarray,
    prior: np.ndarray,
    weight: np.ndarray,
    fold: np.ndarray,
    order: np.ndarray,
    state: np.ndarray,
    priors: np.ndarray,
    decay: np.ndarray,
    pace: float,
) -> None:
    p = np.empty((len(bounds), _MODELS), np.float32)
    slope, gradient = np.empty(_MODELS, np.float32), np.empty(_MODELS, np.float32)
    one, zero, rate = np.float32(1), np.float32(0), np.float32(_RATE * pace)
    for bag in order:
        for row in range(bags[bag], bags[bag + 1]):
            _logit(bounds, columns, state, row, p)
        for model in range(_MODELS):
            logit = 0.0
            for column in range(len(priors)):
                logit += prior[bag, column] * priors[column, 0, model]
            unstated = 1 / (1 + np.exp(-logit))
            false = 1 - unstated
            for row in range(bags[bag], bags[bag + 1]):
                p[row, model] = one / (one + np.exp(-max(p[row, model], np.float32(-30))))
                false *= 1 - p[row, model]
            chance = coverage[bag] * (1 - false)
            error = -1 / (chance + 1e-9) if known[bag] else 1 / (1 - chance + 1e-9)
            slope[model] = coverage[bag] * false * error * weight[bag] * (model != fold[bag])
            gradient[model] = slope[model] * unstated
        for column in range(len(priors)):
            _step(priors, column, gradient, prior[bag, column], zero, np.float32(_PRIOR_RATE * pace))
        for row in range(bags[bag], bags[bag + 1]):
            for model in range(_MODELS):
                gradient[model] = slope[model] * p[row, model]
            _step(state, 0, gradient, one, zero, rate)
            for column in columns[bounds[row] : bounds[row + 1]]:
                if column:
                    _step(state, column, gradient, one, decay[column], rate)
