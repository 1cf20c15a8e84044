"""The network with which spaCy's parser and entity recogniser choose their next move, for use in compiled loops.

spaCy's own loop takes the interpreter lock several times for each move, which costs more than the network does.
"""

from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from pipeline.annotate.components import other_than_networks
from pipeline.compiled import subroutine

NONE = -1  # in place of a token


class MoveNetwork(NamedTuple):
    """A state is a few tokens, each in a slot, such as "the top of the stack"."""

    slots: np.ndarray  # [token + 1, slot] is what the token adds to the hidden layer there. Row 0 stands for NONE
    hidden_bias: np.ndarray
    weights: np.ndarray  # one row a hidden unit, and one column a move
    bias: np.ndarray

    @classmethod
    def of(cls, component: Any, docs: list[Doc]) -> MoveNetwork:
        """Tokens are counted through all the documents."""
        encoder, lower, upper = component.model.layers
        slots = lower.predict(encoder.predict(docs))
        weights = np.ascontiguousarray(upper.get_param("W").T)
        return cls(slots.reshape(*slots.shape[:2], -1), lower.get_param("b").ravel(), weights, upper.get_param("b"))


def is_plain(nlp: Language, name: str) -> bool:
    """Whether the "parser" or "ner" is the usual greedy network, and nothing else sets or reads its results."""
    of_its_kind = [other for other in nlp.pipe_names if nlp.get_pipe_meta(other).factory == name]
    if of_its_kind != [name] or other_than_networks(nlp):
        return False
    model = nlp.get_pipe_config(name)["model"]
    shape = [model.get(key) for key in ("state_type", "extra_state_tokens", "use_upper", "maxout_pieces")]
    return shape == [name, False, True, 2]


def list_moves(component: Any, letters: str) -> tuple[np.ndarray, list[str]]:
    """Each move's kind, as the place of its letter, and its label. One that training never saw has the kind -1."""
    names = [component.moves.get_class_name(move).partition("-") for move in range(component.moves.n_moves)]
    kinds = np.array([letters.find(letter) for letter, _, _ in names])
    kinds[list(component.model.attrs["unseen_classes"])] = -1
    return kinds, [label for _, _, label in names]


@subroutine(fastmath=True)
def score_moves(network: MoveNetwork, state: np.ndarray, hidden: np.ndarray, scores: np.ndarray) -> None:
    """Fill `scores`. `state` has the token in each slot, and `hidden` is room for the hidden layer."""
    for unit in range(len(hidden)):
        hidden[unit] = network.hidden_bias[unit]
    for slot in range(len(state)):
        added = network.slots[state[slot] + 1, slot]
        for unit in range(len(hidden)):
            hidden[unit] += added[unit]
    for move in range(len(scores)):
        scores[move] = network.bias[move]
    for unit in range(len(network.weights)):
        maxout = max(hidden[2 * unit], hidden[2 * unit + 1])
        for move in range(len(scores)):
            scores[move] += maxout * network.weights[unit, move]
