"""Hash candidates' features into a matrix, and spell the heaviest out again for a reader.

Feature sets are named as in `versions`, and joined by +: "fine", or "mintz+passage".
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numba.extending import register_jitable

from pipeline.compiled import compiled, subroutine
from pipeline.data.candidates import Candidates
from pipeline.data.shard import Shard
from pipeline.features import fine, mintz, passage
from pipeline.features.fine import fine_features
from pipeline.features.hashing import hash_columns, mix
from pipeline.features.matrix import FeatureMatrix
from pipeline.features.mintz import mintz_features
from pipeline.features.passage import passage_features
from pipeline.features.paths import collapse, find_path
from pipeline.features.scratch import Scratch, next_feature
from pipeline.features.symbols import BLANK, HEAD, TAIL, Symbols, stem_symbols, symbolise

Reasons = list[tuple[str, float]]  # features in words, with their weights, the heaviest first

_FINE, _MINTZ, _PASSAGE = 1, 2, 4
_SETS = {"fine": _FINE, "mintz": _MINTZ, "passage": _PASSAGE}
_LABELS = fine.LABELS | mintz.LABELS | passage.LABELS
_HAS_LABEL = np.isin(np.arange(max(_LABELS) + 1), list(_LABELS))
_TEMPLATE_SHIFT = 28  # the four bits above hold the template of a fine feature


def featurise(candidates: Candidates, sets: str) -> FeatureMatrix:
    text, _ = shard_symbols(candidates.shard)
    return FeatureMatrix.from_hashes(*_hash_features(text, candidates.pairs, _bits(sets), _scratch(candidates.shard)))


def is_name_feature(hashes: np.ndarray) -> np.ndarray:
    """Which of these fine features are words of the head's or the tail's name."""
    return np.isin(hashes >> _TEMPLATE_SHIFT, fine.NAME_TEMPLATES)


def path_words(candidates: Candidates) -> Iterator[list[int]]:
    """The tokens on each candidate's path, from the head to the tail."""
    (text, _), scratch = shard_symbols(candidates.shard), _scratch(candidates.shard)
    for source, target in text.root[candidates.pairs].tolist():
        count, top = find_path(text.head, source, target, scratch.nodes)
        count, _ = collapse(text.flags, text.mention, scratch.nodes, count, top, scratch.edges)
        yield scratch.nodes[:count].tolist()


def word_features(words: Sequence[str]) -> np.ndarray:
    """A row for each word: the hashes of the fine features that it gives where it lies on or beside a path."""
    stems = stem_symbols(words)
    runs = [(fine.NODE, BLANK), *((fine.BESIDE, side) for side in (BLANK, HEAD, TAIL))]
    states = [(template, hash_columns(template, 4, stems, side, BLANK, BLANK)) for template, side in runs]
    return np.column_stack([_with_template(template, state) for template, state in states]).astype(np.uint32)


@register_jitable
def _with_template(template: int, state: Any) -> Any:
    return np.uint64(template % 16 << _TEMPLATE_SHIFT) + (state >> np.uint64(64 - _TEMPLATE_SHIFT))


def heaviest_features(candidates: Candidates, sets: str, weights: np.ndarray, count: int) -> list[Reasons]:
    """Each candidate's best features that can be put in words. `weights` has one for each entry of their matrix."""
    text, words = shard_symbols(candidates.shard)
    scratch, weights = _scratch(candidates.shard), weights.astype(np.float32)
    array, heaviest = _heaviest(text, candidates.pairs, _bits(sets), scratch, weights, count, _HAS_LABEL)
    reasons: list[Reasons] = [[] for _ in range(len(candidates))]
    cells, at = array.tolist(), 0
    for weight in heaviest:
        row, template, length = cells[at : at + 3]
        spelled = filter(None, map(words.__getitem__, cells[at + 3 : at + 3 + length]))
        reasons[row].append((f"{_LABELS[template]}: {' '.join(spelled)}", weight))
        at += 3 + length
    return reasons


@lru_cache(maxsize=1)  # a shard is read several times in a row
def shard_symbols(shard: Shard) -> tuple[Symbols, dict[int, str]]:
    return symbolise(shard)


def _scratch(shard: Shard) -> Scratch:
    return Scratch.for_sentences(int(np.diff(shard.tokens.sentence_bounds).max(initial=0)))


def _bits(sets: str) -> int:
    return sum(_SETS[name] for name in sets.split("+"))


@subroutine()
def _write(text: Symbols, head: int, tail: int, sets: int, scratch: Scratch) -> None:
    scratch.out[0] = 1
    if sets & _FINE:
        fine_features(text, head, tail, scratch)
    if sets & _MINTZ:
        mintz_features(text, head, tail, scratch)
    if sets & _PASSAGE:
        passage_features(text, head, scratch.out)


@compiled()
def _hash_features(text: Symbols, pairs: np.ndarray, sets: int, scratch: Scratch) -> tuple[np.ndarray, np.ndarray]:
    out, bounds = scratch.out, np.zeros(len(pairs) + 1, np.int64)
    hashes, size = np.empty(64 * len(pairs) + len(out), np.uint32), 0
    for row in range(len(pairs)):
        if size + len(out) > len(hashes):
            hashes = np.concatenate((hashes, hashes))
        _write(text, pairs[row, 0], pairs[row, 1], sets, scratch)
        at = 1
        while at < out[0]:
            state, end = np.uint64(0), next_feature(out, at)
            for cell in range(at, end):
                state = mix(state, np.uint64(out[cell]))
            hashes[size] = _with_template(out[at], state)
            size, at = size + 1, end
        bounds[row + 1] = size
    return bounds, hashes[:size]


@compiled()
def _heaviest(
    text: Symbols,
    pairs: np.ndarray,
    sets: int,
    scratch: Scratch,
    weights: np.ndarray,
    count: int,
    has_label: np.ndarray,
) -> tuple[np.ndarray, list[float]]:
    """The chosen features as (row, template, length, symbols...), and their weights."""
    out, first = scratch.out, 0
    cells, heaviest = [0][:0], [0.0][:0]  # empty lists whose types numba can tell
    for row in range(len(pairs)):
        _write(text, pairs[row, 0], pairs[row, 1], sets, scratch)
        ceiling, feature = np.inf, first
        for _ in range(count):  # each pass finds the heaviest feature that is lighter than the last
            at, feature, best, most = 1, first, 0, 0.0
            while at < out[0]:
                if most < weights[feature] < ceiling and has_label[out[at]]:
                    best, most = at, weights[feature]
                at, feature = next_feature(out, at), feature + 1
            if best:
                cells.append(row)
                cells.extend(out[best : next_feature(out, best)])
                heaviest.append(most)
            ceiling = most
        first = feature
    return np.array(cells), heaviest
