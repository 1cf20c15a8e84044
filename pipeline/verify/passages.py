"""What the verifier reads of a candidate: the words around its two mentions, and what to call each."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document
from pipeline.data.mentions import NAMED, NOMINAL

PASSAGE_COLUMNS = ["passage", "head_words", "tail_words"]
_BEFORE, _AFTER = 12, 7  # tokens. The rest of a sentence adds time and no accuracy; `hedges` sees all of it
_AS_SUBJECT = {"him": "he", "his": "he", "her": "she", "its": "it"}


def cut_passages(candidates: Candidates, documents: list[Document]) -> pd.DataFrame:
    tokens, mentions, pairs = candidates.shard.tokens, candidates.shard.mentions, candidates.pairs
    first = np.maximum(mentions.first[pairs].min(axis=1) - _BEFORE, 0)
    last = np.minimum(mentions.end[pairs].max(axis=1) + _AFTER, len(tokens)) - 1
    sentences = candidates.shard.sentence[pairs]
    first = np.maximum(first, tokens.sentence_bounds[sentences.min(axis=1)])
    last = np.minimum(last, tokens.sentence_bounds[sentences.max(axis=1) + 1] - 1)
    texts = [documents[row].text for row in candidates.document.tolist()]

    def cut(spans: np.ndarray) -> list[str]:
        return [" ".join(text[start:end].split()) for text, (start, end) in zip(texts, spans.tolist(), strict=True)]

    def name(side: np.ndarray) -> list[str]:
        return list(map(_standing_alone, cut(candidates.spans(side)), mentions.form[side].tolist()))

    columns = (
        cut(np.column_stack([tokens.start[first], tokens.end[last]])),
        name(candidates.head),
        name(candidates.tail),
    )
    return pd.DataFrame(dict(zip(PASSAGE_COLUMNS, columns, strict=True)), dtype="str")


def turned(passages: pd.DataFrame) -> pd.DataFrame:
    """With the head and the tail changing places."""
    return passages.rename(columns={"head_words": "tail_words", "tail_words": "head_words"})


def _standing_alone(words: str, form: int) -> str:
    if form == NAMED:
        return words
    return f"the {words}" if form == NOMINAL else _AS_SUBJECT.get(words.lower(), words)
