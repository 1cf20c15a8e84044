"""Cues: what might state the relation of a pair. A cue is a word of the sentence, or a direct link as in "A's B"."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from pipeline.data.arrays import ranges
from pipeline.data.shard import Shard
from pipeline.features.hashing import hash_columns, hash_texts, stem
from pipeline.features.matrix import FeatureMatrix
from pipeline.features.roles import RoleGraph
from pipeline.features.routes import FAR, MAX_STEPS, find_routes

_REACH = 30  # tokens before and after the pair


class CueFinder:
    """Finds the cues of one shard's candidates."""

    def __init__(self, shard: Shard) -> None:
        self.shard, self.graph, tokens = shard, RoleGraph(shard), shard.tokens
        self.stems = hash_texts(stem(word, strip_ending=True) for word in tokens.lower.values)[tokens.word.codes]
        self.content = tokens.word.map(lambda word: word.isalpha() and len(word) > 1) & ~tokens.stop
        self.content &= ~self.graph.amount
        self.step_names = ["", "…", *(arrow + name for name in self.graph.roles[1][1:] for arrow in "↓↑")]
        self.step_keys = hash_texts(self.step_names)

    @staticmethod
    @lru_cache(maxsize=1)
    def of(shard: Shard) -> CueFinder:
        return CueFinder(shard)

    def cues(self, pairs: np.ndarray, known: np.ndarray | None = None) -> Cues:
        """The cues of these pairs of mentions: all, or those with `known` keys."""
        tokens, mentions = self.shard.tokens, self.shard.mentions
        first, end, sentence = mentions.first[pairs], mentions.end[pairs], self.shard.sentence[pairs[:, 0]]
        words = np.flatnonzero(self.content if known is None else self.content & np.isin(self.stems, known))
        low = np.searchsorted(words, np.maximum(tokens.sentence_bounds[sentence], first.min(axis=1) - _REACH))
        high = np.searchsorted(words, np.minimum(tokens.sentence_bounds[sentence + 1], end.max(axis=1) + _REACH))
        pair, token = np.repeat(np.arange(len(pairs)), high - low), words[ranges(low, high - low)]
        outside = ((token[:, None] < first[pair]) | (token[:, None] >= end[pair])).all(axis=1)
        pair, token = pair[outside], token[outside]

        # A direct link is one step, with at most two tokens between the mentions.
        route = find_routes(self.graph, mentions.root[pairs[:, 0]], pairs[:, 1])
        gap = first.max(axis=1) - end.min(axis=1)
        joint = np.where(gap == 1, self.stems[first.max(axis=1) - 1], np.uint64(0))
        link = hash_columns(self.step_keys[route[:, 0]], joint, gap > 0, pairs[:, 0] < pairs[:, 1])
        direct = (route[:, 1] == 0) & (gap <= 2)
        linked = np.flatnonzero(direct if known is None else direct & np.isin(link, known))
        keys = np.append(self.stems[token], link[linked])
        pair, token = np.append(pair, linked), np.append(token, mentions.root[pairs[linked, 0]])
        return Cues(self, pair, pairs[pair], token, keys, np.arange(len(pair)) >= len(pair) - len(linked))


@dataclass(frozen=True, eq=False)
class Cues:
    """One row for each pair and cue."""

    finder: CueFinder
    pair: np.ndarray
    mentions: np.ndarray
    token: np.ndarray
    key: np.ndarray
    is_link: np.ndarray

    @cached_property
    def routes(self) -> np.ndarray:
        """The steps from each cue, by [cue, head or tail, step]."""
        routes = find_routes(self.finder.graph, np.repeat(self.token, 2), self.mentions.ravel())
        return routes.reshape(-1, 2, MAX_STEPS)

    @property
    def lengths(self) -> np.ndarray:
        return (self.routes > 0).sum(axis=2)

    @property
    def in_name(self) -> np.ndarray:
        return self.finder.graph.name[self.token] & ~self.is_link

    def features(self) -> FeatureMatrix:
        """How the cue stands to the head and the tail. Hardly any feature names the cue, so all cues share them."""
        finder, token, tokens = self.finder, self.token, self.finder.shard.tokens
        # From here on, an array has two rows: one for the head and one for the tail.
        first, end = finder.shard.mentions.first[self.mentions].T, finder.shard.mentions.end[self.mentions].T
        steps, length = finder.step_keys[self.routes].T, self.lengths.T
        route, first_step = hash_columns(*steps), steps[0]
        last_step = np.take_along_axis(steps, np.maximum(length - 1, 0)[None], axis=0)[0]
        rising_steps = ((self.routes % 2 == 1) & (self.routes != FAR)).sum(axis=2).T
        comes_before = end <= token
        low, high = np.where(comes_before, end, token + 1), np.where(comes_before, token, first)

        def count_between(marked: np.ndarray) -> np.ndarray:
            return np.diff(np.append(0, marked.cumsum())[[low, high]], axis=0)[0]

        followed_by_by = np.append(tokens.lower.isin({"by"}), False)[token + 1]
        voice = finder.graph.verb[token] + 2 * followed_by_by
        words_between = count_between(finder.content & ~finder.graph.name)
        names_between = np.minimum(count_between(finder.graph.begins_name), 2)
        verbs_between = np.minimum(count_between(finder.graph.verb & finder.content), 2)
        function_word_before = finder.stems[first - 1] * ~finder.content[first - 1]
        of_each_side = [
            *(route, length, first_step, last_step, hash_columns(self.key, route), hash_columns(comes_before, voice)),
            *(length <= most for most in range(1, MAX_STEPS)),
            rising_steps,
            hash_columns(comes_before, names_between),
            *(words_between <= most for most in (0, 1, 3, 6)),
            verbs_between,
            function_word_before,
        ]
        of_both_sides = [
            *(hash_columns(*sides) for sides in (route, first_step, last_step)),
            hash_columns(*comes_before, first[0] < first[1], voice),
            first_step[0] == first_step[1],
        ]
        columns = [*(column for sides in of_each_side for column in sides), *of_both_sides]
        hashes = np.column_stack([hash_columns(number, column, self.is_link) for number, column in enumerate(columns)])
        bounds = np.arange(len(token) + 1) * len(columns)
        return FeatureMatrix.from_hashes(bounds, (hashes >> np.uint64(32)).astype(np.uint32).ravel())

    def describe(self, row: int) -> str:
        """As "hired ↓subj HEAD ↓obj TAIL", or for a link as the text has it: "HEAD 's TAIL"."""
        tokens, mentions = self.finder.shard.tokens, self.finder.shard.mentions
        if self.is_link[row]:
            (left, a), (right, b) = sorted(zip(self.mentions[row], ("HEAD", "TAIL"), strict=True))
            return " ".join([a, *(tokens.lower[at] for at in range(mentions.end[left], mentions.first[right])), b])
        names = self.finder.step_names
        head, tail = ("…" if steps[0] == FAR else "".join(names[s] for s in steps) or "=" for steps in self.routes[row])
        return f"{tokens.lower[self.token[row]]} {head} HEAD {tail} TAIL"
