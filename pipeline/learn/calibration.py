"""Turn a relation's logits into the probability that a sentence states the fact, from the KB alone.

Among pairs whose head the KB covers, the share that it knows rises with the held-out logit and levels off. The
best-scored pairs are almost all true, so that level is the KB's coverage (Elkan and Noto 2008). Dividing by it
turns "the KB has it" into "it is true".
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

_TOP_SHARE, _MIN_TOP = 0.3, 15
_COVERAGE_RANGE = 0.3, 0.68
_ALLOWANCE = 1.22  # the KB knows the plainly stated facts, which score best, more often than the rest
_SIGNIFICANT = 2.33  # standard deviations: one chance in a hundred
_LEAST_CHECKED, _LEAST, _MOST = 0.1, 0.35, 0.5
_REACHED = 0.5  # of the facts that a corpus states: the rest cross sentences, or have a name that was missed


class Calibration(NamedTuple):
    slope: float
    offset: float

    def __call__(self, logits: np.ndarray) -> np.ndarray:
        return expit(self.slope * logits + self.offset)


def has_signal(logits: np.ndarray, known: np.ndarray) -> bool:
    """Whether held-out facts score above other pairs by more than chance, in a rank-sum test."""
    facts, others = int(known.sum()), int((~known).sum())
    lead = pd.Series(logits).rank()[known].sum() - facts * (len(known) + 1) / 2
    return bool(lead > _SIGNIFICANT * np.sqrt(facts * others * (len(known) + 1) / 12))


def estimate_coverage(logits: np.ndarray, known: np.ndarray, unstated: np.ndarray) -> float:
    """The known share of the best-scored pairs, less those that would be known with no sentence at all."""
    plain = unstated < 0.2
    top = np.argsort(-logits[plain], kind="stable")[: max(_MIN_TOP, int(_TOP_SHARE * known[plain].sum()))]
    share = (known[plain][top].sum() + 1) / (len(top) + 2)
    return float(np.clip(share / _ALLOWANCE, *_COVERAGE_RANGE))


def calibrate(
    logits: np.ndarray,
    known: np.ndarray,
    unstated: np.ndarray | float,
    coverage: np.ndarray | float,
    start: tuple[float, float] = (1, 0),
    firmness: tuple[float, float] = (6, 0.1),
) -> Calibration:
    """The likeliest sigmoid for the model of `bag_regression`, under a Gaussian prior around `start`."""

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        p = Calibration(*x)(logits)
        false = (1 - unstated) * (1 - p)
        chance = np.clip(coverage * (1 - false), 1e-9, 1 - 1e-9)
        slope = np.where(known, -1 / chance, 1 / (1 - chance)) * coverage * false * p
        pull = np.array(firmness) * (x - start)
        value = -np.log(np.where(known, chance, 1 - chance)).sum() + pull @ (x - start) / 2
        return value, np.array([slope @ logits, slope.sum()]) + pull

    best = minimize(loss, start, jac=True, bounds=[(0.3, 5), (None, None)], tol=1e-6)
    return Calibration(*best.x)


def choose_threshold(probabilities: np.ndarray, checked: bool = False) -> float:
    """The score from which accepting gives the best expected F1. It stays fairly high until a review has `checked`
    the scores, since a calibration from the KB alone may be too hopeful."""
    ordered = np.sort(probabilities)[::-1]
    f1 = 2 * ordered.cumsum() / (np.arange(1, len(ordered) + 1) + ordered.sum() / (_REACHED if checked else 1))
    return round(float(np.clip(ordered[f1.argmax()], _LEAST_CHECKED if checked else _LEAST, _MOST)), 2)
