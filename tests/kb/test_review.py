import csv
import random
import sqlite3
import threading
from contextlib import closing

import openpyxl
import pandas as pd
import pytest

from kb.errors import IrmieError
from kb.found import load_facts
from kb.review import (
    Decision,
    accept,
    decide,
    export_decisions,
    import_decisions,
    reject,
    replace_verdict,
    take_back,
    undo,
)
from kb.store import connect, read_decisions, write_results
from tests.results import found, listed, store

SENTENCE = "[Foxholm] sells to {Quayle}."
OUTSIDE = {"facts": [found("new:foxholm supplies q", sentence=SENTENCE)], "names": {"new:foxholm": "Foxholm"}}


def inside(name, sentence=SENTENCE):
    return {"facts": [found("F1 supplies q", sentence=sentence)], "names": {"F1": name}}


@pytest.fixture
def database(tmp_path):
    return store(tmp_path / "kb.sqlite", **OUTSIDE)


def test_an_accepted_fact_outlives_its_sentence_and_entities(database):
    accept(database, "new:foxholm", "supplies", "q")
    store(database)
    assert listed(database, columns="head, tail, sentence") == ["Foxholm q Foxholm sells to Quayle."]


@pytest.mark.parametrize(
    "other",
    [
        inside("FOXHÖLM", "Now [it] supplies {them}."),
        inside("FH Group|Foxholm", "Now [it] supplies {them}."),
        inside("Foxholm Steel"),
    ],
    ids=["by name", "by alias", "by place"],
)
@pytest.mark.parametrize("enters", [True, False])
@pytest.mark.parametrize("verdict", ["accept", "reject"])
def test_a_decision_follows_an_entity_into_the_kb_and_out(database, other, enters, verdict):
    first, second = (OUTSIDE, other) if enters else (other, OUTSIDE)
    store(database, **first)
    decide(database, [Decision(*first["facts"][0][:3], verdict)])
    for run in (second, first, second):
        store(database, **run)
        fact = run["facts"][0][:3]
        expected = [" ".join([*fact, "review"])] if verdict == "accept" else []
        assert listed(database, "all_facts", "head_id, relation, tail_id, source") == expected
        assert (*fact, verdict) in read_decisions(database)
    undo(database, *fact)
    assert listed(database, columns="source") == ["extractor"]


def test_a_rejection_follows_a_symmetric_fact_that_turns_round(database):
    store(database, [found("m partner_of new:zed", sentence="[M] joined {Zed}.")])
    reject(database, "m", "partner_of", "new:zed")
    store(database, [found("A1 partner_of m", sentence="{M} joined [Zed].")])
    assert listed(database) == []


def test_what_the_learner_gets_does_not_swing_once_it_drops_a_carried_fact(database):
    reject(database, "new:foxholm", "supplies", "q")
    labels = read_decisions(store(database, **inside("Foxholm Steel")))
    assert read_decisions(store(database)) == labels


def test_a_decision_does_not_pass_to_another_entity_of_the_kb(database):
    names = {"F1": "Foxholm", "F2": "Foxholm"}
    store(database, [found("F1 supplies q", sentence=SENTENCE)], names=names)
    reject(database, "F1", "supplies", "q")
    store(database, [found("F2 supplies q", sentence=SENTENCE)], names=names)
    assert listed(database) == ["F2 supplies q"]


def test_an_acceptance_does_not_guess_between_namesakes(database):
    accept(database, "new:foxholm", "supplies", "q")
    store(database, names={"F1": "Foxholm", "F2": "Foxholm", "q": "q"})
    assert listed(database) == ["new:foxholm supplies q"]


def test_a_decision_from_a_page_of_the_run_before_holds(database):
    store(database, **inside("Foxholm"))
    accept(database, "F1", "supplies", "q")
    decide(database, [Decision("new:foxholm", "supplies", "q", "reject", head="Foxholm")])
    assert listed(database) == []
    assert listed(database, "decisions", "verdict") == ["reject"]


def test_a_crash_while_storing_keeps_the_run_and_the_decisions(database):
    def crashing():
        yield "skipped", pd.DataFrame({"source": ["a"], "cause": ["b"]})
        raise KeyboardInterrupt

    accept(database, "new:foxholm", "supplies", "q")
    with pytest.raises(KeyboardInterrupt):
        write_results(database, {}, crashing())
    assert listed(database, "evidence") == listed(database) == ["new:foxholm supplies q"]


def test_a_decision_waits_for_a_writer_however_long(database, monkeypatch):
    waited = threading.Event()
    monkeypatch.setattr("kb.store._BUSY_SECONDS", 0.01)
    monkeypatch.setattr("logging.Logger.warning", lambda *_: waited.set())
    deciding = threading.Thread(target=reject, args=(database, "new:foxholm", "supplies", "q"))
    with closing(sqlite3.connect(database)) as writer:
        writer.execute("DELETE FROM sentences")
        deciding.start()
        assert waited.wait(60)
        writer.commit()
    deciding.join()
    assert read_decisions(database) == [("new:foxholm", "supplies", "q", "reject")]


def test_csv_round_trip_keeps_every_cell_and_holds_no_formula(tmp_path):
    facts = [found("007 supplies NA", sentence='=[a],\r\n"{b}" 東京'), found("-1 runs @x")]
    run = {"facts": facts, "names": {"007": "=1+1|+x", "NA": "'=quoted"}}
    first, second = (store(tmp_path / name, **run) for name in ("a.sqlite", "b.sqlite"))
    accept(first, "007", "supplies", "NA")
    reject(first, "-1", "runs", "@x")
    out = tmp_path / "decisions.csv"
    assert export_decisions(first, out) == 2
    with out.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(tuple("=+-@"))]
    for _ in range(2):
        import_decisions(second, str(out))
        assert listed(second, "decisions", "*") == listed(first, "decisions", "*")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_import_reads_a_table_of_names_as_a_person_saves_it(database, tmp_path, suffix):
    rows = [["Subject", "Relation", "Object", "Decision"], ["foxholm ", "supplies", "q", " No"], ["a", "runs", "b", ""]]
    path = tmp_path / f"mine.{suffix}"
    if suffix == "csv":
        path.write_text("\r\n".join(map(";".join, rows)), encoding="utf-16")
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    assert len(import_decisions(database, str(path))) == 1
    assert listed(database) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("head,relation,tail,verdict\na,runs,b,accept\nc,runs,d,maybe\n", "line 3: 'maybe' is not a verdict"),
        ("head,relation,tail\na,runs,b\n", "no 'verdict' column"),
        ("head,relation,tail,verdict\na,runs,,accept\n", "line 2: the row has no tail"),
        ("head,relation,tail,verdict\na,runs,b,no\nFoxholm,supplies,reject\n", "line 3: the row is short"),
        ("head,relation,tail,verdict\nFoxholm,suplies,q,no\n", "line 2: .* no relation 'suplies'.* are supplies"),
        ("head,relation,tail,verdict\nFoxhlom,supplies,q,no\n", "line 2: .* 'Foxhlom', but one is called 'Foxholm'"),
        ("head,relation,tail,verdict\nFoxholm,runs,q,no\nnew:foxholm,runs,q,yes\n", "line 3: .* line 2 rejects"),
        ("head,relation,tail,verdict\na,runs,b,no\nb,run_by,a,yes\n", "line 3: .* line 2 rejects"),
    ],
)
def test_a_bad_import_changes_nothing(database, tmp_path, text, message):
    (path := tmp_path / "bad.csv").write_text(text)
    with pytest.raises(IrmieError, match=message):
        import_decisions(database, str(path))
    assert read_decisions(database) == []


def test_import_names_open_rows_and_tells_namesakes_by_their_facts(database, tmp_path, caplog):
    store(database, [found("F2 supplies q")], names={"F1": "Foxholm", "F2": "Foxholm"})
    (path := tmp_path / "in.csv").write_text("head,relation,tail,verdict\nFoxholm,supplies,q,no\na,runs,b\n")
    assert [decision[:4] for decision in import_decisions(database, path)] == [("F2", "supplies", "q", "reject")]
    assert caplog.messages == ["Rows with no verdict, passed over: line 3 (a runs b)."]
    path.write_text("head,relation,tail,verdict\nFoxholm,runs,q,no\n")
    with pytest.raises(IrmieError, match="several entities: F1, F2"):
        import_decisions(database, path)


@pytest.mark.parametrize("seed", range(3))
def test_taking_changes_back_in_turn_restores_each_earlier_state(tmp_path, seed):
    database = store(tmp_path / "kb.sqlite", [found("a partner_of b"), found("a runs b")])
    facts = [(head, name, tail) for head, tail in ("ab", "ba") for name in ("partner_of", "runs", "run_by")]
    generator, steps = random.Random(seed), []

    def state():
        return sorted(listed(database, "decisions", "*")), read_decisions(database)

    for _ in range(12):
        fact, verdict = generator.choice(facts), generator.choice(["accept", "reject", ""])
        with connect(database) as connection:
            seen = load_facts(connection, [fact], 0)[0].verdict
        steps.append((state(), replace_verdict(database, fact, seen, [Decision(*fact, verdict)] if verdict else [])))
    for before, change in reversed(steps):
        take_back(database, change)
        assert state() == before
