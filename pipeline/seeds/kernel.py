"""The relation subsequence kernel (section 4): common patterns of words that are anchored at both entities.

A pattern has up to `length` words: between the entities; before and between; or between and after. It weighs
λ^gap · Π τ(word), and the gaps next to the entities count too (equation 1).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.data.arrays import ranges
from pipeline.seeds.subsequences import Sequences, add_products

FORE, BETWEEN, AFTER = range(3)
REACH = 30  # words farther than this from both entities are left out, which bounds the work for a pair


class Examples(NamedTuple):
    """Sentences with two entities cut out. Example i is the words from `bounds[i]` up to `bounds[i + 1]`."""

    # One row an example.
    bounds: np.ndarray
    gap: np.ndarray  # the number of tokens between the entities
    head_first: np.ndarray
    # One row a word. A null token has none, but takes up its position.
    word: np.ndarray
    position: np.ndarray  # negative before the first entity, and `gap` or more after the second
    stop: np.ndarray  # a stop word or punctuation
    weight: np.ndarray  # τ

    @property
    def owner(self) -> np.ndarray:
        """The example of each word."""
        return np.repeat(np.arange(len(self.gap)), np.diff(self.bounds))

    @property
    def segment(self) -> np.ndarray:
        return (self.position >= 0).astype(np.int64) + (self.position >= self.gap[self.owner])

    def take(self, rows: np.ndarray) -> Examples:
        sizes = np.diff(self.bounds)[rows]
        words = ranges(self.bounds[rows], sizes)
        return Examples(np.append(0, sizes.cumsum()), *(c[rows] for c in self[1:3]), *(c[words] for c in self[3:]))

    @staticmethod
    def stack(parts: Sequence[Examples]) -> Examples:
        sizes = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)])
        return Examples(sizes.cumsum(), *map(np.concatenate, list(zip(*parts, strict=True))[1:]))


def cut_examples(
    words: np.ndarray, stop: np.ndarray, spans: np.ndarray, named: np.ndarray, entities: np.ndarray
) -> Examples:
    """`spans` has rows of token offsets: the [first, end) of the sentence, of the head and of the tail.

    `words`, `stop` and `named` (an entity) are by token. A token that names one of an example's `entities` is null.
    """
    low, high, *ends = spans.astype(np.int64).T
    head_first = ends[0] <= ends[2]
    left, left_end, right, right_end = np.where(head_first, ends, np.roll(ends, 2, axis=0))
    gap = np.maximum(right - left_end, 0)
    before, after = np.minimum(left - low, REACH), np.clip(high - right_end, 0, REACH)
    owner = np.repeat(np.arange(len(gap)), before + gap + after)
    position = ranges(-before, before + gap + after)
    beyond = position - gap[owner]
    token = np.select([position < 0, beyond < 0], [left[owner], left_end[owner]], (right_end - gap)[owner]) + position
    is_null = (named[token, None] == entities[owner]).any(axis=1)
    kept = ~is_null & ((position < REACH) | (beyond >= -REACH))
    bounds, token = np.searchsorted(owner[kept], np.arange(len(gap) + 1)), token[kept]
    return Examples(bounds, gap, head_first, words[token], position[kept], stop[token], np.ones(len(token)))


@dataclass(frozen=True)
class RelationKernel:
    decay: float = 0.75  # λ
    length: int = 4
    need_content: bool = True  # ignore patterns made only of stop words and punctuation
    threads: int = 1

    def __call__(self, a: Examples, b: Examples) -> np.ndarray:
        """The matrix of K(x, y) / √(K(x, x) K(y, y))."""
        products = self.products(a, b)
        products *= self.scales(a)[:, None]
        products *= self.scales(b)
        return products

    def scales(self, examples: Examples) -> np.ndarray:
        """1 / √K(x, x), or 0 for an example without a pattern."""
        own = self.products(examples, examples, paired=True)
        return np.divide(1, np.sqrt(np.maximum(own, 0)), out=np.zeros(len(own)), where=own > 0)

    def products(self, a: Examples, b: Examples, paired: bool = False) -> np.ndarray:
        """K(x, y) for all pairs, or for the i-th of each."""
        out = np.zeros(len(a.gap) if paired else (len(a.gap), len(b.gap)))
        for ours, theirs in zip(self._parts(a), self._parts(b), strict=True):
            add_products(out, ours, theirs, self.decay, self.length, self.need_content, self.threads)
        if not self.need_content:  # the pattern with no word at all
            x, y = (self.decay**e.gap * np.array([e.head_first, ~e.head_first]) for e in (a, b))
            out += (x * y).sum(axis=0) if paired else x.T @ y
        return out

    def _parts(self, examples: Examples) -> Iterator[Sequences]:
        """The patterns whose last word is between the entities, then those that go on after them."""
        owner, segment, position = examples.owner, examples.segment, examples.position
        # Words match only within the same segment, and with the entities in the same order.
        symbol = examples.word * 8 + segment * 2 + examples.head_first[owner]
        opening = self.decay ** np.maximum(position, 0)
        closing = self.decay ** np.maximum(examples.gap[owner] - 1 - position, 0)
        words = examples.bounds, symbol, position, examples.stop, examples.weight
        yield Sequences(*words, opening, closing * (segment == BETWEEN)).where(segment != AFTER)
        yield Sequences(*words, opening * (segment == BETWEEN), closing * (segment == AFTER)).where(segment != FORE)
