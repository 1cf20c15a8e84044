"""The main job, and what makes it run again."""

import shutil

import pytest

from pipeline.job.settings import EXAMPLE

LIST_HEAVY = """
import atexit, sys
heavy = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "numba", "spacy", "networkx", "matplotlib", "dask"}
atexit.register(lambda: print("heavy:", sorted(heavy & set(sys.modules))))
"""


def test_with_no_inputs_it_runs_the_example_and_finds_its_gaps(example_run, query):
    workdir, printed = example_run
    for part in ("bundled example", "Matched", "POS", "NEG", "RAW", "New facts", str(workdir / "kb.sqlite")):
        assert part in printed
    assert f"irmie-review {workdir}" in printed
    new = query(workdir, "SELECT head_id, relation, tail_id, score FROM new_facts")
    given = query(workdir, "SELECT * FROM given_facts")
    assert {row[1] for row in new} == {"runs", "supplies", "partner_of", "trained_in"}
    assert [row[3] for row in new] == sorted((row[3] for row in new), reverse=True)
    assert any(row[0].startswith("new:") for row in new)
    assert not {row[:3] for row in new} & {*given, *((t, r, h) for h, r, t in given if r == "partner_of")}
    assert sorted(map("\t".join, given)) == sorted((EXAMPLE / "facts.tsv").read_text().splitlines()[1:])
    assert query(workdir, "SELECT count(*) FROM all_facts") == [(len(new) + len(given),)]


def test_the_same_inputs_give_the_same_output(example_run, learn, contents, tmp_path):
    assert contents(learn(tmp_path).workdir) == contents(example_run[0])


def test_settings_a_then_b_then_a(example_workdir, luigi, contents, leftovers):
    first = contents(example_workdir)
    luigi("FullIRMIE", "--workdir", example_workdir, "--system", "irmie", "--feedback-threshold", "0.4")
    assert contents(example_workdir) != first
    luigi("FullIRMIE", "--workdir", example_workdir)
    assert contents(example_workdir) == first
    assert not leftovers(example_workdir)


def test_another_score_to_accept_needs_no_training(example_workdir, learn, query, caplog):
    ((middle,),) = query(example_workdir, "SELECT avg(score) FROM new_facts")
    with caplog.at_level("INFO", "irmie"):
        learn(example_workdir, accept_score=middle)
    assert not {"model", "extractions"} & {record.args[0] for record in caplog.records if record.args}
    assert query(example_workdir, "SELECT min(score) FROM new_facts")[0][0] >= middle - 1e-6


@pytest.mark.parametrize(("extra", "said"), [([], "Nothing has changed"), (["--help"], "--feedback-threshold")])
def test_with_nothing_to_do_no_heavy_library_is_loaded(example_workdir, luigi, extra, said):
    printed = luigi("FullIRMIE", "--workdir", example_workdir, *extra, prelude=LIST_HEAVY).stdout
    assert said in printed
    assert "heavy: []" in printed


def test_help_lists_the_tasks_and_each_flag_once(luigi):
    assert "LearnFromSeeds" in luigi("--help").stdout
    assert luigi("FullIRMIE", "--help").stdout.count("-corpus") == 1


def test_a_changed_document_annotates_only_its_shard(
    sharded, documents, write_corpus, learn, query, leftovers, tmp_path
):
    workdir = shutil.copytree(sharded[1], tmp_path / "work")

    def annotated():
        return {(path.name, path.stat().st_mtime_ns) for path in workdir.glob("cache/tokens-*.parquet")}

    def bosses_after(*texts):
        before, added = annotated(), [{"id": "late", "text": text} for text in texts]
        learn(workdir, corpus=write_corpus(tmp_path / "corpus.jsonl", [*documents[:20], *added, *documents[20:]]))
        assert len(annotated() - before) == len(before - annotated()) == 1
        assert not leftovers(workdir)
        return query(workdir, "SELECT head FROM evidence WHERE relation = 'runs' AND document = 'late'")

    assert bosses_after("Sarah Collins runs Corvane Steel.") == [("Sarah Collins",)]
    assert bosses_after("Philip Morrow runs Corvane Steel.") == [("Philip Morrow",)]
    assert bosses_after() == []
    assert not query(workdir, "SELECT * FROM entities WHERE name IN ('Sarah Collins', 'Philip Morrow')")


def test_an_edited_fact_parses_nothing_again(example_workdir, learn, query, tmp_path):
    (tokens,) = example_workdir.glob("cache/tokens-*.parquet")
    written, facts = tokens.stat().st_mtime_ns, tmp_path / "facts.tsv"
    (fact,) = query(
        example_workdir,
        "SELECT head_id, relation, tail_id FROM new_facts WHERE head_id GLOB 'p*' AND tail_id GLOB '[ft]*' LIMIT 1",
    )
    facts.write_text((EXAMPLE / "facts.tsv").read_text() + "\t".join(fact) + "\n")
    learn(example_workdir, facts=facts)
    assert fact not in query(example_workdir, "SELECT head_id, relation, tail_id FROM new_facts")
    assert tokens.stat().st_mtime_ns == written


def test_a_deleted_cache_is_made_again(example_run, example_workdir, learn, contents):
    shutil.rmtree(example_workdir / "cache")
    assert learn(example_workdir).is_built("mentions")
    assert contents(example_workdir) == contents(example_run[0])
