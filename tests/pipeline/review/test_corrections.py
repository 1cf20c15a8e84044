import json

import pytest

from kb.decisions import Decision
from kb.errors import IrmieError
from kb.export import export
from kb.names import NameIndex
from kb.review import decide, export_decisions, import_decisions
from kb.store import connect, read_decisions
from pipeline.review.corrections import Correction, correct
from tests.results import found, listed, store

RUN = {
    "facts": [found("a partner_of b", sentence="[Ann] met {Bo} at Acme Mills.")],
    "names": {"a": "Ann", "b": "Bo|Robert", "m": "Acme|Acme Mills", "l1": "Lee", "l2": "Lee"},
}


def save(database, *correction):
    wrong = Decision("a", "partner_of", "b", "", head="Ann", tail="Bo")
    with connect(database) as connection:
        decisions = correct(connection, wrong, Correction(*correction), NameIndex)
    decide(database, decisions)
    return decisions[1]


@pytest.mark.parametrize(
    ("correction", "fact", "spans"),
    [
        (("Ann", "supplies", "Bo", False), "a supplies b", "0..3 8..10"),
        (("Bo", "supplies", "Ann", True), "b supplies a", "8..10 0..3"),
        (("Ann", "runs", "acme  mills", False), "a runs m", "0..3 14..24"),
        (("Ann", "runs", "Mills", False), "a runs new:mills", "0..3 19..24"),
        (("l2", "runs", "Bo", False), "l2 runs b", "0..3 8..10"),
    ],
)
def test_a_correction_keeps_its_sentence_through_reruns_and_exports(tmp_path, correction, fact, spans):
    database, other = (store(tmp_path / name, **RUN) for name in ("kb.sqlite", "other.sqlite"))
    assert save(database, *correction).spans == spans
    export_decisions(database, tmp_path / "out.csv")
    import_decisions(other, tmp_path / "out.csv")
    for path in (store(database, **RUN), other):
        assert listed(path, columns="head_id, relation, tail_id, sentence") == [f"{fact} Ann met Bo at Acme Mills."]
        assert set(read_decisions(path)) == {("a", "partner_of", "b", "reject"), (*fact.split(), "accept")}


@pytest.mark.parametrize(
    "next_run",
    [RUN, {}, {"facts": [found("m runs a", sentence="{Ann} met Bo at [Acme Mills].")]}],
    ids=["the same", "without the sentence", "with the corrected fact"],
)
def test_a_corrected_fact_has_its_evidence_once(tmp_path, next_run):
    database = store(tmp_path / "kb.sqlite", **RUN)
    save(database, "Acme Mills", "runs", "Ann", True)
    for _ in range(2):
        export(database, tmp_path / "new.jsonl", "new")
        (mention,) = json.loads((tmp_path / "new.jsonl").read_text())["evidence"]
        del mention["score"]
        assert list(mention.values()) == ["doc", "Ann met Bo at Acme Mills.", 100, 114, 124, 100, 103]
        assert listed(database, "evidence").count("m runs a") == 1
        store(database, **next_run)


def test_an_imported_sentence_is_evidence_though_it_has_no_place(tmp_path):
    database = store(tmp_path / "kb.sqlite", **RUN)
    (path := tmp_path / "in.csv").write_text("head,relation,tail,verdict,sentence,spans\na,runs,m,yes,Ann runs it.,?\n")
    import_decisions(database, path)
    assert "Ann runs it. None None" in listed(database, "evidence", "sentence, document, head_start")
    assert export(database, tmp_path / "new.nt", "new") == 2


@pytest.mark.parametrize(
    ("correction", "message"),
    [
        (("Bo", "partner_of", "Ann", True), "the same fact"),
        (("Ann", "partner_of", "Robert", False), "the same fact"),
        (("Ann", "runs", "Ann", False), "both Ann"),
        (("Lee", "runs", "Bo", False), "several entities: l1, l2"),
        ((", ", "runs", "Bo", False), "not a name"),
        (("Ann", "owns", "Bo", False), "no relation 'owns'"),
    ],
)
def test_an_unsound_correction_is_refused(tmp_path, correction, message):
    with pytest.raises(IrmieError, match=message):
        save(store(tmp_path / "kb.sqlite", **RUN), *correction)


@pytest.mark.parametrize("known_then", [True, False])
def test_a_corrected_name_stands_once_a_run_links_the_same_words_to_it(tmp_path, known_then):
    sentence, names = "[Varnell] sells to {Bo}.", {"av": "Alice Varnell|Varnell"}
    first = found("new:varnell supplies b", sentence=sentence)
    database = store(tmp_path / "kb.sqlite", [first], names=names if known_then else None)
    with connect(database) as connection:
        wrong = Decision(*first[:3], "", head="Varnell", tail="b")
        decisions = correct(connection, wrong, Correction("Alice Varnell", "supplies", "b", False), NameIndex)
    decide(database, decisions)
    store(database, [found("av supplies b", sentence=sentence)], names=names)
    assert listed(database, columns="head_id, source") == ["av review"]
    assert ("av", "supplies", "b", "reject") not in read_decisions(database)


def test_a_corrected_date_is_stored_by_its_meaning(tmp_path):
    fact = found("a runs date:1952", sentence="[Ann] began on 11 March {1952}.")
    with connect(store(tmp_path / "kb.sqlite", [fact], names={"date:1952": "1952"})) as connection:
        wrong = Decision(*fact[:3], "", head="a", tail="1952")
        _, right = correct(connection, wrong, Correction("a", "runs", "11 March 1952", False), NameIndex)
        assert (right.tail_id, right.tail, right.spans) == ("date:1952-03-11", "1952-03-11", "0..3 13..26")
        with pytest.raises(IrmieError, match="not a date"):
            correct(connection, wrong, Correction("a", "runs", "began", False), NameIndex)
