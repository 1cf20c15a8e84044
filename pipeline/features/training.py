"""The features of a training set, whose candidates lie in many shards."""

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.features.assertion import describe_syntax
from pipeline.features.featuriser import featurise
from pipeline.features.matrix import FeatureMatrix


def training_features(
    candidates: pd.DataFrame, shards: list[ShardFiles], map_shards: MapShards, sets: str
) -> tuple[FeatureMatrix, pd.DataFrame]:
    """A row for each of `TrainingSet.candidates`, in the matrix and in the table of `describe_syntax`."""
    pairs = candidates[["head_mention", "tail_mention"]].to_numpy()
    by_shard = candidates.groupby("shard").indices
    calls = [(shards[shard], pairs[rows], sets) for shard, rows in by_shard.items()]
    parts, syntax = zip(*map_shards(_read_shard, calls, "Features"), strict=True)
    stacked = FeatureMatrix.stack(parts)
    del parts  # or three copies would be held at once
    order = np.argsort(np.concatenate(list(by_shard.values())))
    return stacked[order], pd.concat(syntax).iloc[order].reset_index(drop=True)


def _read_shard(files: ShardFiles, pairs: np.ndarray, sets: str) -> tuple[FeatureMatrix, pd.DataFrame]:
    candidates = Candidates(files.load(), pairs)
    return featurise(candidates, sets), describe_syntax(candidates)
