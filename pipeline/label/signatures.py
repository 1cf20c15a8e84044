"""Each relation's type signatures: the pairs of types that its matches have."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.errors import IrmieError

_MIN_SHARE = 0.05


def infer_signatures(
    matches: pd.DataFrame, relations: list[str], types: tuple[str, ...], overrides: Sequence[tuple[str, str]]
) -> np.ndarray:
    """`allowed[relation, head type, tail type]`, from distinct rows of `relation`, `pair` and the two types.

    An override is a relation and its types, as in ("supplies", "ORG:ORG").
    """
    counts = np.zeros((len(relations), len(types), len(types)))
    np.add.at(counts, tuple(matches[["relation", "head_type", "tail_type"]].to_numpy().T), 1)
    share = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    commonest = counts == np.maximum(counts.max(axis=(1, 2), keepdims=True), 1)
    allowed = commonest | ((share >= _MIN_SHARE) & (counts > 1))

    lowered, chosen = [name.lower() for name in types], np.zeros_like(allowed)
    for relation, value in overrides:
        head, _, tail = (part.strip() for part in value.lower().partition(":"))
        if relation not in relations:
            raise IrmieError(f"the KB has no relation {relation!r}", f"It has {', '.join(relations)}.", "--signatures")
        if head not in lowered or tail not in lowered:
            raise IrmieError(f"{value!r} is not HEAD:TAIL", f"The types are {', '.join(types)}.", "--signatures")
        chosen[relations.index(relation), lowered.index(head), lowered.index(tail)] = True
    return np.where(chosen.any(axis=(1, 2), keepdims=True), chosen, allowed)


def describe(signature: np.ndarray, types: tuple[str, ...]) -> str:
    return ", ".join(f"{types[head]}:{types[tail]}" for head, tail in np.argwhere(signature))
