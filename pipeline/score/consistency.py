"""Make the scores within a sentence agree with one another. They have a row a candidate and a column a relation."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from pipeline.compiled import compiled
from pipeline.data.candidates import Candidates
from pipeline.label.lists import find_lists

_NEGLIGIBLE = 0.02
_SURE = 1 - 1e-6


def share_within_lists(candidates: Candidates, scores: np.ndarray, possible: np.ndarray, share: float) -> np.ndarray:
    """What is said of one name in a list is said of the others, for the relations that are `possible` for them."""
    head, tail = find_lists(candidates.shard)[candidates.pairs].T
    shared = share * _best(scores, head << 32 | tail) * (head != tail)[:, None]
    return np.maximum(scores, shared * possible)


def share_between_mentions(candidates: Candidates, scores: np.ndarray) -> np.ndarray:
    """What a sentence says of "he", it says of "his"."""
    head, tail = _entities_in_sentence(candidates)
    return _best(scores, head << 32 | tail) * (scores > 0)


def weigh_rivals(
    candidates: Candidates,
    scores: np.ndarray,
    other_head: float,
    other_relation: float,
    other_both: float,
    clear: float,
) -> np.ndarray:
    """In "he sang in Oslo, a pupil of Ann", Oslo is best explained as his stage: less so as hers, or as anything else.

    A fact loses a share of each rival's lead, in log odds. The rival has the same tail, and another head, another
    relation or both. A pair may have several relations, so another is a rival only beyond the `clear` log odds.
    """
    _, tail = _entities_in_sentence(candidates)
    best = scores.max(axis=1, keepdims=True)
    row, relation = np.nonzero((scores > 0) & (best > _NEGLIGIBLE))  # most relations do not fit a pair's types
    odds = _log_odds(scores[row, relation])
    best_of_pair = np.maximum(_log_odds(best), 0)
    lead_of_head = _log_odds(_best(scores, tail)[row, relation]) - odds
    lead_of_both = (_best(best_of_pair, tail) - best_of_pair)[row, 0]
    lead_of_relation = np.maximum(best_of_pair[row, 0] - np.maximum(odds, clear), 0)
    lost = other_head * lead_of_head + other_both * lead_of_both + other_relation * lead_of_relation
    weighed = scores.copy()
    weighed[row, relation] = expit(odds - lost)
    return weighed


def _entities_in_sentence(candidates: Candidates) -> np.ndarray:
    """Two rows, for heads and tails: a number that the mentions of one entity in one sentence share."""
    shard = candidates.shard
    return pd.factorize(pd.factorize(shard.mentions.entity)[0] << 32 | shard.sentence)[0][candidates.pairs.T]


def _log_odds(scores: np.ndarray) -> np.ndarray:
    return logit(np.clip(scores, 1 - _SURE, _SURE))


def _best(scores: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each row, the column maxima of the rows with its key."""
    groups, distinct = pd.factorize(keys)
    return _maxima(np.ascontiguousarray(scores, np.float32), groups, len(distinct))[groups]


@compiled()
def _maxima(scores: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    maxima = np.zeros((count, scores.shape[1]), np.float32)
    for row, group in enumerate(groups):
        for column in range(scores.shape[1]):
            maxima[group, column] = max(maxima[group, column], scores[row, column])
    return maxima
