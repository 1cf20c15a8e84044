from pipeline.data.documents import Document
from pipeline.evaluate.overlap import describe_overlap, rows_in_corpus
from pipeline.text.shards import write_shards

GOLD = {
    "whole": "Bo left Oslo.",
    "inside": "Ann Lee runs Acme.",
    "retyped": "ann lee runs Acme , they say",
    "part of a word": "Ann Lee runs Ac",
    "across documents": "They say. Bo left",
    "other": "Ann Lee left Acme.",
    "no words": "...",
}


def test_a_gold_row_is_found_inside_a_document_whatever_its_spacing(tmp_path):
    texts = "It rained. Ann Lee\nruns Acme, they say.", "Bo left Oslo."
    write_shards([Document(str(number), text) for number, text in enumerate(texts)], tmp_path, "")
    found = rows_in_corpus([{"id": id_, "text": text} for id_, text in GOLD.items()], tmp_path)
    assert found == ["whole", "inside", "retyped"]
    assert "3 of the 7 are also in the training text, such as 'whole'" in describe_overlap(found, 7)
