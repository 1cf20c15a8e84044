"""Each relation's type signatures: the pairs of types that its matches have."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from pipeline.data.values import KINDS
from pipeline.link.entity_types import USUAL_TYPES
from pipeline.link.lexicon import GROUP, NAME, ORG, PLACE, THING
from pipeline.link.value_spans import KIND_NAMES

_MIN_SHARE = 0.05
_FEW_MATCHES = 100
_CONFUSED = [ORG, THING, NAME]


def infer_signatures(
    matches: pd.DataFrame,
    relations: list[str],
    types: tuple[str, ...],
    written: pd.DataFrame,
    overrides: Sequence[tuple[str, str]],
    widen: bool = False,
) -> np.ndarray:
    """`allowed[relation, head type, tail type]`, from distinct rows of `relation`, `pair` and the two types.

    The types in the user's table of relations go before those. Overrides, as ("supplies", "ORG:ORG"), go before all.
    `widen` admits types that no match shows, for a verifier to judge: those that NER confuses, and a GROUP for a place,
    as in "a French firm".
    """
    counts = np.zeros((len(relations), len(types), len(types)))
    np.add.at(counts, tuple(matches[["relation", "head_type", "tail_type"]].to_numpy(int).T), 1)
    share = counts / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
    commonest = counts == np.maximum(counts.max(axis=(1, 2), keepdims=True), 1)
    allowed = commonest | ((share >= _MIN_SHARE) & (counts > 1))
    if widen:
        allowed = _with_confused_types(allowed, counts)

    declared = np.zeros_like(allowed)
    for name, head, tail in written[["relation", "head_type", "tail_type"]].itertuples(index=False):
        inferred = allowed[relations.index(name)]
        if head or tail or not inferred.any():
            sides = _side(head, inferred.any(axis=1), types), _side(tail, inferred.any(axis=0), types)
            is_value = np.isin(types, KINDS) & (not head)  # a value is a head only if the user says so
            declared[relations.index(name)] |= np.outer(sides[0] & ~is_value, sides[1])

    chosen = np.zeros_like(allowed)
    for relation, value in overrides:
        if relation not in relations:
            raise IrmieError(f"the KB has no relation {relation!r}", f"It has {', '.join(relations)}.", "--signatures")
        head, _, tail = (_number(part.strip(), types) for part in value.partition(":"))
        if head is None or tail is None:
            raise IrmieError(f"{value!r} is not HEAD:TAIL", f"The types are {', '.join(types)}.", "--signatures")
        chosen[relations.index(relation), head, tail] = True
    allowed = np.where(declared.any(axis=(1, 2), keepdims=True), declared, allowed)
    if widen:
        allowed[:, :, GROUP] |= allowed[:, :, PLACE]
    return np.where(chosen.any(axis=(1, 2), keepdims=True), chosen, allowed)


def _with_confused_types(allowed: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """NER takes a product or a work now for a firm, now for a thing, now for neither, and few matches miss some."""
    allowed = allowed.copy()
    for relation in np.flatnonzero(counts.sum(axis=(1, 2)) < _FEW_MATCHES):
        for own, seen in ((allowed[relation], counts[relation]), (allowed[relation].T, counts[relation].T)):
            if seen[[THING, NAME]].any():
                own[_CONFUSED] |= own[_CONFUSED].any(axis=0)
    return allowed


def declared_fits(fits: np.ndarray, written: pd.DataFrame, types: tuple[str, ...]) -> np.ndarray:
    """How well each type suits a head and a tail (rows): as the table of relations says, or else as `fits` does."""
    sides = ([name for name in written[column] if name] for column in ("head_type", "tail_type"))
    rows = [
        np.any([_side(name, own, types) for name in names], axis=0) if names else own
        for names, own in zip(sides, fits, strict=True)
    ]
    return np.array(rows, fits.dtype)


def _side(name: str, inferred: np.ndarray, types: tuple[str, ...]) -> np.ndarray:
    """Which types one side may have: the named one, or else those of the matches, or else any."""
    if not name:
        return inferred if inferred.any() else np.ones(len(types), bool)
    if (number := _number(name, types)) is None:
        raise IrmieError(f"there is no type {name!r}", f"The types are {', '.join(types)}.", "--relations")
    return np.arange(len(types)) == number


def _number(name: str, types: tuple[str, ...]) -> int | None:
    lowered = [known.lower() for known in types]
    name = name.lower() if name.lower() in lowered else KIND_NAMES.get(name.lower(), name).lower()
    return lowered.index(name) if name in lowered else USUAL_TYPES.get(name)


def describe(signature: np.ndarray, types: tuple[str, ...]) -> str:
    return ", ".join(f"{types[head]}:{types[tail]}" for head, tail in np.argwhere(signature))
