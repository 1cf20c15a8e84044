"""Greedy decoding of spaCy's entity recogniser, with its own weights and the same result."""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from pipeline.annotate.transitions import NONE, MoveNetwork, is_plain, list_moves, score_moves
from pipeline.compiled import compiled

_BEGIN, _IN, _LAST, _UNIT, _OUT = range(5)


def can_decode(nlp: Language) -> bool:
    return is_plain(nlp, "ner") and nlp.pipe_names[-1] == "ner"


def decode(ner: Any, docs: list[Doc], starts_sentence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each token of the documents: whether it begins an entity, and its label's string id (or 0)."""
    kinds, names = list_moves(ner, "BILUO")
    labels = np.array([ner.vocab.strings.add(name) for name in names], np.uint64)
    kinds[(labels == 0) & (kinds != _OUT)] = -1
    return _greedy(MoveNetwork.of(ner, docs), kinds, labels, starts_sentence)


@compiled()
def _greedy(
    network: MoveNetwork, kinds: np.ndarray, labels: np.ndarray, starts_sentence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The state is the token, the open entity's first token and its latest."""
    count = len(starts_sentence)
    begins, found = np.zeros(count, np.bool_), np.zeros(count, np.uint64)
    state = np.empty(3, np.int64)
    hidden, scores = np.empty(len(network.hidden_bias), np.float32), np.empty(len(kinds), np.float32)
    opened = NONE
    for token in range(count):
        state[0], state[1], state[2] = token, opened, NONE if opened == NONE else token - 1
        score_moves(network, state, hidden, scores)
        goes_on = token + 1 < count and not starts_sentence[token + 1]
        best = -1
        for move in range(len(scores)):
            if best >= 0 and scores[move] <= scores[best]:
                continue
            kind = kinds[move]
            if opened != NONE:
                valid = labels[move] == found[opened] and (kind == _LAST or (kind == _IN and goes_on))
            else:
                valid = kind in (_OUT, _UNIT) or (kind == _BEGIN and goes_on)
            if valid:
                best = move
        if best < 0:
            opened = NONE
            continue
        found[token] = labels[best]
        begins[token] = kinds[best] in (_BEGIN, _UNIT)
        if kinds[best] == _BEGIN:
            opened = token
        elif kinds[best] != _IN:
            opened = NONE
    return begins, found
