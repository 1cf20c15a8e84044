"""From the seeds' table to entities."""

import pandas as pd
import pytest

from kb.errors import IrmieError
from pipeline.seeds.pairs import number_seeds, to_knowledge


def knowledge(*rows):
    cells = [(head.split("|"), tail.split("|"), label == "+") for head, tail, label in rows]
    return to_knowledge(pd.DataFrame(cells, columns=["head", "tail", "positive"]), "r", "seeds.tsv")


def test_spellings_are_joined_only_through_a_first_one():
    kb, pairs = knowledge(
        ("Acme Tools|Acme", "Kate Bush|Bush", "+"), ("Acme", "George Bush|Bush", "+"), ("ACME tools", "Zeta", "-")
    )
    assert len(kb.entities) == 4
    assert pairs["head"].nunique() == 1
    assert len(kb.facts) == 2


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("A1", "B1", "-")], "no positive seed"),
        ([("A1", "B1", "+"), ("a1", "B1", "-")], "both positive and negative"),
        ([("Acme Tools|Acme", "Acme", "+")], "one entity twice"),
        ([("?!", "B1", "+")], "no letter or digit"),
    ],
)
def test_bad_seeds_are_refused(rows, cause):
    with pytest.raises(IrmieError, match=cause):
        knowledge(*rows)


def test_verdicts_add_to_the_seeds_and_overrule_them():
    kb, pairs = knowledge(("A1", "B1", "+"), ("A2", "B2", "+"))
    verdicts = [("A1", "r", "B1", "reject"), ("A1", "r", "new:c", "accept"), ("A2", "other", "B2", "reject")]
    seeds = number_seeds(pairs, kb, verdicts)
    found = set(seeds[["head_id", "tail_id", "positive"]].itertuples(index=False))
    assert found == {("A1", "B1", False), ("A2", "B2", True), ("A1", "new:c", True)}


def test_one_seed_in_both_orders_mirrors_all():
    kb, pairs = knowledge(("A1", "B1", "+"), ("B1", "A1", "+"), ("A2", "B2", "-"))
    assert len(number_seeds(pairs, kb, [])) == 4
