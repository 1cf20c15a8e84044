"""The scorer for every extractor that learns from seeds. It holds pairs to the seeds' types, and respects the seeds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import Shard
from pipeline.label.matching import pair_keys
from pipeline.label.pairing import find_candidates
from pipeline.learn.estimator import Estimator, learned
from pipeline.score.scorer import Scorer
from pipeline.seeds.bags import MIN_FIT, SeedBags, argument_fits
from pipeline.seeds.occurrences import find_occurrences, holders
from pipeline.seeds.pairs import SIDES

_BATCH = 20_000  # candidates


@dataclass(eq=False)
class SeedScorer(Scorer):
    """A negative seed scores 0, and a positive one is no new fact under another name.

    threshold: the least score that is accepted.
    """

    threshold: float = 0.5

    type_fits_: np.ndarray = learned()
    spellings_: np.ndarray = learned()
    known_: np.ndarray = learned()  # pairs of entities
    ruled_out_: np.ndarray = learned()

    def fit(self, extractor: Estimator, data: SeedBags) -> Self:
        seeds = data.text.seeds
        negative = seeds[~seeds["positive"]]
        # A negative seed is ruled out both ways, unless it is there to show the direction of a positive one.
        turned = negative.loc[~negative["reviewed"], SIDES[::-1]].to_numpy(np.int64)
        turned = turned[~_among(turned.T, seeds[SIDES].to_numpy())]
        self.thresholds_ = np.array([self.threshold])
        self.type_fits_, self.spellings_ = data.type_fits, data.text.spellings
        self.known_ = seeds.loc[seeds["positive"], SIDES].to_numpy(np.int64)
        self.ruled_out_ = np.concatenate([negative[SIDES].to_numpy(np.int64), turned])
        return self

    def score_mentions(self, extractor: Estimator, shard: Shard) -> tuple[Candidates, np.ndarray]:
        candidates = find_candidates(shard)
        candidates = candidates[
            candidates.marked | (argument_fits(candidates, self.type_fits_).prod(axis=1) >= MIN_FIT)
        ]
        parts = [extractor.predict_proba(candidates[at : at + _BATCH]) for at in range(0, len(candidates), _BATCH)]
        scores = np.concatenate([np.zeros((0, 1)), *parts])
        return candidates, scores * ~self._names_seed(candidates, self.ruled_out_)[:, None]

    def score_facts(self, candidates: Candidates, relations: np.ndarray, scores: np.ndarray) -> np.ndarray:
        under_other_names = self._names_seed(candidates, self.known_) & ~_among(candidates.entities, self.known_)
        return super().score_facts(candidates, relations, scores) * ~under_other_names

    def _names_seed(self, candidates: Candidates, seeds: np.ndarray) -> np.ndarray:
        """Whether each candidate is one of these seeds, by its links or by the names in its text.

        What holds for one mention of an entity, as "Acme Inc.", holds for the others, as "it".
        """
        mentions, found = candidates.shard.mentions, find_occurrences(candidates.shard.tokens, self.spellings_)
        occurrence, mention = holders(mentions, found).to_numpy().T
        own = np.unique(seeds)
        spelled, linked = found["entity"].to_numpy()[occurrence], mentions.entity[mention]
        same = pd.DataFrame({"seed": np.append(own, spelled), "entity": np.append(own, linked)}).drop_duplicates()
        table = pd.DataFrame(seeds, columns=SIDES)
        table = table.merge(same, left_on="head", right_on="seed").merge(same, left_on="tail", right_on="seed")
        return _among(candidates.entities, table[["entity_x", "entity_y"]].to_numpy())


def _among(entities: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Whether each column of `entities` is a row of `pairs`."""
    return np.isin(pair_keys(*entities), pair_keys(*pairs.T))
