"""All that is needed to find facts in new text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pipeline.learn.estimator import Estimator
from pipeline.link.lexicon import Lexicon
from pipeline.score.scorer import Scorer
from pipeline.verify.final_check import Verification


@dataclass(frozen=True, eq=False)
class TrainedModel:
    extractor: Estimator
    scorer: Scorer
    spacy_model: str
    lexicon: Lexicon
    entities: pd.DataFrame  # the KB's
    relations: pd.DataFrame  # rows for the table of that name
    feedback: pd.DataFrame  # rows for `feedback_facts`, with the names `head` and `tail`
    summary: dict[str, Any]  # what the user is told of the training
    verification: Verification | None = None

    @property
    def inverses(self) -> list[int]:
        """For each relation: itself if it is symmetric, its inverse, or -1."""
        return pd.Index(self.relations["name"]).get_indexer(self.relations["inverse"]).tolist()

    def thresholds(self, accept_score: float | None = None) -> np.ndarray:
        """The least score of an accepted mention, for each relation."""
        own = self.scorer.thresholds_.astype(np.float32)
        return own if accept_score is None else np.full_like(own, accept_score)

    def accepts(self, scores: np.ndarray, relations: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """Nothing is accepted for a relation with too little evidence."""
        return (scores >= thresholds[relations]) & self.relations["supported"].to_numpy()[relations]
