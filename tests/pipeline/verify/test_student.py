import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from pipeline.verify.answers import Answers
from pipeline.verify.final_check import FinalCheck, Verification
from pipeline.verify.rivals import PLACE_COLUMNS
from pipeline.verify.statements import Statements
from pipeline.verify.student import Student

SIZE = 600


def lessons(seed):
    """The first number of a vector decides relation 0 and the second relation 1. The extractor knows that roughly."""
    random = np.random.default_rng(seed)
    vectors, relation = random.normal(size=(SIZE, 8)), np.arange(SIZE) % 2
    truth = vectors[np.arange(SIZE), relation]
    table = pd.DataFrame({"relation": relation, "score": expit(2 * truth + 3 * random.normal(size=SIZE))})
    return table.assign(given=False, ceiling=1.0, verdict=np.nan), Answers(np.zeros(SIZE), vectors), truth > 0


@pytest.mark.parametrize("seed", range(3))
def test_the_student_beats_a_noisy_teacher_on_unseen_sentences(seed):
    student, (table, answers, truth) = Student().fit(*lessons(seed)[:2], relations=2), lessons(seed + 10)
    predicted = student.predict(answers.vectors, table["relation"].to_numpy())
    assert ((predicted > 0.5) == truth).mean() > ((table["score"] > 0.5) == truth).mean() + 0.1


def test_a_verdict_overrules_the_teacher_and_a_given_fact_sways_it():
    table, answers, _ = lessons(0)

    def mean(taught):
        return Student().fit(taught, answers, relations=2).predict(answers.vectors, table["relation"].to_numpy()).mean()

    assert mean(table.assign(verdict=0.0)) == pytest.approx(0, abs=1e-6)
    assert mean(table.assign(given=True)) > mean(table) + 0.1


def test_a_ceiling_binds_the_teacher_and_not_the_user():
    table, answers, _ = lessons(0)
    table = table.assign(score=0.999, ceiling=0.3, verdict=table["relation"].map({1: 1.0}))
    predicted = Student(penalty=1e-6).fit(table, answers, 2).predict(answers.vectors, table["relation"].to_numpy())
    assert predicted == pytest.approx(np.where(table["relation"], 1, 0.3), abs=1e-3)


@pytest.mark.parametrize(("to_check", "others"), [(0, 100), (300, 300), (10_000, SIZE - 1)])
def test_there_are_no_more_lessons_than_final_checks_but_for_the_decided(to_check, others):
    table = lessons(0)[0].assign(number=range(SIZE), verdict=[np.nan] * (SIZE - 1) + [1.0])
    assert Student(free_lessons=100).worth_reading(table, to_check)["number"].tolist() == [*range(others), SIZE - 1]


def test_a_relation_without_lessons_gets_what_all_share():
    table, answers, _ = lessons(0)
    student = Student().fit(table, answers, relations=3)
    predicted = student.predict(answers.vectors, np.full(SIZE, 2))
    assert np.corrcoef(predicted, answers.vectors[:, :2].sum(axis=1))[0, 1] > 0.9


@pytest.mark.parametrize(("symmetric", "expected"), [(False, [2, -1, 0]), (True, [1, 1, 0])])
def test_a_pair_and_its_reverse_compete_or_meet(symmetric, expected):
    rows = pd.DataFrame({"passage": ["p", "p", "q"], "head_words": [*"abb"], "tail_words": [*"baa"]})
    rows = rows.assign(
        relation=0, score=expit([2, 0, 0]), given=False, competes=False, **dict.fromkeys(PLACE_COLUMNS, 0)
    )
    verification = Verification("", [Statements(["{head}{tail}"], symmetric)], FinalCheck(bias=0))
    checked = verification.confirm(rows, lambda checks: Answers(np.zeros(3), np.zeros((3, 1))), limit=3)
    assert checked["log_odds"].tolist() == pytest.approx(expected)
