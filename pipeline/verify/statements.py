"""A statement says a relation in a sentence, as "{head} was hired by {tail}." does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.features.hedges import is_hedged_statement
from pipeline.verify.answers import Answers, Verifier
from pipeline.verify.passages import PASSAGE_COLUMNS

_PLACE = re.compile(r"\{(head|tail)\}")
SURE = 3.0  # log odds


class Statements(NamedTuple):
    """One relation's."""

    texts: list[str]  # alternatives; none if the relation could not be put in words
    symmetric: bool = False

    @property
    def allows_hedges(self) -> bool:
        return any(map(is_hedged_statement, self.texts))

    @property
    def words(self) -> list[str]:
        return re.findall(r"[^\W\d]+", _PLACE.sub(" ", " ".join(self.texts)))


def fill(statement: str, head: str, tail: str) -> str:
    return _PLACE.sub(lambda place: head if place[1] == "head" else tail, statement)


def check(verifier: Verifier, passages: pd.DataFrame, statements: Sequence[str]) -> Answers:
    """Each passage against its own statement."""
    rows = zip(*(passages[column].tolist() for column in PASSAGE_COLUMNS), statements, strict=True)
    return verifier([(passage, fill(statement, head, tail)) for passage, head, tail, statement in rows])


def check_relations(
    verifier: Verifier, passages: pd.DataFrame, relations: np.ndarray, statements: Sequence[Statements]
) -> Answers:
    """Each passage against its relation's statements in turn, until one is surely stated. The best answer counts."""
    texts = [statements[relation].texts for relation in relations.tolist()]
    counts = np.array([len(own) for own in texts], int)
    best = check(verifier, passages, [own[0] for own in texts])
    for turn in range(1, counts.max(initial=0)):
        rows = np.flatnonzero((counts > turn) & (best.log_odds < SURE))
        best = best.improved(rows, check(verifier, passages.iloc[rows], [texts[row][turn] for row in rows]))
    return best
