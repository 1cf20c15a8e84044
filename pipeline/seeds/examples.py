"""The kernel's examples from a shard, and the word weights that reduce Type I bias (section 5.1)."""

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.data.arrays import find, ranges
from pipeline.data.shard import ShardFiles
from pipeline.data.tokens import Tokens
from pipeline.features.hashing import hash_texts
from pipeline.seeds.bags import SeedBags, SeedText
from pipeline.seeds.kernel import Examples, cut_examples
from pipeline.seeds.occurrences import find_occurrences
from pipeline.seeds.pairs import SIDES


def word_keys(words: list[str]) -> np.ndarray:
    """Small enough to leave the kernel room for its tags."""
    return (hash_texts(words) >> np.uint64(5)).astype(np.int64)


def read_examples(tokens: Tokens, spans: pd.DataFrame, pairs: np.ndarray) -> Examples:
    """An example for each pair of rows of `spans`. The other spans of its two entities become null tokens."""
    first, end, entity, sentence = (spans[name].to_numpy() for name in ("first", "end", "entity", "sentence"))
    named = np.full(len(tokens), np.iinfo(np.int64).max)
    named[ranges(first, end - first)] = np.repeat(entity, end - first)
    head, tail = pairs.T
    bounds = (tokens.sentence_bounds[sentence[head] + after] for after in (0, 1))
    offsets = np.column_stack([*bounds, first[head], end[head], first[tail], end[tail]])
    stop = tokens.stop | ~tokens.word.map(lambda word: any(map(str.isalnum, word)))
    return cut_examples(word_keys(tokens.lower.values)[tokens.word.codes], stop, offsets, named, entity[pairs])


def bag_examples(bags: SeedBags) -> Examples:
    """In the order of `bags.sample`."""
    return Examples.stack(list(bags.map(_read_bags, "Examples")))


def _read_bags(text: SeedText, files: ShardFiles, rows: pd.DataFrame) -> Examples:
    shard, spans = text.read(files)
    return read_examples(shard.tokens, spans, rows[SIDES].to_numpy())


def word_weights(in_bag: np.ndarray, with_head: np.ndarray, with_tail: np.ndarray) -> np.ndarray:
    """τ(w) from P(w|X), P(w|a₁) and P(w|a₂) (equations 2 and 3)."""
    return np.maximum(1 - (with_head + with_tail - with_head * with_tail) / in_bag, 0)


def weigh_words(bags: SeedBags, examples: Examples) -> Examples:
    """The examples with τ(w) for each word of each bag.

    P(w|a) is counted in the sentences that name `a` without its partner. With the bag's own sentences among them, an
    entity that the corpus knows for nothing else would explain away every word.
    """
    seeds, (words, column) = bags.sample["seed"].to_numpy(), np.unique(examples.word, return_inverse=True)
    seed, size = seeds[examples.owner], len(bags.text.seeds)
    calls = [(bags.text, files, words) for files in bags.shards]
    counts = sum(bags.map_shards(_count_words, calls, "Word weights"), sparse.csr_array((2 * size, len(words) + 1)))
    sentences = np.maximum(counts[:, [len(words)]].toarray().ravel(), 1)
    alone = (counts[row, column] / sentences[row] for row in (seed, size + seed))
    cells = pd.DataFrame({"seed": seed, "word": column, "example": examples.owner})
    in_bag = cells.groupby(["seed", "word"])["example"].transform("nunique").to_numpy() / np.bincount(seeds)[seed]
    return examples._replace(weight=word_weights(in_bag, *alone))


def _count_words(text: SeedText, files: ShardFiles, words: np.ndarray) -> sparse.csr_array:
    """C(w, a) for the head of each seed, then for the tails. The last column is C(a)."""
    tokens = Tokens.load(files.tokens)
    spans, size = find_occurrences(tokens, text.spellings), len(tokens.sentence_bounds) - 1

    def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape).sign()

    def naming(side: str) -> sparse.csr_array:
        found = text.seeds.reset_index().merge(spans, left_on=side, right_on="entity")
        return incidence(found["index"].to_numpy(), found["sentence"].to_numpy(), (len(text.seeds), size))

    head, tail = map(naming, SIDES)
    column = find(words, word_keys(tokens.lower.values))[tokens.word.codes]
    has_word = incidence(tokens.sentence[column >= 0], column[column >= 0], (size, len(words)))
    return sparse.vstack([head - head * tail, tail - head * tail]) @ sparse.hstack([has_word, np.ones((size, 1))])
