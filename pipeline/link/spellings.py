"""Find known spellings in the tokens. Every matcher of names is this, and then its own rules of trust."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled import compiled

_FILTER_SHIFT = 41  # the filter has a cell for each value of a key's top 23 bits


class Matches(NamedTuple):
    """Runs of tokens [first, end), ordered by `first` and then by `end`."""

    first: np.ndarray
    end: np.ndarray
    row: np.ndarray  # the first place of the run's key in the index

    def take(self, rows: np.ndarray) -> Matches:
        return Matches(*(column[rows] for column in self))


class SpellingIndex:
    def __init__(self, sorted_keys: np.ndarray) -> None:
        self._keys = sorted_keys
        self._filter = np.zeros(2 ** (64 - _FILTER_SHIFT), np.bool_)  # rules out most keys without a search
        self._filter[sorted_keys >> np.uint64(_FILTER_SHIFT)] = True

    def match(self, key: np.ndarray, power: np.ndarray, sentence: np.ndarray, max_tokens: int) -> Matches:
        """Every run within a sentence that spells a key and has letters at both ends. The arrays are by token."""
        found = _match(key, power, sentence, max_tokens, self._keys, self._filter)
        return Matches(*np.ascontiguousarray(found.reshape(-1, 3).T))


def longest_from_left(first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Of ordered matches, the rows that a reader takes: the last at each token that no earlier choice covers."""
    longest = np.flatnonzero(np.diff(first, append=-1))
    return longest[_uncovered(first[longest], end[longest])]


def count_in(marked: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The number of marked tokens in each run."""
    before = np.append(0, np.cumsum(marked))
    return before[end] - before[first]


@compiled()
def _match(
    key: np.ndarray, power: np.ndarray, sentence: np.ndarray, max_tokens: int, keys: np.ndarray, present: np.ndarray
) -> np.ndarray:
    found = [0][:0]  # an empty list whose type numba can tell
    for first in range(len(key)):
        run_key = np.uint64(0)
        for last in range(first, min(first + max_tokens, len(key))):
            if key[first] == 0 or sentence[last] != sentence[first]:
                break
            run_key = run_key * power[last] + key[last]
            if key[last] == 0 or not present[run_key >> np.uint64(_FILTER_SHIFT)]:
                continue
            row = np.searchsorted(keys, run_key)
            if row < len(keys) and keys[row] == run_key:
                found.extend([first, last + 1, row])
    return np.array(found, np.int32)


@compiled()
def _uncovered(first: np.ndarray, end: np.ndarray) -> np.ndarray:
    taken, covered = np.zeros(len(first), np.bool_), 0
    for match in range(len(first)):
        if first[match] >= covered:
            taken[match], covered = True, end[match]
    return taken
