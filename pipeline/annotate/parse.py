"""Run spaCy over a shard of text. The result does not depend on the KB, so no change to it parses text again."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from thinc.api import use_ops

from kb.errors import IrmieError
from pipeline.annotate import entities
from pipeline.annotate.encoder import speed_up
from pipeline.annotate.passages import passages
from pipeline.data.columns import Strings
from pipeline.data.documents import Document
from pipeline.data.tokens import Tokens

MIN_STOP_SHARE = 0.12  # running text has about 0.4 in its own language, and under 0.1 in another
_MIN_WORDS = 60
_BATCH_TOKENS = 6_000
_COLUMNS: list[int | str] = ["ORTH", "TAG", "DEP", "ENT_TYPE", "ENT_IOB", "HEAD", "SENT_START", "IS_STOP", "LENGTH"]
_ORTH, _TAG, _DEP, _ENT_TYPE, _ENT_IOB, _HEAD, _SENT_START, _IS_STOP, _LENGTH = range(len(_COLUMNS))
_IOB_BEGIN = 3  # spaCy's code for the first token of an entity
_BLOB = re.compile(r"(?<!\S)\S{200,}")  # takes spaCy's tokenizer quadratic time
_FOOTNOTE = re.compile(r"[.!?]\[\d+$")
_IS_SPACE = np.zeros(sys.maxunicode + 1, bool)
_IS_SPACE[[code for code in range(0x3001) if chr(code).isspace()]] = True


@cache
def load(folder: Path) -> Language:
    # NumPy's BLAS is twice as fast as the one that spaCy ships.
    with use_ops("numpy", use_blis=False):
        nlp = spacy.load(folder, exclude=["lemmatizer", "attribute_ruler", "senter"])
    if "parser" not in nlp.pipe_names:
        raise IrmieError("this spaCy pipeline has no dependency parser", "Choose another --spacy-model.", folder)
    speed_up(nlp)
    return nlp


def annotate(documents: list[Document], nlp: Language) -> Tokens:
    """A document in another language gets no tokens."""
    texts = [document.text for document in documents]
    if isinstance(nlp.tokenizer, Tokenizer):
        texts = [_BLOB.sub(lambda blob: " " * len(blob[0]), text) for text in texts]
    tokenised = [_tokenise(text, d.single_pair, nlp) for text, d in zip(texts, documents, strict=True)]
    kept = np.flatnonzero(_in_language(tokenised))
    docs = [doc for row in kept for doc in tokenised[row]]
    table = np.concatenate([np.zeros((0, len(_COLUMNS)), np.uint64), *(_run(batch, nlp) for batch in _batches(docs))])

    document = np.repeat(kept, [sum(map(len, tokenised[row])) for row in kept]).astype(np.int32)
    lengths = table[:, _LENGTH].astype(np.int64)
    # Tokens are the text without its white space, so the k-th character of one is the k-th of the other.
    codes = (np.frombuffer(texts[row].encode("utf-32-le"), np.uint32) for row in kept)
    offsets = np.concatenate([np.zeros(0, int), *(np.flatnonzero(~_IS_SPACE[text]) for text in codes)])

    def strings(column: int) -> Strings:
        values, codes = np.unique(table[:, column], return_inverse=True)
        return Strings(codes.astype(np.int32), [nlp.vocab.strings[value] for value in values.tolist()])

    return Tokens(
        document=document,
        start=offsets[lengths.cumsum() - lengths].astype(np.int32),
        word=strings(_ORTH),
        tag=strings(_TAG),
        dep=strings(_DEP),
        head=(np.arange(len(table)) + table[:, _HEAD].astype(np.int64)).astype(np.int32),
        sentence=(np.cumsum(table[:, _SENT_START] == 1) - 1).astype(np.int32),
        stop=table[:, _IS_STOP] == 1,
        entity=strings(_ENT_TYPE),
        begins_entity=table[:, _ENT_IOB] == _IOB_BEGIN,
    )


def _tokenise(text: str, one_sentence: bool, nlp: Language) -> list[Doc]:
    pieces = [text] if one_sentence else passages(text)
    docs = [nlp.make_doc(" ".join(words)) for piece in pieces if (words := piece.split())]
    for doc in docs:
        # The parser may start a sentence only after closing punctuation. Left alone, it breaks at brackets.
        closes = np.array([not one_sentence and _closes(orth, nlp) for orth in doc.to_array("ORTH").tolist()])
        trails = np.logical_or(*doc.to_array(["IS_QUOTE", "IS_RIGHT_PUNCT"]).T)
        closes[1:] |= closes[:-1] & trails[1:]
        starts = np.append(1, np.where(closes[:-1], 0, -1))  # spaCy's codes for "must", "may" and "must not"
        doc.from_array(["SENT_START"], starts.astype(np.uint64))  # type: ignore[arg-type]
    return docs


@lru_cache(maxsize=2**16)
def _closes(orth: int, nlp: Language) -> bool:
    word = nlp.vocab.strings[orth]
    return word[-1] in Sentencizer.default_punct_chars or word[-1] == "…" or bool(_FOOTNOTE.search(word))


def _in_language(tokenised: list[list[Doc]]) -> np.ndarray:
    """Judge each document by its share of the language's stop words, and short ones by the share in them all."""
    counts = np.zeros((len(tokenised), 2))
    for row, docs in enumerate(tokenised):
        for doc in docs:
            stop, alphabetic, capitalised = doc.to_array(["IS_STOP", "IS_ALPHA", "IS_TITLE"]).astype(bool).T
            plain = alphabetic & ~capitalised
            counts[row] += (stop & plain).sum(), plain.sum()
    short = counts[:, 1] < _MIN_WORDS
    counts[short] = counts[short].sum(axis=0)
    return (counts[:, 1] < _MIN_WORDS) | (counts[:, 0] >= MIN_STOP_SHARE * counts[:, 1])


def _batches(docs: list[Doc]) -> Iterator[list[Doc]]:
    start = size = 0
    for end, doc in enumerate(docs, 1):
        size += len(doc)
        if size >= _BATCH_TOKENS or end == len(docs):
            yield docs[start:end]
            start, size = end, 0


def _run(docs: list[Doc], nlp: Language) -> np.ndarray:
    own_decoder = entities.can_decode(nlp)
    docs = list(nlp.pipe(docs, batch_size=4 * len(docs), disable=["ner"] if own_decoder else []))
    table = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])
    table[np.cumsum([0, *map(len, docs[:-1])]), _SENT_START] = 1
    if "tagger" not in nlp.pipe_names:
        table[:, _TAG] = np.concatenate([doc.to_array("POS") for doc in docs])
    if own_decoder:
        begins, table[:, _ENT_TYPE] = entities.decode(nlp.get_pipe("ner"), docs, table[:, _SENT_START] == 1)
        table[:, _ENT_IOB] = _IOB_BEGIN * begins
    for doc in docs:
        doc.tensor = np.zeros(0, np.float32)
    return table
