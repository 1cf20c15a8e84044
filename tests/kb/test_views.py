import pytest

from kb.export import export
from kb.found import count_new
from kb.review import accept, reject, undo
from kb.store import connect
from tests.results import found, listed, store

VIEWS = ("expanded_kb", "new_facts", "all_facts")
FACTS = [
    found("a supplies b", 0.95),
    found("c supplies d", 0.7),
    found("c partner_of d", 0.9),
    found("e supplies f", 0.2),
    found("b run_by g", 0.8),
]
GIVEN = ["a supplies b", "g runs b"]


@pytest.fixture
def database(tmp_path):
    return store(tmp_path / "kb.sqlite", FACTS, GIVEN, feedback=["c supplies d"])


def test_each_view_has_its_rows(database):
    sources = "head_id, relation, tail_id, source"
    given = [f"{fact} given" for fact in GIVEN]
    assert listed(database, "expanded_kb", sources) == [*given, "c supplies d feedback"]
    assert listed(database, "new_facts", "head, tail, score, document, sentence") == [
        "c d 0.9 doc They say c partner_of d.",
        "c d 0.7 doc They say c supplies d.",
    ]
    assert listed(database, "all_facts", sources) == [*given, "c partner_of d extractor", "c supplies d extractor"]


def test_evidence_has_offsets_into_the_document(database):
    words = "substr(sentence, {0}_start - sentence_start + 1, {0}_end - {0}_start)"
    columns = f"{words.format('head')}, relation, {words.format('tail')}"
    assert sorted(listed(database, "evidence", columns)) == sorted(listed(database, "evidence"))
    assert "e supplies f" not in listed(database, "evidence")


@pytest.mark.parametrize(
    ("rejected", "gone"),
    [
        ("c supplies d", "c supplies d"),
        ("a supplies b", "a supplies b"),
        ("d partner_of c", "c partner_of d"),
        ("b run_by g", "g runs b"),
    ],
)
def test_a_rejected_fact_leaves_the_views_and_exports_until_undone(database, tmp_path, rejected, gone):
    before = {view: listed(database, view) for view in VIEWS}
    reject(database, *rejected.split())
    for view in VIEWS:
        assert listed(database, view) == [fact for fact in before[view] if fact != gone]
    assert export(database, tmp_path / "all.csv", "all") == len(before["all_facts"]) - 1
    undo(database, *gone.split())
    assert {view: listed(database, view) for view in VIEWS} == before


def test_a_rejection_has_a_direction(database):
    reject(database, "d", "supplies", "c")
    assert "c supplies d" in listed(database)


def test_accepted_facts_come_first_and_once_unless_given(database):
    for fact in ("e supplies f", "c supplies d", "a supplies b", "b run_by g", "c partner_of d", "d partner_of c"):
        accept(database, *fact.split())
    assert sorted(listed(database)) == ["c partner_of d", "c supplies d", "e supplies f"]
    assert set(listed(database, "all_facts", "source")) == {"given", "review"}
    assert "e supplies f" in listed(database, "evidence")


def test_counts_agree_with_the_view(database):
    accept(database, "e", "supplies", "f")
    accept(database, "c", "supplies", "d")
    reject(database, "d", "partner_of", "c")
    with connect(database) as connection:
        assert sorted(count_new(connection).elements()) == sorted(listed(database, columns="relation"))


def test_a_users_trigger_on_a_view_survives_a_run(database, query):
    query(database.parent, "CREATE TABLE struck (head)")
    strike = "INSTEAD OF DELETE ON New_Facts BEGIN INSERT INTO struck VALUES (old.head); END"
    query(database.parent, f"CREATE TRIGGER strike {strike}")
    store(database, FACTS, GIVEN)
    query(database.parent, "DELETE FROM new_facts WHERE relation = 'supplies'")
    assert listed(database, "struck", "head") == ["c"]
