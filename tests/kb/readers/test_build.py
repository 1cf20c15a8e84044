import pandas as pd
import pytest

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.build import build_knowledge
from kb.readers.load import read_knowledge

ENTITIES = "id,name,type,aliases\nq1,Ada King,PERSON,Ada | Lovelace|Ada King\nq2,Paris,CITY\nq3,Paris\nq4,Turin,,q1\n"


def test_a_cell_is_an_id_then_a_name_or_alias_then_a_new_entity(write, triples):
    facts = write("f.csv", "head,relation,tail\nq1,in,q2\nLovelace,in,TURIN\n ada  king ,In,Rome\nQ1,in,q3\n")
    assert triples(facts, write("e.csv", ENTITIES)) == {("q1", "in", tail) for tail in ("q2", "q3", "q4", "Rome")}


@pytest.mark.parametrize(
    ("fact", "entities", "message"),
    [
        ("Ada,in,Paris", ENTITIES, r"f\.csv, line 3: the name 'Paris' fits several entities \(q2, q3\)"),
        ("Ada,in,Rome", "id,name\nd1,aspirin\n", "entities table that belongs"),
        ("Ada,in,Rome", ENTITIES + "q1,Alan\n", r"e\.csv, line 6: the id 'q1' is both 'Ada King' and 'Alan'"),
    ],
)
def test_refuses_what_it_would_have_to_guess(write, fact, entities, message):
    with pytest.raises(IrmieError, match=message):
        read_knowledge(write("f.csv", f"head,relation,tail\nq1,in,q2\n{fact}\n"), write("e.csv", entities))


def test_row_order_and_repeats_change_nothing(tmp_path):
    facts = pd.DataFrame({"head": ["b", "a", "b"], "relation": ["y", "x", "y"], "tail": ["c", "b", "c"]})
    entities = pd.DataFrame({"id": ["b", "a", "a"], "name": ["B", "A", "A"], "aliases": ["z|B", "y", None]})
    build_knowledge(facts[::-1], entities[::-1].assign(type=[None, "T", None])).save(tmp_path)
    for knowledge in (build_knowledge(facts, entities.assign(type=[None, "T", None])), KnowledgeBase.load(tmp_path)):
        assert knowledge.entities.to_numpy().tolist() == [["a", "A", "T"], ["b", "B", ""], ["c", "c", ""]]
        assert knowledge.aliases.to_numpy().tolist() == [[0, "y"], [1, "z"]]
        assert knowledge.facts.to_numpy().tolist() == [[0, "x", 1], [1, "y", 2]]


def test_no_facts_make_an_empty_knowledge_base():
    assert build_knowledge(pd.DataFrame(columns=["head", "relation", "tail"])).relations == []


TURTLE = """
@prefix x: <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
x:ada a x:Person ; rdfs:label "Ada"@en, "Ада"@ru ; skos:altLabel "Lovelace"@mul, "Augusta"@de ; rdfs:comment "Wrote" ;
    x:P1 x:q2, [ x:P1 x:q2 ] ; x:knows x:Mary_Somerville ; x:born 1815 .
x:q2 rdfs:label "London"@mul . x:P1 rdfs:label "lived in"@en-GB .
"""


def test_rdf(write, triples):
    path = write("kb.ttl", TURTLE)
    tails = {"lived in": "London", "knows": "Mary Somerville", "born": "1815"}
    assert triples(path, by="name") == {("Ada", *pair) for pair in tails.items()}
    knowledge = read_knowledge(path)
    assert list(knowledge.aliases["alias"]) == ["Lovelace"]
    assert ["http://example.org/ada", "Ada", "Person"] in knowledge.entities.to_numpy().tolist()
    assert triples(write("f.csv", "s,p,o\nLovelace,in,London"), path, by="name") == {("Ada", "in", "London")}


def test_rdf_labels_may_come_in_a_file_of_their_own(write, triples):
    facts = write("f.nt", "<x:a> <x:one/in> <x:b> .\n<x:a> <x:two/in> <x:b> .\n")
    labels = write("e.nt", '<x:a> <http://www.w3.org/2000/01/rdf-schema#label> "Ada"@en .\n')
    assert triples(facts, labels, by="name") == {("Ada", "x:one/in", "b"), ("Ada", "x:two/in", "b")}
    with pytest.raises(IrmieError, match="line 2: broken RDF"):
        triples(write("f.nt", "<x:a> <x:in> <x:b> .\n<x:a> <x:in> .\n"))
