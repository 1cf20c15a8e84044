import numpy as np
import pandas as pd
import pytest

from pipeline.label.matching import FactIndex
from pipeline.verify.implications import NO_RIVAL, label_ceilings, likeliest_rivals
from pipeline.verify.runtime import answer
from pipeline.verify.source import DEFAULT_VERIFIER
from pipeline.verify.statements import Statements, check_relations

BORN, LIVED, DIED = range(3)
STATEMENTS = [Statements([f"The place of {what} of {{head}} is {{tail}}."]) for what in ("birth", "residence", "death")]


def verifier(checks):
    return answer(DEFAULT_VERIFIER, checks)


def kb(people, at_home):
    """So many people with a place of each kind. The first few live where they were born."""
    rows = [(person, BORN, 1000) for person in range(people)] + [(person, DIED, 2000) for person in range(people)]
    rows += [(person, LIVED, 1000 if person < at_home else 3000) for person in range(people)]
    return FactIndex.of(pd.DataFrame(rows, columns=["head", "relation", "tail"]), 3)


def ceiling(passage, rival, facts, statements=STATEMENTS):
    lesson = {"passage": passage, "head_words": "Ann Lee", "tail_words": "Oslo", "relation": LIVED, "rival": rival}
    lessons = pd.DataFrame([lesson])
    log_odds = check_relations(verifier, lessons, np.array([LIVED]), statements).log_odds
    assert log_odds > 0
    return label_ceilings(lessons, log_odds, statements, facts, verifier).item()


@pytest.mark.parametrize(("people", "at_home", "share"), [(95, 15, 0.2), (95, 95, 1), (1, 0, 5 / 6)])
def test_a_relation_that_only_follows_from_another_is_as_likely_as_the_kb_has_it(people, at_home, share):
    assert ceiling("Ann Lee was born in Oslo.", BORN, kb(people, at_home)) == pytest.approx(share)


@pytest.mark.parametrize(
    ("passage", "rival"),
    [
        ("Ann Lee resides in Oslo.", BORN),  # it states the relation itself
        ("Ann Lee died at her home in Oslo.", DIED),  # the rival does not imply the relation
        ("Ann Lee was born in Oslo.", NO_RIVAL),
    ],
)
def test_other_lessons_keep_their_labels(passage, rival):
    assert ceiling(passage, rival, kb(95, 0)) == 1


def test_a_rival_without_a_statement_implies_nothing():
    assert ceiling("Ann Lee was born in Oslo.", BORN, kb(95, 0), [Statements([]), *STATEMENTS[1:]]) == 1


def test_the_rival_is_the_likeliest_other_relation():
    scores = np.array([[0.9, 0.2, 0.5], [0.9, 0.2, 0.5], [0.9, 0.01, 0]])
    assert likeliest_rivals(scores, np.array([0, 1, 0])).tolist() == [2, 0, NO_RIVAL]
