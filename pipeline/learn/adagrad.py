"""Fit the model of `bag_regression` by AdaGrad over shuffled bags.

Four models are trained in one pass, since they share every memory access: one without each of three folds, and one
on all the data.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.compiled import compiled, subroutine
from pipeline.features.matrix import unsigned_arrays
from pipeline.learn.intrinsics import LANES, adagrad_step, prefetch, sum_rows

# A feature's state fills one register: its weight in each model, and then the sums of its squared gradients.
_MODELS = LANES // 2
_WEIGHTS, _SQUARES = slice(_MODELS), slice(_MODELS, LANES)
FOLDS = _MODELS - 1
_FIRST_BIAS, _FIRST_PRIOR, _FIRST_SQUARES = -3.0, -4.0, 0.1
_COLUMNS_A_LINE = 16  # of the processor's cache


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
    features: sparse.csr_array,
    bags: LabelledBags,
    keys: np.ndarray,
    penalty: float,
    epochs: int,
    rate: float,
    prior_rate: float,
) -> Fit:
    """The L2 penalty falls on a feature bag by bag. One that recurs within a few bags is held back more than one that
    is spread over many, since it tells of their entities and not of the relation.

    The bags are shuffled by hashing their `keys`. So one more bag leaves the order of the others, and the model, nearly
    as they were, and a rerun has most of its checks already.
    """
    rows, size, count = unsigned_arrays(features), features.shape[1], len(bags.known)
    decay = penalty / np.maximum(_count_bags(*rows, bags.bounds, size), 1)
    state = np.zeros((size + 1, LANES), np.float32)  # the last row is the bias
    priors = np.zeros((bags.prior.shape[1], LANES), np.float32)
    state[:, _SQUARES] = priors[:, _SQUARES] = _FIRST_SQUARES
    state[-1, _WEIGHTS], priors[0, _WEIGHTS] = _FIRST_BIAS, _FIRST_PRIOR
    for epoch in range(epochs):
        pace = min(1.0, 2 - 2 * epoch / epochs)  # falls to 0 over the second half
        rates = np.float32(rate * pace), np.float32(prior_rate * pace)
        keys = pd.util.hash_array(keys)
        _epoch(*rows, *bags, np.argsort(keys), state, priors, decay, *rates)

    best = np.maximum.reduceat(_logits(*rows, state)[:, _WEIGHTS], bags.bounds[:-1])
    unstated = bags.has_prior[:, None] / (1 + np.exp(-bags.prior @ priors[:, _WEIGHTS]))
    unseen, final = (np.arange(count), bags.fold), state[:, FOLDS]
    return Fit(final[:-1].copy(), final[-1], best[unseen], unstated[unseen])


@compiled(nogil=True)
def _count_bags(bounds: np.ndarray, columns: np.ndarray, bags: np.ndarray, size: int) -> np.ndarray:
    counts, latest = np.zeros(size, np.float32), np.full(size, -1, np.int32)
    for bag in range(len(bags) - 1):
        for column in columns[bounds[bags[bag]] : bounds[bags[bag + 1]]]:
            counts[column] += latest[column] != bag
            latest[column] = bag
    return counts


@subroutine(forceinline=True)
def _logit(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray, row: int, out: np.ndarray, place: int) -> None:
    """Write the row's logit in each model to the start of `out[place]`."""
    sum_rows(state, columns[bounds[row] :], bounds[row + 1] - bounds[row], 0, out, place)
    for model in range(_MODELS):
        out[place, model] += state[-1, model]


@compiled(nogil=True)
def _logits(bounds: np.ndarray, columns: np.ndarray, state: np.ndarray) -> np.ndarray:
    out = np.empty((len(bounds) - 1, LANES), np.float32)
    for row in range(len(out)):
        _logit(bounds, columns, state, row, out, row)
    return out


@compiled(nogil=True, error_model="numpy")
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
    p = np.empty((len(bounds), LANES), np.float32)  # one row a sentence of the bag
    slope, gradient = np.empty(_MODELS, np.float32), np.empty(_MODELS, np.float32)
    prior_gradient = np.empty(_MODELS, np.float32)
    one, zero = np.float32(1), np.float32(0)
    for turn, bag in enumerate(order):
        # Bags come in random order. Each line asks early for the memory that the next one will read.
        if turn + 6 < len(order):
            prefetch(bags, order[turn + 6])
            prefetch(bounds, bags[order[turn + 4]])
            for position in range(bounds[bags[order[turn + 2]]], bounds[bags[order[turn + 2]] + 1], _COLUMNS_A_LINE):
                prefetch(columns, position)
        first, size = bags[bag], bags[bag + 1] - bags[bag]
        for sentence in range(size):
            _logit(bounds, columns, state, first + sentence, p, sentence)
        for model in range(_MODELS):
            logit = 0.0
            for column in range(len(priors)):
                logit += prior[bag, column] * priors[column, model]
            unstated = has_prior[bag] / (1 + np.exp(-logit))
            false = 1 - unstated  # the chance that the fact is false: (1 − b) · Π (1 − p)
            for sentence in range(size):
                p[sentence, model] = one / (one + np.exp(-max(p[sentence, model], np.float32(-30))))
                false *= 1 - p[sentence, model]
            chance = coverage[bag] * (1 - false)
            error = (1 - known[bag]) / (1 - chance + 1e-9) - known[bag] / (chance + 1e-9)
            # The loss's gradient is this times b for the logit of b, and this times p for the logit of a p.
            slope[model] = coverage[bag] * false * error * weight[bag] * (model != fold[bag])
            gradient[model] = slope[model] * unstated
        for column in range(len(priors)):
            for model in range(_MODELS):
                prior_gradient[model] = gradient[model] * prior[bag, column]
            adagrad_step(priors, column, prior_gradient, zero, prior_rate)
        for sentence in range(size):
            for model in range(_MODELS):
                gradient[model] = slope[model] * p[sentence, model]
            adagrad_step(state, len(state) - 1, gradient, zero, rate)
            for column in columns[bounds[first + sentence] : bounds[first + sentence + 1]]:
                adagrad_step(state, column, gradient, decay[column], rate)
