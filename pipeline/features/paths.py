"""The dependency path between two mentions, and whether the sentence denies it."""

import numpy as np
from numba import njit

from pipeline.features.symbols import APPOSITION, CLAUSE, COMPLEMENT, CONJUNCT, DOUBT, NEGATED, SUBJECT

MAX_DEPTH = 64


@njit(cache=True)
def find_path(head: np.ndarray, source: int, target: int, nodes: np.ndarray) -> tuple[int, int]:
    """Write the tokens from `source` to `target`. Returns their number (0 without a path) and the highest's place."""
    rising = 0
    while rising < MAX_DEPTH:
        nodes[rising] = source
        rising += 1
        if head[source] == source:
            break
        source = head[source]
    token = target
    for falling in range(MAX_DEPTH):
        for top in range(rising):
            if nodes[top] == token:
                for place in range(top + falling, top, -1):
                    nodes[place] = target
                    target = head[target]
                return top + falling + 1, top
        token = head[token]
    return 0, 0


@njit(cache=True)
def collapse(
    flags: np.ndarray, mention: np.ndarray, nodes: np.ndarray, count: int, top: int, edges: np.ndarray
) -> tuple[int, int]:
    """Let a conjunct, or a name in apposition to a name, take the place of its governor on the path.

    So "sang in Oslo and danced in Lyon, France" joins the subject to France by "danced in" alone. `edges[i]`
    becomes the token whose dependency label node i now has. Returns the new count and top.
    """
    for place in range(count):
        edges[place] = nodes[place]
    place = 1
    while place < count - 1:
        child = place - 1 if place <= top else place + 1
        if place == top and not _stands_in(flags, mention, edges[child], nodes[child], nodes[place]):
            child = place + 1
        other = 2 * place - child
        own_subject = place == top and flags[edges[other]] & SUBJECT and flags[nodes[child]] & CLAUSE
        if own_subject or not _stands_in(flags, mention, edges[child], nodes[child], nodes[place]):
            place += 1
            continue
        edges[child] = edges[place]
        for later in range(place, count - 1):
            nodes[later], edges[later] = nodes[later + 1], edges[later + 1]
        top -= place < top or (place == top and child < place)
        count, place = count - 1, max(place - 1, 1)
    return count, top


@njit(cache=True, inline="always")
def _stands_in(flags: np.ndarray, mention: np.ndarray, edge: int, child: int, governor: int) -> bool:
    if mention[governor] >= 0 and mention[governor] == mention[child]:
        return True
    return flags[edge] & CONJUNCT > 0 or (flags[edge] & APPOSITION > 0 and min(mention[child], mention[governor]) >= 0)


@njit(cache=True)
def denied(
    head: np.ndarray, flags: np.ndarray, mention: np.ndarray, source: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Whether a negation governs the words that join each pair of tokens."""
    verdicts = np.zeros(len(source), np.bool_)
    nodes, edges = np.empty(2 * MAX_DEPTH, np.int32), np.empty(2 * MAX_DEPTH, np.int32)
    for pair in range(len(source)):
        count, top = find_path(head, source[pair], target[pair], nodes)
        if not count:
            continue
        for end in (0, count - 1):  # "neither A nor B" negates the first conjunct alone
            verdicts[pair] |= flags[nodes[end]] & CONJUNCT > 0 and flags[head[nodes[end]]] & NEGATED > 0 < count - 2
        count, top = collapse(flags, mention, nodes, count, top, edges)
        clause = flags[nodes[max(top - 1, 0)]] & SUBJECT or flags[nodes[min(top + 1, count - 1)]] & SUBJECT
        for place in range(count):
            outside = place == top and (top in (0, count - 1) or not clause) and count < 3
            verdicts[pair] |= _denies(flags[nodes[place]]) and not outside
        # "It is not true that ...", "she denied that ...". The parser also hangs a clause on one after a semicolon.
        governor = head[nodes[top]]
        if flags[nodes[top]] & COMPLEMENT and clause and governor < nodes[top]:
            stance = flags[governor]
            for token in range(governor + 1, min(governor + 4, nodes[top])):  # "it is simply false that ..."
                if head[token] == governor:
                    stance |= flags[token] & DOUBT
            verdicts[pair] |= _denies(stance)
    return verdicts


@njit(cache=True, inline="always")
def _denies(flags: int) -> bool:
    """A negation and a doubt cancel out, as in "did not deny"."""
    return (flags & NEGATED > 0) != (flags & DOUBT > 0)
