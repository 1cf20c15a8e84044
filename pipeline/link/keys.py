"""Integer keys for names that ignore case, accents, spacing and punctuation.

The key is a polynomial hash of the letters, so the key of a run of tokens follows from the tokens' keys
(`key * power + next`) and equals that of the whole name, however it was tokenised.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numba import njit

from kb.letters import letters_of

_BASE = np.uint64(0x9E3779B97F4A7C15)


def name_keys(names: Sequence[str] | pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each name's key (0 if it has no letter or digit) and power."""
    text = letters_of(names)
    _, offsets, letters = text.buffers()
    return _hash(np.frombuffer(offsets, np.int64)[: len(text) + 1].copy(), np.frombuffer(letters, np.uint8).copy())


@njit(cache=True)
def _hash(offsets: np.ndarray, letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys, powers = np.zeros(len(offsets) - 1, np.uint64), np.ones(len(offsets) - 1, np.uint64)
    for name in range(len(keys)):
        for letter in letters[offsets[name] : offsets[name + 1]]:
            keys[name] = (keys[name] + np.uint64(letter)) * _BASE
            powers[name] *= _BASE
    return keys, powers


@njit(cache=True)
def span_keys(keys: np.ndarray, powers: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    found = np.zeros(len(first), np.uint64)
    for span in range(len(first)):
        for token in range(first[span], end[span]):
            found[span] = found[span] * powers[token] + keys[token]
    return found


def find(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The first position of each key in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    positions = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[positions] == keys, positions, -1)
