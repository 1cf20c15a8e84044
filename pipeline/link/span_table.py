"""The spans that may be mentions, as columns. A DataFrame would double the time that one sentence takes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pipeline.data.mentions import FITS, FREE, NAMED
from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import NAME

# Each column's type, and its value until another is given. Those without a comment are as in `Mentions`.
_COLUMNS: dict[str, tuple[type, object]] = {
    **dict.fromkeys(("first", "end", "root", "start_char", "end_char", "month", "year"), (np.int64, -1)),
    **dict.fromkeys(FITS, (np.float64, 0)),
    "key": (np.uint64, 0),  # of its words
    "ner": (np.int64, NAME),  # the type that NER gave it
    "type": (np.int64, NAME),
    "form": (np.int64, NAMED),
    "role": (np.int64, FREE),
    "whole": (np.float64, 1),
    "row": (np.int64, -1),  # its spelling in the lexicon
    "entity": (np.int64, -1),  # a row of the KB, if the corpus gives it or it is a value
    "given_id": (object, ""),
    "value_name": (object, ""),
    "marked": (np.bool_, False),  # by the corpus
    "is_title": (np.bool_, False),  # it is its document's title
}


@dataclass(frozen=True)
class Spans:
    """One row a span. Every table has all the columns."""

    columns: dict[str, np.ndarray]

    @classmethod
    def of(cls, count: int, **columns: ArrayLike) -> Spans:
        return cls({name: np.full(count, usual, kind) for name, (kind, usual) in _COLUMNS.items()}).assign(**columns)

    @classmethod
    def join(cls, *parts: Spans) -> Spans:
        return cls({name: np.concatenate([part[name] for part in parts]) for name in _COLUMNS})

    def __len__(self) -> int:
        return len(self["first"])

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def assign(self, **columns: ArrayLike) -> Spans:
        """With other values in these columns: one for each span, or one for all."""
        changed = self.columns.copy()
        for name, values in columns.items():
            changed[name] = np.full(len(self), values, changed[name].dtype)
        return Spans(changed)

    def take(self, rows: np.ndarray) -> Spans:
        """By their numbers, or by a mask."""
        return Spans({name: column[rows] for name, column in self.columns.items()})

    def clear_of(self, taken: Spans) -> Spans:
        """The spans that overlap none of those taken."""
        started = np.searchsorted(np.sort(taken["first"]), self["end"])
        ended = np.searchsorted(np.sort(taken["end"]), self["first"], side="right")
        return self.take(started == ended)

    def displaced_by(self, others: Spans) -> Spans:
        """The spans that overlap none of the others, and then the others."""
        return Spans.join(self.clear_of(others), others)

    def at_tokens(self, document: ArrayLike, tokens: Tokens) -> Spans:
        """With `first` and `end` set from each span's document and characters. One that has no token is left out."""
        # With the document in the high bits, offsets rise through the whole shard.
        base, token_base = np.asarray(document, np.int64) << 32, tokens.document.astype(np.int64) << 32
        first = np.searchsorted(token_base + tokens.end, base + self["start_char"], side="right")
        end = np.searchsorted(token_base + tokens.start, base + self["end_char"])
        spans = self.assign(first=first, end=end).take(first < end)
        return spans.assign(end=np.minimum(spans["end"], tokens.sentence_bounds[tokens.sentence[spans["first"]] + 1]))
