"""The files that the learning stages share: the training set and its features."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import pandas as pd

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.data.shard import MapShards
from pipeline.features.matrix import FeatureMatrix
from pipeline.features.training import training_features
from pipeline.job.shard_files import list_shards
from pipeline.label.training_set import TrainingSet
from pipeline.learn.supervision import Supervision, number_decisions
from pipeline.verify.statements import Statements


def save_features(
    feature_sets: list[str], mentions: Path, candidates: pd.DataFrame, map_shards: MapShards, out: Path
) -> None:
    shards = list_shards(mentions)
    for sets in feature_sets:
        matrix, syntax = training_features(candidates, shards, map_shards, sets)
        matrix.save(out / f"{sets}.arrays")
        syntax.to_parquet(out / "syntax.parquet")
        del matrix


def load_supervision(
    kb: KnowledgeBase, matches: Path, features: Path, decisions: Sequence[Sequence[str]] = ()
) -> Supervision:
    return Supervision(
        training=TrainingSet.load(matches),
        features=lru_cache(maxsize=1)(lambda sets: FeatureMatrix.load(features / f"{sets}.arrays")),
        syntax=pd.read_parquet(features / "syntax.parquet"),
        given=triples(kb),
        decisions=number_decisions(decisions, kb),
    )


def load_written(kb: Path) -> dict[str, list[str]]:
    """The user's own statements, by relation."""
    return pd.read_parquet(kb / "written.parquet").groupby("relation")["statement"].agg(list).to_dict()


def save_statements(statements: list[Statements], folder: Path) -> None:
    (folder / "statements.json").write_text(json.dumps(statements), encoding="utf-8")


def load_statements(folder: Path) -> list[Statements]:
    return [Statements(*one) for one in json.loads((folder / "statements.json").read_bytes())]
