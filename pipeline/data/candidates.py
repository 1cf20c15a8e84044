"""A candidate is an ordered pair of mentions that may state a fact, with the text that would state it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pipeline.data.mentions import FREE
from pipeline.data.shard import Shard

Span = tuple[int, int]  # [start, end) in characters of the document's text


class Candidate(NamedTuple):
    document: int  # its row in the text shard
    head: Span
    tail: Span
    evidence: Span  # from the start of the earlier mention's sentence to the end of the later one's


@dataclass(frozen=True, eq=False)
class Candidates:
    """Candidates of one shard, as columns. Index it as an array; iterate over it for each `Candidate`."""

    shard: Shard
    pairs: np.ndarray  # one row a candidate: its head's and its tail's row in the shard's mentions

    def __post_init__(self) -> None:
        # numba would compile a loop again for any other layout.
        object.__setattr__(self, "pairs", np.require(self.pairs, np.int32, ["C_CONTIGUOUS", "WRITEABLE"]))

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, rows: np.ndarray | slice) -> Candidates:
        return Candidates(self.shard, self.pairs[rows])

    def __iter__(self) -> Iterator[Candidate]:
        spans = (
            map(tuple, column.tolist()) for column in (self.spans(self.head), self.spans(self.tail), self.evidence)
        )
        return map(Candidate._make, zip(self.document.tolist(), *spans, strict=True))

    @property
    def head(self) -> np.ndarray:
        return self.pairs[:, 0]

    @property
    def tail(self) -> np.ndarray:
        return self.pairs[:, 1]

    @property
    def entities(self) -> np.ndarray:
        """Two rows: the heads' entities, and the tails'."""
        return self.shard.mentions.entity[self.pairs.T]

    @property
    def identified(self) -> np.ndarray:
        """Whether both entities are known well enough to make a fact."""
        return self.shard.mentions.identified[self.pairs].all(axis=1)

    @property
    def marked(self) -> np.ndarray:
        """Whether the corpus itself asks about this pair, which is then scored whatever its types."""
        return self.shard.mentions.role[self.head] != FREE

    @property
    def sentence(self) -> np.ndarray:
        """The head's sentence."""
        return self.shard.sentence[self.head]

    @property
    def is_across(self) -> np.ndarray:
        """Whether the head and the tail are in different sentences."""
        return self.shard.sentence[self.head] != self.shard.sentence[self.tail]

    @property
    def document(self) -> np.ndarray:
        return self.shard.tokens.document[self.shard.mentions.first[self.head]]

    @property
    def evidence(self) -> np.ndarray:
        """Rows of [start, end) characters, as in `Candidate`."""
        tokens, sentences = self.shard.tokens, self.shard.sentence[self.pairs]
        first = tokens.sentence_bounds[sentences.min(axis=1)]
        last = tokens.sentence_bounds[sentences.max(axis=1) + 1] - 1
        return np.column_stack([tokens.start[first], tokens.end[last]])

    def spans(self, mentions: np.ndarray) -> np.ndarray:
        """Rows of [start, end) characters, for `self.head` or `self.tail`."""
        return np.column_stack([self.shard.mentions.start_char[mentions], self.shard.mentions.end_char[mentions]])
