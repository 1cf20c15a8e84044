"""The conjunctive lexical and dependency features of Mintz et al. (2009), which MultiR uses."""

import numpy as np
from numba import njit

from pipeline.features.paths import find_path
from pipeline.features.symbols import DOWN, EDGE, GAP, HEAD, MAX_PATH, TAIL, UP, Symbols, add, begin, emit

TEMPLATES = {100: "types", 101: "words", 102: "tags", 103: "path", 104: "path labels", 105: "path shape"}
_TYPES, _WORDS, _TAGS, _PATH, _LABELS, _SHAPE = TEMPLATES
_LONG = 10


@njit(cache=True)
def mintz_features(text: Symbols, head: int, tail: int, out: np.ndarray, nodes: np.ndarray) -> None:
    left, right = min(head, tail), max(head, tail)
    roles = (HEAD, TAIL) if head < tail else (TAIL, HEAD)
    low, high = text.sentence_first[text.root[left]], text.sentence_end[text.root[left]]
    emit(out, _TYPES, text.type[head], text.type[tail])
    for template, between in ((_WORDS, text.word), (_TAGS, text.tag)):
        for window in range(3):
            feature = begin(out, template)
            for token in range(text.first[left] - window, text.first[left]):
                add(out, feature, text.word[token] if token >= low else EDGE)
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
                add(out, feature, text.word[token] if token < high else EDGE)

    count, top = find_path(text.head, text.root[head], text.root[tail], nodes)
    if not 0 < count <= MAX_PATH:
        return
    windows = _window_node(text, head, nodes[:count]), _window_node(text, tail, nodes[:count])
    for template in (_PATH, _LABELS, _SHAPE):
        for sides in range(4):
            if (sides & 1 and windows[0] < 0) or (sides & 2 and windows[1] < 0):
                continue
            feature = begin(out, template)
            add(out, feature, (text.word if template == _PATH else text.dep)[windows[0]] if sides & 1 else EDGE)
            add(out, feature, text.type[head])
            for place in range(count - 1):
                add(out, feature, UP if place < top else DOWN)
                if template != _SHAPE:
                    add(out, feature, text.dep[nodes[place if place < top else place + 1]])
                if template == _PATH and place < count - 2:
                    add(out, feature, text.word[nodes[place + 1]])
            add(out, feature, text.type[tail])
            add(out, feature, (text.word if template == _PATH else text.dep)[windows[1]] if sides & 2 else EDGE)


@njit(cache=True)
def _window_node(text: Symbols, mention: int, path: np.ndarray) -> int:
    """The first token that is joined to the mention but lies off the path, or -1."""
    root = text.root[mention]
    for token in range(text.sentence_first[root], text.sentence_end[root]):
        joined = text.head[token] == root or text.head[root] == token
        if joined and not text.first[mention] <= token < text.end[mention] and token not in path:
            return token
    return -1
