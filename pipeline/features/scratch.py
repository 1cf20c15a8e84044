"""The space in which one candidate's features are spelled out.

A feature is a template and a run of symbols. Feature sets only write runs. `featuriser` hashes them, and turns the
same runs back into words when a reason is asked for.
"""

from typing import NamedTuple

import numpy as np

from pipeline.compiled import subroutine
from pipeline.features.paths import MAX_DEPTH, MAX_PATH
from pipeline.features.symbols import BLANK

# Compiled code checks no bounds, so these must hold for any text. A feature set that writes more must raise them.
_CELLS = 8192  # for all templates that have a bounded number of features. Together they take under 4,000
_CELLS_A_TOKEN = 6  # for the one that has not: a feature for each word between the two mentions


class Scratch(NamedTuple):
    out: np.ndarray  # the next free cell, then each feature as (template, length, symbols...)
    nodes: np.ndarray  # the tokens of a dependency path
    edges: np.ndarray  # see `paths.collapse`
    run: np.ndarray  # a path or a stretch of the sentence, as symbols

    @classmethod
    def for_sentences(cls, longest: int) -> Scratch:
        """Room for any candidate in a sentence of up to this many tokens."""
        nodes, edges = np.empty((2, 2 * MAX_DEPTH), np.int32)
        run = np.empty(max(3 * MAX_PATH, longest + 4), np.int64)
        return cls(np.empty(_CELLS + _CELLS_A_TOKEN * longest, np.int64), nodes, edges, run)


@subroutine()
def begin(out: np.ndarray, template: int) -> int:
    """Start a feature. Returns the cell of its length, which `add` needs."""
    at = out[0]
    out[at], out[at + 1], out[0] = template, 0, at + 2
    return at + 1


@subroutine()
def add(out: np.ndarray, feature: int, symbol: int) -> None:
    out[out[0]] = symbol
    out[0] += 1
    out[feature] += 1


@subroutine()
def emit(out: np.ndarray, template: int, a: int, b: int = BLANK, c: int = BLANK, d: int = BLANK) -> None:
    """Write a feature of up to four symbols."""
    at = out[0]
    out[at], out[at + 1], out[0] = template, 4, at + 6
    out[at + 2], out[at + 3], out[at + 4], out[at + 5] = a, b, c, d


@subroutine()
def emit_run(out: np.ndarray, template: int, run: np.ndarray, start: int, end: int, last: int = BLANK) -> None:
    """Write the feature `run[start:end]`, and one more symbol."""
    feature = begin(out, template)
    for position in range(start, end):
        add(out, feature, run[position])
    add(out, feature, last)


@subroutine()
def next_feature(out: np.ndarray, at: int) -> int:
    """The cell where the feature after the one at `at` starts. The first starts at 1, and the last ends at out[0]."""
    return at + 2 + out[at + 1]
