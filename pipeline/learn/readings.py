"""Make the scores within a sentence agree with one another."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numba import njit
from scipy.special import expit, logit

from pipeline.label.candidates import Shard

_LIST_SHARE = 0.85
_RIVAL_HEAD, _RIVAL_RELATION = 0.6, 0.15  # share of a rival's lead, in log odds, that a reading loses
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
    # In "born in Oslo, the son of Ann", Oslo is best explained as his birthplace: less so as hers, or as anything else.
    odds, rival = (logit(np.clip(part, 1 - _SURE, _SURE)) for part in (scores, _best(scores, tail)))
    odds -= _RIVAL_HEAD * (rival - odds) + _RIVAL_RELATION * np.maximum(
        np.maximum(rival, 0).max(axis=1, keepdims=True) - np.maximum(rival, 0), 0
    )
    return (expit(odds) * (scores > 0)).astype(np.float32)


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
