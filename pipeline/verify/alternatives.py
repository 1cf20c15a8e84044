"""Spare the checks of a relation's further statements, where the answer to its first foretells them.

A passage that is far from saying "A hired B" seldom says "A plans to hire B". But one that is far from "A is the father
of B" may well say "A is the mother of B". A sample of the passages shows which kind a relation's statements are.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pipeline.verify.answers import Answers, Verifier
from pipeline.verify.passages import PASSAGE_COLUMNS
from pipeline.verify.statements import SURE, Statements, check_relations

_SAMPLED = 5  # one passage in so many is checked against all statements
_MIN_STATED = 100  # of a relation's sampled passages, to tell anything from
_LOST = 0.02  # the share of those whose first answer is taken for hopeless
_MARGIN = 0.5  # log odds


def check_sparingly(
    verifier: Verifier, passages: pd.DataFrame, relations: np.ndarray, statements: Sequence[Statements]
) -> Answers:
    """Like `check_relations`, for a large corpus. It repeats some checks, so the verifier should keep its answers."""
    first = check_relations(verifier, passages, relations, [own._replace(texts=own.texts[:1]) for own in statements])
    has_more = np.array([len(own.texts) > 1 for own in statements])[relations]
    if not has_more.any():
        return first
    sampled = has_more & (pd.util.hash_pandas_object(passages[PASSAGE_COLUMNS], index=False).to_numpy() % _SAMPLED == 0)
    best = check_relations(verifier, passages[sampled], relations[sampled], statements)
    sample = pd.DataFrame({"relation": relations[sampled], "first": first.log_odds[sampled], "best": best.log_odds})
    least = _least_hopeful(sample).reindex(relations, fill_value=-np.inf).to_numpy()
    rows = np.flatnonzero(sampled | (has_more & (first.log_odds >= least)))
    return first.improved(rows, check_relations(verifier, passages.iloc[rows], relations[rows], statements))


def _least_hopeful(sample: pd.DataFrame) -> pd.Series:
    """By relation, the lowest first answer that is worth more checks. No surely stated passage had a lower one."""
    stated, sure = (sample[sample["best"] > least].groupby("relation")["first"] for least in (0, SURE))
    lowest = pd.concat([stated.quantile(_LOST), sure.min() - _MARGIN], axis=1).min(axis=1)
    return lowest[stated.size() >= _MIN_STATED]
