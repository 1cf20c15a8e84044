"""What a curator's merges, partings and statements do to the next run."""

import json

import pandas as pd
import pytest

import irmie
from kb.edits import MERGE, PART
from kb.review import reject
from kb.review_edits import merge, part, reword, withdraw
from kb.store import connect
from pipeline.extract.exports import export_workdir
from pipeline.job.job import Job
from pipeline.job.settings import EXAMPLE, Settings
from pipeline.review.statement_trial import try_statements
from pipeline.verify.source import DEFAULT_VERIFIER

MORE_TEXT = [
    "Brindle Industries Inc is the main supplier of Corvane Steel.",
    "Brindle Industries Corp is the main supplier of Quenby Steel.",
    "Brindle Industries is the main supplier of Pinnock Foods.",
    "Oxenby Mills Ltd is the main supplier of Thornby Steel.",
    "Norwick Industries is the main supplier of Harrowgill Plastics.",
    "Norwick Industries is the main supplier of Vantry Plastics.",
]


@pytest.fixture
def rerun(learn, write_corpus, query, tmp_path):
    """Run on the example and MORE_TEXT. Gives the head's id for each new fact in the added sentences."""
    documents = [json.loads(line) for line in (EXAMPLE / "corpus.jsonl").read_text().splitlines()]
    documents += [{"id": f"more-{number}", "text": text} for number, text in enumerate(MORE_TEXT)]
    corpus = write_corpus(tmp_path / "corpus.jsonl", documents)

    def rerun():
        learn(tmp_path / "work", corpus=corpus)
        rows = query(tmp_path / "work", "SELECT document, head_id FROM new_facts WHERE relation = 'supplies'")
        return [dict(rows).get(f"more-{number}") for number in range(len(MORE_TEXT))]

    return rerun


def test_merges_and_partings_teach_the_next_run_until_they_are_taken_back(rerun, query, tmp_path):
    workdir, database = tmp_path / "work", tmp_path / "work" / "kb.sqlite"
    first, brindle = rerun(), "new:brindleindustriescorp"
    assert first == [brindle, brindle, brindle, "f14", "new:norwickindustries", "new:norwickindustries"]

    part(database, brindle, "Brindle Industries")
    part(database, "f14", "Oxenby Mills Ltd")
    merge(database, "new:norwickindustries", "f2")  # which is given as a supplier of Harrowgill Plastics
    merge(database, "new:yewdalemotors", "new:umbrelltextiles")
    assert rerun() == [brindle, brindle, "new:brindleindustries", "new:oxenbymillsltd", None, "f2"]
    assert query(workdir, "SELECT * FROM merge_log") == []  # the run itself has merged them
    assert query(workdir, "SELECT id FROM entities WHERE given AND id LIKE 'new:%'") == []
    found = irmie.load(workdir).extract("Yewdale Motors is the main supplier of Norwick Industries.")
    assert found[["head_id", "relation", "tail_id"]].to_numpy().tolist() == [["new:umbrelltextiles", "supplies", "f2"]]

    for subject in ("new:brindleindustries", "new:oxenbymillsltd"):
        withdraw(database, PART, subject)
    for subject in ("new:norwickindustries", "new:yewdalemotors"):
        withdraw(database, MERGE, subject)
    assert rerun() == first


def test_a_run_after_edits_leaves_nothing_to_do(example_workdir, learn):
    database = example_workdir / "kb.sqlite"
    merge(database, "f1", "f2")
    reject(database, "new:yewdalemotors", "supplies", "f5")
    assert Job(learn(example_workdir).settings).is_finished()


def test_exported_sentences_keep_their_labels_between_a_merge_and_the_next_run(example_workdir, tmp_path):
    def labelled():
        export_workdir(example_workdir, tmp_path / "sentences.jsonl", "sentences")
        rows = map(json.loads, (tmp_path / "sentences.jsonl").read_text().splitlines())
        return {(row["text"], row["relation"]) for row in rows if row["h"]["id"] == "f1" and row["relation"] != "NA"}

    before = labelled()
    merge(example_workdir / "kb.sqlite", "f1", "f2")
    assert labelled() >= before != set()


def kb_stage(workdir, **settings):
    with Job(Settings(str(EXAMPLE / "corpus.jsonl"), workdir=str(workdir), verifier="none", **settings)) as job:
        return job.build("kb")


def test_a_parted_spelling_of_the_facts_table_takes_its_own_facts(learn, query, tmp_path):
    names = pd.read_csv(EXAMPLE / "entities.tsv", sep="\t").set_index("id")["name"]
    facts = pd.read_csv(EXAMPLE / "facts.tsv", sep="\t").replace(names.to_dict())
    added = [("Corvane Steel Inc", "supplies", "Rome"), ("CORVANE STEEL INC.", "supplies", "Paris")]
    pd.concat([facts, pd.DataFrame(added, columns=facts.columns)]).to_csv(tmp_path / "facts.csv", index=False)

    def suppliers():
        learn(tmp_path / "work", facts=tmp_path / "facts.csv", entities="")
        return {
            head for (head,) in query(tmp_path / "work", "SELECT head FROM all_facts WHERE tail IN ('Rome', 'Paris')")
        }

    assert suppliers() == {"Corvane Steel"}
    part(tmp_path / "work" / "kb.sqlite", "Corvane Steel", "Corvane Steel Inc")
    assert suppliers() == {"CORVANE STEEL INC."}


def test_a_merge_finds_its_target_in_a_later_kb_but_takes_no_entity_by_name(example_workdir, tmp_path):
    merge(example_workdir / "kb.sqlite", "new:yewdalemotors", "new:umbrelltextiles")
    merge(example_workdir / "kb.sqlite", "new:velmontinstruments", "f4")
    later = (
        EXAMPLE / "entities.tsv"
    ).read_text() + "U\tUT Group\tORG\tUmbrell Textiles\nV\tVelmont Instruments\tORG\t\n"
    (tmp_path / "entities.tsv").write_text(later)
    folder = kb_stage(example_workdir, facts=str(EXAMPLE / "facts.tsv"), entities=str(tmp_path / "entities.tsv"))
    ids, aliases = pd.read_parquet(folder / "entities.parquet")["id"], pd.read_parquet(folder / "aliases.parquet")
    assert ids[aliases.loc[aliases["alias"] == "Yewdale Motors", "entity"]].tolist() == ["U"]
    assert "V" in set(ids)
    assert not ids.str.startswith("new:").any()


def test_a_saved_statement_replaces_those_of_the_relations_table_and_keeps_their_types(example_workdir, tmp_path):
    rows = ["supplies,{head} a {tail}.,ORG,ORG", "supplies,{head} b {tail}.,ORG,ORG", "runs,{head} c {tail}.,,"]
    (tmp_path / "relations.csv").write_text("\n".join(["relation,statement,head_type,tail_type", *rows]))
    reword(example_workdir / "kb.sqlite", "supplies", "{head} d {tail}.\n{head} e {tail}.")
    reword(example_workdir / "kb.sqlite", "trained_in", "{head} f {tail}.")
    folder = kb_stage(example_workdir, facts=str(EXAMPLE / "facts.tsv"), relations=str(tmp_path / "relations.csv"))
    assert list(map(",".join, pd.read_parquet(folder / "written.parquet").to_numpy())) == [
        "runs,{head} c {tail}.,,",
        "supplies,{head} d {tail}.,ORG,ORG",
        "supplies,{head} e {tail}.,ORG,ORG",
        "trained_in,{head} f {tail}.,,",
    ]


def test_seeds_are_merged_too(learn, query, tmp_path):
    inputs = {"facts": "", "entities": "", "seeds": EXAMPLE / "seeds.tsv", "relation": "sells_to"}
    learn(tmp_path, **inputs)
    merge(tmp_path / "kb.sqlite", "Brightwell Foods", "Corvane Steel")
    reword(tmp_path / "kb.sqlite", "sells_to", "{head} sells to {tail}.")
    job = learn(tmp_path, **inputs)
    assert ("Greyfen Motors",) in query(tmp_path, "SELECT tail_id FROM given_facts WHERE head_id = 'Corvane Steel'")
    assert "Brightwell Foods" not in pd.read_parquet(job.path("kb") / "seeds.parquet")["head"].tolist()
    assert pd.read_parquet(job.path("kb") / "written.parquet")["statement"].tolist() == ["{head} sells to {tail}."]


def test_the_real_verifier_tries_a_statement_and_the_next_run_checks_it(learn, tmp_path):
    inputs = {"facts": "", "seeds": EXAMPLE / "seeds.tsv", "relation": "supplies", "verifier": DEFAULT_VERIFIER}
    database = learn(tmp_path, **inputs).database
    with connect(database) as connection:
        given = try_statements(connection, tmp_path, "supplies", ["{head} is suing {tail}."])["given"]
    assert max(one.score for one in given) < 0.5 < max(one.before for one in given)
    reword(database, "supplies", "{tail} buys from {head}.")
    summary = learn(tmp_path, **inputs).summary()
    assert "{tail} buys from {head}." in summary
    assert "Statements saved on the review page replace any in --relations, for: supplies." in summary
