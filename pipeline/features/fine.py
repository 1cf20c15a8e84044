"""The default extractor's features: small pieces of the path and of the text, which recur where whole ones do not."""

import numpy as np
from numba import njit

from pipeline.features.paths import collapse, find_path
from pipeline.features.symbols import (
    ANY,
    CONTENT,
    COUNT,
    DOWN,
    EDGE,
    GAP,
    HEAD,
    MAX_PATH,
    REACH,
    TAIL,
    UP,
    Symbols,
    emit,
    emit_run,
)
from pipeline.link.mentions import NAMED

TEMPLATES = dict(
    enumerate(
        [
            *("types", "distance", "path length", "names between", "rivals between", "path shape"),
            *("path", "on the path", "beside the path", "text", "between", "nearby", "name", "name is"),
        ]
    )
)
_TYPES, _DISTANCE, _LENGTH, _NAMES, _RIVALS, _SHAPE, _PATH, _NODE, _BESIDE, _TEXT, _BETWEEN, _NEAR, _NAME, _WHO = (
    TEMPLATES
)
OF_NAMES = _NAME, _WHO
READABLE = {_PATH, _NODE, _BESIDE, _TEXT, _BETWEEN, _NEAR, _NAME, _WHO}


@njit(cache=True)
def fine_features(text: Symbols, head: int, tail: int, out: np.ndarray, nodes: np.ndarray, run: np.ndarray) -> None:
    emit(out, _TYPES, text.type[head], text.type[tail])
    _path_features(text, head, tail, out, nodes, run)
    _text_features(text, head, tail, out, run)
    for mention, role in ((head, HEAD), (tail, TAIL)):
        first, last = text.first[mention], text.end[mention] - 1
        if text.form[mention] == NAMED and first < last:
            emit(out, _NAME, role, text.word[first], GAP)
            emit(out, _NAME, role, GAP, text.word[last])
        elif text.form[mention] == NAMED:
            emit(out, _WHO, role, text.word[first])


@njit(cache=True)
def _path_features(text: Symbols, head: int, tail: int, out: np.ndarray, nodes: np.ndarray, run: np.ndarray) -> None:
    edges = nodes[len(nodes) // 2 :]
    whole, top = find_path(text.head, text.root[head], text.root[tail], nodes)
    count, top = collapse(text.flags, text.mention, nodes, whole, top, edges)
    emit(out, _LENGTH, COUNT + min(count, 9))
    emit(out, _LENGTH, GAP, COUNT + min(whole - count, 4))
    if not 1 < count <= MAX_PATH:
        return
    # The run is HEAD, then direction, label and node for each step, the last node being TAIL.
    run[0], size, names = HEAD, 3 * count - 2, 0
    for place in range(1, count):
        run[3 * place - 2] = UP if place <= top else DOWN
        run[3 * place - 1] = text.dep[edges[place - 1 if place <= top else place]]
        run[3 * place] = text.masked_stem[nodes[place]]
        names += place < count - 1 and text.mention[nodes[place]] >= 0
    run[size - 1] = TAIL
    emit(out, _NAMES, ANY, COUNT + min(names, 3))
    emit_run(out, _PATH, run, 0, size)
    emit_run(out, _PATH, run, 0, size, text.type[tail])
    for steps in range(1, min(count - 1, 4)):
        emit_run(out, _PATH, run, 0, 3 * steps + 1)
        emit_run(out, _PATH, run, size - 3 * steps - 1, size)
    emit_run(out, _SHAPE, run, 0, 3)
    emit_run(out, _SHAPE, run, size - 3, size)
    near = COUNT + (count > 4) + (count > 6)
    for place in range(1, count - 1):
        word = run[3 * place]
        emit(out, _NODE, word)
        emit(out, _NODE, text.masked[nodes[place]], ANY)
        if text.flags[nodes[place]] & CONTENT:
            emit(out, _PATH, HEAD, run[2], GAP, word)
        if count <= 5:
            emit(out, _NODE, HEAD, word, TAIL)
        if place < count - 2:
            emit(out, _NODE, word, run[3 * place + 3])
        emit_run(out, _PATH, run, 3 * place - 2, 3 * place + 3)
    low, high = text.sentence_first[nodes[0]], text.sentence_end[nodes[0]]
    for token in range(max(low, nodes[top] - REACH), min(high, nodes[top] + REACH)):
        if text.flags[token] & CONTENT and text.mention[token] < 0:
            on = beside = -1
            for place in range(count):
                on = place if nodes[place] == token else on
                beside = place if nodes[place] == text.head[token] else beside
            if on < 0 <= beside:
                emit(
                    out,
                    _BESIDE,
                    text.masked_stem[token],
                    HEAD if beside == 0 else TAIL if beside == count - 1 else EDGE,
                )
    for place in range(1, count - 1):
        run[3 * place] = ANY
    emit_run(out, _SHAPE, run, 0, size)
    emit(out, _SHAPE, run[2], run[size - 2], near)


@njit(cache=True)
def _text_features(text: Symbols, head: int, tail: int, out: np.ndarray, run: np.ndarray) -> None:
    left, right = min(head, tail), max(head, tail)
    low, high = text.sentence_first[text.root[left]], text.sentence_end[text.root[left]]
    # The run is the sentence near the pair, with each name as one symbol.
    run[0], size, at_left, at_right, names, head_rivals, tail_rivals = EDGE, 1, 0, 0, 0, 0, 0
    token, stop = max(low, text.first[left] - 8), min(high, text.end[right] + 4)
    while token < stop:
        mention = text.mention[token]
        if token == text.first[left] and not at_left:
            run[size], at_left, token = HEAD if left == head else TAIL, size, min(text.end[left], text.first[right])
        elif token == text.first[right] and not at_right:
            run[size], at_right, token = TAIL if left == head else HEAD, size, text.end[right]
        else:
            run[size] = text.masked[token]
            token += 1
            if run[size] == run[size - 1] or (
                at_left and not at_right and size - at_left > REACH < text.first[right] - token
            ):
                continue
            if mention >= 0 and at_left and not at_right:
                names += 1
                head_rivals += text.type[mention] == text.type[head] and text.entity[mention] != text.entity[head]
                tail_rivals += text.type[mention] == text.type[tail] and text.entity[mention] != text.entity[tail]
        size += 1
    run[size : size + 2] = EDGE
    order, gap = run[at_left], at_right - at_left - 1
    emit(out, _DISTANCE, order, COUNT + (gap if gap < 4 else 4 + (gap > 6) + (gap > 10) + (gap > 16) + (gap > 25)))
    emit(out, _NAMES, COUNT + min(names, 4))
    emit(out, _RIVALS, HEAD, order, COUNT + min(head_rivals, 2))
    emit(out, _RIVALS, TAIL, order, COUNT + min(tail_rivals, 2))
    if gap <= 6:
        emit_run(out, _TEXT, run, at_left, at_right + 1)
        emit_run(out, _TEXT, run, at_left - 1, at_right + 1)
        emit_run(out, _TEXT, run, at_left, at_right + 2)
    for at in (at_left, at_right):
        emit_run(out, _TEXT, run, at - 1, at + 2)
        for width in range(1, 4):
            if at - width >= 0 and (at == at_left or width <= gap):
                emit_run(out, _TEXT, run, at - width, at + 1)
            if width < 3 and (at == at_right or width <= gap):
                emit_run(out, _TEXT, run, at, at + width + 1)
    for token in range(max(low, text.first[left] - 4), min(high, text.end[right] + 4)):
        if text.flags[token] & CONTENT and text.mention[token] < 0:
            stem = text.masked_stem[token]
            if text.end[left] <= token < text.first[right] and gap <= 12:
                emit(out, _BETWEEN, order, stem)
            for mention, role in ((head, HEAD), (tail, TAIL)):
                if 0 < text.first[mention] - token <= 5:
                    emit(out, _NEAR, stem, GAP, role)
                elif 0 <= token - text.end[mention] < 3:
                    emit(out, _NEAR, role, GAP, stem)
