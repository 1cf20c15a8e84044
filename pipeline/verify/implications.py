"""Let the KB decide whether one relation implies another.

The verifier takes "Ann was hired by Acme" to say that she manages it. A KB in which many of the hired manage nothing
knows better.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.label.matching import FactIndex
from pipeline.verify.answers import Verifier
from pipeline.verify.statements import Statements, check_relations, fill

NO_RIVAL = -1
_LEAST_RIVAL = 0.1  # the extractor's score
_EXAMPLES = 8  # pairs whose names are put into the two statements
_IMPLIES = 2.0  # their mean log odds
_ASSUMED = 5  # facts with both relations, so that a small KB overrules nothing


def likeliest_rivals(scores: np.ndarray, relations: np.ndarray) -> np.ndarray:
    """For each row of scores, the likeliest relation but the row's own, or NO_RIVAL."""
    others = np.where(np.arange(scores.shape[1]) == relations[:, None], 0, scores)
    return np.where(others.max(axis=1) >= _LEAST_RIVAL, others.argmax(axis=1), NO_RIVAL)


def label_ceilings(
    lessons: pd.DataFrame, log_odds: np.ndarray, statements: Sequence[Statements], facts: FactIndex, verifier: Verifier
) -> np.ndarray:
    """The highest label that each lesson may get. They have `relation`, `rival` and PASSAGE_COLUMNS.

    Where a passage rather states the rival, and that implies the relation to the verifier, its "yes" shows nothing.
    The relation is then only as likely as the KB has it beside the rival.
    """
    shares, groups = np.ones(len(lessons)), lessons.groupby(["rival", "relation"]).indices
    for (rival, relation), rows in groups.items():
        share = 1 if rival == NO_RIVAL else _share_with_both(facts, rival, relation)
        if share < 1 and _implies(statements[rival], statements[relation], lessons.iloc[rows[:_EXAMPLES]], verifier):
            shares[rows] = share
    doubted = np.flatnonzero((shares < 1) & (log_odds > 0))
    rivals = check_relations(verifier, lessons.iloc[doubted], lessons["rival"].to_numpy()[doubted], statements)
    outdone = doubted[rivals.log_odds > log_odds[doubted]]
    ceilings = np.ones(len(lessons))
    ceilings[outdone] = shares[outdone]
    return ceilings


def _share_with_both(facts: FactIndex, first: int, second: int) -> float:
    """Of the first relation's facts, counting only heads for which the KB has the second at all."""
    both, covered = facts.holds(second, facts.pairs[first]).sum(), facts.is_head(second, facts.heads[first]).sum()
    return float((both + _ASSUMED) / (covered + _ASSUMED))


def _implies(first: Statements, second: Statements, examples: pd.DataFrame, verifier: Verifier) -> bool:
    if not first.texts:
        return False
    names = zip(examples["head_words"], examples["tail_words"], strict=True)
    said = examples.assign(passage=[fill(first.texts[0], head, tail) for head, tail in names])
    return bool(check_relations(verifier, said, np.zeros(len(said), int), [second]).log_odds.mean() > _IMPLIES)
