"""Pseudo-relevance feedback (Xu et al., section 2.3): the best-ranked pairs of RAW join the KB."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from kb.graph import is_hidden
from pipeline.label.matching import FactIndex, label
from pipeline.label.training_set import TrainingSet
from pipeline.learn.systems import Evidence, System

THRESHOLDS = (1.0, 0.9, 0.7, 0.5, 0.3)  # the cautious first, so that they win a tie
_HELD_OUT = 0.25


def select(training: TrainingSet, ranking: pd.DataFrame, threshold: float, limits: np.ndarray) -> pd.DataFrame:
    """`head`, `relation`, `tail` and `score` for the bags that score more than the threshold."""
    chosen = ranking[(ranking["score"] > threshold) & training.bags["identified"].to_numpy()[ranking["bag"]]]
    chosen = chosen.sort_values("score", ascending=False, kind="stable")
    chosen = chosen[chosen.groupby("relation").cumcount() < limits[chosen["relation"]]]
    entities = training.bags[["head", "tail"]].iloc[chosen["bag"]].reset_index(drop=True)
    return entities.assign(relation=chosen["relation"].to_numpy(), score=chosen["score"].to_numpy())


def tune_threshold(system: System, evidence: Evidence) -> float:
    """The threshold whose extractor best ranks facts that were held out from it and from the ranker."""
    from sklearn.metrics import average_precision_score  # slow to import, and needed nowhere else in a default run

    training = evidence.training
    held = is_hidden(evidence.given["head"].to_numpy(), evidence.given["tail"].to_numpy(), _HELD_OUT)
    rest = replace(evidence, given=evidence.given[~held])
    known, wanted = rest.index(), FactIndex.of(evidence.given[held], len(training.relations))
    bags, signatures = training.bags, list(enumerate(training.signatures))
    judged = np.column_stack([label(bags, known, r, signature).raw for r, signature in signatures])
    judged &= (bags[["head", "tail"]] >= 0).all(axis=1).to_numpy()[:, None]
    truth = np.column_stack([label(bags, wanted, r, signature).pos for r, signature in signatures])[judged]
    if not truth.any():
        return system.threshold or 1.0
    ranking, rows = system.rank(rest), evidence.rows(system.features)

    def merit(threshold: float) -> float:
        extractor = system.train(rest, select(training, ranking, threshold, system.limits(training)))
        return average_precision_score(truth, np.maximum.reduceat(extractor.probabilities(rows), bags["start"])[judged])

    return max(THRESHOLDS, key=merit)
