"""Logistic regression on sentences, learned from whether the KB has their bags' facts."""

from __future__ import annotations

import numpy as np
from numba import njit
from scipy.optimize import minimize

from pipeline.features.matrix import Rows


def fit_bags(
    rows: Rows, bag: np.ndarray, known: np.ndarray, coverage: np.ndarray, size: int
) -> tuple[np.ndarray, float]:
    starts = np.flatnonzero(np.diff(bag, prepend=-1))
    scale = 1 / np.sqrt(8 + 0.02 * np.bincount(rows.values, minlength=size))
    data = *rows, np.append(starts, len(bag)), known[starts], coverage[starts]

    def objective(x: np.ndarray) -> tuple[float, np.ndarray]:
        weights = x[:-1] * scale
        loss, gradient, bias = _loss(*data, weights, 0.1 * x[-1] - 3)
        return loss + 4 * weights @ weights, np.append((gradient + 8 * weights) * scale, 0.1 * bias)

    x = minimize(objective, np.zeros(size + 1), jac=True, method="L-BFGS-B", options={"maxiter": 30, "maxcor": 5}).x
    return x[:-1] * scale, 0.1 * x[-1] - 3


@njit(cache=True, nogil=True, fastmath=True)
def _loss(
    bounds: np.ndarray,
    columns: np.ndarray,
    bags: np.ndarray,
    known: np.ndarray,
    coverage: np.ndarray,
    weights: np.ndarray,
    bias: float,
) -> tuple[float, np.ndarray, float]:
    loss, gradient, bias_gradient, p = 0.0, np.zeros(len(weights)), 0.0, np.empty(len(bounds))
    for bag in range(len(known)):
        silent = 1.0
        for row in range(bags[bag], bags[bag + 1]):
            p[row] = 1 / (1 + np.exp(-bias - weights[columns[bounds[row] : bounds[row + 1]]].sum()))
            silent *= 1 - p[row]
        chance = max(coverage[bag] * (1 - silent), 1e-12)
        loss -= np.log(chance if known[bag] else 1 - chance)
        slope = coverage[bag] * silent * (-1 / chance if known[bag] else 1 / (1 - chance))
        for row in range(bags[bag], bags[bag + 1]):
            bias_gradient += slope * p[row]
            for column in columns[bounds[row] : bounds[row + 1]]:
                gradient[column] += slope * p[row]
    gradient[0] = 0
    return loss, gradient, bias_gradient
