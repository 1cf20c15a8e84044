"""Greedy decoding of spaCy's entity recogniser, with its own weights and the same result.

spaCy takes the interpreter lock to test each of its 74 moves at each token, which costs more than the network.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from pipeline.annotate.components import other_than_networks
from pipeline.compiled import compiled

_BEGIN, _IN, _LAST, _UNIT, _OUT = range(5)


def can_decode(nlp: Language) -> bool:
    """Whether the pipeline's entities come from a plain greedy recogniser, and nothing else sets or reads them."""
    recognisers = [name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == "ner"]
    if recognisers != ["ner"] or nlp.pipe_names[-1] != "ner" or other_than_networks(nlp):
        return False
    model = nlp.get_pipe_config("ner")["model"]
    shape = [model.get(key) for key in ("state_type", "extra_state_tokens", "use_upper", "maxout_pieces")]
    return shape == ["ner", False, True, 2]


def decode(ner: Any, docs: list[Doc], starts_sentence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each token of the documents: whether it begins an entity, and its label's string id (or 0)."""
    encoder, lower, upper = ner.model.layers
    names = [ner.moves.get_class_name(i).partition("-") for i in range(ner.moves.n_moves)]
    labels = np.array([ner.vocab.strings.add(label) for _, _, label in names], np.uint64)
    unseen = ner.model.attrs["unseen_classes"]
    usable = [(bool(label) or move == "O") and i not in unseen for i, (move, _, label) in enumerate(names)]
    moves = np.where(usable, ["BILUO".find(move) for move, _, _ in names], -1)
    slots = lower.predict(encoder.predict(docs))
    weights = np.ascontiguousarray(upper.get_param("W").T)
    flat = slots.reshape(*slots.shape[:2], -1)
    return _greedy(flat, lower.get_param("b").ravel(), weights, upper.get_param("b"), moves, labels, starts_sentence)


@compiled(fastmath=True)
def _greedy(
    slots: np.ndarray,
    hidden_bias: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    moves: np.ndarray,
    labels: np.ndarray,
    starts_sentence: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The state is the token, the open entity's first token and its latest. Row 0 of `slots` stands for none."""
    count = len(starts_sentence)
    begins, found = np.zeros(count, np.bool_), np.zeros(count, np.uint64)
    summed, scores = np.empty_like(hidden_bias), np.empty_like(bias)
    opened = -1
    for token in range(count):
        current, first, latest = slots[token + 1, 0], slots[opened + 1, 1], slots[token if opened >= 0 else 0, 2]
        for i in range(len(summed)):
            summed[i] = current[i] + first[i] + latest[i] + hidden_bias[i]
        scores[:] = bias
        for i in range(len(weights)):
            hidden = max(summed[2 * i], summed[2 * i + 1])
            for move in range(len(scores)):
                scores[move] += hidden * weights[i, move]
        goes_on = token + 1 < count and not starts_sentence[token + 1]
        best = -1
        for move in range(len(scores)):
            if best >= 0 and scores[move] <= scores[best]:
                continue
            kind = moves[move]
            if opened >= 0:
                valid = labels[move] == found[opened] and (kind == _LAST or (kind == _IN and goes_on))
            else:
                valid = kind in (_OUT, _UNIT) or (kind == _BEGIN and goes_on)
            if valid:
                best = move
        if best < 0:
            opened = -1
            continue
        found[token] = labels[best]
        begins[token] = moves[best] in (_BEGIN, _UNIT)
        if moves[best] == _BEGIN:
            opened = token
        elif moves[best] != _IN:
            opened = -1
    return begins, found
