"""Logistic regression on sentences, learned from whether the KB has their bags' facts (after Ritter et al. 2013).

Sentence i states the fact with probability p_i = σ(w · x_i). A fact may also be true with no sentence stating it,
with probability b = σ(β · prior). The KB has a true fact only with probability c, its coverage. So

    P(the KB has the bag's fact) = c · (1 − (1 − b) · Π (1 − p_i))

and a pair that the KB lacks counts as false only as far as the KB would be expected to know it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba import njit

from pipeline.features.matrix import Rows

FOLDS = 3
_MODELS = FOLDS + 1  # one without each fold, and one of all the data: they share every memory access
_L2 = 5.0
_L2_OF_FEW = 100  # positive bags; with fewer, the penalty shrinks, or nothing at all would be learned
_EPOCHS, _MIN_STEPS = 6, 40_000
_RATE, _PRIOR_RATE = 0.1, 0.15
_START, _PRIOR_START = -3.0, -4.0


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


def fit_bags(rows: Rows, bags: Bags, size: int) -> Fit:
    """By AdaGrad over shuffled bags. Each occurrence of a feature pays its share of the L2 penalty."""
    strength = _L2 * min(1, np.sqrt(bags.known.sum() / _L2_OF_FEW))
    decay = (strength / np.maximum(np.bincount(rows.values, minlength=size), 1)).astype(np.float32)
    state = np.zeros((size, 2, _MODELS), np.float32)  # weights, and sums of squared gradients
    priors = np.zeros((bags.prior.shape[1], 2, _MODELS), np.float32)
    state[:, 1] = priors[:, 1] = 0.1
    state[0, 0], priors[0, 0] = _START, _PRIOR_START
    random, count = np.random.default_rng(0), len(bags.known)
    epochs = max(_EPOCHS, min(_MIN_STEPS // count, 50))
    for epoch in range(epochs):
        _epoch(
            *rows, *bags, random.permutation(count), state, priors, decay, np.float32(min(1, 2 - 2 * epoch / epochs))
        )
    logits = _logits(*rows, state)[np.arange(len(rows.bounds) - 1), np.repeat(bags.fold, np.diff(bags.bounds))]
    unstated = 1 / (1 + np.exp(-np.einsum("bk,kb->b", bags.prior, priors[:, 0, bags.fold])))
    return Fit(state[:, 0, FOLDS].copy(), np.maximum.reduceat(logits, bags.bounds[:-1]), unstated)


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _logit(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray, row: int, out: np.ndarray) -> None:
    for model in range(_MODELS):
        out[row, model] = state[0, 0, model]
    for position in range(bounds[row], bounds[row + 1]):
        if columns[position]:
            for model in range(_MODELS):
                out[row, model] += state[columns[position], 0, model]


@njit(cache=True, nogil=True, fastmath=True)
def _logits(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray) -> np.ndarray:
    out = np.empty((len(bounds) - 1, _MODELS), np.float32)
    for row in range(len(out)):
        _logit(bounds, columns, state, row, out)
    return out


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _step(state: np.ndarray, column: int, gradient: np.ndarray, scale: float, decay: float, rate: float) -> None:
    for model in range(_MODELS):
        slope = gradient[model] * scale
        state[column, 1, model] += slope * slope
        size = rate / np.sqrt(state[column, 1, model])
        state[column, 0, model] = (state[column, 0, model] - size * slope) / (np.float32(1) + size * decay)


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
                p[row, model] = one / (one + np.exp(-p[row, model]))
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
            for position in range(bounds[row], bounds[row + 1]):
                if columns[position]:
                    _step(state, columns[position], gradient, one, decay[columns[position]], rate)
