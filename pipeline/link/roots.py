"""The root of a span of tokens in the dependency tree."""

import numpy as np

from pipeline.compiled import compiled


def span_roots(head: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The highest token of each span [first, end) that governs its last."""
    return _climb(head, first.astype(np.int64), end.astype(np.int64))


@compiled()
def _climb(head: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    found = end - 1
    for span in range(len(first)):
        while first[span] <= head[found[span]] < end[span] and head[found[span]] != found[span]:
            found[span] = head[found[span]]
    return found
