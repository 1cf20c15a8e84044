"""The passage ranker's coarse features (Xu et al., section 2.2): words, and their places around the primary entity."""

import numpy as np

from pipeline.compiled import subroutine
from pipeline.features.scratch import emit
from pipeline.features.symbols import NUMBER, REACH, Symbols

LABELS = {200: "word", 201: "word, places before HEAD", 202: "word, places after HEAD"}
_WORD, _BEFORE, _AFTER = LABELS


@subroutine()
def passage_features(text: Symbols, head: int, out: np.ndarray) -> None:
    first, end = text.first[head], text.end[head]
    low, high = max(text.sentence_first[first], first - REACH), min(text.sentence_end[first], end + REACH)
    for token in range(low, high):
        if first <= token < end:
            continue
        word = text.word[token]
        repeated = False
        for earlier in range(low, token):
            repeated |= text.word[earlier] == word and not first <= earlier < end
        if not repeated:
            emit(out, _WORD, word)
        emit(out, _BEFORE if token < first else _AFTER, word, NUMBER + max(first - token, token - end + 1))
