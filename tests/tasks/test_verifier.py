"""Whole runs with the real verifier, on the bundled example's text."""

import json
from contextlib import closing

import pandas as pd
import pytest

import irmie
from pipeline.job.checks import CachedVerifier
from pipeline.job.settings import EXAMPLE
from pipeline.job.workers import Workers
from pipeline.verify.runtime import answer
from pipeline.verify.source import DEFAULT_VERIFIER

FACTS, ENTITIES = (pd.read_csv(EXAMPLE / f"{name}.tsv", sep="\t") for name in ("facts", "entities"))
TEXTS = pd.read_json(EXAMPLE / "corpus.jsonl", lines=True)["text"].tolist()
UNASSERTED = [
    "Corvane Steel plans to supply Pinnock Foods.",
    "Does Corvane Steel supply Quenby Steel?",
    "Corvane Steel may supply Thornby Steel.",
]


def pairs(table, relation):
    ids = ["head_id", "tail_id"] if "head_id" in table else ["head", "tail"]
    return set(table.loc[table["relation"] == relation, ids].itertuples(index=False))


def share_found(result, relation, name=None):
    """Of the example's facts, the share among the run's."""
    return len(pairs(FACTS, relation) & pairs(result.all_facts, name or relation)) / len(pairs(FACTS, relation))


@pytest.fixture(scope="module")
def default_run(luigi, tmp_path_factory):
    workdir = tmp_path_factory.mktemp("verified")
    return workdir, luigi("FullIRMIE", "--workdir", workdir, "--verifier", DEFAULT_VERIFIER).stdout


def test_the_summary_and_the_report_show_the_statements(default_run, example_run, query):
    workdir, printed = default_run
    for shown in (printed, (workdir / "report.html").read_text("utf-8")):
        assert "{head} supplies {tail}." in shown
        assert "ORG:ORG" in shown
    checked, unchecked = (
        set(query(w, "SELECT head_id, relation, tail_id FROM new_facts")) for w in (workdir, example_run[0])
    )
    assert len(checked & unchecked) > 0.9 * len(unchecked)
    assert query(workdir, "SELECT count(*) FROM new_facts WHERE reason NOT LIKE '%the verifier (%'") == [(0,)]


def test_only_what_is_asserted_is_extracted(default_run, luigi, tmp_path):
    texts = [*UNASSERTED, "Corvane Steel supplies steel tubing to Pinnock Foods."]
    found = irmie.load(default_run[0]).extract(texts)
    assert found[["doc", "relation"]].to_numpy().tolist() == [["3", "supplies"]]
    corpus, out = tmp_path / "new.jsonl", tmp_path / "found.jsonl"
    corpus.write_text("".join(json.dumps({"id": str(at), "text": text}) + "\n" for at, text in enumerate(texts)))
    luigi("Extract", "--workdir", default_run[0], "--corpus", corpus, "--out", out)
    assert [json.loads(line) for line in out.read_text().splitlines()] == found.to_dict("records")


def test_a_rerun_repeats_no_check_and_a_limit_is_reported(default_run, luigi):
    (answers,) = default_run[0].glob("cache/checks-*")
    size = answers.stat().st_size
    printed = luigi("FullIRMIE", "--workdir", default_run[0], "--verifier", DEFAULT_VERIFIER, "--max-checks=5").stdout
    assert "stopped at 5 sentences" in printed
    assert answers.stat().st_size == size


def test_statements_alone_teach_a_relation():
    relations = pd.DataFrame(
        {"relation": ["runs", "trained_in"], "statement": ["{head} runs {tail}.", "{head} trained in {tail}."]}
    ).assign(head_type="person", tail_type=["company", "PLACE"])
    result = irmie.expand(None, TEXTS, ENTITIES, relations)
    assert min(share_found(result, "runs"), share_found(result, "trained_in")) > 0.6
    assert len(pairs(result.new_facts, "runs")) < 1.5 * len(pairs(FACTS, "runs"))


def test_a_few_facts_teach_a_relation_whose_name_is_a_code(query, tmp_path):
    few = FACTS[FACTS["relation"] == "trained_in"].head(10).assign(relation="P69")
    result = irmie.expand(few, TEXTS, ENTITIES, workdir=tmp_path)
    assert "{tail}" in result.summary
    assert share_found(result, "trained_in", "P69") > 0.6
    assert query(tmp_path, "SELECT count(*) > 0 FROM expanded_kb WHERE source = 'feedback'") == [(1,)]


def test_the_reverse_of_a_given_fact_is_not_new():
    given = FACTS[FACTS["relation"] == "supplies"]
    names = ENTITIES.set_index("id")["name"]
    head, tail = given[["head", "tail"]].iloc[0]
    result = irmie.expand(given, [*TEXTS, f"{names[tail]} supplies steel tubing to {names[head]}."], ENTITIES)
    assert len(result.new_facts)
    assert (tail, head) not in pairs(result.new_facts, "supplies")


def test_seeds_take_entities_and_a_statement():
    seeds = pd.read_csv(EXAMPLE / "seeds.tsv", sep="\t")
    relations = pd.DataFrame({"relation": ["Supplies"], "statement": ["{head} sells to {tail}."]})
    result = irmie.expand(None, TEXTS, ENTITIES, relations, seeds=seeds, relation="supplies")
    assert "{head} sells to {tail}." in result.summary
    assert len(pairs(result.new_facts, "supplies") & pairs(FACTS, "supplies")) > 5
    with pytest.raises(irmie.IrmieError, match="names of the type 'gadget'"):
        irmie.expand(None, TEXTS[:50], None, relations.assign(relation="sells", tail_type="gadget"))
    as_places = irmie.expand(
        None, TEXTS, ENTITIES, relations.assign(tail_type="PLACE"), seeds=seeds, relation="supplies"
    )
    assert not pairs(as_places.new_facts, "supplies") & pairs(FACTS, "supplies")


def test_checks_on_dask_give_the_same_answers(serve, port, tmp_path):
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"),
    )
    serve("dask", "scheduler", *local, f"--port={port}", port=port)
    serve("dask", "worker", address, *local, "--no-nanny", "--nthreads=2")
    checks = [(text, "Corvane Steel supplies Pinnock Foods.") for text in TEXTS[:12]]
    with closing(Workers(scheduler=address)) as workers:
        on_dask = CachedVerifier(DEFAULT_VERIFIER, tmp_path, workers)(checks)
    assert on_dask.log_odds.tolist() == pytest.approx(answer(DEFAULT_VERIFIER, checks).log_odds.tolist())
