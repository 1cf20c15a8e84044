"""The features of a training set, whose candidates lie in many shards."""

from __future__ import annotations

import numpy as np

from pipeline.data.candidates import Candidates
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.features.featuriser import featurise, is_denied
from pipeline.features.matrix import FeatureMatrix
from pipeline.label.training_set import TrainingSet


def training_features(
    training: TrainingSet, shards: list[ShardFiles], map_shards: MapShards, sets: str
) -> tuple[FeatureMatrix, np.ndarray]:
    """A row for each candidate, and whether its sentence denies it."""
    pairs = training.candidates[["head_mention", "tail_mention"]].to_numpy()
    by_shard = training.candidates.groupby("shard").indices
    calls = [(shards[shard], pairs[rows], sets) for shard, rows in by_shard.items()]
    parts, denied = zip(*map_shards(_read_shard, calls, "Features"), strict=True)
    stacked = FeatureMatrix.stack(parts)
    del parts  # or three copies would be held at once
    order = np.argsort(np.concatenate(list(by_shard.values())))
    return stacked[order], np.concatenate(denied)[order]


def _read_shard(files: ShardFiles, pairs: np.ndarray, sets: str) -> tuple[FeatureMatrix, np.ndarray]:
    candidates = Candidates(files.load(), pairs)
    return featurise(candidates, sets), is_denied(candidates)
