"""Candidates: the ordered pairs of mentions that share a sentence."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit

from pipeline.annotate.tokens import Tokens
from pipeline.link.mentions import FREE, NAMED, ONLY_HEAD, ONLY_TAIL, PRONOUN, Mentions

MAX_MENTIONS_APART = 30  # keeps the pairs of a sentence with hundreds of names linear in its length

_LIST_WORDS = {",", "and", "&", "or", "the", "(", ")", "-lrb-", "-rrb-", '"', "“", "”", "/"}
_ALIKE = 0.25


class ShardFiles(NamedTuple):
    text: Path
    tokens: Path
    mentions: Path


@dataclass(frozen=True, eq=False)
class Shard:
    """The annotated and linked text that learners and extractors read."""

    tokens: Tokens
    mentions: Mentions
    types: tuple[str, ...]

    @classmethod
    def load(cls, files: ShardFiles, types: tuple[str, ...]) -> Shard:
        return cls(Tokens.load(files.tokens), Mentions.load(files.mentions), types)

    @cached_property
    def sentence(self) -> np.ndarray:
        """The sentence of each mention."""
        return self.tokens.sentence[self.mentions.first]

    def candidates(self, allowed: np.ndarray | None = None) -> np.ndarray:
        """Rows of (head mention, tail mention) whose types are `allowed[head, tail]`. Marked pairs always count."""
        allowed = np.ones((len(self.types),) * 2, bool) if allowed is None else allowed
        return _pairs(self.sentence, self.mentions.entity, self.mentions.type, self.mentions.role, allowed)

    @cached_property
    def lists(self) -> np.ndarray:
        """A number for each mention, which names of a kind share if only commas, brackets or "and" part them."""
        mentions, tokens = self.mentions, self.tokens
        solid = np.append(0, np.cumsum(~tokens.lower.isin(_LIST_WORDS)))
        gap = mentions.first[1:] - mentions.end[:-1]
        fits = mentions.fits(len(self.types))
        joined = (solid[mentions.first[1:]] == solid[mentions.end[:-1]]) & (gap >= 0) & (gap <= 3)
        joined &= ((fits[1:] * fits[:-1]).sum(axis=1) > _ALIKE) & (self.sentence[1:] == self.sentence[:-1])
        joined &= (mentions.form[1:] == NAMED) & (mentions.form[:-1] <= PRONOUN)
        return np.cumsum(np.append(False, ~joined))[: len(mentions)]

    def sentence_span(self, sentence: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The document of each sentence, and its [start, end) characters there."""
        first, end = self.tokens.sentence_bounds[sentence], self.tokens.sentence_bounds[sentence + 1]
        return self.tokens.document[first], self.tokens.start[first], self.tokens.end[end - 1]

    @property
    def crowded(self) -> np.ndarray:
        """The sentences in which some mentions are too far apart to be paired."""
        return np.flatnonzero(np.bincount(self.sentence) > MAX_MENTIONS_APART + 1)


@njit(cache=True)
def _pairs(
    sentence: np.ndarray, entity: np.ndarray, kind: np.ndarray, role: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    pairs, count = np.empty((2 * MAX_MENTIONS_APART * len(entity), 2), np.int32), 0
    for head in range(len(entity)):
        for tail in range(max(head - MAX_MENTIONS_APART, 0), min(head + MAX_MENTIONS_APART + 1, len(entity))):
            if sentence[head] != sentence[tail]:
                continue
            free = role[head] == role[tail] == FREE and entity[head] != entity[tail] and allowed[kind[head], kind[tail]]
            if free or (role[head] == ONLY_HEAD and role[tail] == ONLY_TAIL):
                pairs[count] = head, tail
                count += 1
    return pairs[:count].copy()
