"""How words become the integers that features are made of."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numba.extending import register_jitable
from xxhash import xxh3_64_intdigest

STEM_LETTERS = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@lru_cache(maxsize=2**16)  # each shard asks for all its words
def stem(word: str, strip_ending: bool = False) -> str:
    """The first five letters, in which a verb and its noun mostly agree: "employs" and "employer".

    `strip_ending` joins short words too, such as "hires" and "hiring". That helps where sentences are few.
    """
    if strip_ending:
        is_plural = len(word) > 3 and word.endswith("s") and not word.endswith("ss")
        word = word[:-1] if is_plural else word
        stripped = (word[: -len(ending)] for ending in ("ing", "ed", "er", "e") if word.endswith(ending))
        word = next((rest for rest in stripped if len(rest) > 2), word)
    return word[:STEM_LETTERS]


def hash_texts(texts: Iterable[str]) -> np.ndarray:
    return np.array([xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)


@register_jitable
def mix(state: Any, value: Any) -> Any:
    """Add a value to a hash. Both are uint64: arrays, or scalars in a compiled loop."""
    return (state ^ (state >> np.uint64(29)) ^ (value + np.uint64(1))) * _MULTIPLIER


def hash_columns(*columns: np.ndarray | int) -> np.ndarray:
    """A hash of each row."""
    state = np.zeros(1, np.uint64)
    for column in columns:
        state = mix(state, np.asarray(column).astype(np.uint64))
    return state
