"""Let the facts of a document bear on one another, as the KB's own facts do.

A role is one side of a relation. Suppose that in the KB, whatever has a rent is also let by someone, and is never a
tenant. Then where a document has a tenant, a house and a rent, the rent is the house's.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.score.calibration import shifted

_SMOOTHING = 1.0  # entities. With few that have two facts, the KB says nothing
_ROUNDS = 3
_MOST_SUPPORT = 0.7  # in log odds. Roles can make a fact less likely by any amount, but only its words can make it one


def role_lifts(given: pd.DataFrame, signatures: np.ndarray) -> np.ndarray:
    """How much likelier an entity with one role is to have another, or the same again, than its type would suggest.

    The head of relation r is role 2r, and its tail is 2r + 1.
    """
    entity, role = np.append(given["head"], given["tail"]), _roles(given)
    uses = sparse.csr_array(
        (np.ones(len(role)), (entity, role)), shape=(entity.max(initial=0) + 1, 2 * len(signatures))
    )
    plays = (uses > 0).astype(float)
    seen = (plays.T @ plays).toarray()
    np.fill_diagonal(seen, 2 * (uses > 1).sum(axis=0))  # a pair of roles is counted in both orders

    types = np.stack([signatures.any(axis=2), signatures.any(axis=1)], axis=1).reshape(len(seen), -1)
    comparable = types @ types.T
    # By chance, roles would meet in proportion to their sizes, as often in all as those of their type do.
    chance = np.outer(*[plays.sum(axis=0)] * 2) * comparable
    seen_in_all, chance_in_all = (((comparable @ table) * comparable).sum(axis=1) for table in (seen, chance))
    rate = seen_in_all / np.maximum(chance_in_all, 1)
    expected = chance * np.sqrt(np.outer(rate, rate))
    return np.where(comparable, (seen + _SMOOTHING) / (expected + _SMOOTHING), 1)


def weigh_roles(facts: pd.DataFrame, documents: np.ndarray, lifts: np.ndarray, weight: float) -> np.ndarray:
    """The facts' new scores. Each row is a fact, with `score` and `given`, and has a number for its document.

    If an entity has another role with chance p, a fact's odds are multiplied by 1 − p + p · lift. Roles that go
    together only reorder a relation's facts. They may do so merely because the KB has more on well-known entities.
    """
    entity = pd.MultiIndex.from_arrays([np.tile(documents, 2), np.append(facts["head"], facts["tail"])]).factorize()[0]
    sides = pd.DataFrame({"entity": entity, "role": _roles(facts), "fact": np.tile(np.arange(len(facts)), 2)})
    is_given, relation = facts["given"].to_numpy(), facts["relation"].to_numpy()
    scores = start = np.where(is_given, 1, facts["score"])
    for _ in range(_ROUNDS):
        ranked = sides.assign(chance=scores[sides["fact"]]).sort_values("chance", ascending=False, kind="stable")
        best = ranked.groupby(["entity", "role"]).head(2)  # one of two is another fact
        met = sides.merge(best, on="entity", suffixes=("", "_other")).query("fact != fact_other")
        met = met.sort_values("chance", ascending=False, kind="stable").drop_duplicates(["fact", "role", "role_other"])
        shifts = np.log1p(met["chance"].to_numpy() * (lifts[met["role"], met["role_other"]] - 1))
        against, support = (np.bincount(met["fact"], side(shifts, 0), len(facts)) for side in (np.minimum, np.maximum))
        usual = np.bincount(relation, support * start) / np.maximum(np.bincount(relation, start), 1e-9)
        shift = np.minimum(against + support - usual[relation], _MOST_SUPPORT)
        scores = np.where(is_given, 1, shifted(start, weight * shift))
    return np.where(is_given, facts["score"], scores)


def _roles(facts: pd.DataFrame) -> np.ndarray:
    """Of all the heads, and then of all the tails."""
    return np.append(2 * facts["relation"], 2 * facts["relation"] + 1)
