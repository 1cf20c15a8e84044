import numpy as np
import pandas as pd
import pytest

from pipeline.score.dates import is_vaguer
from pipeline.score.exclusive import share_exclusive


def shared(rows, inverse=-1, one_valued=False, is_value=False):
    facts = pd.DataFrame(rows, columns=["head", "tail", "tail_start", "score"])
    facts = facts.assign(relation=0, sentence_id=1, given=False, is_value=is_value)
    return share_exclusive(facts, [inverse], np.array([one_valued])).tolist()


def test_a_fact_and_its_reverse_share_unless_the_relation_is_symmetric():
    rows = [(1, 2, 0, 0.9), (2, 1, 5, 0.5), (1, 3, 9, 0.6)]
    assert shared(rows) == pytest.approx([9 / 11, 1 / 11, 0.6])
    assert shared(rows, inverse=0) == [0.9, 0.5, 0.6]


def test_a_value_s_mention_has_one_head_and_a_head_may_have_one_value():
    rows = [(1, 7, 0, 0.9), (2, 7, 0, 0.5), (3, 8, 4, 0.5), (3, 9, 8, 0.5)]
    assert shared(rows) == [0.9, 0.5, 0.5, 0.5]
    assert shared(rows, is_value=True) == pytest.approx([9 / 11, 1 / 11, 0.5, 0.5])
    assert shared(rows, is_value=True, one_valued=True) == pytest.approx([9 / 11, 1 / 11, 1 / 3, 1 / 3])


def test_a_vaguer_date_follows_from_a_precise_one_of_its_own_head():
    rows = [(1, "date:1952-03-11"), (1, "date:1952-03"), (1, "date:1952"), (1, "date:1953"), (2, "date:1952")]
    facts = pd.DataFrame(rows, columns=["head", "value"]).assign(relation=0)
    assert is_vaguer(facts, facts[:1]).tolist() == [False, True, True, False, False]
