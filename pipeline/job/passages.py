"""Fetch the passages of training candidates from their shards."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.job.shard_files import list_shards
from pipeline.learn.supervision import Supervision
from pipeline.text.shards import read_documents
from pipeline.verify.drafting import from_sentences
from pipeline.verify.passages import PASSAGE_COLUMNS, cut_passages
from pipeline.verify.trials import ReadPassages


def passage_reader(data: Supervision, mentions: Path, map_shards: MapShards, wordings: bool = False) -> ReadPassages:
    return partial(_read_passages, data.training.candidates, list_shards(mentions), map_shards, wordings)


def _read_passages(
    candidates: pd.DataFrame, shards: list[ShardFiles], map_shards: MapShards, wordings: bool, rows: np.ndarray
) -> pd.DataFrame:
    """A row for each of these rows of `candidates`, which has `shard`, `head_mention` and `tail_mention`."""
    if not len(rows):
        return pd.DataFrame(columns=[*PASSAGE_COLUMNS, "wording"], dtype="str")
    chosen = candidates.iloc[rows]
    pairs, by_shard = chosen[["head_mention", "tail_mention"]].to_numpy(), chosen.groupby("shard").indices
    calls = [(shards[shard], pairs[own], wordings) for shard, own in by_shard.items()]
    passages = pd.concat(map_shards(_read_shard, calls, "Passages"))
    return passages.iloc[np.argsort(np.concatenate(list(by_shard.values())))].reset_index(drop=True)


def _read_shard(files: ShardFiles, pairs: np.ndarray, wordings: bool) -> pd.DataFrame:
    candidates = Candidates(files.load(), pairs)
    passages = cut_passages(candidates, read_documents(files.text))
    return passages.assign(wording=from_sentences(candidates)) if wordings else passages
