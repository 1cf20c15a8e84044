import numpy as np
import pandas as pd
import pytest

from pipeline.features.known_facts import with_known_facts
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.document_pairs import find_document_pairs
from pipeline.label.matching import FactIndex

NAMES = "Harbex Systems", "Corvane Steel", "Quill Foods", "Tarn Mills"
TEXTS = ["Harbex Systems met Corvane Steel and Quill Foods.", "Quill Foods met Tarn Mills."]


@pytest.fixture(scope="module")
def added(shard_of):
    """For some facts: each pair's added features, and whether it stands beside a given fact."""
    shard = shard_of(TEXTS, [(name, name, "ORG", "") for name in NAMES])[0]
    pairs = find_document_pairs(shard, np.ones((len(shard.types),) * 2, bool))
    nothing = FeatureMatrix.from_hashes(np.zeros(len(pairs) + 1, int), np.zeros(0, np.uint32))

    def added(facts):
        index = FactIndex.of(pd.DataFrame(facts, columns=["head", "relation", "tail"]), 2)
        features, beside = with_known_facts(nothing, pairs, index)
        own = [sorted(features.hashes[features[[row]].counts.indices]) for row in range(len(pairs))]
        return dict(zip(map(tuple, pairs.entities.T.tolist()), zip(own, beside, strict=True), strict=True))

    return added


def test_only_pairs_beside_another_pair_s_fact_get_features(added):
    found = added([(0, 0, 1)])
    assert {pair for pair, (_, beside) in found.items() if beside} == {(0, 2), (2, 0), (1, 2), (2, 1)}
    assert all(bool(features) == beside for features, beside in found.values())
    assert found[0, 2] != found[1, 2]  # the one is a head elsewhere, and the other a tail


@pytest.mark.parametrize("seed", range(10))
def test_a_pair_s_own_facts_never_show_in_its_features(added, seed):
    every = [(head, relation, tail) for head in range(4) for relation in (0, 1) for tail in range(4) if head != tail]
    facts = [every[row] for row in np.random.default_rng(seed).choice(len(every), 7, replace=False)]
    for (head, tail), with_own in added(facts).items():
        assert added([fact for fact in facts if {fact[0], fact[2]} != {head, tail}])[head, tail] == with_own
