"""Make the scores within a sentence agree with one another."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numba import njit
from scipy.special import expit, logit

from pipeline.label.candidates import Shard

_LIST_SHARE = 0.85
# The share of a rival's lead, in log odds, that a reading of a tail loses. The rival has another head, another
# relation, or both.
_RIVAL_HEAD, _RIVAL_RELATION, _RIVAL_READING = 0.4, 1.0, 0.4
_CLEAR = 1.5  # a pair may have several relations, so another counts as a rival only beyond these log odds
_NEGLIGIBLE = 0.02
_SURE = 1 - 1e-6


def reconcile(shard: Shard, pairs: np.ndarray, scores: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """`scores` and `possible` have a row for each pair and a column for each relation."""
    # What is said of one name in a list is said of the others.
    head, tail = shard.lists[pairs].T
    shared = _LIST_SHARE * _best(scores, head << 32 | tail) * (head != tail)[:, None]
    scores = np.maximum(scores, shared * possible)
    # What is said of "he" is said of "his".
    entity = pd.factorize(pd.factorize(shard.mentions.entity)[0] << 32 | shard.sentence)[0]
    head, tail = entity[pairs].T
    scores = _best(scores, head << 32 | tail) * (scores > 0)
    # In "he sang in Oslo, a pupil of Ann", Oslo is best explained as his stage: less so as hers, or as anything else.
    sure = np.maximum(_log_odds(scores.max(axis=1, keepdims=True)), 0)
    rows = np.flatnonzero(scores.max(axis=1) > _NEGLIGIBLE)
    odds, head_rival = _log_odds(scores[rows]), _log_odds(_best(scores, tail)[rows])
    lost = _RIVAL_HEAD * (head_rival - odds) + _RIVAL_READING * (_best(sure, tail) - sure)[rows]
    lost += _RIVAL_RELATION * (np.maximum(sure[rows] - np.maximum(odds, _CLEAR), 0))
    scores[rows] = expit(odds - lost) * (scores[rows] > 0)
    return scores


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(np.clip(scores, 1 - _SURE, _SURE))


def _best(scores: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, the column maxima of the rows with its key."""
    groups, distinct = pd.factorize(keys)
    return _maxima(np.ascontiguousarray(scores, np.float32), groups, len(distinct))[groups]


@njit(cache=True)
def _maxima(scores: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    maxima = np.zeros((count, scores.shape[1]), np.float32)
    for row, group in enumerate(groups):
        for column in range(scores.shape[1]):
            maxima[group, column] = max(maxima[group, column], scores[row, column])
    return maxima
