"""Score every candidate of every shard, and keep those that are evidence for a fact."""

from __future__ import annotations

import json
from pathlib import Path

import pandas as pd

from pipeline.data.shard import MapShards, ShardFiles
from pipeline.job.shard_files import list_shards
from pipeline.model.extraction import extract_evidence
from pipeline.model.files import load_model
from pipeline.text.shards import read_documents


def gather_evidence(mentions: Path, model: Path, map_shards: MapShards) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What `extract_evidence` gives, for all shards together."""
    calls = [(shard, model) for shard in list_shards(mentions)]
    evidence, new_entities = zip(*map_shards(_extract_shard, calls, "Extracting"), strict=True)
    return pd.concat(evidence, ignore_index=True), pd.concat(new_entities, ignore_index=True)


def _extract_shard(files: ShardFiles, model: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    return extract_evidence(files.load(), read_documents(files.text), load_model(model))


def save_evidence(evidence: pd.DataFrame, new_entities: pd.DataFrame, folder: Path, summary: dict[str, int]) -> None:
    (folder / "summary.json").write_text(json.dumps(summary), encoding="utf-8")
    evidence.to_parquet(folder / "evidence.parquet", index=False)
    new_entities.to_parquet(folder / "new_entities.parquet", index=False)


def load_evidence(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    return pd.read_parquet(folder / "evidence.parquet"), pd.read_parquet(folder / "new_entities.parquet")
