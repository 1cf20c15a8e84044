"""Pseudo-relevance feedback (steps 3 and 4 of Xu et al., Figure 2): the best-ranked pairs of RAW join the KB."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pipeline.label.matching import label
from pipeline.label.training_set import TrainingSet
from pipeline.learn.estimator import Storable
from pipeline.learn.supervision import Supervision


@dataclass(eq=False)
class Feedback(Storable):
    """Which pairs join the KB.

    threshold: p. A pair joins if the mean of its sentences' probabilities is higher.
    cautious: unlike the paper, pass over denials, mirrors of given facts and entities that the KB lacks (those were
        never taken for false, so there is nothing to mend), and add no more to a relation than it has matched facts.
    """

    threshold: float = 0.5
    cautious: bool = False

    def rank(self, data: Supervision, probabilities: Callable[[np.ndarray], np.ndarray]) -> pd.DataFrame:
        """`relation`, `bag` and `score` for the bags of RAW, from the ranker's probabilities for candidates."""
        training, facts = data.training, data.mirrored_facts if self.cautious else data.index(data.known)
        rows = np.flatnonzero(training.linked) if self.cautious else np.arange(len(training.bag))
        scores = probabilities(rows)
        if self.cautious:
            scores[data.syntax["denied"].to_numpy()[rows]] = 0
        ranked = []
        for relation, signature in enumerate(training.signatures):
            raw = label(training.candidates, facts, relation, signature).raw[rows]
            means = pd.Series(scores[raw, relation]).groupby(training.bag[rows[raw]]).mean()
            ranked.append(pd.DataFrame({"relation": relation, "bag": means.index, "score": means.to_numpy()}))
        return pd.concat(ranked, ignore_index=True)

    def select(self, training: TrainingSet, ranking: pd.DataFrame) -> pd.DataFrame:
        """`head`, `relation`, `tail` and `score` for the new facts, best first."""
        identified = training.bags["identified"].to_numpy()[ranking["bag"]]
        chosen = ranking[identified & (ranking["score"] > self.threshold)]
        chosen = chosen.sort_values("score", ascending=False, kind="stable")
        if self.cautious:
            matched = training.counts["matched"].to_numpy()
            chosen = chosen[chosen.groupby("relation").cumcount() < matched[chosen["relation"]]]
        entities = training.bags[["head", "tail"]].iloc[chosen["bag"]].reset_index(drop=True)
        return entities.assign(relation=chosen["relation"].to_numpy(), score=chosen["score"].to_numpy())
