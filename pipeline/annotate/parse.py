"""Run spaCy over a shard of text. The result does not depend on the KB, so no change to it parses text again."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import repeat

import numpy as np
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from kb.errors import IrmieError
from pipeline.annotate import arcs, entities
from pipeline.annotate.accents import compose
from pipeline.annotate.case import restore_case
from pipeline.annotate.components import load
from pipeline.annotate.language import are_foreign
from pipeline.annotate.passages import passages
from pipeline.data.columns import Strings
from pipeline.data.documents import Document
from pipeline.data.tokens import Tokens

__all__ = ["annotate", "load"]

_MIN_WORDS = 60  # in a shard, for its language to settle that of its shortest documents
_BATCH_TOKENS = 6_000
_COLUMNS: list[int | str] = ["ORTH", "TAG", "DEP", "ENT_TYPE", "ENT_IOB", "HEAD", "SENT_START", "IS_STOP"]
_ORTH, _TAG, _DEP, _ENT_TYPE, _ENT_IOB, _HEAD, _SENT_START, _IS_STOP = range(len(_COLUMNS))
_IOB_BEGIN = 3  # spaCy's code for the first token of an entity
_BLOB = re.compile(r"(?<!\S)\S{200,}")  # takes spaCy's tokenizer quadratic time
_FOOTNOTE = re.compile(r"[.!?]\[\d+$")
_IS_SPACE = np.zeros(sys.maxunicode + 1, bool)
_IS_SPACE[[code for code in range(0x3001) if chr(code).isspace()]] = True


def annotate(documents: list[Document], nlp: Language) -> Tokens:
    """A document in another language gets no tokens."""
    composed = [compose(document.text) for document in documents]
    texts = [text for text, _ in composed]
    if isinstance(nlp.tokenizer, Tokenizer):
        texts = [_BLOB.sub(lambda blob: " " * len(blob[0]), text) for text in texts]
    stop_words = nlp.Defaults.stop_words
    one_sentence = [document.single_pair for document in documents]
    pieces = [
        [] if foreign else [text] if whole else list(passages(text, stop_words))
        for text, whole, foreign in zip(texts, one_sentence, are_foreign(texts, stop_words, _MIN_WORDS), strict=True)
    ]
    tokens = _parse(list(restore_case(pieces, nlp)), one_sentence, nlp)

    start, end = tokens.start.copy(), tokens.end.copy()
    bounds = np.searchsorted(tokens.document, np.arange(len(documents) + 1))
    for row, text in enumerate(composed):
        if text.absorbed:
            rows = slice(bounds[row], bounds[row + 1])
            start[rows], end[rows] = text.as_given(start[rows]), text.as_given(end[rows])
    return replace(tokens, start=start, extra_length=end - start - tokens.word.map(len, np.int32))


def _parse(documents: list[list[str]], one_sentence: list[bool], nlp: Language) -> Tokens:
    """The tokens of documents that are given as their passages."""
    tokenised = map(_tokenise, documents, one_sentence, repeat(nlp))
    batches = (_run(batch, nlp) for batch in _batches([doc for docs in tokenised for doc in docs]))
    table = np.concatenate([np.zeros((0, len(_COLUMNS)), np.uint64), *batches])

    def strings(column: int) -> Strings:
        values, codes = np.unique(table[:, column], return_inverse=True)
        return Strings(codes.astype(np.int32), [nlp.vocab.strings[value] for value in values.tolist()])

    word = strings(_ORTH)
    document, start, end = _locate(word, ["".join(pieces) for pieces in documents])
    return Tokens(
        document=document,
        start=start,
        word=word,
        tag=strings(_TAG),
        dep=strings(_DEP),
        head=(np.arange(len(table)) + table[:, _HEAD].astype(np.int64)).astype(np.int32),
        sentence=(np.cumsum(table[:, _SENT_START] == 1) - 1).astype(np.int32),
        stop=table[:, _IS_STOP] == 1,
        entity=strings(_ENT_TYPE),
        begins_entity=table[:, _ENT_IOB] == _IOB_BEGIN,
        extra_length=end - start - word.map(len, np.int32),
    )


def _locate(words: Strings, texts: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's text and offsets. White space aside, the k-th character of the words is the k-th of the texts."""
    lengths = words.map(lambda word: len(word) - word.count(" "), np.int64)  # a component may have merged some words
    visible = [np.flatnonzero(~_IS_SPACE[np.frombuffer(text.encode("utf-32-le"), np.uint32)]) for text in texts]
    offsets = np.concatenate([np.zeros(0, int), *visible]).astype(np.int32)
    if lengths.sum() != len(offsets):
        raise IrmieError("the spaCy pipeline changes the text that it is given", "Choose another --spacy-model.")
    ends = lengths.cumsum()
    text = np.searchsorted(np.cumsum([len(found) for found in visible]), ends).astype(np.int32)
    return text, offsets[ends - lengths], offsets[ends - 1] + 1


def _tokenise(pieces: list[str], one_sentence: bool, nlp: Language) -> list[Doc]:
    docs = [nlp.make_doc(" ".join(words)) for piece in pieces if (words := piece.split())]
    for doc in docs:
        # The parser may start a sentence only after closing punctuation. Left alone, it breaks at brackets.
        closes = np.array([not one_sentence and _closes(orth, nlp) for orth in doc.to_array("ORTH").tolist()])
        trails = np.logical_or(*doc.to_array(["IS_QUOTE", "IS_RIGHT_PUNCT"]).T)
        closes[1:] |= closes[:-1] & trails[1:]
        starts = np.append(arcs.MUST_START, np.where(closes[:-1], arcs.MAY_START, arcs.CANNOT_START))
        doc.from_array(["SENT_START"], starts.astype(np.uint64))  # type: ignore[arg-type]
    return docs


@lru_cache(maxsize=2**16)
def _closes(orth: int, nlp: Language) -> bool:
    word = nlp.vocab.strings[orth]
    return word[-1] in Sentencizer.default_punct_chars or word[-1] == "…" or bool(_FOOTNOTE.search(word))


def _batches(docs: list[Doc]) -> Iterator[list[Doc]]:
    start = size = 0
    for end, doc in enumerate(docs, 1):
        size += len(doc)
        if size >= _BATCH_TOKENS or end == len(docs):
            yield docs[start:end]
            start, size = end, 0


def _run(docs: list[Doc], nlp: Language) -> np.ndarray:
    own = ["ner"] if entities.can_decode(nlp) else []
    # spaCy's recogniser reads the parser's sentences, so it could not run before them.
    own += ["parser"] if own and arcs.can_decode(nlp) else []
    docs = list(nlp.pipe(docs, batch_size=4 * len(docs), disable=own))
    if "parser" in own:
        arcs.parse(nlp.get_pipe("parser"), docs)
    table = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])
    table[np.cumsum([0, *map(len, docs[:-1])]), _SENT_START] = 1
    if "tagger" not in nlp.pipe_names:
        table[:, _TAG] = np.concatenate([doc.to_array("POS") for doc in docs])
    if "ner" in own:
        begins, table[:, _ENT_TYPE] = entities.decode(nlp.get_pipe("ner"), docs, table[:, _SENT_START] == 1)
        table[:, _ENT_IOB] = _IOB_BEGIN * begins
    for doc in docs:
        doc.tensor = np.zeros(0, np.float32)
    return table
