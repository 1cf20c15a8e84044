"""The default extractor's features: small pieces of the path and of the text, which recur where whole ones do not."""

import numpy as np

from pipeline.compiled import subroutine
from pipeline.data.mentions import NAMED
from pipeline.features.paths import MAX_PATH, collapse, find_path
from pipeline.features.scratch import Scratch, emit, emit_run
from pipeline.features.symbols import ANY, BLANK, DOWN, GAP, HEAD, NUMBER, REACH, TAIL, UP, Symbols
from pipeline.features.syntax import CONTENT

_TYPES, _DISTANCE, _LENGTH, _NAMES_BETWEEN, _RIVALS, _SHAPE = range(6)
_PATH, NODE, BESIDE, _TEXT, _BETWEEN, _NEAR, _NAME_PART, _WHOLE_NAME = range(6, 14)
NAME_TEMPLATES = _NAME_PART, _WHOLE_NAME
# The templates that can be put in words, as reasons.
LABELS = {
    _PATH: "path",
    NODE: "on the path",
    BESIDE: "beside the path",
    _TEXT: "text",
    _BETWEEN: "between",
    _NEAR: "nearby",
    _NAME_PART: "name",
    _WHOLE_NAME: "name is",
}


@subroutine()
def fine_features(text: Symbols, head: int, tail: int, scratch: Scratch) -> None:
    out = scratch.out
    emit(out, _TYPES, text.type[head], text.type[tail])
    _path_features(text, head, tail, out, scratch.nodes, scratch.edges, scratch.run)
    gap = _text_features(text, head, tail, out, scratch.run)
    _word_features(text, head, tail, gap, out)
    for mention, role in ((head, HEAD), (tail, TAIL)):
        first, last = text.first[mention], text.end[mention] - 1
        if text.form[mention] == NAMED and first < last:
            emit(out, _NAME_PART, role, text.word[first], GAP)
            emit(out, _NAME_PART, role, GAP, text.word[last])
        elif text.form[mention] == NAMED:
            emit(out, _WHOLE_NAME, role, text.word[first])


@subroutine()
def _path_features(
    text: Symbols, head: int, tail: int, out: np.ndarray, nodes: np.ndarray, edges: np.ndarray, run: np.ndarray
) -> None:
    uncollapsed, top = find_path(text.head, text.root[head], text.root[tail], nodes)
    count, top = collapse(text.flags, text.mention, nodes, uncollapsed, top, edges)
    emit(out, _LENGTH, NUMBER + min(count, 9))
    emit(out, _LENGTH, GAP, NUMBER + min(uncollapsed - count, 4))
    if not 1 < count <= MAX_PATH:
        return

    # The run is HEAD, then a direction, a label and a node for each step: HEAD ↑ ‹nsubj› hired ↓ ‹dobj› TAIL.
    # So node i is at 3i.
    run[0], size, names = HEAD, 3 * count - 2, 0
    for place in range(1, count):
        rising = place <= top
        run[3 * place - 2] = UP if rising else DOWN
        run[3 * place - 1] = text.dep[edges[place - 1 if rising else place]]
        run[3 * place] = text.masked_stem[nodes[place]]
        if place < count - 1 and text.mention[nodes[place]] >= 0:
            names += 1
    run[size - 1] = TAIL
    first_label, last_label = run[2], run[size - 2]

    # The whole path, and up to three steps from each end.
    emit(out, _NAMES_BETWEEN, ANY, NUMBER + min(names, 3))
    emit_run(out, _PATH, run, 0, size)
    emit_run(out, _PATH, run, 0, size, text.type[tail])
    for steps in range(1, min(count - 1, 4)):
        emit_run(out, _PATH, run, 0, 3 * steps + 1)
        emit_run(out, _PATH, run, size - 3 * steps - 1, size)
    emit_run(out, _SHAPE, run, 0, 3)
    emit_run(out, _SHAPE, run, size - 3, size)

    # Each inner node: alone, with the head's label, on a short path, with the next node, and with its two steps.
    for place in range(1, count - 1):
        word = run[3 * place]
        emit(out, NODE, word)
        emit(out, NODE, text.masked[nodes[place]], ANY)
        if text.flags[nodes[place]] & CONTENT:
            emit(out, _PATH, HEAD, first_label, GAP, word)
        if count <= 5:
            emit(out, NODE, HEAD, word, TAIL)
        if place < count - 2:
            emit(out, NODE, word, run[3 * place + 3])
        emit_run(out, _PATH, run, 3 * place - 2, 3 * place + 3)
    _words_beside_path(text, nodes, count, top, out)

    # The path without its words.
    for place in range(1, count - 1):
        run[3 * place] = ANY
    emit_run(out, _SHAPE, run, 0, size)
    emit(out, _SHAPE, first_label, last_label, NUMBER + (count > 4) + (count > 6))


@subroutine()
def _words_beside_path(text: Symbols, nodes: np.ndarray, count: int, top: int, out: np.ndarray) -> None:
    """The content words that hang on a node of the path, as "former" does in "Ann, a former head of Acme"."""
    low, high = text.sentence_first[nodes[0]], text.sentence_end[nodes[0]]
    for token in range(max(low, nodes[top] - REACH), min(high, nodes[top] + REACH)):
        if not text.flags[token] & CONTENT or text.mention[token] >= 0:
            continue
        on_path, governor = False, -1
        for place in range(count):
            on_path |= nodes[place] == token
            governor = place if nodes[place] == text.head[token] else governor
        if governor >= 0 and not on_path:
            side = HEAD if governor == 0 else TAIL if governor == count - 1 else BLANK
            emit(out, BESIDE, text.masked_stem[token], side)


@subroutine()
def _text_features(text: Symbols, head: int, tail: int, out: np.ndarray, run: np.ndarray) -> int:
    """Returns the number of symbols between the two mentions."""
    left, right = min(head, tail), max(head, tail)
    low, high = text.sentence_first[text.root[left]], text.sentence_end[text.root[left]]

    # The run is the sentence near the pair, with each name as one symbol: "in DATE , HEAD hired PERSON and TAIL ."
    run[0], size, at_left, at_right = BLANK, 1, 0, 0
    names, head_rivals, tail_rivals = 0, 0, 0
    token, stop = max(low, text.first[left] - 8), min(high, text.end[right] + 4)
    while token < stop:
        if token == text.first[left] and not at_left:
            run[size], at_left = HEAD if left == head else TAIL, size
            token = min(text.end[left], text.first[right])
        elif token == text.first[right] and not at_right:
            run[size], at_right = TAIL if left == head else HEAD, size
            token = text.end[right]
        else:
            run[size], mention = text.masked[token], text.mention[token]
            token += 1
            is_between = at_left > 0 and not at_right
            far_from_both = size - at_left > REACH and text.first[right] - token > REACH
            if run[size] == run[size - 1] or (is_between and far_from_both):
                continue
            if is_between and mention >= 0:
                names += 1
                head_rivals += text.type[mention] == text.type[head] and text.entity[mention] != text.entity[head]
                tail_rivals += text.type[mention] == text.type[tail] and text.entity[mention] != text.entity[tail]
        size += 1
    run[size : size + 2] = BLANK

    order, gap = run[at_left], at_right - at_left - 1
    distance = gap if gap < 4 else 4 + (gap > 6) + (gap > 10) + (gap > 16) + (gap > 25)
    emit(out, _DISTANCE, order, NUMBER + distance)
    emit(out, _NAMES_BETWEEN, NUMBER + min(names, 4))
    emit(out, _RIVALS, HEAD, order, NUMBER + min(head_rivals, 2))
    emit(out, _RIVALS, TAIL, order, NUMBER + min(tail_rivals, 2))
    if gap <= 6:  # all the words between, and one more on either side
        emit_run(out, _TEXT, run, at_left, at_right + 1)
        emit_run(out, _TEXT, run, at_left - 1, at_right + 1)
        emit_run(out, _TEXT, run, at_left, at_right + 2)
    for at in (at_left, at_right):  # up to three words before each mention and two after, short of the other
        emit_run(out, _TEXT, run, at - 1, at + 2)
        for width in range(1, 4):
            if at - width >= 0 and (at == at_left or width <= gap):
                emit_run(out, _TEXT, run, at - width, at + 1)
            if width < 3 and (at == at_right or width <= gap):
                emit_run(out, _TEXT, run, at, at + width + 1)
    return gap


@subroutine()
def _word_features(text: Symbols, head: int, tail: int, gap: int, out: np.ndarray) -> None:
    """Single content words: between mentions that are close, and near either mention."""
    left, right = min(head, tail), max(head, tail)
    low, high = text.sentence_first[text.root[left]], text.sentence_end[text.root[left]]
    for token in range(max(low, text.first[left] - 4), min(high, text.end[right] + 4)):
        if not text.flags[token] & CONTENT or text.mention[token] >= 0:
            continue
        stem = text.masked_stem[token]
        if text.end[left] <= token < text.first[right] and gap <= 12:
            emit(out, _BETWEEN, HEAD if left == head else TAIL, stem)
        for mention, role in ((head, HEAD), (tail, TAIL)):
            if 0 < text.first[mention] - token <= 5:
                emit(out, _NEAR, stem, GAP, role)
            elif 0 <= token - text.end[mention] < 3:
                emit(out, _NEAR, role, GAP, stem)
