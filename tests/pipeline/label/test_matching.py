from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.errors import IrmieError
from kb.readers.relations import read_relations
from pipeline.job.settings import assignments
from pipeline.label.fuller_dates import given_tails
from pipeline.label.matching import FactIndex, label, pair_keys
from pipeline.label.signatures import describe, infer_signatures
from pipeline.link.lexicon import NAME, NER_TYPES, ORG, PERSON, PLACE, THING

TYPES = ("PERSON", "ORG", "PLACE")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sets(st.tuples(st.integers(0, 4), st.integers(0, 2), st.integers(0, 4)), min_size=1),
    st.lists(st.booleans(), min_size=4, max_size=4),
)
def test_pos_neg_and_raw_are_as_the_paper_defines_them(facts, allowed):
    rows = list(product(range(-1, 5), range(-1, 5), (0, 1), (0, 1)))
    candidates = pd.DataFrame(rows, columns=["head", "tail", "head_type", "tail_type"])
    candidates["pair"] = pair_keys(candidates["head"], candidates["tail"])
    index = FactIndex.of(pd.DataFrame(sorted(facts), columns=["head", "relation", "tail"]), 3)
    signature = np.reshape(allowed, (2, 2))
    for relation in range(3):
        wanted = []
        for head, tail, head_type, tail_type in rows:
            typed, known = signature[head_type, tail_type], (head, relation, tail) in facts
            covered = any(fact[:2] == (head, relation) for fact in facts)
            wanted.append([typed and known, typed and covered and not known, typed and not known])
        assert np.column_stack(label(candidates, index, relation, signature)).tolist() == wanted


def test_a_saved_index_keeps_its_relations_apart(tmp_path):
    FactIndex.of(pd.DataFrame({"head": [1, 2], "relation": [0, 2], "tail": [2, 1]}), 3).save(tmp_path / "facts.npz")
    index, keys = FactIndex.load(tmp_path / "facts.npz"), pair_keys([1, 2], [2, 1])
    assert [index.holds(r, keys).tolist() for r in range(3)] == [[True, False], [False, False], [False, True]]


def signatures(overrides):
    rows = [(0, 0, 1)] * 120 + [(0, 1, 1)] * 80 + [(0, 2, 2)] + [(1, 0, 2)]
    matches = pd.DataFrame(rows, columns=["relation", "head_type", "tail_type"])
    return [
        describe(found, TYPES)
        for found in infer_signatures(
            matches, ["owns", "born", "sued"], TYPES, read_relations(""), assignments(overrides)
        )
    ]


def test_a_signature_has_the_usual_types_and_not_the_stray_ones():
    assert signatures("") == ["PERSON:ORG, ORG:ORG", "PERSON:PLACE", ""]


def test_an_override_replaces_the_signature_of_its_relation_alone():
    assert signatures("owns=org:place, owns=PLACE:PLACE") == ["ORG:PLACE, PLACE:PLACE", "PERSON:PLACE", ""]


@pytest.mark.parametrize(("override", "help"), [("own=ORG:ORG", "owns, born"), ("owns=ORG", "PERSON, ORG, PLACE")])
def test_a_bad_override_lists_the_choices(override, help):
    with pytest.raises(IrmieError, match=help):
        signatures(override)


@pytest.mark.parametrize(
    ("heads", "expected"),
    [
        ([ORG] * 4, "ORG:PERSON"),
        ([ORG] * 4 + [THING], "ORG:PERSON, THING:PERSON, NAME:PERSON"),
        ([PLACE] * 4 + [NAME], "PLACE:PERSON"),
        ([ORG] * 400 + [THING], "ORG:PERSON"),
    ],
)
def test_few_matches_stand_for_all_the_types_that_ner_confuses(heads, expected):
    matches = pd.DataFrame({"relation": 0, "head_type": heads, "tail_type": PERSON})
    (found,) = infer_signatures(matches, ["made_by"], tuple(NER_TYPES), read_relations(""), [], widen=True)
    assert describe(found, NER_TYPES) == expected


def test_a_date_stands_for_the_most_precise_given_one_of_its_head_and_relation():
    day, month, year = 10, 11, 12
    given = [(1, 0, year), (2, 0, year), (2, 0, month), (3, 0, year), (3, 0, day), (4, 1, year)]
    facts = FactIndex.of(pd.DataFrame(given, columns=["head", "relation", "tail"]), 2)
    rows = pd.DataFrame({"head": [1, 2, 3, 4, 5], "relation": 0, "tail": day, "month": month, "year": year})
    assert given_tails(rows, facts).tolist() == [year, month, day, day, day]
