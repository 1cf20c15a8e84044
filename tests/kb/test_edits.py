"""Merges, partings and statements, as the stored results see them. tests/tasks/test_edits.py has the runs."""

import random

import pytest

from kb import schema
from kb.edits import MERGE, STATEMENT, survivors
from kb.errors import IrmieError
from kb.review import (
    DecidedElsewhereError,
    Decision,
    accept,
    export_decisions,
    import_table,
    reject,
    replace_verdict,
)
from kb.review_edits import merge, part, reword, take_back_edit, withdraw
from kb.store import drop_relation, read_decisions, read_edits
from tests.results import INVERSE, found, listed, store

RUN = {
    "facts": [
        found("new:fh supplies q", 0.9, "[FH] sells to {Quayle}."),
        found("new:fh supplies r", 0.8, "[FH] sells to {Rook}."),
        found("z supplies r", 0.3, "[Foxholm] may sell to {Rook}."),
        found("new:fh partner_of s", 0.7, "[FH] joined {Stannard}."),
        found("new:fh supplies z", 0.6, "[FH], or {Foxholm}."),
    ],
    "given": ["z supplies q"],
    "names": {"new:fh": "FH|F.H. Group", "z": "Foxholm|Foxholm Inc|FOXHOLM", "date:1952": "1952"},
}
MERGED_BY_RUN = {"facts": [found("z supplies r", 0.8, "[FH] sells to {Rook}.")], "names": {"z": "Foxholm|FH"}}


@pytest.fixture
def database(tmp_path):
    return store(tmp_path / "kb.sqlite", **RUN)


def state(database):
    tables = [*(table.name for table in schema.RESULTS), "verdicts", "new_facts", "review_edits"]
    return {table: sorted(listed(database, table, "*")) for table in tables}


@pytest.mark.parametrize("pair", [("new:fh", "z"), ("z", "new:fh")])
def test_the_views_follow_a_merge_at_once_and_after_a_rerun(database, pair):
    merge(database, *pair)
    for _ in range(2):
        assert listed(database, columns="head, relation, tail, score") == [
            "Foxholm supplies r 0.8",
            "s partner_of Foxholm 0.7",
        ]
        assert listed(database, "all_facts", "head_id, tail_id, source") == [
            "z q given",
            "z r extractor",
            "s z extractor",
        ]
        words = "substr(sentence, head_start - sentence_start + 1, head_end - head_start)"
        evidence = listed(database, "evidence", f"head_id, tail_id, {words}")
        assert sorted(evidence) == ["s z Stannard", "z q FH", "z r FH", "z r Foxholm"]
        assert {"z FH", "z F.H. Group"} < set(listed(database, "aliases", "*"))
        store(database, **RUN)


@pytest.mark.parametrize("seed", range(8))
def test_merges_give_what_a_run_with_one_id_would_and_are_undone_exactly(tmp_path, seed):
    generator, ids = random.Random(seed), list("abcdefg")

    def triples(count, becomes):
        drawn = random.Random(seed * count)
        for _ in range(count):
            (head, tail), name = drawn.sample(ids, 2), drawn.choice(list(INVERSE))
            head, tail = becomes.get(head, head), becomes.get(tail, tail)
            yield f"{min(head, tail)} {name} {max(head, tail)}" if name == "partner_of" else f"{head} {name} {tail}"

    def run(path, becomes):
        scores = {triple: 0.2 + place / 40 for place, triple in enumerate(triples(30, becomes))}
        facts = [found(triple, score) for triple, score in scores.items() if triple[0] != triple[-1]]
        return store(path, facts, sorted(set(triples(6, becomes))), names={id_: id_ for id_ in ids})

    database, steps, merges = run(tmp_path / "kb.sqlite", {}), [], {}
    for _ in range(4):
        subject, target = generator.sample(sorted(set(ids) - set(merges)), 2)
        steps.append((state(database), merge(database, subject, target)))
        merges[subject] = target
        expected = run(tmp_path / "other.sqlite", survivors(merges))
        columns = "head_id, relation, tail_id, score"
        assert sorted(listed(database, columns=columns)) == sorted(listed(expected, columns=columns))
    for before, change in reversed(steps):
        take_back_edit(database, change)
        assert state(database) == before


def test_a_merged_entitys_feedback_is_not_listed_beside_the_given_fact(tmp_path):
    database = store(tmp_path / "kb.sqlite", given=["a runs x"], feedback=["b runs x", "a runs y", "a runs b"])
    merge(database, "a", "b")
    assert listed(database, "expanded_kb", "head, tail, source") == ["b x given", "b y feedback"]


def test_decisions_follow_a_merge_even_among_namesakes_and_return(tmp_path):
    facts = [found("a runs x"), found("b runs x"), found("c runs x"), found("a runs y", 0.2), found("a supplies b")]
    database = store(tmp_path / "kb.sqlite", facts, names=dict.fromkeys("abc", "Ann Lee"))
    reject(database, "a", "runs", "x")
    accept(database, "a", "runs", "y")
    accept(database, "a", "supplies", "b")
    before, change = state(database), merge(database, "a", "b")
    assert listed(database) == ["b runs y", "c runs x"]
    assert ("b", "runs", "x", "reject") in read_decisions(database)
    take_back_edit(database, change)
    assert state(database) == before


def test_a_merge_that_a_run_has_learnt_ends_with_the_next_run(database):
    reject(database, "new:fh", "supplies", "r")
    merge(database, "new:fh", "z")
    store(database, **MERGED_BY_RUN)
    withdraw(database, MERGE, "new:fh")
    assert (read_edits(database), listed(database)) == ([], [])
    store(database, **RUN)
    assert read_decisions(database) == [("new:fh", "supplies", "r", "reject")]


def test_a_merge_follows_its_target_to_another_id(database):
    merge(database, "new:fh", "z")
    store(database, RUN["facts"][:1], names={"new:fh": "FH", "F9": "Foxholm"})
    assert listed(database) == ["F9 supplies q"]


def test_a_merge_outlasts_a_dropped_relation(database):
    change = merge(database, "new:fh", "q")
    drop_relation(database, "runs")
    assert listed(database) == ["q supplies r", "q partner_of s", "q supplies z"]
    take_back_edit(database, change)
    assert listed(database, "evidence") == listed(store(database.with_name("other.sqlite"), **RUN), "evidence")


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        (merge, ("z", "z"), "with itself"),
        (merge, ("gone", "z"), "No entity has the id gone"),
        (part, ("z", "Rook"), "no spelling 'Rook'"),
        (part, ("z", "FOXHOLM"), "cannot tell"),
        (reword, ("owns", "{head} owns {tail}."), "no relation 'owns'"),
        (reword, ("runs", "{head} runs {tail}.\n{head} leads."), "'{head} leads.' lacks"),
        (reword, ("runs", " \n"), "is empty"),
        (reword, ("runs", "{head} {tail}" + "." * 5000), "too long"),
    ],
)
def test_an_unsound_edit_is_refused(database, edit, arguments, message):
    with pytest.raises(IrmieError, match=message):
        edit(database, *arguments)
    assert read_edits(database) == []


def test_a_parting_pins_similar_spellings_but_no_merged_name(tmp_path):
    names = {"a": "Acme Inc|Acme|Acme Corp|AC", "new:acmemills": "Acme Mills"}
    merge(database := store(tmp_path / "kb.sqlite", names=names), "new:acmemills", "a")
    assert part(database, "a", "Acme").after.target_aliases == "Acme Corp"


def test_a_value_of_the_text_is_not_merged(database, query):
    query(database.parent, "UPDATE entities SET given = 0 WHERE id = 'date:1952'")
    with pytest.raises(IrmieError, match="1952 is neither in the KB nor a new name"):
        merge(database, "z", "date:1952")


def test_nothing_is_overwritten_unseen(database):
    first = reword(database, "runs", "{head} leads {tail}.", seen="")
    with pytest.raises(DecidedElsewhereError):
        reword(database, "runs", "{head} heads {tail}.", seen="")
    reword(database, "runs", "{head} heads {tail}.", seen="{head} leads {tail}.")
    with pytest.raises(DecidedElsewhereError):
        take_back_edit(database, first)
    with pytest.raises(DecidedElsewhereError):
        withdraw(database, STATEMENT, "runs", seen="{head} leads {tail}.")
    assert [edit.target for edit in read_edits(database)] == ["{head} heads {tail}."]

    merge(database, "new:fh", "z")
    accept(database, "z", "supplies", "r")
    with pytest.raises(DecidedElsewhereError, match="merged meanwhile"):
        replace_verdict(database, ("new:fh", "supplies", "r"), "", [Decision("new:fh", "supplies", "r", "reject")])


def test_edits_are_exported_and_imported_with_the_decisions(database, tmp_path):
    reject(database, "new:fh", "supplies", "r")
    merge(database, "new:fh", "z")
    part(database, "z", "Foxholm Inc")
    reword(database, "runs", '={head} leads, "really", {tail}.\n{tail} is led by {head}.')
    assert export_decisions(database, tmp_path / "out.csv") == 4
    assert "'={head}" in (tmp_path / "out.csv").read_text("utf-8-sig")
    other = store(tmp_path / "other.sqlite", **RUN)
    for _ in range(2):
        assert "statements imported: 3." in import_table(other, tmp_path / "out.csv").describe()
        assert state(other) == state(database)


def test_edits_are_imported_by_names(database, tmp_path):
    rows = ["FH,same as,Foxholm,Merge,", "Foxholm Inc,other than,z,part,", "-,runs,-,statement,{head} leads {tail}."]
    (path := tmp_path / "in.csv").write_text("\n".join(["head,relation,tail,verdict,sentence", *rows]))
    import_table(database, path)
    assert "Already merged or parted, passed over: line 2" in import_table(database, path).describe()
    assert [edit[:3] for edit in read_edits(database)] == [
        ("merge", "new:fh", "z"),
        ("part", "new:foxholminc", "z"),
        ("statement", "runs", "{head} leads {tail}."),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("FHH,same as,z,merge,", "line 3: 'FHH' is the name of no entity"),
        ("FH,same as,z,merge,\nFH,same as,q,merge,", "line 4: line 3 has another merge for 'FH'"),
        ("Rook,other than,z,part,", "line 3: Foxholm has no spelling 'Rook'"),
        ("-,runs,-,statement,It leads.", "line 3: .* lacks"),
        ("-,rnus,-,statement,{head} leads {tail}.", "line 3: the run has no relation 'rnus'"),
    ],
)
def test_a_bad_edit_stops_the_whole_import(database, tmp_path, rows, message):
    (path := tmp_path / "in.csv").write_text(f"head,relation,tail,verdict,sentence\nFH,supplies,r,no,\n{rows}\n")
    with pytest.raises(IrmieError, match=message):
        import_table(database, path)
    assert read_edits(database) == read_decisions(database) == []


def test_merges_in_a_circle_leave_one_entity():
    assert survivors({"a": "b", "b": "c", "c": "a", "d": "d"}) == {"a": "c", "b": "c"}
