"""The phrases that may be terms, and what a text shows of each: the words around it, and whether it stands whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.data.tokens import Tokens

CONTEXT_CELLS = 2**16
_MAX_WORDS = 4
_NEARLY_ALWAYS = 0.75
_NOUNS = {"NN", "NNS", "NNP", "NNPS", "NOUN", "PROPN"}
_MISTAKEN_NOUNS = {"JJ", "VB", "VBP", "FW", "RB", "XX", "ADD"}  # what the tagger makes of words that it has never seen


def find_phrases(tokens: Tokens) -> pd.DataFrame:
    """`first`, `end` and `text`, in lower case: each noun, alone and with each run of the modifiers before it."""
    noun, tag = tokens.tag.isin(_NOUNS), tokens.tag
    is_word = ~tokens.stop & tokens.word.map(lambda word: len(word) > 1 and any(map(str.isalpha, word)))
    is_spaced = np.append(True, tokens.start[1:] != tokens.end[:-1])[: len(tokens)]
    goes_back = np.diff(tokens.sentence, prepend=-1) == 0
    is_hyphen = tokens.word.isin({"-"}) & ~is_spaced & goes_back & np.roll(~is_spaced, -1)
    is_participle = tokens.lower.map(lambda word: word.endswith("ed"))  # "heat-induced" starts no name
    modifies = (is_word & (noun | tag.isin({"JJ", "ADJ"})) | np.roll(is_hyphen, -1)) & ~is_participle

    alone = np.flatnonzero(is_word & (noun | (tag.isin(_MISTAKEN_NOUNS) & (tokens.end - tokens.start > 4))))
    first = last = np.flatnonzero(is_word & noun)
    spans = [(alone, alone)]
    for _ in range(_MAX_WORDS - 1):
        before = first - 1 - is_hyphen[first - 1]
        grows = goes_back[first] & modifies[before]
        first, last = before[grows], last[grows]
        spans.append((first, last))
    first, last = map(np.concatenate, zip(*spans, strict=True))
    words = np.where(is_spaced, " ", "").astype(object) + _lower_words(tokens)
    texts = ["".join(words[start : stop + 1]).lstrip() for start, stop in zip(first, last, strict=True)]
    return pd.DataFrame({"first": first, "end": last + 1, "text": pd.array(texts, "str")})


@dataclass(frozen=True)
class Usage:
    """How a text uses its distinct phrases. One row a phrase, and sums over its occurrences."""

    texts: np.ndarray
    contexts: sparse.csr_array  # hashed words before and after it, and its governor
    counts: np.ndarray  # all occurrences; those after a modifier; before a noun; tagged as a noun

    @classmethod
    def of(cls, phrases: pd.DataFrame, tokens: Tokens) -> Usage:
        first, end = phrases["first"].to_numpy(), phrases["end"].to_numpy()
        word = np.append(pd.util.hash_array(_lower_words(tokens)), np.zeros(2, np.uint64))
        role = pd.util.hash_array(np.array(tokens.dep.values, object))[tokens.dep.codes]
        noun = np.append(tokens.tag.isin(_NOUNS), False)
        modifier = noun | np.append(tokens.tag.isin({"JJ", "ADJ"}), False)
        contexts = [
            word[first - 1],
            word[first - 1] ^ word[first - 2] >> 1,
            word[end] >> 2,
            word[end] >> 3 ^ word[end + 1] >> 4,
            word[tokens.head[end - 1]] >> 5 ^ role[end - 1],
        ]
        cells = np.tile(np.arange(len(first)), len(contexts)), (np.concatenate(contexts) % CONTEXT_CELLS).astype(int)
        matrix = sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=(len(first), CONTEXT_CELLS))
        counts = np.column_stack([np.ones(len(first)), modifier[first - 1], noun[end], noun[end - 1]])
        return cls.join([cls(phrases["text"].to_numpy(object), matrix, counts)])

    @classmethod
    def join(cls, parts: Sequence[Usage]) -> Usage:
        row, texts = pd.factorize(np.concatenate([part.texts for part in parts]), sort=True)
        adder = sparse.csr_array((np.ones(len(row), np.float32), (row, np.arange(len(row)))), (len(texts), len(row)))
        contexts = adder @ sparse.vstack([part.contexts for part in parts], format="csr")
        return cls(texts, contexts, adder @ np.vstack([part.counts for part in parts]))

    @cached_property
    def context_vectors(self) -> sparse.csr_array:
        """Of length 1, so that a phrase's frequency does not count."""
        return sparse.diags_array(1 / np.sqrt(self.contexts.sum(axis=1))) @ self.contexts.sqrt()

    @cached_property
    def last_word(self) -> np.ndarray:
        """The row of each phrase's last word, or its own."""
        found = pd.Index(self.texts).get_indexer([text.rpartition(" ")[2] for text in self.texts])
        return np.where(found >= 0, found, np.arange(len(found)))

    @cached_property
    def shapes(self) -> np.ndarray:
        """How often each phrase is part of a longer one or is a noun, and how long it is."""
        shares = (self.counts[:, 1:] + 0.25) / (self.counts[:, :1] + 0.5)
        words, letters = np.array([(text.count(" ") + 1, len(text)) for text in self.texts]).reshape(-1, 2).T
        return np.column_stack([shares, words == 1, words > 2, np.log(letters), letters < 5])

    @property
    def is_fragment(self) -> np.ndarray:
        """Which phrases are nearly always the start or the end of a longer one, as "failure" may be."""
        return (self.counts[:, 1:3] / (self.counts[:, :1] + 1)).max(axis=1) > _NEARLY_ALWAYS


def _lower_words(tokens: Tokens) -> np.ndarray:
    return np.array(tokens.lower.values, object)[tokens.word.codes]
