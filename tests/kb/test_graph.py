import pandas as pd
import pytest

from kb.graph import hide, learn_structure, triples
from kb.readers.build import build_knowledge


def knowledge(facts):
    return build_knowledge(pd.DataFrame(facts, columns=["head", "relation", "tail"]))


def rows(facts):
    return set(facts[["head", "relation", "tail"]].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def kb():
    facts = []
    for i in range(200):
        facts += [(f"a{i}", "spouse", f"b{i}"), (f"a{i}", "knows", f"b{i}"), (f"a{i}", "knows", f"c{i}")]
        facts += [(f"b{i}", "spouse", f"a{i}")] * (i % 4 > 0)
        facts += [(f"p{i // 2}", "child", f"k{i}"), *[(f"k{i}", "parent", f"p{i // 2}")] * (i % 10 > 0)]
        facts += [
            (f"town{i}", "lies_in", f"land{i // 20}"),
            *[(f"land{i // 20}", "capital", f"town{i}")] * (i % 20 == 0),
        ]
    return knowledge(facts)


def test_mirrors_and_inverses_are_found_despite_gaps_and_a_small_part_is_no_inverse(kb):
    inverse = learn_structure(kb).inverse
    found = {kb.relations[a]: kb.relations[b] for a, b in enumerate(inverse) if b >= 0}
    assert found == {"spouse": "spouse", "child": "parent", "parent": "child"}


def test_one_mutual_pair_does_not_make_a_relation_symmetric():
    assert learn_structure(knowledge([("a", "sued", "b"), ("b", "sued", "a")])).inverse == [-1]


def test_one_valued_relations(kb):
    one_valued = dict(zip(kb.relations, learn_structure(kb).one_valued, strict=True))
    assert {name for name in kb.relations if not one_valued[name]} == {"child", "knows"}


def test_each_mirror_is_added_once(kb):
    inverse, given = learn_structure(kb).inverse, rows(triples(kb))
    wanted = given | {(tail, inverse[r], head) for head, r, tail in given if inverse[r] >= 0}
    assert rows(triples(kb, inverse)) == wanted
    assert len(triples(kb, inverse)) == len(wanted) > len(given)


def test_no_kept_fact_joins_the_entities_of_a_hidden_one(kb):
    rest = hide(kb, 0.3)
    kept, gone = rows(triples(rest)), rows(rest.hidden)
    assert kept | gone == rows(triples(kb))
    assert not {frozenset((h, t)) for h, _, t in kept} & {frozenset((h, t)) for h, _, t in gone}
    assert len(gone) / len(kb.facts) == pytest.approx(0.3, abs=0.06)
    assert rows(hide(kb, 0.1).hidden) < gone
    assert hide(kb, 0).hidden.empty
