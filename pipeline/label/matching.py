"""Match pairs of entities with facts, and sort them into POS(r), NEG(r) and RAW(r) (Xu et al., section 2.1).

POS(r) are the pairs that the KB relates by r. RAW(r) are all others of r's types. NEG(r) are those of RAW(r) whose
primary entity, the head, has some other fact of r.
"""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.data.arrays import find

_MIX = np.uint64(0x9E3779B97F4A7C15)


def pair_keys(head: np.ndarray, tail: np.ndarray) -> np.ndarray:
    return pd.util.hash_array(np.asarray(head, np.int64)) * _MIX + pd.util.hash_array(np.asarray(tail, np.int64))


class FactIndex(NamedTuple):
    """Facts sorted for look-up. Each list has one array a relation."""

    pairs: list[np.ndarray]
    heads: list[np.ndarray]
    tails: list[np.ndarray]

    @classmethod
    def of(cls, facts: pd.DataFrame, relations: int) -> FactIndex:
        """From integer `head`, `relation` and `tail`."""
        head, tail, rows = facts["head"].to_numpy(), facts["tail"].to_numpy(), facts.groupby("relation").indices
        groups = [rows.get(relation, np.zeros(0, int)) for relation in range(relations)]
        return cls(*([np.sort(column[group]) for group in groups] for column in (pair_keys(head, tail), head, tail)))

    @classmethod
    def of_kb(cls, kb: KnowledgeBase, inverse: list[int] | None = None) -> FactIndex:
        """The given facts and, with `inverse`, the mirrors and inverses that follow from them."""
        return cls.of(triples(kb, inverse), len(kb.relations))

    def holds(self, relation: int, keys: np.ndarray) -> np.ndarray:
        return find(self.pairs[relation], keys) >= 0

    def relations_of(self, keys: np.ndarray) -> np.ndarray:
        """A row for each pair, and a column for each relation."""
        return np.column_stack([self.holds(relation, keys) for relation in range(len(self.pairs))])

    def hold(self, facts: pd.DataFrame) -> np.ndarray:
        """Which of these rows of `head`, `relation` and `tail` are among the facts."""
        keys, found = pair_keys(facts["head"], facts["tail"]), np.zeros(len(facts), bool)
        for relation, rows in facts.groupby("relation").indices.items():
            found[rows] = self.holds(relation, keys[rows])
        return found

    def is_head(self, relation: int, entities: np.ndarray) -> np.ndarray:
        return _are_among(entities, self.heads[relation])

    def save(self, path: Path) -> None:
        np.savez(path, np.cumsum([len(part) for part in self.pairs])[:-1], *map(np.concatenate, self))

    @staticmethod
    @lru_cache(maxsize=1)  # a path never gets other contents
    def load(path: Path) -> FactIndex:
        with np.load(path) as arrays:
            cuts, *columns = arrays.values()
        return FactIndex(*(np.split(column, cuts) for column in columns))


def _are_among(entities: np.ndarray, sorted_entities: np.ndarray) -> np.ndarray:
    """Candidates repeat their entities, so each distinct one is sought once."""
    place, distinct = pd.factorize(entities)
    return (find(sorted_entities, distinct) >= 0)[place]


class Sets(NamedTuple):
    """Masks over candidates."""

    pos: np.ndarray
    neg: np.ndarray
    raw: np.ndarray


def label(candidates: pd.DataFrame, facts: FactIndex, relation: int, signature: np.ndarray) -> Sets:
    """Candidates have `pair` (its key), `head`, `head_type` and `tail_type`."""
    typed = signature[candidates["head_type"].to_numpy(), candidates["tail_type"].to_numpy()]
    pos, neg = np.zeros((2, len(typed)), bool)
    rows = np.flatnonzero(typed)
    covered = rows[facts.is_head(relation, candidates["head"].to_numpy()[rows])]
    pos[covered] = facts.holds(relation, candidates["pair"].to_numpy()[covered])
    neg[covered] = ~pos[covered]
    return Sets(pos, neg, typed & ~pos)
