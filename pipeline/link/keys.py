"""Integer keys for names that ignore case, accents, spacing and punctuation.

The key is a polynomial hash of the letters, so the key of a run of tokens follows from the tokens' keys
(`key * power + next`) and equals that of the whole name, however it was tokenised.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.letters import letters_of
from pipeline.compiled import compiled

_BASE = np.uint64(0x9E3779B97F4A7C15)


def name_keys(names: Sequence[str] | pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each name's key (0 if it has no letter or digit) and power."""
    text = letters_of(names)
    _, offsets, letters = text.buffers()
    return _hash(np.frombuffer(offsets, np.int64)[: len(text) + 1].copy(), np.frombuffer(letters, np.uint8).copy())


@compiled()
def _hash(offsets: np.ndarray, letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    keys, powers = np.zeros(len(offsets) - 1, np.uint64), np.ones(len(offsets) - 1, np.uint64)
    for name in range(len(keys)):
        for letter in letters[offsets[name] : offsets[name + 1]]:
            keys[name] = (keys[name] + np.uint64(letter)) * _BASE
            powers[name] *= _BASE
    return keys, powers


def span_keys(keys: np.ndarray, powers: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The key of each run of tokens [first, end), from the tokens' keys and powers."""
    return _combine(keys, powers, first.astype(np.int64), end.astype(np.int64))


@compiled()
def _combine(keys: np.ndarray, powers: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    found = np.zeros(len(first), np.uint64)
    for span in range(len(first)):
        for token in range(first[span], end[span]):
            found[span] = found[span] * powers[token] + keys[token]
    return found
