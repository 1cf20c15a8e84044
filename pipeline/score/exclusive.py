"""Facts that cannot all be true share their chances. With odds 9 and 1, they get 9/11 and 1/11."""

import numpy as np
import pandas as pd

_SUREST = 0.995


def share_exclusive(facts: pd.DataFrame, inverse: list[int], one_valued: np.ndarray) -> np.ndarray:
    """The facts' new scores. Each row is a fact, with `is_value` and the `sentence_id` and offsets of its best mention.

    A fact excludes its reverse, unless the relation is symmetric. One mention of a value belongs to one head, and a
    head has one value if the KB's heads have.
    """
    relation, (head, tail) = facts["relation"].to_numpy(), facts[["head", "tail"]].to_numpy().T
    is_value = facts["is_value"].to_numpy()
    score = facts["score"].clip(upper=_SUREST).where(~facts["given"], _SUREST).to_numpy(float)
    odds, rivals = pd.Series(score / (1 - score)), np.zeros(len(facts))
    for applies, keys in (
        (np.array(inverse)[relation] != relation, [np.minimum(head, tail), np.maximum(head, tail)]),
        (is_value, [facts["sentence_id"].to_numpy(), facts["tail_start"].to_numpy()]),
        (is_value & one_valued[relation], [head]),
    ):
        rivals += applies * (odds.groupby([relation, *keys]).transform("sum") - odds).to_numpy()
    return np.where((rivals > 1e-9) & ~facts["given"], odds / (1 + odds + rivals), facts["score"])
