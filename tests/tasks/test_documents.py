"""Corpora as they come: broken, oddly spelled or in another language."""

import json

import pytest
import spacy

from kb.errors import IrmieError
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.job.settings import EXAMPLE
from pipeline.report.summary import summarise

GERMAN = (
    "Helga Brandt leitet die Firma Corvane Steel seit vielen Jahren, und sie hat dort noch viel vor. "
    "Das Werk wurde nach dem letzten Hochwasser mit großer Mühe wieder aufgebaut, weil es sehr wichtig ist. "
) * 5
ODD = {
    "emoji": "🎉👩‍👩‍👧 Good news! A \U0001d49c memo says so. Sarah Collins runs Corvane Steel.",
    "accents": "The cafe\u0301 is open. David Dupre\u0301 runs Corvane Steel.",
    "crlf": "A heading\r\n\r\nIt rained.\r\n\r\n  Philip  Morrow runs\u00a0Corvane Steel.\r\n",
    "nested": "Penbury Packaging Company supplies Corvane Steel with boxes. It is not in Penbury.",
}


def test_bad_documents_are_skipped_or_split_and_listed(documents, write_corpus, learn, query, tmp_path):
    corpus = write_corpus(tmp_path / "corpus" / "good.jsonl", documents).parent
    (corpus / "empty.txt").touch()
    (corpus / "binary.txt").write_bytes(bytes(range(256)) * 40)
    (corpus / "broken.jsonl").write_text('{"text": "It is fine."}\n{"text": "cut sh\n{"text": "So is this."}\n')
    (corpus / "long.txt").write_text("x" * 5_000_000 + " It ended. Sarah Collins runs Corvane Steel.")
    names = [line.split("\t")[1] for line in (EXAMPLE / "entities.tsv").read_text().splitlines()[1:]]
    (corpus / "crowded.txt").write_text(f"The guests were {' and '.join((names * 5)[:500])}.")
    job = learn(tmp_path / "work", corpus=corpus)
    skipped = dict(query(job.workdir, "SELECT source, cause FROM skipped"))
    assert {"empty.txt", "binary.txt", "broken.jsonl:2", "crowded.txt"} <= skipped.keys()
    assert all(skipped.values())
    assert f"Skipped or read in part: {len(skipped)}" in summarise(job.database)
    assert query(job.workdir, "SELECT 1 FROM evidence WHERE head = 'Sarah Collins' AND head_start > 5e6")


def test_a_corpus_that_is_mostly_unreadable_fails(learn, tmp_path):
    (corpus := tmp_path / "corpus.jsonl").write_text('{"text": "It is fine."}\n' + '{"text": \n' * 3)
    with pytest.raises(IrmieError, match="3 of 4 documents cannot be read"):
        learn(tmp_path, corpus=corpus)


def test_offsets_slice_back(documents, write_corpus, learn, query, tmp_path):
    rows = [*documents, *({"id": name, "text": text} for name, text in ODD.items())]
    texts = {row["id"]: row["text"] for row in rows}
    learn(tmp_path, corpus=write_corpus(tmp_path / "corpus.jsonl", rows))
    found = set()
    columns = "document, sentence, sentence_start, head_start, head_end, tail_start, tail_end"
    for name, sentence, start, *spans in query(tmp_path, f"SELECT {columns} FROM evidence"):
        assert texts[name][start : start + len(sentence)] == sentence
        assert start <= min(spans) < max(spans) <= start + len(sentence)
        found.add((name, texts[name][slice(*spans[:2])], texts[name][slice(*spans[2:])]))
    heads = "Sarah Collins", "David Dupre\u0301", "Philip  Morrow", "Penbury Packaging Company"
    assert {(name, head, "Corvane Steel") for name, head in zip(ODD, heads, strict=True)} <= found


def test_text_in_another_language(documents, write_corpus, learn, query, tmp_path):
    german = [{"id": "de", "text": GERMAN}]
    with pytest.raises(IrmieError, match=r"not in the spaCy pipeline's language \(en\).*--spacy-model"):
        learn(tmp_path, corpus=write_corpus(tmp_path / "de.jsonl", german))
    rows = [{"id": f"de{number}", "text": GERMAN[:96]} for number in range(2 * len(documents))]
    learn(tmp_path, corpus=write_corpus(tmp_path / "mixed.jsonl", [*documents, *rows]))
    skipped = query(tmp_path, "SELECT source FROM skipped WHERE cause LIKE '%language%'")
    assert sorted(skipped) == sorted((row["id"],) for row in rows)


def test_extract_says_why_it_reads_no_chinese(example_workdir, write_corpus, luigi, tmp_path):
    corpus = write_corpus(tmp_path / "zh.jsonl", [{"text": "这家钢铁公司于去年收购了一家造纸厂。"}])
    result = luigi("Extract", "--workdir", example_workdir, "--corpus", corpus, "--out", tmp_path / "out", check=False)
    assert result.returncode and "not in the spaCy pipeline's language (en)" in result.stderr


def test_another_languages_pipeline_is_used_for_training_and_for_extract(write_corpus, learn, luigi, query, tmp_path):
    # German tokenisation and stop words with borrowed weights: the dictionary finds the names.
    english, german = spacy.load(locate(DEFAULT_PIPELINE)), spacy.blank("de")
    for component in ("tok2vec", "tagger", "parser"):
        german.add_pipe(component, source=english)
    german.to_disk(tmp_path / "de")
    entities = [line.split("\t")[1] for line in (EXAMPLE / "entities.tsv").read_text().splitlines()[1:]]
    rows = [
        {"text": f"{boss} leitet seit Jahren die Firma {firm}. Im Winter war {boss} auch bei {other} zu Gast."}
        for boss, firm, other in zip(entities[:30], entities[44:], entities[50:], strict=False)
    ]
    (facts := tmp_path / "facts.tsv").write_text(
        "head\trelation\ttail\n" + "".join(f"p{n}\tleitet\tf{n}\n" for n in range(1, 21))
    )
    corpus, out = write_corpus(tmp_path / "de.jsonl", rows), tmp_path / "found.jsonl"
    learn(tmp_path / "work", corpus=corpus, facts=facts, spacy_model=tmp_path / "de")
    assert ("p25", "f25") in query(tmp_path / "work", "SELECT head_id, tail_id FROM new_facts")
    luigi("Extract", "--workdir", tmp_path / "work", "--corpus", corpus, "--out", out)
    assert ("p25", "f25") in {(row["head_id"], row["tail_id"]) for row in map(json.loads, out.read_text().splitlines())}
