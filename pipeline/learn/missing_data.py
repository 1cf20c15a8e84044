"""The default system's ranker and extractor: one calibrated bag regression for each relation."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit

from kb.graph import with_mirrors
from pipeline.features.matrix import FINE, Featuriser, Rows
from pipeline.job.workers import progress
from pipeline.label.candidates import Shard
from pipeline.label.matching import FactIndex, label
from pipeline.learn.linear import LinearExtractor, pack
from pipeline.learn.readings import reconcile
from pipeline.learn.relation import Labelled, RelationModel, density, learn_relation
from pipeline.learn.systems import Evidence
from pipeline.link.keys import find
from pipeline.link.mentions import FREE

Result = TypeVar("Result")
_MIN_FIT = 0.1
_FACT_PRECISION = 0.81
_NEW_NAME_ODDS = np.float32(0.4)
_SECOND_BEST_ODDS, _TIE = np.float32(0.3), 0.98
_NOVEL_TAIL_RANGE = 0.2, 1.0
_THREADS = 4  # each holds one relation's features
_UNSUPPORTED = RelationModel(np.zeros(0, np.uint32), np.zeros(0), 0.0, 1.0)


@dataclass
class MissingDataExtractor(LinearExtractor):
    biases: np.ndarray
    density: np.ndarray  # see `relation.density`
    tails: np.ndarray  # sorted entity * relations + relation, for the tails of the given facts
    novel_tail_odds: np.ndarray

    @property
    def fact_precision(self) -> float:
        """A calibration on POS and NEG alone is too hopeful for the corpus at large, where most pairs are neither."""
        return _FACT_PRECISION * (1 - float(self.density))

    def as_facts(self, shard: Shard, pairs: np.ndarray, relations: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """A name that the KB lacks may be cut short or no name at all. And where a relation's tails keep coming from
        one set, such as countries, a tail from outside it is likelier a misreading than news. So is a relation
        that another beats for the same pair."""
        best, scores = scores.max(axis=1, initial=0), super().as_facts(shard, pairs, relations, scores)
        head, tail = shard.mentions.entity[pairs].T
        odds = np.where((head < 0) | (tail < 0), _NEW_NAME_ODDS, np.float32(1))
        odds *= np.where(find(self.tails, tail * len(self.biases) + relations) < 0, self.novel_tail_odds[relations], 1)
        odds *= np.where(scores < _TIE * best, _SECOND_BEST_ODDS, np.float32(1))
        return scores * odds / (scores * odds + 1 - scores) * shard.mentions.whole[pairs].prod(axis=1)

    def probabilities(self, rows: Rows) -> np.ndarray:
        return expit(self.sums(rows, len(self.biases)) + self.biases) * self.signatures.any(axis=(1, 2))

    def score(self, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
        """The sentence's probability, times that of the two mentions having the relation's types."""
        pairs, featuriser, mentions = shard.candidates(), Featuriser.of(shard), shard.mentions
        fits = mentions.fits(len(shard.types))
        head, tail = fits[pairs[:, 0]], fits[pairs[:, 1]]
        possible = ((head @ self.signatures.any(axis=0)) * tail).sum(axis=1) >= _MIN_FIT
        kept = possible | (mentions.role[pairs[:, 0]] != FREE)
        pairs, head, tail = pairs[kept], head[kept], tail[kept]
        fit = np.zeros((len(self.biases), len(pairs)), np.float32)
        for relation, head_type, tail_type in np.argwhere(self.signatures):
            fit[relation] += head[:, head_type] * tail[:, tail_type]
        fit = np.minimum(fit.T, 1) * ~featuriser.denied(pairs)[:, None]
        scores = self.probabilities(featuriser.rows(pairs, FINE)) * fit
        return pairs, reconcile(shard, pairs, scores, fit >= _MIN_FIT)


def _train(evidence: Evidence, feedback: pd.DataFrame) -> tuple[MissingDataExtractor, Labelled]:
    training, facts = evidence.training, evidence.index(mirrored=True)
    count, inverse = len(training.relations), training.structure.inverse
    known = np.column_stack([facts.holds(relation, training.bags["pair"].to_numpy()) for relation in range(count)])
    fed = FactIndex.of(with_mirrors(feedback, inverse), count)
    denied = np.load(evidence.features / "denied.npy")
    data = Labelled(training, evidence.rows(FINE), denied, facts, known, fed, with_mirrors(evidence.decisions, inverse))
    learned = _each_relation(lambda relation: learn_relation(data, relation), count, "Training")
    hashes, weights, biases, thresholds = zip(*(model or _UNSUPPORTED for model in learned), strict=True)
    signatures = training.signatures & np.array([model is not None for model in learned])[:, None, None]
    fields = {"signatures": signatures, "feature_sets": np.array(FINE), "biases": np.array(biases, np.float32)}
    tails, uses = np.unique(evidence.given["tail"] * count + evidence.given["relation"], return_counts=True)
    # Good and Turing: the chance that the next fact has a novel tail is the share of facts whose tail is used once.
    novel = np.bincount(tails % count, uses == 1, count) / np.maximum(np.bincount(tails % count, uses, count), 1)
    fields |= {"tails": tails, "novel_tail_odds": np.clip(2 * novel, *_NOVEL_TAIL_RANGE, dtype=np.float32)}
    fields["density"] = np.array(density(training))
    return MissingDataExtractor(np.array(thresholds), **fields, **pack(hashes, weights)), data


def _each_relation(function: Callable[[int], Result], count: int, description: str) -> list[Result]:
    from joblib import cpu_count

    with ThreadPoolExecutor(min(cpu_count(), _THREADS)) as pool:
        return list(progress(description, iterable=pool.map(function, range(count)), total=count, unit="relation"))


def train_missing_data(evidence: Evidence, feedback: pd.DataFrame) -> MissingDataExtractor:
    return _train(evidence, feedback)[0]


def rank_bags(evidence: Evidence) -> pd.DataFrame:
    """`relation`, `bag` and `score`, the mean of its sentences' probabilities, for the RAW bags of KB entities.

    A pair with an entity that the KB lacks was never taken for false, so feedback has nothing to mend there.
    """
    extractor, data = _train(evidence, evidence.given[:0])
    training = evidence.training
    linked = np.flatnonzero((training.candidates[["head", "tail"]] >= 0).all(axis=1))
    scores = extractor.probabilities(data.rows.take(linked)) * ~data.denied[linked, None]
    ranked = []
    for relation, signature in enumerate(training.signatures):
        raw = label(training.candidates, data.facts, relation, signature).raw[linked]
        means = pd.Series(scores[raw, relation]).groupby(training.bag[linked[raw]]).mean()
        ranked.append(pd.DataFrame({"relation": relation, "bag": means.index, "score": means.to_numpy()}))
    return pd.concat(ranked, ignore_index=True)
