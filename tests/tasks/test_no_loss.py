"""No command loses a file or a relation of the user's, and what is damaged is made again."""

import json
import shutil

import pytest

import irmie
import tasks
from kb.errors import IrmieError
from pipeline.extract.apply import extract
from pipeline.extract.exports import export_workdir
from pipeline.job.job import Job
from pipeline.job.settings import EXAMPLE, Settings

KB_RELATIONS = ["partner_of", "runs", "supplies", "trained_in"]
TEXT = "Sarah Collins runs Corvane Steel. Corvane Steel supplies steel tubing to Dunlark Textiles."


@pytest.fixture
def own(example_workdir, learn, tmp_path):
    """The inputs of a run on the user's own copies of the example's files."""
    (tmp_path / "text").mkdir()
    inputs = {name: shutil.copy(EXAMPLE / f"{name}.tsv", tmp_path) for name in ("facts", "entities")}
    (tmp_path / "text" / "corpus.jsonl").symlink_to(shutil.copy(EXAMPLE / "corpus.jsonl", tmp_path / "linked.jsonl"))
    learn(example_workdir, **inputs, corpus=tmp_path / "text")
    return tmp_path


def test_no_output_replaces_an_input(own, example_workdir):
    (own / "more").mkdir()
    (own / "more" / "a.txt").write_text(TEXT)
    (own / "alias.tsv").symlink_to(own / "facts.tsv")
    more = Settings(corpus=own / "more", workdir=example_workdir, processes=1)
    writers = [
        lambda out: extract(more, out),
        lambda out: export_workdir(example_workdir, out, "sentences", "jsonl"),
        lambda out: export_workdir(example_workdir, out, "new", "csv"),
    ]
    names = "more/a.txt", "facts.tsv", "alias.tsv", "text/../entities.tsv", "text/corpus.jsonl", "linked.jsonl"
    for out in (*(own / name for name in names), *example_workdir.glob("models/*/model.json")):
        before = out.read_bytes()
        for write in writers:
            with pytest.raises(IrmieError, match="would overwrite"):
                write(out)
        assert out.read_bytes() == before


def test_an_output_in_a_corpus_folder_can_be_made_again_until_it_is_edited(own, example_workdir):
    out = own / "text" / "new.csv"
    assert export_workdir(example_workdir, out, "new") < export_workdir(example_workdir, out, "all")
    out.write_text("mine")
    with pytest.raises(IrmieError, match="a file of the input"):
        export_workdir(example_workdir, out, "new")


def test_inputs_that_only_moved_are_protected_too(example_workdir, luigi, flags, refusal, tmp_path):
    facts = shutil.copy(EXAMPLE / "facts.tsv", tmp_path)
    assert "Nothing has changed" in luigi("FullIRMIE", *flags(example_workdir, facts=facts)).stdout
    shutil.rmtree(example_workdir / "cache")
    result = luigi("Export", "--workdir", example_workdir, "--out", facts, "--format=csv", check=False)
    assert "would overwrite an input" in refusal(result)


def test_seeds_add_a_relation_to_the_kbs_and_it_can_be_dropped(
    example_workdir, learn, luigi, query, contents, tmp_path
):
    def extracted():
        (corpus := tmp_path / "new.txt").write_text(TEXT)
        extract(Settings(corpus=corpus, workdir=example_workdir, processes=1), tmp_path / "found.jsonl")
        found = {json.loads(line)["relation"] for line in (tmp_path / "found.jsonl").read_text().splitlines()}
        assert set(irmie.load(example_workdir).extract(TEXT)["relation"]) == found
        return found

    before, new = contents(example_workdir), set(query(example_workdir, "SELECT * FROM new_facts"))
    job = learn(example_workdir, facts="", seeds=EXAMPLE / "seeds.tsv", relation="sells_to")
    assert new < set(query(example_workdir, "SELECT * FROM new_facts"))
    assert extracted() == {"runs", "supplies", "sells_to"}
    assert irmie.load(example_workdir).relations == sorted([*KB_RELATIONS, "sells_to"])
    assert "trained_in" in job.summary().partition("also keeps")[2]
    assert export_workdir(example_workdir, tmp_path / "rows.jsonl", "sentences")
    assert {"runs", "sells_to"} < {json.loads(line)["relation"] for line in (tmp_path / "rows.jsonl").open()}
    assert tasks.FullIRMIE(verifier="none", workdir=example_workdir).complete()

    luigi("DropRelation", "--workdir", example_workdir, "--relation=sells_to")
    assert {table: set(rows) for table, rows in contents(example_workdir).items()} == {
        table: set(rows) for table, rows in before.items()
    }
    assert extracted() == {"runs", "supplies"}
    assert len(list(example_workdir.glob("models/*"))) == 1


def test_the_last_run_to_learn_a_relation_has_it(example_workdir, learn):
    job = learn(example_workdir, facts="", seeds=EXAMPLE / "seeds.tsv", relation="supplies")
    assert "replaced an earlier one's given and new facts of: supplies" in job.summary()
    assert irmie.load(example_workdir).extract(TEXT)["relation"].tolist() == ["runs", "supplies"]
    assert not Job(Settings.with_defaults(verifier="none", workdir=example_workdir)).is_finished()
    learn(example_workdir)
    assert len(list(example_workdir.glob("models/*"))) == 1


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "truncated": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "zeroed": lambda file: file.write_bytes(file.read_bytes()[-4:].rjust(file.stat().st_size, b"\0")),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_damaged_file_is_noticed_and_all_are_rebuilt(example_workdir, learn, contents, damage):
    job, before = Job(Settings.with_defaults(verifier="none", workdir=example_workdir)), contents(example_workdir)
    files = [*example_workdir.glob("cache/tokens-*.parquet"), *example_workdir.glob("*/*-*/[!.]*")]
    assert len(files) > 20
    for file in files:
        whole = file.read_bytes()
        assert job.is_finished()
        DAMAGE[damage](file)
        assert not job.is_finished() or file.read_bytes() == whole, file
        file.write_bytes(whole)
    for file in files:
        DAMAGE[damage](file)
    with pytest.raises(IrmieError, match=r"missing or damaged.*Run the training again"):
        irmie.load(example_workdir)
    learn(example_workdir, accept_score=0.9)
    learn(example_workdir)
    assert contents(example_workdir) == before


def test_the_command_rebuilds_what_only_a_later_stage_points_to(example_workdir, luigi):
    for pattern in ("cache/tokens-*.parquet", "cache/tokens-*/.checksums", "models/*/extractor.npz"):
        DAMAGE["truncated"](next(example_workdir.glob(pattern)))
    assert "Nothing has changed" not in luigi("FullIRMIE", "--workdir", example_workdir).stdout
    assert len(irmie.load(example_workdir).extract(TEXT))
