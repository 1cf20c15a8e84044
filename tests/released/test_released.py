"""What a released version stored opens whole in this one."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import irmie
from kb.export import export
from kb.review_edits import merge, take_back_edit
from pipeline.extract.apply import extract
from pipeline.extract.exports import export_workdir
from pipeline.job.settings import SEED_SYSTEMS, SYSTEMS, Settings
from pipeline.report.file import write_report
from pipeline.review.app import create_app

WORKDIRS = [*SYSTEMS, *(f"seeds-{system}" for system in SEED_SYSTEMS)]


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=lambda path: path.name)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    return folder


def read_rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("name", WORKDIRS)
def test_extract_gives_what_the_release_gave(release, name, tmp_path):
    extract(Settings(release / "gold.jsonl", workdir=release / name), tmp_path / "found.jsonl", 0.001)
    then = read_rows(release / name / "extracted.jsonl")
    assert read_rows(tmp_path / "found.jsonl") == [
        row | {"score": pytest.approx(row["score"], abs=1e-5)} for row in then
    ]
    in_memory = irmie.load(release / name).extract(read_rows(release / "gold.jsonl"))
    assert in_memory["h"].tolist() == [row["h"] for row in then if row["accepted"]] != []


@pytest.mark.parametrize("name", WORKDIRS)
def test_the_results_can_be_exported_reported_and_reviewed(release, name, query, tmp_path):
    workdir = release / name
    assert export(workdir / "kb.sqlite", tmp_path / "all.csv", "all") == len(query(workdir, "SELECT 1 FROM all_facts"))
    ((head,),) = query(workdir, "SELECT head FROM new_facts WHERE source = 'extractor' LIMIT 1")
    assert head in write_report(workdir).read_text("utf-8")
    assert head in create_app(workdir / "kb.sqlite").test_client().get("/facts").text
    with pytest.raises(irmie.IrmieError, match="Run the training again"):
        export_workdir(workdir, tmp_path / "sentences.jsonl", "sentences")


def test_decisions_survive_a_new_run(release, query, tmp_path):
    workdir = shutil.copytree(release / "default", tmp_path / "work")
    decisions = query(workdir, "SELECT head_id, relation, tail_id, verdict, sentence FROM decisions")
    assert len(decisions) == 6
    result = irmie.expand(release / "facts.tsv", release / "corpus.jsonl", release / "entities.tsv", workdir=workdir)
    assert query(workdir, "SELECT head_id, relation, tail_id, verdict, sentence FROM decisions") == decisions
    kept = set(result.all_facts[["head_id", "relation", "tail_id"]].itertuples(index=False))
    assert [row[:3] in kept for row in decisions] == [row[3] == "accept" for row in decisions]
    assert len(list((workdir / "models").iterdir())) == 1


def test_reading_changes_nothing_and_the_first_edit_migrates_the_database(release, query, tmp_path):
    workdir = shutil.copytree(release / "default", tmp_path / "work")
    database, views = workdir / "kb.sqlite", ("decisions", "all_facts", "new_facts", "expanded_kb", "evidence")
    stored, rows = database.read_bytes(), [set(query(workdir, f"SELECT * FROM {view}")) for view in views]
    client = create_app(database).test_client()
    for address in ("/", "/sample", "/edits", "/entity?id=f4", "/merge?id=f4", "/decisions.csv"):
        assert client.get(address).status_code == 200
    assert "Kelbrook Packaging" in client.get("/facts?status=rejected").text
    assert database.read_bytes() == stored

    change = merge(database, "new:wexcombechemicals", "f3")
    assert query(workdir, "SELECT head_id, source FROM new_facts WHERE tail_id = 'f4'") == [("f3", "review")]
    take_back_edit(database, change)
    assert query(workdir, "PRAGMA user_version") == [(2,)]
    assert [set(query(workdir, f"SELECT * FROM {view}")) for view in views] == rows


def test_decisions_follow_their_entities_through_merging(release, query, tmp_path):
    """The release knew neither the fuller spellings that the added text has, nor the curator's merge."""
    workdir = shutil.copytree(release / "default", tmp_path / "work")
    merge(workdir / "kb.sqlite", "new:yewdalemotors", "f20")
    more = ["Wexcombe Chemicals Inc supplies Quenby Steel.", "Stephen J. Garrity runs Quenby Steel."]
    corpus = [*read_rows(release / "corpus.jsonl"), *({"text": text} for text in more)]
    irmie.expand(release / "facts.tsv", corpus, release / "entities.tsv", workdir=workdir, verifier="none", processes=1)
    verdicts = "SELECT head_id, relation, tail_id, verdict FROM verdicts"
    assert set(query(workdir, verdicts)) > {
        ("new:wexcombechemicalsinc", "supplies", "f4", "accept"),
        ("new:stephenjgarrity", "trained_in", "t9", "reject"),
        ("f20", "partner_of", "f31", "reject"),
    }


def test_seeds_join_a_released_workdir_whose_inputs_stay_safe(release, query, tmp_path, monkeypatch):
    workdir = shutil.copytree(release / "default", tmp_path / "work")
    new = set(query(workdir, "SELECT * FROM new_facts"))
    inputs = {"corpus": release / "corpus.jsonl", "entities": release / "entities.tsv", "seeds": release / "seeds.tsv"}
    result = irmie.expand(**inputs, relation="sells_to", workdir=workdir, verifier="none", processes=1)
    assert new < set(query(workdir, "SELECT * FROM new_facts"))
    assert {"runs", "sells_to"} < set(result.model.extract(read_rows(release / "gold.jsonl"))["relation"])
    monkeypatch.chdir(release)
    with pytest.raises(irmie.IrmieError, match="would overwrite an input"):
        export(workdir / "kb.sqlite", "facts.tsv", "new", "csv")


def test_a_released_model_that_is_cut_short(release, tmp_path):
    workdir = shutil.copytree(release / "default", tmp_path / "work")
    for number, file in enumerate(workdir.glob("models/*/[!.]*")):
        whole = file.read_bytes()
        file.write_bytes(whole[: len(whole) // 2 * (number % 2)])
        with pytest.raises(irmie.IrmieError, match="the trained model is damaged"):
            irmie.load(workdir)
        file.write_bytes(whole)
