"""Pick the training candidates on which each relation's statements are tried."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from pipeline.data.values import KINDS
from pipeline.label.matching import label
from pipeline.learn.supervision import Supervision
from pipeline.verify.choice import Trial

ReadPassages = Callable[[np.ndarray], pd.DataFrame]  # for rows of the training set: PASSAGE_COLUMNS and `wording`
_FACTS, _OTHERS = 150, 40
CLOSE = 4  # steps. Pairs that are farther apart seldom state anything


def gather_trials(data: Supervision, written: Mapping[str, list[str]], read: ReadPassages) -> list[Trial]:
    training, facts, steps = data.training, data.index(data.given), data.syntax["steps"].to_numpy()
    mirrored, asserted = data.mirrored_facts, ~data.syntax["denied"].to_numpy()
    pairs = training.candidates["pair"].to_numpy()
    has_some_fact = np.isin(pairs, np.concatenate(facts.pairs))
    picked = []
    for relation, signature in enumerate(training.signatures):
        pos = label(training.candidates, facts, relation, signature).pos
        _, neg, raw = label(training.candidates, mirrored, relation, signature)
        # The hardest to tell from the facts: the pairs of other relations, the head's other pairs, and any close pair.
        kinds = raw & has_some_fact, neg & ~has_some_fact, raw & ~neg & ~has_some_fact
        others = [closest_of_each_bag(data, kind & (steps <= CLOSE))[:_OTHERS] for kind in kinds]
        in_turn = np.argsort(np.concatenate([np.arange(len(rows)) for rows in others]), kind="stable")
        own = closest_of_each_bag(data, pos & asserted)
        own = own[np.argsort(steps[own] > CLOSE, kind="stable")]
        picked += [own[:_FACTS], np.concatenate(others)[in_turn][:_OTHERS]]
    passages, bounds = read(np.concatenate(picked)), np.cumsum([0, *map(len, picked)])
    return [
        Trial(
            name=name,
            written=written.get(name, []),
            facts=passages[bounds[2 * relation] : bounds[2 * relation + 1]],
            others=passages[bounds[2 * relation + 1] : bounds[2 * relation + 2]],
            reversible=bool((signature & signature.T).any()),
            symmetric=training.structure.inverse[relation] == relation,
            tail_kind=sole_kind(training.types, signature.any(axis=0)),
        )
        for relation, (name, signature) in enumerate(zip(training.relations, training.signatures, strict=True))
    ]


def sole_kind(types: tuple[str, ...], allowed: np.ndarray) -> str:
    """The kind of value that is the only allowed type, or ""."""
    names = [types[number] for number in np.flatnonzero(allowed)]
    return names[0] if len(names) == 1 and names[0] in KINDS else ""


def closest_of_each_bag(data: Supervision, among: np.ndarray) -> np.ndarray:
    """The row with the shortest path in each bag. The bags come in the order of a hash, which is as good as random."""
    rows = np.flatnonzero(among)
    rows = rows[np.lexsort((data.syntax["steps"].to_numpy()[rows], data.training.bag[rows]))]
    return rows[np.diff(data.training.bag[rows], prepend=-1) != 0]
