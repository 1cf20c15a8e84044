"""Turn a relation's logits into the probability that a sentence states the fact, from the KB alone.

Among pairs whose head the KB covers, the share that it knows rises with the held-out logit and levels off. The
best-scored pairs are almost all true, so that level is the KB's coverage (Elkan and Noto 2008). Dividing by it
turns "the KB has it" into "it is true".
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

_TOP_SHARE, _MIN_TOP = 0.3, 15  # the best-scored pairs are as many as this share of the known ones, and at least these
_UNSTATED = 0.2  # a pair that is this likely to be true with no sentence says little about its sentences


class Calibration(NamedTuple):
    slope: float
    offset: float

    def __call__(self, logits: np.ndarray) -> np.ndarray:
        return expit(self.slope * logits + self.offset)


def log_odds_of(scores: np.ndarray) -> np.ndarray:
    """Finite, even for 0 and 1."""
    return logit(np.clip(scores, 1e-4, 1 - 1e-4))


def shifted(scores: np.ndarray, log_odds: np.ndarray | float) -> np.ndarray:
    return expit(log_odds_of(scores) + log_odds).astype(np.float32)


def known_share(logits: np.ndarray, known: np.ndarray, unstated: np.ndarray) -> float:
    """The share of the best-scored pairs that the KB has."""
    plain = unstated < _UNSTATED
    top = np.argsort(-logits[plain], kind="stable")[: max(_MIN_TOP, int(_TOP_SHARE * known[plain].sum()))]
    return float((known[plain][top].sum() + 1) / (len(top) + 2))


def calibrate(
    logits: np.ndarray,
    known: np.ndarray,
    unstated: np.ndarray | float,
    coverage: np.ndarray | float,
    start: tuple[float, float] = (1, 0),
    firmness: tuple[float, float] = (6, 0.1),
) -> Calibration:
    """The likeliest sigmoid for the model of `bag_regression`, under a Gaussian prior around `start`.

    `start` and `firmness` (the prior's precision) each have a value for the slope and one for the offset.
    """
    from scipy.optimize import minimize  # slow to import, and of no use to a worker that only extracts

    share = known.astype(float)  # may also be a chance

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        p = Calibration(*x)(logits)
        false = (1 - unstated) * (1 - p)
        chance = np.clip(coverage * (1 - false), 1e-9, 1 - 1e-9)
        slope = ((1 - share) / (1 - chance) - share / chance) * coverage * false * p
        pull = np.array(firmness) * (x - start)
        value = -(share * np.log(chance) + (1 - share) * np.log(1 - chance)).sum() + pull @ (x - start) / 2
        return value, np.array([slope @ logits, slope.sum()]) + pull

    best = minimize(loss, start, jac=True, bounds=[(0.3, 5), (None, None)], tol=1e-6)
    return Calibration(*best.x)


def best_threshold(probabilities: np.ndarray, reached: float = 1.0) -> float:
    """The score from which accepting gives the best expected F1, if the candidates hold this share of all facts."""
    ordered = np.sort(probabilities)[::-1]
    f1 = 2 * ordered.cumsum() / (np.arange(1, len(ordered) + 1) + ordered.sum() / reached)
    return float(ordered[f1.argmax()])
