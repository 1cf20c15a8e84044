"""Tell the symmetric relations by their sentences, since a small KB seldom lists a fact both ways."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.learn.supervision import Supervision
from pipeline.verify.answers import Verifier
from pipeline.verify.passages import turned
from pipeline.verify.statements import Statements, check_relations
from pipeline.verify.trials import ReadPassages

_SENTENCES, _MIN_SENTENCES = 40, 10
_SURE, _BOTH_WAYS = 2.0, 0.5  # the log odds of a sentence that states the fact; the share that must state its reverse
_ALIKE = 0.75  # distinct tails to each distinct head. A user may well list many tails under one head


def find_symmetric(
    data: Supervision,
    statements: Sequence[Statements],
    checked: pd.DataFrame,
    read: ReadPassages,
    verifier: Verifier,
) -> list[Statements]:
    """The statements, marked symmetric where the sentences that state a fact mostly state its reverse too.

    The verifier may accept any order of a statement that it does not understand, so the KB must not speak against it.
    """
    signatures = data.training.signatures
    reversible = (signatures & signatures.transpose(0, 2, 1)).max(axis=(1, 2)) & _has_like_sides(data, checked)
    sure = checked[(checked["log_odds"] > _SURE) & reversible[checked["relation"]]]
    sure = sure.groupby("relation").tail(_SENTENCES)  # the last round's, which are the least of a kind
    relations = sure["relation"].to_numpy()
    reverse = check_relations(verifier, turned(read(sure["row"].to_numpy())), relations, statements)
    found = pd.Series(reverse.log_odds > _SURE).groupby(relations).agg(["size", "mean"])
    symmetric = found.index[(found["size"] >= _MIN_SENTENCES) & (found["mean"] >= _BOTH_WAYS)]
    return [own._replace(symmetric=own.symmetric or relation in symmetric) for relation, own in enumerate(statements)]


def _has_like_sides(data: Supervision, checked: pd.DataFrame) -> np.ndarray:
    """For each relation, whether its heads and tails are of one type, and its tails do not gather many heads."""
    count = len(data.training.relations)
    distinct = data.given.groupby("relation")[["head", "tail"]].nunique().reindex(range(count), fill_value=0)
    as_many = distinct["tail"] >= _ALIKE * distinct["head"]
    given = checked[checked["given"]]
    head, tail = data.training.candidates[["head_type", "tail_type"]].to_numpy()[given["row"]].T
    one_type = pd.Series(head == tail).groupby(given["relation"].to_numpy()).mean().reindex(range(count), fill_value=1)
    return (as_many & (one_type >= _BOTH_WAYS)).to_numpy()
