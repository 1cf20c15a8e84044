import json
import unicodedata

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.annotate import arcs, entities
from pipeline.annotate.parse import annotate
from pipeline.annotate.spacy_pipeline import DEFAULT_PIPELINE, locate
from pipeline.data.documents import Document
from pipeline.data.tokens import Tokens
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
    assert entities.can_decode(nlp) and arcs.can_decode(nlp)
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


@pytest.mark.parametrize("shuffled", [False, True])
def test_the_parser_makes_the_moves_of_spacys_own(nlp, shuffled):
    """Here it is free to end a sentence at most words. Shuffled words make it repair its arcs."""
    random = np.random.default_rng(0)
    prose = [json.loads(line)["text"] for line in (EXAMPLE / "corpus.jsonl").read_text("utf-8").splitlines()[:40]]
    texts = [" ".join(random.permutation(text.split()) if shuffled else text.split()) for text in [*SENTENCES, *prose]]
    ours = [nlp.make_doc(text) for text in texts]
    for word in (word for doc in ours for word in doc[1:]):
        word.is_sent_start = random.choice([None, False, True], p=[0.6, 0.37, 0.03])
    ours = list(nlp.get_pipe("tok2vec").pipe(ours))
    theirs = list(nlp.get_pipe("parser").pipe([doc.copy() for doc in ours]))
    arcs.parse(nlp.get_pipe("parser"), ours)
    found, expected = ([(w.head.i, w.dep_, w.is_sent_start) for doc in docs for w in doc] for docs in (ours, theirs))
    assert found == expected


PIECES = [
    "Oslo",
    "the",
    "don't",
    "é",
    "e\u0323\u0302",
    "\u0301",
    "OLD MILL ",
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
    spans = [texts[d][a:b] for d, a, b in zip(tokens.document, tokens.start, tokens.end, strict=True)]
    assert [unicodedata.normalize("NFC", span).lower() for span in spans] == [word.lower() for word in words]
    assert "".join(spans) == "".join("".join(texts).split())
    assert (tokens.document[tokens.head] == tokens.document).all()


def test_a_blob_is_left_out_and_moves_no_offset(nlp):
    text = f"See {'x9' * 500} in Oslo"
    tokens = annotate([Document("d", text)], nlp)
    assert [text[a:b] for a, b in zip(tokens.start, tokens.end, strict=True)] == ["See", "in", "Oslo"]


@pytest.mark.parametrize(("single_pair", "count"), [(False, 3), (True, 1)])
def test_a_heading_is_a_sentence_unless_the_row_is_one(nlp, single_pair, count):
    text = "Early life\nMaria Tolland (born 1950) grew up in Leeds. She left in 1970."
    assert len(set(annotate([Document("d", text, single_pair=single_pair)], nlp).sentence)) == count


def reading(tokens):
    columns = tokens.word, tokens.tag, tokens.dep, tokens.entity, tokens.head
    return [tuple(column[row] for column in columns) for row in range(len(tokens))]


def test_decomposed_accents_are_read_as_composed_ones(nlp, tmp_path):
    text = "Zoë Nguyễn met Andrés Peña (김민준) in Malmö."
    decomposed = unicodedata.normalize("NFD", text)
    annotate([Document("a", "It rained."), Document("b", decomposed)], nlp).save(tmp_path / "tokens")
    tokens = Tokens.load(tmp_path / "tokens")
    assert reading(tokens) == reading(annotate([Document("a", "It rained."), Document("b", text)], nlp))
    spans = [decomposed[a:b] for a, b in zip(tokens.start[3:], tokens.end[3:], strict=True)]
    assert spans == unicodedata.normalize("NFD", "Zoë Nguyễn met Andrés Peña ( 김민준 ) in Malmö .").split()


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize(
    "text",
    [
        "Maria Tolland was born in Leeds and married Henrik Vance in 1984.",
        "IBM Corp. said it bought Harbex Inc. for 15 mln dlrs. Mr. O'Brien agreed.",
        "I think Google bought YouTube",
    ],
)
def test_text_without_case_is_read_as_the_cased_text(nlp, text, case):
    restored, cased = (annotate([Document("d", given)], nlp) for given in (case(text), text))
    assert reading(restored) == reading(cased)
    assert (restored.start == cased.start).all() and (restored.end == cased.end).all()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("GREENLAWN BUYS BRIGHT PAINT\nThe firm GreenLawn buys Bright Paint.", "GreenLawn buys Bright Paint"),
        ("Maria Tolland Sells Her Shares In NATO Supplier", "Maria Tolland sells her shares in NATO supplier"),
        ("IBM PC\nIt sold well.", "IBM PC"),
        ("- galvanised brass tubing\n- welded wire", "- galvanised brass tubing"),
        ("The NATO AWACS fleet met Maria TOLLAND.", "The NATO AWACS fleet met Maria TOLLAND ."),
    ],
)
def test_a_headline_is_spelled_as_its_document_and_proper_case_is_kept(nlp, text, words):
    tokens = annotate([Document("d", text)], nlp)
    assert [tokens.word[row] for row in range(len(words.split()))] == words.split()
