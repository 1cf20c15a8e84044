"""The tokens of one shard, as columns."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline.data.columns import Strings, read_columns, write_columns

SUBJECTS = {"nsubj", "nsubjpass", "nsubj:pass", "sb"}  # dependency labels, in the schemes of several languages


@dataclass(frozen=True)
class Tokens:
    """One row a token. White space is no token."""

    document: np.ndarray  # row in the text shard
    start: np.ndarray  # character offset in the document
    word: Strings  # with its accents composed, and its case restored if the passage had none
    tag: Strings
    dep: Strings
    head: np.ndarray  # row of the governor; a root's own row
    sentence: np.ndarray  # counts from 0 through the shard
    stop: np.ndarray
    entity: Strings  # NER label, or ""
    begins_entity: np.ndarray
    extra_length: np.ndarray | int = 0  # how many more characters the document spends on the word: loose accents

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def end(self) -> np.ndarray:
        return self.start + self.word.map(len, np.int32) + self.extra_length

    @cached_property
    def sentence_bounds(self) -> np.ndarray:
        """Sentence s is the tokens from bounds[s] up to bounds[s + 1]."""
        return np.append(np.flatnonzero(np.diff(self.sentence, prepend=-1)), len(self))

    @cached_property
    def lower(self) -> Strings:
        return Strings(self.word.codes, [word.lower() for word in self.word.values])

    def save(self, path: Path) -> None:
        write_columns({field.name: getattr(self, field.name) for field in fields(self)}, path)

    @classmethod
    def load(cls, path: Path) -> Tokens:
        return cls(**read_columns(path))
