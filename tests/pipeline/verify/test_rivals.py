import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from pipeline.data.documents import Document
from pipeline.label.pairing import find_candidates
from pipeline.verify.answers import Answers
from pipeline.verify.final_check import FinalCheck, Verification
from pipeline.verify.rivals import find_places, rival_chances
from pipeline.verify.statements import Statements

PARTS = {"head": "head_list", "tail": "tail_list", "relation": "relation"}


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3, st.integers(-3, 3)), max_size=12))
def test_rivals_against_brute_force(readings):
    rows = pd.DataFrame(np.reshape(readings, (-1, 4)), 5 - np.arange(len(readings)), [*PARTS.values(), "log_odds"])
    chances = rival_chances(rows, rows["log_odds"].astype(float))
    for number, row in rows.iterrows():
        differs = rows[list(PARTS.values())] != row[list(PARTS.values())]
        own = rows.loc[~differs.any(axis=1), "log_odds"].max()
        for part, column in PARTS.items():
            best = max(rows.loc[differs[column] & (differs.sum(axis=1) == 1), "log_odds"], default=-np.inf)
            expected = expit(best) * (expit(2 * (best - own)) if part == "relation" else 1)
            assert chances.loc[number, part] == pytest.approx(expected)


def test_a_list_has_one_key_and_each_sentence_its_own(shard_of):
    text = "Ann Lee and Bo Ray visited Oslo."
    documents = [Document("a", f"{text} {text}"), Document("b", text)]
    candidates = find_candidates(shard_of(documents)[0])
    places = find_places(candidates, documents)[candidates.shard.mentions.name.isin({"Oslo"})[candidates.tail]]
    assert places.nunique().tolist() == [6, 3, 3, 3, 1]


def checked_log_odds(heads, log_odds, *, head_lists=None, given=False, competes=True):
    """Of facts with one relation and tail, when the verifier has no opinion."""
    rows = pd.DataFrame({"passage": "p", "head_words": list(map(str, heads)), "tail_words": "t", "relation": 0})
    rows = rows.assign(head_place=heads, head_list=head_lists or heads, tail_place=9, tail_list=9)
    rows = rows.assign(score=expit(log_odds), given=given, competes=competes)
    rows["passage"] = rows["passage"].mask(rows["given"])
    verification = Verification("", [Statements(["{head}{tail}"])], FinalCheck(bias=0, unrivalled=0.5, rival_head=1))
    answers = verification.confirm(rows, lambda asked: Answers(np.zeros(len(asked)), np.zeros((len(asked), 1))), 9)
    return answers["log_odds"].tolist()


def test_two_heads_compete_unless_they_are_listed_together():
    assert checked_log_odds([1, 2], [2, 0]) == pytest.approx([2, 0.5 - expit(2)])
    assert checked_log_odds([1, 2], [2, 0], head_lists=[1, 1]) == pytest.approx([2.5, 0.5])
    assert checked_log_odds([1, 2], [2, 0], competes=False) == pytest.approx([2, 0])


def test_two_mentions_of_one_head_get_the_better_score():
    assert checked_log_odds([1, 1], [2, 0]) == pytest.approx([2.5, 2.5])


def test_a_given_fact_is_a_stronger_rival_than_its_score_says():
    assert checked_log_odds([1, 2], [0, 0], given=[False, True])[0] < checked_log_odds([1, 2], [0, 0])[0] - 0.3
