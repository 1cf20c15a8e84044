"""What the KB's other facts say of a pair: the relations of which each of its entities is a head or a tail.

That is a finer type than NER gives. A pair's own facts never count, since the pairs to be judged have none.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.data.candidates import Candidates
from pipeline.features.hashing import hash_columns
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.fuller_dates import matched_entities
from pipeline.label.matching import FactIndex, pair_keys

_KIND = 1_000  # keeps these hashes apart from those of `document_features`
# A feature that is stored several times is penalised less. These are few, and say more than any one word.
_ROLE_COPIES, _BESIDE_COPIES = 2, 4


def with_known_facts(
    features: FeatureMatrix, candidates: Candidates, facts: FactIndex
) -> tuple[FeatureMatrix, np.ndarray]:
    """The features with these added, and which pairs got them: those beside a given fact of another pair."""
    head, tail = matched_entities(candidates, facts)
    forth, back = facts.relations_of(pair_keys(head, tail)), facts.relations_of(pair_keys(tail, head))
    is_known = forth.any(axis=1) | back.any(axis=1)
    unordered = pd.Series(pair_keys(np.minimum(head, tail), np.maximum(head, tail)))
    known_pairs = unordered[is_known].groupby(candidates.document[is_known]).nunique()
    beside = known_pairs.reindex(candidates.document, fill_value=0).to_numpy() > is_known

    roles = [
        _uses(head, facts.heads) > forth,
        _uses(head, facts.tails) > back,
        _uses(tail, facts.heads) > back,
        _uses(tail, facts.tails) > forth,
    ]
    row, column = np.nonzero(np.column_stack([beside, *roles]) & beside[:, None])
    copies = np.where(column == 0, _BESIDE_COPIES, _ROLE_COPIES)
    row, column = np.repeat(row, copies), np.repeat(column, copies)
    hashes = (hash_columns(_KIND, column) >> np.uint64(32)).astype(np.uint32)
    added = FeatureMatrix.from_hashes(np.searchsorted(row, np.arange(len(head) + 1)), hashes)
    both = sparse.hstack([features.counts, added.counts], format="csr")
    return FeatureMatrix(both, np.append(features.hashes, added.hashes)), beside


def _uses(entities: np.ndarray, sides: list[np.ndarray]) -> np.ndarray:
    """How often each entity is among each relation's sorted heads, or tails."""
    return np.column_stack([side.searchsorted(entities, "right") - side.searchsorted(entities) for side in sides])
