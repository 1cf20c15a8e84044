"""Tell the symmetric relations by their sentences, since a small KB seldom lists a fact both ways."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.learn.supervision import Supervision
from pipeline.verify.answers import Verifier
from pipeline.verify.passages import turned
from pipeline.verify.statements import Statements, check_relations, fill
from pipeline.verify.trials import ReadPassages

_SENTENCES, _MIN_SENTENCES = 40, 10
_SURE, _BOTH_WAYS = 2.0, 0.7  # the log odds of a sentence that states the fact; the share that must state its reverse
_RULED_OUT = -4.0  # log odds
_NAMES = ("Alice", "Robert"), ("Robert", "Alice"), ("Acme", "Bolt"), ("Bolt", "Acme")
_ONE_TYPE = 0.5  # the share of matched pairs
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
    symmetric = [
        relation
        for relation, log_odds in pd.Series(reverse.log_odds).groupby(relations)
        if len(log_odds) >= _MIN_SENTENCES and _runs_both_ways(log_odds, statements[relation], verifier)
    ]
    return [own._replace(symmetric=own.symmetric or relation in symmetric) for relation, own in enumerate(statements)]


def _runs_both_ways(reverse: pd.Series, statements: Statements, verifier: Verifier) -> bool:
    """Most sentences must surely state the reverse. Or just likely, if the bare statement does not rule its own out.

    In a long sentence the verifier often loses track of who owns whom, but not in "Alice owns Robert".
    """
    if (reverse > _SURE).mean() >= _BOTH_WAYS:
        return True
    bare = [(fill(text, *names), fill(text, *names[::-1])) for text in statements.texts for names in _NAMES]
    return bool((reverse > 0).mean() >= _BOTH_WAYS and verifier(bare).log_odds.mean() > _RULED_OUT)


def _has_like_sides(data: Supervision, checked: pd.DataFrame) -> np.ndarray:
    """For each relation, whether its heads and tails are of one type, and its tails do not gather many heads."""
    count = len(data.training.relations)
    distinct = data.given.groupby("relation")[["head", "tail"]].nunique().reindex(range(count), fill_value=0)
    as_many = distinct["tail"] >= _ALIKE * distinct["head"]
    given = checked[checked["given"]]
    head, tail = data.training.candidates[["head_type", "tail_type"]].to_numpy()[given["row"]].T
    one_type = pd.Series(head == tail).groupby(given["relation"].to_numpy()).mean().reindex(range(count), fill_value=1)
    return (as_many & (one_type >= _ONE_TYPE)).to_numpy()
