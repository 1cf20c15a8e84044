"""The systems that `--system` names: which features, ranker and extractor each puts together."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kb.graph import with_mirrors
from pipeline.features.matrix import FINE, MINTZ, PASSAGE, Rows
from pipeline.label.matching import FactIndex
from pipeline.label.training_set import TrainingSet
from pipeline.learn.linear import LinearExtractor


@dataclass(frozen=True)
class Evidence:
    """What a learner has to go on. Facts are integer `head`, `relation` and `tail`."""

    training: TrainingSet
    features: Path
    given: pd.DataFrame
    decisions: pd.DataFrame  # with `accepted` too

    def rows(self, feature_sets: int) -> Rows:
        return Rows(*(np.load(self.features / f"{feature_sets}-{name}.npy") for name in Rows._fields))

    def index(self, *facts: pd.DataFrame, mirrored: bool = False) -> FactIndex:
        """The given and accepted facts, and these."""
        known = pd.concat([self.given, self.decisions[self.decisions["accepted"]], *facts])[list(self.given.columns)]
        known = with_mirrors(known, self.training.structure.inverse) if mirrored else known
        return FactIndex.of(known, len(self.training.relations))


@dataclass(frozen=True)
class PaperSystem:
    """MultiR, after the passage ranker's feedback if it has a threshold."""

    features: int
    threshold: float | None

    @property
    def feature_sets(self) -> set[int]:
        return {self.features} if self.threshold is None else {self.features, PASSAGE}

    def rank(self, evidence: Evidence) -> pd.DataFrame:
        from pipeline.learn.ranker import rank_passages

        return rank_passages(evidence.training, evidence.rows(PASSAGE), evidence.index())

    def limits(self, training: TrainingSet) -> np.ndarray:
        """The most facts that feedback may add to each relation."""
        return np.full(len(training.relations), np.inf)

    def train(self, evidence: Evidence, feedback: pd.DataFrame) -> LinearExtractor:
        from pipeline.learn.multir import train_multir

        return train_multir(evidence.training, evidence.rows(self.features), evidence.index(feedback), self.features)


@dataclass(frozen=True)
class DefaultSystem:
    features: int = FINE
    threshold: float | None = 0.95

    @property
    def feature_sets(self) -> set[int]:
        return {self.features}

    def rank(self, evidence: Evidence) -> pd.DataFrame:
        from pipeline.learn.missing_data import rank_bags

        return rank_bags(evidence)

    def limits(self, training: TrainingSet) -> np.ndarray:
        """Feedback never outweighs the facts that it was learned from."""
        return training.counts["matched"].to_numpy()

    def train(self, evidence: Evidence, feedback: pd.DataFrame) -> LinearExtractor:
        from pipeline.learn.missing_data import train_missing_data

        return train_missing_data(evidence, feedback)


System = PaperSystem | DefaultSystem
SYSTEMS: dict[str, System] = {
    "default": DefaultSystem(),
    "multir": PaperSystem(MINTZ, None),
    "irmie": PaperSystem(MINTZ, 0.5),
    "multirlex": PaperSystem(MINTZ | PASSAGE, None),
    "irmielex": PaperSystem(MINTZ | PASSAGE, 0.5),
}
