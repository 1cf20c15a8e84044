"""Look-ups and ranges over whole arrays, in place of Python loops."""

import numpy as np


def find(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The first position of each key in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    positions = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[positions] == keys, positions, -1)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The ranges `[start, start + size)`, one after another: starts 5, 1 and sizes 2, 3 give 5, 6, 1, 2, 3."""
    return np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
