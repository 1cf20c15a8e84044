"""Cues: what might state the relation of a pair. A cue is a word of the sentence, or a direct link as in "A's B"."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from xxhash import xxh3_64_intdigest

from pipeline.features.matrix import Rows
from pipeline.label.candidates import Shard
from pipeline.seeds.kernel import REACH, spread
from pipeline.seeds.roles import RoleGraph
from pipeline.seeds.routes import FAR, MAX_STEPS, find_routes

_STEM = 5
_MIX = np.uint64(0x9E3779B97F4A7C15)


def stem(word: str) -> str:
    """Crude, but a verb and its noun mostly agree in it."""
    word = word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
    stems = (word[: -len(ending)] for ending in ("ing", "ed", "er", "e") if word.endswith(ending))
    return next((one for one in stems if len(one) > 2), word)[:_STEM]


def hash_texts(texts: Iterable[str]) -> np.ndarray:
    return np.array([xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)


def _mix(*columns: np.ndarray | int) -> np.ndarray:
    state = np.zeros(1, np.uint64)
    for column in columns:
        state = (state ^ (state >> np.uint64(29)) ^ (np.asarray(column).astype(np.uint64) + np.uint64(1))) * _MIX
    return state


class Reader:
    """What the cues of one shard are read from."""

    def __init__(self, shard: Shard) -> None:
        self.shard, self.graph, tokens = shard, RoleGraph(shard), shard.tokens
        self.stems = hash_texts(map(stem, tokens.lower.values))[tokens.word.codes]
        self.content = tokens.word.map(lambda word: word.isalpha() and len(word) > 1) & ~tokens.stop
        self.content &= ~self.graph.amount
        self.step_names = ["", "…", *(arrow + name for name in self.graph.roles[1][1:] for arrow in "↓↑")]
        self.step_keys = hash_texts(self.step_names)

    @staticmethod
    @lru_cache(maxsize=1)
    def of(shard: Shard) -> Reader:
        return Reader(shard)

    def cues(self, pairs: np.ndarray, known: np.ndarray | None = None) -> Cues:
        """The cues of these pairs of mentions: all, or those with `known` keys."""
        tokens, mentions = self.shard.tokens, self.shard.mentions
        first, end, sentence = mentions.first[pairs], mentions.end[pairs], self.shard.sentence[pairs[:, 0]]
        words = np.flatnonzero(self.content if known is None else self.content & np.isin(self.stems, known))
        low = np.searchsorted(words, np.maximum(tokens.sentence_bounds[sentence], first.min(axis=1) - REACH))
        high = np.searchsorted(words, np.minimum(tokens.sentence_bounds[sentence + 1], end.max(axis=1) + REACH))
        pair, token = np.repeat(np.arange(len(pairs)), high - low), words[spread(low, high - low)]
        outside = ((token[:, None] < first[pair]) | (token[:, None] >= end[pair])).all(axis=1)
        pair, token = pair[outside], token[outside]

        route = find_routes(self.graph, mentions.root[pairs[:, 0]], pairs[:, 1])
        gap = first.max(axis=1) - end.min(axis=1)
        joint = np.where(gap == 1, self.stems[first.max(axis=1) - 1], np.uint64(0))
        link = _mix(self.step_keys[route[:, 0]], joint, gap > 0, pairs[:, 0] < pairs[:, 1])
        direct = (route[:, 1] == 0) & (gap <= 2)
        linked = np.flatnonzero(direct if known is None else direct & np.isin(link, known))
        keys = np.append(self.stems[token], link[linked])
        pair, token = np.append(pair, linked), np.append(token, mentions.root[pairs[linked, 0]])
        return Cues(self, pair, pairs[pair], token, keys, np.arange(len(pair)) >= len(pair) - len(linked))


@dataclass(frozen=True, eq=False)
class Cues:
    """One row for each pair and cue."""

    reader: Reader
    pair: np.ndarray
    mentions: np.ndarray
    token: np.ndarray
    key: np.ndarray
    is_link: np.ndarray

    @cached_property
    def routes(self) -> np.ndarray:
        """The steps from each cue, by [cue, head or tail, step]."""
        routes = find_routes(self.reader.graph, np.repeat(self.token, 2), self.mentions.ravel())
        return routes.reshape(-1, 2, MAX_STEPS)

    @property
    def lengths(self) -> np.ndarray:
        return (self.routes > 0).sum(axis=2)

    @property
    def in_name(self) -> np.ndarray:
        return self.reader.graph.name[self.token] & ~self.is_link

    def features(self) -> Rows:
        """How the cue stands to the head and the tail. Hardly any feature names the cue, so all cues share them."""
        reader, token, tokens = self.reader, self.token, self.reader.shard.tokens
        first, end = reader.shard.mentions.first[self.mentions].T, reader.shard.mentions.end[self.mentions].T
        steps, length = reader.step_keys[self.routes].T, self.lengths.T
        route, opening = _mix(*steps), steps[0]
        closing = np.take_along_axis(steps, np.maximum(length - 1, 0)[None], axis=0)[0]
        before = end <= token
        low, high = np.where(before, end, token + 1), np.where(before, token, first)

        def between(kind: np.ndarray) -> np.ndarray:
            return np.diff(np.append(0, kind.cumsum())[[low, high]], axis=0)[0]

        form = reader.graph.verb[token] + 2 * np.append(tokens.lower.isin({"by"}), False)[token + 1]
        words = between(reader.content & ~reader.graph.name)
        each = [
            *(route, length, opening, closing, _mix(self.key, route), _mix(before, form)),
            *(length <= most for most in range(1, MAX_STEPS)),
            ((self.routes % 2 == 1) & (self.routes != FAR)).sum(axis=2).T,
            _mix(before, np.minimum(between(reader.graph.begins_name), 2)),
            *(words <= most for most in (0, 1, 3, 6)),
            np.minimum(between(reader.graph.verb & reader.content), 2),
            reader.stems[first - 1] * ~reader.content[first - 1],
        ]
        columns = [
            *(column for both in each for column in both),
            *(_mix(*both) for both in (route, opening, closing)),
            _mix(*before, first[0] < first[1], form),
            opening[0] == opening[1],
        ]
        hashes = np.column_stack([_mix(number, column, self.is_link) for number, column in enumerate(columns)])
        return Rows(np.arange(len(token) + 1) * len(columns), (hashes >> np.uint64(32)).astype(np.uint32).ravel())

    def describe(self, row: int) -> str:
        """As "hired ↓subj HEAD ↓obj TAIL", or for a link as the text has it: "HEAD 's TAIL"."""
        tokens, mentions = self.reader.shard.tokens, self.reader.shard.mentions
        if self.is_link[row]:
            (left, a), (right, b) = sorted(zip(self.mentions[row], ("HEAD", "TAIL"), strict=True))
            return " ".join([a, *(tokens.lower[at] for at in range(mentions.end[left], mentions.first[right])), b])
        names = self.reader.step_names
        head, tail = ("…" if steps[0] == FAR else "".join(names[s] for s in steps) or "=" for steps in self.routes[row])
        return f"{tokens.lower[self.token[row]]} {head} HEAD {tail} TAIL"
