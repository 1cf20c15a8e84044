import json

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.annotate import entities
from pipeline.annotate.parse import annotate
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.data.documents import Document
from pipeline.job.settings import EXAMPLE

SENTENCES = [
    "On 3 May 1998, Dr. Maria Tolland (born in Malmö) paid $4.5 million for 12% of Harbex Systems, Inc.",
    "Oslo",
    '"We won\'t sell," the Swedish owner told The Harbour Gazette in New York',
    "Lyon and the first two French towns on the Rhône signed the Treaty of Calder at 9 pm.",
]


@pytest.fixture(scope="module")
def stock():
    return spacy.load(locate(DEFAULT_PIPELINE))


def test_the_fast_networks_give_what_stock_spacy_gives(nlp, stock):
    assert nlp.get_pipe("tok2vec").model.name == "encoder"
    assert entities.can_decode(nlp)
    prose = [json.loads(line)["text"] for line in (EXAMPLE / "corpus.jsonl").read_text("utf-8").splitlines()[:20]]
    texts = [*SENTENCES, *(" ".join(text.split()) for text in prose)]
    tokens = annotate([Document("d", text) for text in texts], nlp)

    docs = [stock.make_doc(text) for text in texts]
    words = [word for doc in docs for word in doc]
    for word, starts in zip(words, np.diff(tokens.sentence, prepend=-1), strict=True):
        word.is_sent_start = bool(starts)
    words = [word for doc in stock.pipe(docs, disable=["attribute_ruler", "lemmatizer"]) for word in doc]
    columns = tokens.word, tokens.tag, tokens.dep, tokens.entity, tokens.begins_entity
    assert [(*(column[row] for column in columns), tokens.head[row] - row) for row in range(len(tokens))] == [
        (w.text, w.tag_, w.dep_, w.ent_type_, w.ent_iob_ == "B", w.head.i - w.i) for w in words
    ]


PIECES = [
    "Oslo",
    "the",
    "don't",
    "é",
    "🙂",
    ".",
    "(",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\t",
    "\xa0",
    "\u2028",
    "\x1c",
    "\u200b",
]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=15).map("".join), min_size=1, max_size=3))
def test_offsets_point_into_the_text_as_given(nlp, texts):
    tokens = annotate([Document("d", text) for text in texts], nlp)
    words = [tokens.word[row] for row in range(len(tokens))]
    assert [texts[d][a:b] for d, a, b in zip(tokens.document, tokens.start, tokens.end, strict=True)] == words
    assert "".join(words) == "".join("".join(texts).split())
    assert (tokens.document[tokens.head] == tokens.document).all()


def test_a_blob_is_left_out_and_moves_no_offset(nlp):
    text = f"See {'x9' * 500} in Oslo"
    tokens = annotate([Document("d", text)], nlp)
    assert [text[a:b] for a, b in zip(tokens.start, tokens.end, strict=True)] == ["See", "in", "Oslo"]


@pytest.mark.parametrize(("single_pair", "count"), [(False, 3), (True, 1)])
def test_a_heading_is_a_sentence_unless_the_row_is_one(nlp, single_pair, count):
    text = "Early life\nMaria Tolland (born 1950) grew up in Leeds. She left in 1970."
    assert len(set(annotate([Document("d", text, single_pair=single_pair)], nlp).sentence)) == count
