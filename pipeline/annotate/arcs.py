"""Greedy decoding of spaCy's dependency parser, with its own weights and the same result.

The parser is arc-eager, with the repairs of Honnibal and Johnson (2015). Tokens pass from a buffer over a stack:

    SHIFT   moves the next token to the stack
    REDUCE  drops the top of the stack, or returns it to the buffer if it still needs a head
    LEFT    makes the next token the head of the top, in place of any that it had, and drops the top
    RIGHT   makes the top the head of the next token, which moves to the stack
    BREAK   starts a sentence after the next token
"""

from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from pipeline.annotate.transitions import NONE, MoveNetwork, is_plain, list_moves, score_moves
from pipeline.compiled import compiled, subroutine

MUST_START, MAY_START, CANNOT_START = 1, 0, -1  # a sentence: the values of spaCy's SENT_START
_SHIFT, _REDUCE, _LEFT, _RIGHT, _BREAK = range(5)
_FLOOR = 3  # cells of NONE under the stack and the buffer, so that their top three can always be read


def can_decode(nlp: Language) -> bool:
    """A parser that joins tokens, with the label "subtok", has further rules."""
    return is_plain(nlp, "parser") and "subtok" not in nlp.get_pipe("parser").labels  # type: ignore[attr-defined]


def parse(parser: Any, docs: list[Doc]) -> None:
    """Set the heads, labels and sentences of documents that have been through the components before the parser."""
    kinds, names = list_moves(parser, "SDLRB")
    labels = np.array([parser.vocab.strings.add(name) for name in [*names, "ROOT"]], np.uint64)
    bounds = np.cumsum([0, *map(len, docs)])
    starts = np.concatenate([doc.to_array("SENT_START") for doc in docs]).astype(np.int64)
    head, move = _greedy(MoveNetwork.of(parser, docs), kinds, bounds, starts)

    is_root = head == NONE
    offset = np.where(is_root, 0, head - np.arange(len(head))).astype(np.uint64)
    arcs = np.column_stack([offset, np.where(is_root, labels[-1], labels[move])])
    for doc, own in zip(docs, np.split(arcs, bounds[1:-1]), strict=True):
        doc.from_array(["HEAD", "DEP"], own)
        for postprocess in parser.postprocesses:
            postprocess(doc)


@compiled()
def _greedy(
    network: MoveNetwork, kinds: np.ndarray, bounds: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's head (or NONE), and the move that attached it."""
    size = len(starts) + 1  # the last cell is that of NONE
    head, attached_by = np.full(size, NONE), np.full(size, NONE)
    left_child, right_child, elder_sibling = np.full(size, NONE), np.full(size, NONE), np.full(size, NONE)
    was_returned = np.zeros(size, np.bool_)
    stack, buffer = np.full(_FLOOR + size, NONE), np.full(_FLOOR + size, NONE)
    state, valid = np.empty(8, np.int64), np.zeros(5, np.bool_)
    hidden, scores = np.empty(len(network.hidden_bias), np.float32), np.empty(len(kinds), np.float32)

    for doc in range(len(bounds) - 1):
        stacked, buffered = 0, bounds[doc + 1] - bounds[doc]
        for place in range(buffered):
            buffer[_FLOOR + place] = bounds[doc + 1] - 1 - place
        while stacked or buffered:
            s, b = _FLOOR + stacked - 1, _FLOOR + buffered - 1
            top, next_, after = stack[s], buffer[b], buffer[b - 1]
            state[0], state[1], state[2], state[3], state[4] = next_, after, top, stack[s - 1], stack[s - 2]
            state[5], state[6], state[7] = left_child[next_], left_child[top], right_child[top]
            score_moves(network, state, hidden, scores)

            same_sentence = stacked > 0 and buffered > 0 and starts[next_] != MUST_START
            would_end_sentence = stacked == 1 and buffered > 0
            valid[_SHIFT] = stacked == 0 or (same_sentence and buffered > 1 and not was_returned[next_])
            valid[_REDUCE] = stacked > 0 and not (would_end_sentence and starts[next_] == CANNOT_START)
            valid[_LEFT] = valid[_RIGHT] = same_sentence
            valid[_BREAK] = after == next_ + 1 and buffered > 1 and starts[after] == MAY_START
            move = _best_valid(scores, kinds, valid)
            if move < 0:
                break

            if kinds[move] == _BREAK:
                starts[after] = MUST_START
            elif kinds[move] == _REDUCE:
                if head[top] == NONE and stacked > 1:
                    buffer[b + 1], was_returned[top] = top, True
                    buffered += 1
                stacked -= 1
            elif kinds[move] == _LEFT:
                if head[top] != NONE:
                    right_child[head[top]] = elder_sibling[top]
                head[top], attached_by[top], left_child[next_], was_returned[next_] = next_, move, top, False
                stacked -= 1
            else:
                if kinds[move] == _RIGHT:
                    head[next_], attached_by[next_] = top, move
                    elder_sibling[next_], right_child[top] = right_child[top], next_
                stack[s + 1] = next_
                stacked, buffered = stacked + 1, buffered - 1
    return head[:-1], attached_by[:-1]


@subroutine()
def _best_valid(scores: np.ndarray, kinds: np.ndarray, valid: np.ndarray) -> int:
    best = -1
    for move in range(len(scores)):
        if (best < 0 or scores[move] > scores[best]) and kinds[move] >= 0 and valid[kinds[move]]:
            best = move
    return best
