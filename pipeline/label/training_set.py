"""The candidates that learners train on, in bags."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from kb.graph import Structure

MIN_MATCHED = 5  # pairs; a relation with fewer is reported as unsupported
_TABLES = ("candidates", "new_entities", "counts")


@dataclass(frozen=True)
class TrainingSet:
    """All candidates or, of a large corpus, a sample of whole bags.

    candidates: `shard`, `head_mention`, `tail_mention`, `head`, `tail` (entities), `pair` (their key), `head_type`,
        `tail_type`, `identified` and `is_repeat` (its bag has the same sentence already). They are sorted by pair, so
        that each bag is a run of rows.
    new_entities: those outside the KB, as `identity.new_entities` gives them.
    counts: for each relation, over the whole corpus: `given`, `matched`, `pos`, `neg` and `raw`.
    """

    candidates: pd.DataFrame
    new_entities: pd.DataFrame
    counts: pd.DataFrame
    signatures: np.ndarray
    relations: list[str]
    types: tuple[str, ...]
    structure: Structure
    matched_documents: int

    @cached_property
    def bag(self) -> np.ndarray:
        """The bag of each candidate."""
        pair = self.candidates["pair"].to_numpy()
        return np.cumsum(np.append(False, pair[1:] != pair[:-1]))[: len(pair)]

    @cached_property
    def bags(self) -> pd.DataFrame:
        """The first candidate of each bag, whose row is `start`."""
        start = np.flatnonzero(np.diff(self.bag, prepend=-1))
        return self.candidates.iloc[start].assign(start=start).reset_index(drop=True)

    @property
    def linked(self) -> np.ndarray:
        """Whether the KB has both entities of each candidate."""
        return both_in_kb(self.candidates)

    def save(self, folder: Path) -> None:
        for name in _TABLES:
            getattr(self, name).to_parquet(folder / f"{name}.parquet", index=False)
        rest = [self.signatures.tolist(), self.relations, self.types, self.structure, self.matched_documents]
        (folder / "training_set.json").write_text(json.dumps(rest), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> TrainingSet:
        candidates, new, counts = (pd.read_parquet(folder / f"{name}.parquet") for name in _TABLES)
        signatures, relations, types, structure, documents = json.loads((folder / "training_set.json").read_bytes())
        return cls(
            candidates, new, counts, np.array(signatures), relations, tuple(types), Structure(*structure), documents
        )


def both_in_kb(pairs: pd.DataFrame) -> np.ndarray:
    return (pairs["head"].to_numpy() >= 0) & (pairs["tail"].to_numpy() >= 0)
