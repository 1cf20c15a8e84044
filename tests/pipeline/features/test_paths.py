from itertools import product

import networkx as nx
import numpy as np
import pytest

from pipeline.features.paths import MAX_DEPTH, collapse, find_path
from pipeline.features.syntax import APPOSITION, CONJUNCT, SUBJECT


@pytest.mark.parametrize("seed", range(10))
def test_the_path_is_the_shortest_in_a_random_forest(seed):
    random, size = np.random.default_rng(seed), 14
    order, head, depth = random.permutation(size), np.arange(size, dtype=np.int32), np.zeros(size, int)
    for place in range(2, size):
        head[order[place]] = governor = order[random.integers(place)]
        depth[order[place]] = depth[governor] + 1
    graph, nodes = nx.Graph(list(enumerate(head.tolist()))), np.empty(2 * MAX_DEPTH, np.int32)
    for source, target in product(range(size), repeat=2):
        count, top = find_path(head, source, target, nodes)
        wanted = nx.shortest_path(graph, source, target) if nx.has_path(graph, source, target) else []
        assert nodes[:count].tolist() == wanted
        assert not wanted or top == depth[wanted].argmin()


def test_a_tree_that_is_too_deep_has_no_path():
    head = np.maximum(np.arange(3 * MAX_DEPTH, dtype=np.int32) - 1, 0)
    nodes = np.empty(2 * MAX_DEPTH, np.int32)
    assert find_path(head, 0, len(head) - 1, nodes)[0] == find_path(head, len(head) - 1, 0, nodes)[0] == 0


@pytest.mark.parametrize(
    ("words", "head", "flags", "wanted"),
    [
        ("Ann left Oslo", [1, 1, 1], {}, "Ann left Oslo"),
        ("Ann visited Oslo and Lyon", [1, 1, 1, 2, 2], {4: CONJUNCT}, "Ann visited Lyon"),
        ("Ann visited Oslo Leeds Lyon", [1, 1, 1, 2, 3], {3: CONJUNCT, 4: CONJUNCT}, "Ann visited Lyon"),
        ("Ann met friend Bo", [1, 1, 1, 2], {3: APPOSITION}, "Ann met friend Bo"),
        ("Ann and Bo", [0, 0, 0], {2: CONJUNCT}, "Ann Bo"),
        (
            "Ann born in Oslo and raised in Lyon France",
            [1, 1, 1, 2, 1, 1, 5, 6, 7],
            {5: CONJUNCT, 8: APPOSITION},
            "Ann raised in France",
        ),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_conjuncts_and_names_in_apposition_take_their_governors_place(words, head, flags, wanted, step):
    words = words.split()
    flags = np.array([({0: SUBJECT} | flags).get(token, 0) for token in range(len(words))], np.int16)
    mention = np.array([token if word.istitle() else -1 for token, word in enumerate(words)], np.int32)
    nodes, edges = np.empty((2, 2 * MAX_DEPTH), np.int32)
    count, top = find_path(np.array(head, np.int32), *(0, len(words) - 1)[::step], nodes)
    count, top = collapse(flags, mention, nodes, count, top, edges)
    assert [words[node] for node in nodes[:count]] == wanted.split()[::step]
    assert words[nodes[top]] == wanted.split()[count > 2]
