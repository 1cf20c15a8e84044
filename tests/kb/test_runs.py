"""Several runs in one database."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.errors import IrmieError
from kb.review import reject
from kb.store import drop_relation, read_decisions, read_runs, write_results
from tests.results import listed


def store(path, scores, seeds=False, names=None):
    """For each relation r: the given fact (ann, r, of-r), and a found fact (bo, r, r-N) for each of its scores."""
    found = [(name, f"{name}-{n}", score) for name, own in scores.items() for n, score in enumerate(own)]
    facts = pd.DataFrame(found, columns=["relation", "tail_id", "score"]).sort_values("score", ascending=False)
    numbers = range(1, len(facts) + 1)
    facts = facts.assign(id=numbers, sentence_id=numbers, fact_id=numbers, head_id="bo", accepted=True, given=False)
    known = {"ann": "Ann", "bo": "Bo"} | {f"of-{name}": name for name in scores} | (names or {})
    tables = [
        ("entities", pd.DataFrame({"id": list(known), "name": list(known.values()), "given": True})),
        ("entities", pd.DataFrame({"id": facts["tail_id"], "name": facts["tail_id"], "given": False})),
        ("aliases", pd.DataFrame({"entity_id": ["ann"], "alias": ["Annie"]})),
        ("relations", pd.DataFrame({"name": list(scores)})),
        ("given_facts", pd.DataFrame([{"head_id": "ann", "relation": r, "tail_id": f"of-{r}"} for r in scores])),
        ("found_facts", facts),
        ("sentences", facts.assign(document="doc", start=0, text="On " + facts["tail_id"])),
        ("contexts", facts.assign(title=facts["tail_id"], before="", after="")),
        ("mentions", facts.assign(head_start=0, head_end=1, tail_start=2, tail_end=3)),
    ]
    write_results(path, {"digest": "d", "settings": {"seeds": "s" * seeds}, "relations": list(scores)}, tables)
    return path


SCORES = st.lists(st.sampled_from([0.5, 0.7, 0.9]), min_size=1, max_size=3)
STEPS = st.tuples(
    st.sampled_from(["facts", "seeds", "drop"]), st.dictionaries(st.sampled_from("pqr"), SCORES, min_size=1)
)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(STEPS, min_size=1, max_size=5))
def test_each_relation_is_as_the_last_run_to_learn_it_left_it(tmp_path_factory, steps):
    database, held = tmp_path_factory.mktemp("runs") / "kb.sqlite", {}
    for kind, scores in steps:
        first = min(scores)
        if kind == "facts":
            store(database, scores)
            held = {r: own for r, own in held.items() if own[0] == "seeds"} | {r: (kind, scores[r]) for r in scores}
        elif kind == "drop" and first in held and len(held) > 1:
            drop_relation(database, first)
            del held[first]
        else:
            store(database, {first: scores[first]}, seeds=True)
            held[first] = "seeds", scores[first]

    facts = sorted(f"{r}-{n} {r} {score}" for r, (_, own) in held.items() for n, score in enumerate(own))
    assert sorted(listed(database, "new_facts", "tail, relation, score")) == facts
    assert sorted(listed(database, "evidence", "substr(sentence, 4), relation, score")) == facts
    in_context = "found_facts JOIN contexts USING (sentence_id)"
    assert sorted(listed(database, in_context, "title, relation, score")) == facts
    assert sorted(listed(database, "all_facts WHERE source = 'given'", "relation")) == sorted(held)
    assert sorted(name for run in read_runs(database) for name in run["relations"]) == sorted(held)
    best_first = enumerate(sorted((fact.split()[2] for fact in facts), reverse=True), 1)
    assert listed(database, "found_facts ORDER BY id", "id, score") == [f"{id_} {score}" for id_, score in best_first]
    sizes = [len(listed(database, table, "1")) for table in ("sentences", "contexts", "mentions", "entities")]
    assert sizes == [len(facts)] * 3 + [len(facts) + len(held) + 2]


def test_a_run_records_what_it_replaced_and_the_other_is_no_longer_current(tmp_path):
    database = store(tmp_path / "kb.sqlite", {"p": [0.9], "q": [0.9], "r": [0.9]})
    store(database, {"p": [0.9], "q": [0.9]})
    store(database, {"q": [0.7]}, seeds=True)
    runs = [(run["relations"], run["replaced"], run["digest"]) for run in read_runs(database)]
    assert runs == [(["p"], ["r"], ""), (["q"], ["q"], "d")]


def test_the_kb_keeps_its_entities_and_their_names_and_decisions_hold(tmp_path):
    database = store(tmp_path / "kb.sqlite", {"p": [0.9, 0.7]}, names={"idle": "In no fact"})
    reject(database, "bo", "p", "p-0")
    store(database, {"q": [0.8]}, seeds=True, names={"bo": "bo"})
    assert listed(database, "new_facts", "head, tail") == ["Bo q-0", "Bo p-1"]
    assert "idle" in listed(database, "entities", "id")
    store(database, {"p": [0.9]}, names={"bo": "Bo Day"})
    assert listed(database, "new_facts", "head, tail") == ["Bo Day q-0"]


def test_a_rejection_follows_an_entity_into_the_kb_though_another_run_keeps_its_old_id(tmp_path):
    database = store(tmp_path / "kb.sqlite", {"p": [0.9]})
    store(database, {"q": [0.8]}, seeds=True)
    reject(database, "bo", "p", "q-0")
    store(database, {"p": [0.9]}, names={"listed": "q-0"})
    assert ("bo", "p", "listed", "reject") in read_decisions(database)


def test_the_same_ids_for_other_entities_are_refused(tmp_path):
    database = store(tmp_path / "kb.sqlite", {"p": [0.9]})
    with pytest.raises(IrmieError, match="'ann' is 'Ann' there, and 'Aspirin' here"):
        store(database, {"q": [0.8]}, seeds=True, names={"ann": "Aspirin", "bo": "Botox"})
    assert listed(database, "new_facts", "head, tail") == ["Bo p-0"]


@pytest.mark.parametrize(("relation", "said"), [("q", "no relation 'q'. Choose from p"), ("p", "its only relation")])
def test_what_cannot_be_dropped(tmp_path, relation, said):
    with pytest.raises(IrmieError, match=said):
        drop_relation(store(tmp_path / "kb.sqlite", {"p": [0.9]}), relation)
