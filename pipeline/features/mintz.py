"""The conjunctive lexical and dependency features of Mintz et al. (2009), which MultiR uses."""

import numpy as np

from pipeline.compiled import subroutine
from pipeline.features.paths import MAX_PATH, find_path
from pipeline.features.scratch import Scratch, add, begin, emit
from pipeline.features.symbols import BLANK, DOWN, GAP, HEAD, TAIL, UP, Symbols

LABELS = {100: "types", 101: "words", 102: "tags", 103: "path", 104: "path labels", 105: "path shape"}
_TYPES, _WORDS, _TAGS, _PATH, _PATH_LABELS, _SHAPE = LABELS
_LONG = 10  # tokens between the mentions; more are written as one gap


@subroutine()
def mintz_features(text: Symbols, head: int, tail: int, scratch: Scratch) -> None:
    emit(scratch.out, _TYPES, text.type[head], text.type[tail])
    _lexical_features(text, head, tail, scratch.out)
    _dependency_features(text, head, tail, scratch.out, scratch.nodes)


@subroutine()
def _lexical_features(text: Symbols, head: int, tail: int, out: np.ndarray) -> None:
    """The words or tags between the mentions, with a window of 0, 1 or 2 words on both sides."""
    left, right = min(head, tail), max(head, tail)
    roles = (HEAD, TAIL) if head < tail else (TAIL, HEAD)
    low, high = text.sentence_first[text.root[left]], text.sentence_end[text.root[left]]
    for template, between in ((_WORDS, text.word), (_TAGS, text.tag)):
        for window in range(3):
            feature = begin(out, template)
            for token in range(text.first[left] - window, text.first[left]):
                add(out, feature, text.word[token] if token >= low else BLANK)
            add(out, feature, text.type[left])
            add(out, feature, roles[0])
            if text.first[right] - text.end[left] > _LONG:
                add(out, feature, GAP)
            else:
                for token in range(text.end[left], text.first[right]):
                    add(out, feature, between[token])
            add(out, feature, text.type[right])
            add(out, feature, roles[1])
            for token in range(text.end[right], text.end[right] + window):
                add(out, feature, text.word[token] if token < high else BLANK)


@subroutine()
def _dependency_features(text: Symbols, head: int, tail: int, out: np.ndarray, nodes: np.ndarray) -> None:
    """The path with its words, its labels or only its directions, with and without a window node at each end."""
    count, top = find_path(text.head, text.root[head], text.root[tail], nodes)
    if not 0 < count <= MAX_PATH:
        return
    head_window, tail_window = _window_node(text, head, nodes[:count]), _window_node(text, tail, nodes[:count])
    for template in (_PATH, _PATH_LABELS, _SHAPE):
        window_symbols = text.word if template == _PATH else text.dep
        for at_head, at_tail in ((False, False), (True, False), (False, True), (True, True)):
            if (at_head and head_window < 0) or (at_tail and tail_window < 0):
                continue
            feature = begin(out, template)
            add(out, feature, window_symbols[head_window] if at_head else BLANK)
            add(out, feature, text.type[head])
            for place in range(count - 1):
                add(out, feature, UP if place < top else DOWN)
                if template != _SHAPE:
                    add(out, feature, text.dep[nodes[place if place < top else place + 1]])
                if template == _PATH and place < count - 2:
                    add(out, feature, text.word[nodes[place + 1]])
            add(out, feature, text.type[tail])
            add(out, feature, window_symbols[tail_window] if at_tail else BLANK)


@subroutine()
def _window_node(text: Symbols, mention: int, path: np.ndarray) -> int:
    """The first token that is joined to the mention but lies off the path, or -1."""
    root = text.root[mention]
    for token in range(text.sentence_first[root], text.sentence_end[root]):
        joined = text.head[token] == root or text.head[root] == token
        if joined and not text.first[mention] <= token < text.end[mention] and token not in path:
            return token
    return -1
