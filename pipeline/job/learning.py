"""The files that the learning stages share: the training set and its features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.data.shard import MapShards
from pipeline.features.matrix import FeatureMatrix
from pipeline.features.training import training_features
from pipeline.job.shard_files import list_shards
from pipeline.label.training_set import TrainingSet
from pipeline.learn.supervision import Supervision, number_decisions


def save_features(feature_sets: list[str], mentions: Path, matches: Path, map_shards: MapShards, out: Path) -> None:
    training, shards = TrainingSet.load(matches), list_shards(mentions)
    for sets in feature_sets:
        matrix, denied = training_features(training, shards, map_shards, sets)
        matrix.save(out / f"{sets}.npz")
        np.save(out / "denied.npy", denied)
        del matrix


def load_supervision(
    kb: KnowledgeBase, matches: Path, features: Path, decisions: Sequence[Sequence[str]] = ()
) -> Supervision:
    return Supervision(
        training=TrainingSet.load(matches),
        features=lru_cache(maxsize=1)(lambda sets: FeatureMatrix.load(features / f"{sets}.npz")),
        denied=np.load(features / "denied.npy"),
        given=triples(kb),
        decisions=number_decisions(decisions, kb),
    )
