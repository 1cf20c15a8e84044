"""The front door, as a notebook or a script uses it."""

import asyncio
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import spacy
from sqlalchemy import NullPool, create_engine

import irmie
from pipeline.extract.apply import extract
from pipeline.job.settings import EXAMPLE, Settings

FACTS, ENTITIES = (pd.read_csv(EXAMPLE / f"{name}.tsv", sep="\t") for name in ("facts", "entities"))
CORPUS = pd.read_json(EXAMPLE / "corpus.jsonl", lines=True)
RUNS = "Sarah Collins runs Corvane Steel."
KEYS = ["doc", "h", "t", "relation", "score", "accepted", "head_id", "head", "tail_id", "tail", "sentence"]


@pytest.fixture(scope="module")
def model(example_run):
    return irmie.load(example_run[0])


def script(folder, program, name="script.py"):
    (folder / name).write_text(program)
    return subprocess.run([sys.executable, name], cwd=folder, capture_output=True, text=True, timeout=600)


def test_dataframes_give_what_the_files_give(example_run, query, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = irmie.expand(FACTS, CORPUS, ENTITIES.set_index("id"), verifier="none")
    for view in ("new_facts", "all_facts", "evidence"):
        rows = list(getattr(result, view).itertuples(index=False))
        assert rows == query(example_run[0], f"SELECT * FROM {view}") != []
    assert result.model.extract(RUNS)["tail_id"].tolist() == ["f2"]
    assert "New facts" in repr(result)
    assert not list(tmp_path.iterdir())


def test_an_iterable_of_strings_inside_an_event_loop(tmp_path, query, caplog):
    async def notebook_cell():
        renamed = FACTS.rename(columns={"head": "who"})
        return irmie.expand(renamed, iter(CORPUS["text"]), EXAMPLE / "entities.tsv", workdir=tmp_path, **flags)

    flags = {"columns": {"head": "who"}, "accept_score": 0.9, "verifier": "none"}
    result = asyncio.run(notebook_cell())
    assert result.new_facts["score"].min() >= 0.9
    for document, sentence in result.new_facts[["document", "sentence"]].to_numpy():
        assert sentence in CORPUS["text"][int(document)]
    assert '"corpus": "(in memory)"' in query(tmp_path, "SELECT value FROM run WHERE key = 'settings'")[0][0]
    with caplog.at_level("INFO", "irmie"):
        assert asyncio.run(notebook_cell()).new_facts.equals(result.new_facts)
    assert not caplog.records  # no stage ran


def test_seeds_and_a_corpus_in_a_database(tmp_path):
    url = f"sqlite:///{tmp_path / 'text.db'}"
    CORPUS.to_sql("notes", create_engine(url, poolclass=NullPool), index=False)
    seeds = pd.read_csv(EXAMPLE / "seeds.tsv", sep="\t")
    result = irmie.expand(corpus=f"{url}#notes", seeds=seeds, relation="supplies", verifier="none")
    assert set(result.new_facts["relation"]) == {"supplies"}
    assert set(result.new_facts["document"]) <= set(CORPUS["id"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"facts": FACTS[["head", "relation"]]}, "^facts: there is no 'tail' column"),
        ({"facts": FACTS.assign(tail=FACTS["tail"].mask(FACTS.index == 2))}, "^facts, line 3: the row has no tail"),
        ({"facts": [("a", "b", "c")]}, "^facts: a list is no table"),
        ({"corpus": CORPUS[["id"]]}, "^corpus: there is no 'text' column"),
        ({"corpus": [RUNS, 7]}, "^corpus: item 1 is a int"),
        ({"corpus": []}, "^corpus: "),
        ({"corpus": None}, "no text was given"),
        ({"corpus": RUNS}, "no such file or folder"),
        ({"acept_score": 0.5}, "no setting 'acept_score'.*accept_score"),
        ({"accept_score": "high"}, "not a number from 0 to 1"),
    ],
)
def test_a_mistake_is_named(arguments, said):
    with pytest.raises(irmie.IrmieError, match=said):
        irmie.expand(**{"facts": FACTS, "corpus": CORPUS, "entities": ENTITIES} | arguments)


def test_extract_gives_the_rows_of_the_task(model, example_workdir, tmp_path):
    extract(Settings(EXAMPLE / "gold.jsonl", workdir=example_workdir), tmp_path / "found.jsonl", 0.01)
    wanted = [json.loads(line) for line in (tmp_path / "found.jsonl").read_text("utf-8").splitlines()]
    found = model.extract(pd.read_json(EXAMPLE / "gold.jsonl", lines=True), min_score=0.01)
    assert list(found.columns) == list(wanted[0]) == KEYS
    assert found.astype(object).where(found.notna(), None).to_dict("records") == wanted


def test_extract_takes_one_text_or_many(model):
    assert model.extract(RUNS)[["doc", "h", "t", "relation"]].to_numpy().tolist() == [["0", [0, 13], [19, 32], "runs"]]
    assert model.extract(["It rained.", RUNS])["doc"].tolist() == ["1"]
    assert model.extract(pd.Series({"a": RUNS}))["doc"].tolist() == ["a"]
    for nothing in ([], "It rained.", "…"):
        assert (list((found := model.extract(nothing)).columns), len(found)) == (KEYS, 0)
    with pytest.warns(UserWarning, match="it has no text"):
        assert model.extract([None, "", RUNS])["doc"].tolist() == ["2"]


def test_a_model_outlives_its_workdir(example_workdir):
    model = irmie.load(str(example_workdir))
    shutil.rmtree(example_workdir)
    assert len(model.extract(RUNS)) == len(pickle.loads(pickle.dumps(model)).extract(RUNS)) == 1
    with pytest.raises(irmie.IrmieError, match="no run has finished here"):
        irmie.load(example_workdir)


def test_a_warm_extract_opens_no_file(example_run, tmp_path):
    program = f"""import irmie, sys
model = irmie.load({str(example_run[0])!r})
model.extract({RUNS!r})
sys.addaudithook(lambda event, arguments: event in ("open", "os.mkdir") and print(arguments))
print(len(model.extract("Philip Morrow runs Dunlark Textiles.")))"""
    assert script(tmp_path, program).stdout == "1\n"


def test_copies_of_the_text_teach_what_one_does():
    once, often = (
        set(irmie.expand(FACTS, list(CORPUS["text"]) * copies, ENTITIES, verifier="none").new_facts["sentence"])
        for copies in (1, 12)
    )
    assert len(once & often) >= 0.9 * len(once | often) > 0


def test_a_script_without_a_main_guard_can_use_several_processes(tmp_path):
    program = f"""import irmie, pandas
print("started")
texts = list(pandas.read_json({str(EXAMPLE / "corpus.jsonl")!r}, lines=True)["text"]) * 40
facts, entities = {str(EXAMPLE / "facts.tsv")!r}, {str(EXAMPLE / "entities.tsv")!r}
result = irmie.expand(facts, texts, entities, workdir="w", processes=2, verifier="none")
print(len(result.new_facts) > 0)"""
    result = script(tmp_path, program)
    assert (result.stdout, result.stderr) == ("started\nTrue\n", "")
    assert len(list(tmp_path.glob("w/cache/tokens-*.parquet"))) > 1


def test_the_spacy_component(example_run):
    nlp = spacy.blank("en")
    nlp.add_pipe("irmie", config={"workdir": str(example_run[0])})
    ((fact,), nothing, empty) = (doc._.facts for doc in nlp.pipe([RUNS, "It rained.", ""]))
    assert (nothing, empty, list(fact)) == ([], [], KEYS[1:])
    doc = nlp(RUNS)
    assert (doc._.facts, doc.char_span(*fact["h"]).text) == ([fact], "Sarah Collins")
    assert doc.to_bytes()


@pytest.mark.parametrize("name", ["pipeline.py", "kb.py", "kb/__init__.py"])
def test_a_file_of_the_users_that_hides_ours_is_named(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("print('mine ran')")
    hidden = f"{tmp_path / name.split('/')[0]} hides irmie's own package"
    result = script(tmp_path, "import spacy; spacy.blank('en'); print('spaCy works'); import irmie")
    assert result.stdout == "spaCy works\n"
    assert hidden in result.stderr.splitlines()[-1]
    command = [Path(sys.executable).with_name("luigi"), "--module", "tasks", "FullIRMIE"]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert hidden in result.stderr
