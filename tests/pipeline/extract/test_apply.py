import json

from pipeline.extract.apply import extract
from pipeline.job.settings import Settings

TEXTS = {
    "runs": "Alice Varnell runs Corvane Steel.",
    "not": "Alice Varnell does not run Corvane Steel.",
    "never": "Alice Varnell never runs Corvane Steel.",
    "untrue": "It is not true that Alice Varnell runs Corvane Steel.",
    "supplies": "Corvane Steel supplies steel tubing to Dunlark Textiles.",
    "denied": "The board denied that Corvane Steel supplies steel tubing to Dunlark Textiles.",
}


def test_a_statement_is_accepted_and_its_denial_and_reversed_pair_are_not(example_workdir, tmp_path):
    corpus, out = tmp_path / "new.jsonl", tmp_path / "rows.jsonl"
    corpus.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in TEXTS.items()))
    extract(Settings(str(corpus), workdir=str(example_workdir), processes=1), out, min_score=0)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    assert {row["doc"] for row in rows} == set(TEXTS)
    assert {(row["doc"], row["head"], row["relation"], row["tail"]) for row in rows if row["accepted"]} == {
        ("runs", "Alice Varnell", "runs", "Corvane Steel"),
        ("supplies", "Corvane Steel", "supplies", "Dunlark Textiles"),
    }
