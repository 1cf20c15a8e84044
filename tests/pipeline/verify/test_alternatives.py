import numpy as np
import pandas as pd
import pytest

from pipeline.verify.alternatives import check_sparingly
from pipeline.verify.answers import Answers
from pipeline.verify.statements import Statements, check_relations


class Table:
    """A verifier with a row of log odds for each passage, and a column for each statement. It notes what is asked."""

    def __init__(self, log_odds):
        self.log_odds, self.asked = np.array(log_odds, float), set()
        numbers = map(str, range(len(self.log_odds)))
        self.passages = pd.DataFrame({"passage": numbers, "head_words": "a", "tail_words": "b"})

    def __call__(self, checks):
        cells = [(int(passage), int(statement)) for passage, statement in checks]
        self.asked.update(cells)
        return Answers(np.array([self.log_odds[cell] for cell in cells]), np.array(cells))

    def answers(self, check):
        texts = [str(column) for column in range(self.log_odds.shape[1])]
        return check(self, self.passages, np.zeros(len(self.passages), int), [Statements(texts)])


def test_the_best_alternative_counts_and_a_sure_one_is_the_last():
    table = Table([[4, 5, 0], [0, 3, 5], [-7, 1, 2], [1, -2, 0]])
    best = table.answers(check_relations)
    assert best.log_odds.tolist() == [4, 3, 2, 1]
    assert best.vectors.tolist() == [[0, 0], [1, 1], [2, 2], [3, 0]]
    assert len(table.asked) == 1 + 2 + 3 + 3


def test_each_relation_has_its_own_alternatives():
    table, statements = Table([[0, 1, 2]] * 3), [Statements(["1"]), Statements([]), Statements(["0", "2"])]
    for check in (check_relations, check_sparingly):
        assert check(table, table.passages, np.array([2, 0, 2]), statements).log_odds.tolist() == [2, 1, 2]
        assert not len(check(table, table.passages[:0], np.zeros(0, int), statements).log_odds)


@pytest.mark.parametrize("seed", range(3))
def test_like_statements_spare_most_second_checks_and_lose_few_facts(seed):
    random = np.random.default_rng(seed)
    table = Table(random.uniform(-8, 3, (5_000, 1)) + random.normal(size=(5_000, 2)))
    found, stated = table.answers(check_sparingly).log_odds > 0, table.log_odds.max(axis=1) > 0
    assert not (found & ~stated).any()
    assert found[stated].mean() > 0.96
    assert sum(statement == 1 for _, statement in table.asked) < 0.6 * 5_000


@pytest.mark.parametrize("share", [0.3, 0.005])
def test_a_statement_that_excludes_the_first_is_still_checked_even_if_it_is_rare(share):
    random = np.random.default_rng(0)
    kinds = random.choice([[5, -7], [-7, 5], [-3, -3]], 5_000, p=[0.5, share, 0.5 - share])
    table = Table(kinds + random.uniform(-0.2, 0.2, kinds.shape))
    assert ((table.answers(check_sparingly).log_odds > 0) == (kinds.max(axis=1) > 0)).all()


def test_a_small_corpus_spares_nothing():
    table = Table([[1, 1]] * 300 + [[-7, 5]] * 5)
    assert table.answers(check_sparingly).log_odds.tolist() == [1] * 300 + [5] * 5
