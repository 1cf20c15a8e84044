"""The default extractor: at-least-one bags, with facts that the KB may lack (after Ritter et al. 2013)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.features.matrix import FINE, Featuriser, Rows
from pipeline.features.vocabulary import Vocabulary
from pipeline.label.candidates import Shard
from pipeline.label.matching import label
from pipeline.learn.bag_regression import fit_bags
from pipeline.learn.linear import LinearExtractor, pack
from pipeline.learn.systems import Evidence

_MIN_FIT = 0.1


@dataclass
class MissingDataExtractor(LinearExtractor):
    biases: np.ndarray

    def probabilities(self, rows: Rows) -> np.ndarray:
        return expit(self.sums(rows, len(self.biases)) + self.biases) * self.signatures.any(axis=(1, 2))

    def score(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        pairs, featuriser = shard.candidates(), Featuriser.of(shard)
        fits = shard.mentions.fits(len(shard.types))
        fit = np.zeros((len(pairs), len(self.biases)), np.float32)
        for relation, head, tail in np.argwhere(self.signatures):
            fit[:, relation] += fits[pairs[:, 0], head] * fits[pairs[:, 1], tail]
        kept = (fit.max(axis=1, initial=0) >= _MIN_FIT) | (shard.mentions.role[pairs[:, 0]] > 0)
        pairs, fit = pairs[kept], np.minimum(fit[kept], 1)
        scores = self.probabilities(featuriser.rows(pairs, FINE)) * fit * ~featuriser.denied(pairs)[:, None]
        mentions = shard.sentence[pairs[:, 0]], *shard.mentions.entity[pairs.T]
        return pairs, pd.DataFrame(scores).groupby(list(mentions)).transform("max").to_numpy()


def rank_bags(evidence: Evidence) -> pd.DataFrame:
    return pd.DataFrame({"relation": [], "bag": [], "score": []}, dtype=int)


def train_missing_data(evidence: Evidence, feedback: pd.DataFrame) -> MissingDataExtractor:
    training, rows, facts = evidence.training, evidence.rows(FINE), evidence.index(mirrored=True)
    linked = (training.candidates[["head", "tail"]] >= 0).all(axis=1).to_numpy()
    usable = ~np.load(evidence.features / "denied.npy")
    hashes, weights, biases, signatures = [], [], [], training.signatures.copy()
    for relation, signature in enumerate(training.signatures):
        pos, neg, raw = label(training.candidates, facts, relation, signature)
        coverage = np.select([(pos | neg) & linked, neg, raw & linked], [0.5, 0.2, 0.1]) * usable
        chosen = np.flatnonzero(coverage)
        if len(np.unique(training.bag[pos])) < 5:
            signatures[relation], chosen = False, chosen[:0]
        vocabulary = Vocabulary.of(rows.take(chosen), 2)
        w, bias = fit_bags(
            vocabulary.encode(rows.take(chosen)), training.bag[chosen], pos[chosen], coverage[chosen], len(vocabulary)
        )
        hashes.append(vocabulary.hashes)
        weights.append(w[1:] * 0.8)
        biases.append(bias * 0.8 + 1.0)
    packed = pack(hashes, weights)
    return MissingDataExtractor(
        np.full(len(biases), 0.5), signatures, np.array(FINE), **packed, biases=np.array(biases, np.float32)
    )
