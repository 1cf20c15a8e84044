"""The mentions of one shard, as columns."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipeline.data.columns import Strings, read_columns, write_columns

# The forms of a mention: "Ann Lee", "she", "her" (book) and "the company".
NAMED, PRONOUN, POSSESSIVE_PRONOUN, NOMINAL = range(4)
# Its roles: free to pair with any other, one side of a marked pair, or left unmarked by a corpus that has marks.
FREE, ONLY_HEAD, ONLY_TAIL, CONTEXT = range(4)
AMBIGUOUS = "ambiguous:"  # starts the id of a name that several of the KB's entities have
FITS = ("person", "org", "place")  # the columns that hold the chance of each of the first three types


@dataclass(frozen=True)
class Mentions:
    """One row a mention, in text order."""

    first: np.ndarray  # tokens, as [first, end)
    end: np.ndarray
    root: np.ndarray  # the token that governs the others
    start_char: np.ndarray
    end_char: np.ndarray
    type: np.ndarray  # position in `Lexicon.types`
    person: np.ndarray  # the chance that it is one, whatever its type
    org: np.ndarray
    place: np.ndarray
    whole: np.ndarray  # the chance that the entity's name is a whole, real one
    form: np.ndarray
    role: np.ndarray
    entity: np.ndarray  # a row of the KB's entities, or a negative hash that mentions of one entity share
    name: Strings  # of an entity that the KB lacks; "" if the KB has it or nothing names it
    given_id: Strings  # an id for such an entity that is not made from its name: the corpus's own, or a value's
    alias: Strings  # the mention's words, if they are another full spelling of its entity, or ""
    month: np.ndarray  # the KB's entity for the month that a fuller date is in, or -1
    year: np.ndarray  # likewise

    def __len__(self) -> int:
        return len(self.first)

    @property
    def identified(self) -> np.ndarray:
        """Whether a mention's entity is known well enough to be part of a fact."""
        return (self.entity >= 0) | self.name.map(bool)

    @property
    def ambiguous(self) -> np.ndarray:
        return self.given_id.map(lambda id_: id_.startswith(AMBIGUOUS))

    def fits(self, types: int) -> np.ndarray:
        """How well each mention fits each type, from 0 to 1."""
        fits = np.eye(types, dtype=np.float32)[self.type]
        fits[:, : len(FITS)] = np.column_stack([self.person, self.org, self.place])
        return fits

    def save(self, path: Path) -> None:
        write_columns(vars(self), path)

    @classmethod
    def load(cls, path: Path) -> Mentions:
        return cls(**read_columns(path))
