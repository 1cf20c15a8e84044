"""A run says why a fact matched nothing, and why a relation has nothing new."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irmie
from kb.review import reject
from pipeline.job.settings import EXAMPLE
from pipeline.report.summary import summarise
from pipeline.report.unmatched import near_spellings
from tests.results import found, store

ADDED = {
    ("Corvane Stel", "supplies", "Dunlark Textiles"): ("head not found", "Corvane Steel", None),
    ("Corvane Steel", "supplies", "Xyzzy Qoph"): ("tail not found", None, None),
    ("Varnell, Alice", "runs", "Xyzzy Qoph"): ("neither found", "Alice Varnell", None),
    ("Alice Varnell", "trained_in", "Dunlark Textiles"): ("never together", None, None),
}


def test_each_unmatched_fact_has_its_reason_and_near_spellings(example_workdir, learn, query, tmp_path):
    (facts := tmp_path / "facts.tsv").write_text((EXAMPLE / "facts.tsv").read_text() + "\n".join(map("\t".join, ADDED)))
    summary = " ".join(learn(example_workdir, facts=facts).summary().split())
    rows = query(example_workdir, "SELECT head, relation, tail, reason, near_head, near_tail FROM unmatched_facts")
    assert {row[:3]: row[3:] for row in rows}.items() >= ADDED.items()
    assert query(example_workdir, "SELECT sum(given - matched) FROM relations") == [(len(rows),)]
    assert "Corvane Stel supplies Dunlark Textiles head not found Corvane Steel" in summary
    assert "1 neither found" in summary


def test_what_counts_as_near():
    in_text = ["Acme Corp", "Ann Lee", "Anne Lee", "Bolt", "Dr Bo Day", "John Smith"]
    near = near_spellings(["Zeta", "Acme", "John", "Anne Leee", "Bo Day"], in_text)
    assert near.to_dict() == {1: "Acme Corp", 3: "Anne Lee|Ann Lee", 4: "Dr Bo Day"}
    assert near_spellings(["Zeta"], in_text).empty
    assert near_spellings(["Zeta"], []).empty


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.randoms(use_true_random=True), st.integers(0, 11))
def test_one_wrong_letter_is_found_among_many_names(random, place):
    in_text = ["".join(random.choices("abcdefghijklmnop", k=12)) for _ in range(300)]
    typed = f"{in_text[0][:place]}z{in_text[0][place + 1 :]}"
    assert near_spellings([typed], in_text).tolist() == [in_text[0]]


@pytest.mark.parametrize(
    ("facts", "changes", "said"),
    [
        ([found("a supplies b")], {}, "Every fact that was found in the text is a given one"),
        ([found("a supplies b"), found("c supplies d", 0.3)], {}, "threshold of 0.50: the best scores 0.30"),
        ([found("x supplies y")], {}, "You have rejected every new fact"),
        ([], {}, "No sentence scores even 0.1"),
        ([], {"supported": False}, "could not be told from other pairs"),
        ([], {"supported": False, "raw": 0}, "Every pair of its types in the text is a given fact"),
        ([], {"supported": False, "pos": 0}, "never with the types ORG:DATE"),
        ([], {"supported": False, "matched": 2}, "Only 2 of its 40 facts"),
        ([], {"supported": False, "matched": 0}, "None of its facts has both names in one sentence"),
        ([], {"supported": False, "matched": 0, "given": 0}, "It has no given facts"),
    ],
)
def test_a_relation_with_no_new_facts_says_why(tmp_path, facts, changes, said):
    relation = {"name": "supplies", "signature": "ORG:DATE", "given": 40, "matched": 30, "pos": 31, "raw": 9}
    relations = pd.DataFrame([relation | {"threshold": 0.5, "supported": True} | changes])
    database = store(tmp_path / "kb.sqlite", facts, ["a supplies b"], relations=relations)
    reject(database, "x", "supplies", "y")
    assert said in " ".join(summarise(database).split()).partition("No new facts for supplies.")[2]


def test_what_a_reader_leaves_out_is_listed(query, tmp_path):
    facts = tmp_path / "facts.nt"
    line = "<http://example.org/{}> <http://example.org/supplies> <http://example.org/Pinnock_Foods> .\n"
    facts.write_text(line.format("Corvane_Steel") + line.format("Bad%ZZ"))
    irmie.expand(facts, ["Corvane Steel supplies Pinnock Foods."], workdir=tmp_path / "new", verifier="none")
    ((cause,),) = query(tmp_path / "new", "SELECT cause FROM skipped")
    assert "Bad%ZZ" in cause
