"""The dependency path between two mentions."""

import numpy as np

from pipeline.compiled import compiled, subroutine
from pipeline.features.syntax import APPOSITION, CLAUSE, CONJUNCT, SUBJECT

MAX_DEPTH = 64  # steps up from each end, so a path has at most twice as many nodes
MAX_PATH = 12  # nodes; a longer path gives no features


@compiled()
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


@compiled()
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
        # The node's dependant on the path lies towards the nearer end. The top node has one on each side.
        child = place - 1 if place <= top else place + 1
        if place == top and not _stands_in(flags, mention, edges[child], nodes[child], nodes[place]):
            child = place + 1
        other = 2 * place - child
        is_subject_of_governor = place == top and flags[edges[other]] & SUBJECT and flags[nodes[child]] & CLAUSE
        if is_subject_of_governor or not _stands_in(flags, mention, edges[child], nodes[child], nodes[place]):
            place += 1
            continue
        edges[child] = edges[place]
        for later in range(place, count - 1):
            nodes[later], edges[later] = nodes[later + 1], edges[later + 1]
        if place < top or (place == top and child < place):
            top -= 1
        count, place = count - 1, max(place - 1, 1)
    return count, top


@subroutine()
def _stands_in(flags: np.ndarray, mention: np.ndarray, edge: int, child: int, governor: int) -> bool:
    both_in_mentions = mention[child] >= 0 and mention[governor] >= 0
    renames = flags[edge] & APPOSITION > 0 or mention[child] == mention[governor]
    return flags[edge] & CONJUNCT > 0 or (both_in_mentions and renames)
