"""Whether a sentence denies what the path between two mentions says."""

import numpy as np

from pipeline.compiled import compiled
from pipeline.features.paths import MAX_DEPTH, collapse, find_path
from pipeline.features.syntax import COMPLEMENT, CONJUNCT, DENYING, NEGATED, SUBJECT


@compiled()
def denied(
    head: np.ndarray, flags: np.ndarray, mention: np.ndarray, source: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Whether a negation governs the words that join each source token to its target."""
    found = np.zeros(len(source), np.bool_)
    nodes, edges = np.empty(2 * MAX_DEPTH, np.int32), np.empty(2 * MAX_DEPTH, np.int32)
    for pair in range(len(source)):
        count, top = find_path(head, source[pair], target[pair], nodes)
        if not count:
            continue
        # In "neither A nor B", only A carries the negation.
        for end in (source[pair], target[pair]):
            in_negated_list = flags[end] & CONJUNCT > 0 and flags[head[end]] & NEGATED > 0
            found[pair] |= in_negated_list and count > 2

        count, top = collapse(flags, mention, nodes, count, top, edges)
        is_clause = (flags[nodes[max(top - 1, 0)]] | flags[nodes[min(top + 1, count - 1)]]) & SUBJECT > 0
        for place in range(count):
            # In "not Acme's Ann", one mention governs the other, and the negation is not about their link.
            is_about_more = place == top and count < 3
            found[pair] |= _denies(flags[nodes[place]]) and not is_about_more
        found[pair] |= is_clause and _is_denied_from_above(head, flags, nodes[top])
    return found


@compiled()
def _is_denied_from_above(head: np.ndarray, flags: np.ndarray, verb: int) -> bool:
    """As in "it is not true that ...", "she denied that ..." and "it is simply false that ..."."""
    governor = head[verb]
    # The parser also hangs a clause on a later one, across a semicolon.
    if not flags[verb] & COMPLEMENT or governor >= verb:
        return False
    stance = flags[governor]
    for token in range(governor + 1, min(governor + 4, verb)):
        if head[token] == governor:
            stance |= flags[token] & DENYING
    return _denies(stance)


@compiled(inline="always")
def _denies(flags: int) -> bool:
    """A negation and a denying word cancel out, as in "did not deny"."""
    return (flags & NEGATED > 0) != (flags & DENYING > 0)
