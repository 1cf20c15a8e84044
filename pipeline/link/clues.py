"""Clues to the type of a name that the KB lacks: its first and last words, and the words around it.

They are counted on the KB's names and on the names and pronouns in a sample of the corpus, and weighed as in naive
Bayes. So a surname that NER calls a company is still a person where it speaks.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from numba import njit

from pipeline.annotate.tokens import Tokens
from pipeline.link.keys import find, name_keys

KINDS = 3  # PERSON, ORG and PLACE
FIRST_WORD, LAST_WORD, GOVERNOR, GOVERNORS, BEFORE, AFTER = range(6)
_WEIGHTS = np.array([1.0, 1.0, 0.7, 0.5, 0.4, 0.3], np.float32)
_MIX = np.uint64(0xD6E8FEB86659FD93)


def word_clues(keys: np.ndarray, position: int) -> np.ndarray:
    return keys * _MIX + np.uint64(position + 1)


def find_clues(tokens: Tokens, keys: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """One row a span and one column a kind of clue; 0 where there is none."""
    root = roots(tokens.head, first, end)
    dep = name_keys(tokens.dep.values)[0][tokens.dep.codes]
    governor = tokens.head[root]
    possessed = tokens.dep.isin({"poss"})[root]
    columns = [
        keys[first],
        keys[end - 1],
        keys[governor] * _MIX + dep[root],
        (keys[tokens.head[governor]] * _MIX + keys[governor]) * (governor != tokens.head[governor]) * ~possessed,
        keys[first - 1] * (tokens.sentence[first - 1] == tokens.sentence[first]),
        np.append(keys, np.uint64(0))[end],
    ]
    return np.column_stack([word_clues(column, kind) * (column > 0) for kind, column in enumerate(columns)])


def learn(clues: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sorted clues and their log odds for each kind."""
    codes, keys = pd.factorize(clues[clues > 0], sort=True)
    kinds = kinds[clues > 0]
    counts = np.bincount(codes * KINDS + kinds, minlength=KINDS * len(keys)).reshape(-1, KINDS)
    sizes = counts.sum(axis=0) + 1
    counts = counts * np.sqrt(sizes.min() / sizes)
    odds = np.log(counts + 0.4 + 0.005 * counts.sum(axis=1, keepdims=True))
    return keys, (odds - odds.mean(axis=1, keepdims=True)).astype(np.float32)


def weigh(keys: np.ndarray, odds: np.ndarray, clues: np.ndarray) -> np.ndarray:
    """Log odds of each kind, for each row of clues."""
    found = find(keys, clues.ravel()).reshape(clues.shape)
    total = np.zeros((len(clues), KINDS), np.float32)
    for column, weight in zip(found.T, _WEIGHTS, strict=False):
        total[column >= 0] += weight * odds[column[column >= 0]]
    return total


@njit(cache=True)
def roots(head: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The token of each span that governs its last."""
    found = end - 1
    for span in range(len(first)):
        while first[span] <= head[found[span]] < end[span] and head[found[span]] != found[span]:
            found[span] = head[found[span]]
    return found
