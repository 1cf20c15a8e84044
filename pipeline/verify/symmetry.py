"""Tell the symmetric relations by their sentences, since a small KB seldom lists a fact both ways."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from pipeline.label.training_set import TrainingSet
from pipeline.verify.passages import turned
from pipeline.verify.statements import Statements, Verifier, check_relations
from pipeline.verify.trials import ReadPassages

_SENTENCES, _MIN_SENTENCES = 40, 10
_SURE, _BOTH_WAYS = 2.0, 0.5  # the log odds of a sentence that states the fact; the share that must state its reverse


def find_symmetric(
    training: TrainingSet,
    statements: Sequence[Statements],
    checked: pd.DataFrame,
    read: ReadPassages,
    verifier: Verifier,
) -> list[Statements]:
    """The statements, marked symmetric where the sentences that state a fact mostly state its reverse too."""
    signatures = training.signatures
    reversible = (signatures & signatures.transpose(0, 2, 1)).max(axis=(1, 2))
    sure = checked[(checked["log_odds"] > _SURE) & reversible[checked["relation"]]]
    sure = sure.groupby("relation").tail(_SENTENCES)  # the last round's, which are the least of a kind
    relations = sure["relation"].to_numpy()
    reverse = pd.Series(check_relations(verifier, turned(read(sure["row"].to_numpy())), relations, statements) > _SURE)
    found = reverse.groupby(relations).agg(["size", "mean"])
    symmetric = found.index[(found["size"] >= _MIN_SENTENCES) & (found["mean"] >= _BOTH_WAYS)]
    return [own._replace(symmetric=own.symmetric or relation in symmetric) for relation, own in enumerate(statements)]
