"""What the verifier reads of a candidate: the words around its two mentions, and what to call each."""

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document
from pipeline.data.mentions import NAMED, NOMINAL

PASSAGE_COLUMNS = ["passage", "head_words", "tail_words"]
_BEFORE, _AFTER = 12, 7  # tokens. The rest of a sentence adds time and no accuracy; `hedges` sees all of it
_AFTER_FIRST = 20  # tokens after the earlier mention of a pair across sentences
_AS_SUBJECT = {"him": "he", "his": "he", "her": "she", "its": "it"}


def cut_passages(candidates: Candidates, documents: list[Document]) -> pd.DataFrame:
    tokens, mentions, pairs = candidates.shard.tokens, candidates.shard.mentions, candidates.pairs
    # The tokens around each mention, the earlier first, as far as its own sentence goes.
    ordered, is_across = np.sort(pairs, axis=1), candidates.is_across
    sentences, after = candidates.shard.sentence[ordered], np.where(is_across[:, None], (_AFTER_FIRST, _AFTER), _AFTER)
    first = np.maximum(mentions.first[ordered] - _BEFORE, tokens.sentence_bounds[sentences])
    last = np.minimum(mentions.end[ordered] + after, tokens.sentence_bounds[sentences + 1]) - 1
    texts = [documents[row].text for row in candidates.document.tolist()]

    def cut(spans: np.ndarray) -> list[str]:
        return [" ".join(text[start:end].split()) for text, (start, end) in zip(texts, spans.tolist(), strict=True)]

    def name(side: np.ndarray) -> list[str]:
        return list(map(_standing_alone, cut(candidates.spans(side)), mentions.form[side].tolist(), strict=True))

    start, end = tokens.start[first], tokens.end[last]
    earlier = cut(np.column_stack([start[:, 0], np.where(is_across, end[:, 0], end.max(axis=1))]))
    later = cut(np.column_stack([start[:, 1], np.where(is_across, end[:, 1], start[:, 1])]))
    columns = list(map(_joined, earlier, later, strict=True)), name(candidates.head), name(candidates.tail)
    return pd.DataFrame(dict(zip(PASSAGE_COLUMNS, columns, strict=True)), dtype="str")


def turned(passages: pd.DataFrame) -> pd.DataFrame:
    """With the head and the tail changing places."""
    return passages.rename(columns={"head_words": "tail_words", "tail_words": "head_words"})


def _standing_alone(words: str, form: int) -> str:
    if form == NAMED:
        return words
    return f"the {words}" if form == NOMINAL else _AS_SUBJECT.get(words.lower(), words)


def _joined(earlier: str, later: str) -> str:
    if not later:
        return earlier
    return f"{earlier} {later.lstrip('-*•–—· ')}" if earlier[-1] in ".:!?" else f"{earlier}. {later}"
