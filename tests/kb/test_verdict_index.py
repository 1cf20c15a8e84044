import random

import pytest

from kb.browse import Selection, list_facts
from kb.review import Decision, decide, undo
from kb.store import connect
from tests.results import found, listed, store

COLUMNS = "head_id, relation, tail_id, mirrored, verdict, decided_head, decided_relation, decided_tail"
FACTS = [(head, name, tail) for head in ("a", "F1", "new:fox") for name in ("partner_of", "runs") for tail in "ab"]


@pytest.mark.parametrize("seed", range(3))
def test_the_index_equals_the_view_whatever_changes(tmp_path, query, seed):
    database, generator = store(tmp_path / "kb.sqlite"), random.Random(seed)
    steps = [
        lambda fact: decide(database, [Decision(*fact, generator.choice(["accept", "reject"]))]),
        lambda fact: decide(database, [Decision(*fact, "reject", head="Fox")]),
        lambda fact: undo(database, *fact),
        lambda fact: store(database, [found(" ".join(fact))], names={generator.choice(["F1", "new:fox"]): "Fox"}),
        lambda fact: query(tmp_path, "DELETE FROM decisions WHERE head_id = ?", fact[0]),
        lambda fact: query(tmp_path, "UPDATE decisions SET verdict = 'accept' WHERE relation = ?", fact[1]),
    ]
    for _ in range(40):
        generator.choice(steps)(generator.choice(FACTS))
        view = listed(database, "verdicts LEFT JOIN found_facts USING (head_id, relation, tail_id)", f"{COLUMNS}, id")
        assert sorted(listed(database, "verdict_index", f"{COLUMNS}, fact_id")) == sorted(view)


def test_decided_facts_are_paged_latest_first_in_both_directions(tmp_path):
    database = store(tmp_path / "kb.sqlite")
    times = {"a": "2020", "a b": "2020", "ab": "2020", "c": "2021", "d": "2019", "e": "2020", "f": "2022"}
    decide(database, [Decision(head, "runs", "x", "reject", decided_at=time) for head, time in times.items()])
    with connect(database) as connection:
        pages = [list_facts(connection, Selection("rejected"), 2)]
        while pages[-1].next:
            pages.append(list_facts(connection, Selection("rejected"), 2, pages[-1].next))
        assert [list_facts(connection, Selection("rejected"), 2, page.previous) for page in pages[1:]] == pages[:-1]
    assert [fact[0] for page in pages for fact in page.facts] == ["f", "c", "e", "ab", "a b", "a", "d"]
    assert [(page.earlier, page.total) for page in pages] == [(0, 7), (2, 7), (4, 7), (6, 7)]
