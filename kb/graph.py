"""The KB as a graph: which relations are symmetric, inverse or one-valued, and splits that leak nothing."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase

_MIRRORED = 0.3  # share of each relation's facts; an incomplete KB lacks many mirrors
_MIN_MIRRORS = 3
_ONE_VALUED = 0.9
_MAX_EDGES = 200_000


class Structure(NamedTuple):
    inverse: list[int]  # for each relation: itself if symmetric, its inverse, or -1
    one_valued: list[bool]


def _edges(facts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return (
        facts["head"].to_numpy(np.int64),
        facts["tail"].to_numpy(np.int64),
        facts["relation"].cat.codes.to_numpy(np.int64),
    )


def learn_structure(kb: KnowledgeBase) -> Structure:
    import networkx as nx  # slow to import, and of no use to a worker

    head, tail, relation = _edges(kb.facts)
    size, count = len(kb.entities), len(kb.relations)
    # Only pairs joined both ways tell of mirrors, so only they, or an even sample of them, enter the graph.
    pair = np.minimum(head, tail) * size + np.maximum(head, tail)
    both_ways = pd.Series(pair).isin(pair[head < tail]) & pd.Series(pair).isin(pair[head > tail])
    step = int(both_ways.sum()) // _MAX_EDGES + 1
    chosen = both_ways.to_numpy() & (pd.util.hash_array(pair) % np.uint64(step) == 0)
    graph = nx.MultiDiGraph()
    graph.add_edges_from((h, t, r, {}) for h, t, r in np.column_stack([head, tail, relation])[chosen].tolist())
    mirrors = Counter((r, back) for h, t, r in graph.edges(keys=True) for back in graph[t][h])

    sizes = np.bincount(relation, minlength=count)
    alike = nx.Graph()
    for (a, b), seen in sorted(mirrors.items()):
        share = seen * step / max(sizes[a], sizes[b])
        # A relation that is a small part of another, as a capital is of a region, is not its inverse.
        if seen >= _MIN_MIRRORS and share >= (_MIRRORED if a == b else 2 * _MIRRORED):
            alike.add_edge(a, b, weight=share)
    inverse = [-1] * count
    for a, b, _ in sorted(alike.edges(data="weight"), key=lambda edge: -edge[2]):
        if inverse[a] < 0 and inverse[b] < 0:
            inverse[a], inverse[b] = b, a
    heads = np.bincount(pd.unique(head * count + relation) % count, minlength=count)
    return Structure(inverse, (heads >= _ONE_VALUED * sizes).tolist())


def triples(kb: KnowledgeBase, inverse: list[int] | None = None) -> pd.DataFrame:
    """The facts as integer `head`, `relation` and `tail`, with the mirrors and inverses that follow from them."""
    head, tail, relation = _edges(kb.facts)
    facts = pd.DataFrame({"head": head, "relation": relation, "tail": tail})
    return facts if inverse is None else with_mirrors(facts, inverse)


def with_mirrors(facts: pd.DataFrame, inverse: list[int]) -> pd.DataFrame:
    mirrors = facts.assign(head=facts["tail"], tail=facts["head"], relation=np.array(inverse)[facts["relation"]])
    mirrors = mirrors[mirrors["relation"] >= 0]
    if mirrors.empty:
        return facts
    return pd.concat([facts, mirrors], ignore_index=True).drop_duplicates(["head", "relation", "tail"])


def is_hidden(head: np.ndarray, tail: np.ndarray, share: float) -> np.ndarray:
    """Draw by unordered pair, so that no mirror, inverse or overlapping fact gives a hidden one away."""
    low, high = (pd.util.hash_array(side) for side in (np.minimum(head, tail), np.maximum(head, tail)))
    return pd.util.hash_array(low * np.uint64(3) + high) < share * 2.0**64


def hide(kb: KnowledgeBase, share: float) -> KnowledgeBase:
    """The KB with a share of its facts moved to `hidden`."""
    hidden = is_hidden(*_edges(kb.facts)[:2], share)
    return replace(kb, facts=kb.facts[~hidden], hidden=triples(replace(kb, facts=kb.facts[hidden])))
