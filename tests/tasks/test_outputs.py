"""Extract, Export and Evaluate."""

import csv
import json
from dataclasses import replace

import pytest

from kb.errors import IrmieError
from pipeline.evaluate.compare import compare_systems
from pipeline.extract.apply import extract
from pipeline.extract.exports import export_workdir
from pipeline.job.settings import SYSTEMS, Settings


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_extract(example_workdir, write_corpus, luigi, contents, leftovers, tmp_path):
    before, out = contents(example_workdir), tmp_path / "new" / "found.jsonl"
    marked = {"h": {"name": "Ann Lee", "pos": [0, 7]}, "t": {"name": "Corvane Steel", "pos": [13, 26]}}
    documents = [
        {"id": "named", "text": "🎉 It is so. Sarah Collins runs Corvane Steel."},
        {"id": "pronoun", "text": "She trained in Penbury."},
        {"id": "marked", "text": "Ann Lee runs Corvane Steel and trained in Penbury.", **marked},
        {"id": "empty", "text": ""},
    ]
    corpus = write_corpus(tmp_path / "text.jsonl", documents)
    printed = luigi("Extract", "--workdir", example_workdir, "--corpus", corpus, "--out", out, "--min-score=0").stdout
    assert "Skipped or read in part: 1" in printed
    rows = read_rows(out)
    accepted = {row["doc"]: row for row in rows if row["accepted"]}
    named = accepted["named"]
    assert (named["h"], named["t"], named["relation"], named["tail_id"]) == ([12, 25], [31, 44], "runs", "f2")
    assert (accepted["pronoun"]["h"], accepted["pronoun"]["head_id"]) == ([0, 3], None)
    assert {(*row["h"], *row["t"]) for row in rows if row["doc"] == "marked"} == {(0, 7, 13, 26)}
    assert all(0 <= row["score"] <= 1 for row in rows)

    extract(Settings(corpus=str(corpus), workdir=str(example_workdir)), out)
    assert read_rows(out) == [row for row in rows if row["accepted"]] != rows
    assert contents(example_workdir) == before
    assert not leftovers(example_workdir)


def test_extract_with_nothing_to_find_and_nowhere_to_write(example_workdir, tmp_path):
    (corpus := tmp_path / "text.txt").write_text("It rained.")
    settings = Settings(corpus=str(corpus), workdir=str(example_workdir))
    assert extract(settings, tmp_path / "found.jsonl") == (0, [])
    for taken in (corpus, example_workdir / "kb.sqlite"):
        with pytest.raises(IrmieError, match="overwrite"):
            extract(settings, taken)


def test_export_facts(example_workdir, luigi, query, tmp_path):
    luigi("Export", "--workdir", example_workdir, "--out", tmp_path / "new.csv")
    with (tmp_path / "new.csv").open(encoding="utf-8-sig") as file:
        exported = [(row["head"], row["relation"], row["tail"]) for row in csv.DictReader(file)]
    assert sorted(exported) == sorted(query(example_workdir, "SELECT head, relation, tail FROM new_facts"))
    count = export_workdir(example_workdir, tmp_path / "all.txt", "all", "jsonl")
    assert count == len(read_rows(tmp_path / "all.txt")) == len(query(example_workdir, "SELECT 1 FROM all_facts"))


def test_export_sentences(example_workdir, query, tmp_path):
    out = tmp_path / "sentences.jsonl"

    def exported():
        count, rows = export_workdir(example_workdir, out, "sentences"), read_rows(out)
        assert count == len(rows)
        assert all(row["text"][slice(*row[side]["pos"])] == row[side]["name"] for row in rows for side in "ht")
        return {(row["h"]["id"], row["relation"], row["t"]["id"]) for row in rows}

    expanded = set(query(example_workdir, "SELECT head_id, relation, tail_id FROM expanded_kb"))
    unrelated = {(head, tail) for head, relation, tail in exported() if relation == "NA"}
    positive = {fact for fact in exported() if fact[1] != "NA"}
    assert len(positive) > 100
    assert positive <= expanded | {(t, r, h) for h, r, t in expanded if r == "partner_of"}
    assert unrelated
    assert unrelated.isdisjoint(query(example_workdir, "SELECT head_id, tail_id FROM all_facts"))

    head, relation, tail = min(fact for fact in positive if fact[1] == "partner_of")
    reject = (
        "INSERT INTO decisions (head_id, relation, tail_id, verdict, head, tail) VALUES (?, ?, ?, 'reject', '', '')"
    )
    query(example_workdir, reject, head, relation, tail)
    assert not {(head, relation, tail), (tail, relation, head)} & exported()


def test_evaluate_on_gold(example_workdir, luigi, contents, leftovers):
    before, (tokens,) = contents(example_workdir), example_workdir.glob("cache/tokens-*.parquet")
    annotated, model = tokens.stat().st_mtime_ns, set(example_workdir.glob("models/*"))
    printed = luigi("Evaluate", "--workdir", example_workdir).stdout
    assert all(part in printed for part in ("Gain from feedback", "McNemar", "trained_in", *SYSTEMS))
    evaluation = json.loads((example_workdir / "evaluation" / "evaluation.json").read_bytes())
    assert (evaluation["labels"], evaluation["also_in_training"]) == ("gold", [])
    assert "None of them is in the training text" in printed
    assert all(evaluation["systems"][name]["f1"] > 0.5 and evaluation["systems"][name]["curve"] for name in SYSTEMS)
    assert (example_workdir / "evaluation" / "precision-recall.png").read_bytes().startswith(b"\x89PNG")
    assert "irmielex" in (example_workdir / "report.html").read_text(encoding="utf-8")
    assert contents(example_workdir) == before
    assert (tokens.stat().st_mtime_ns, set(example_workdir.glob("models/*"))) == (annotated, model)
    assert not leftovers(example_workdir)


def test_evaluate_on_hidden_facts(learn, tmp_path):
    settings = Settings.with_defaults(verifier="none", workdir=str(tmp_path), processes=1)
    printed = compare_systems(settings, "", ["default", "multir"])
    assert "labels are distant" in printed
    assert "share a sentence" in printed
    evaluation = json.loads((tmp_path / "evaluation" / "evaluation.json").read_bytes())
    assert evaluation["labels"] == "distant"
    assert 0.5 < evaluation["systems"]["default"]["recall"] <= 1
    assert not (tmp_path / "kb.sqlite").exists()
    (tokens,) = set(tmp_path.glob("*/*-*")) - set(tmp_path.glob("evaluation/*"))
    annotated = tokens.stat().st_mtime_ns
    learn(tmp_path)
    assert tokens.stat().st_mtime_ns == annotated
    with pytest.raises(IrmieError, match="hidden facts"):
        compare_systems(replace(settings, hidden_share=1e-9))


def test_gold_about_other_relations_is_refused(tmp_path):
    (gold := tmp_path / "gold.jsonl").write_text('{"text": "It rained.", "judged": ["wets"], "facts": []}\n')
    with pytest.raises(IrmieError, match="judges none of the KB's relations"):
        compare_systems(Settings.with_defaults(verifier="none", workdir=str(tmp_path)), str(gold))
