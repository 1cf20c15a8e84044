"""Score every candidate of every shard, and keep those that are evidence for a fact."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pipeline.data.shard import MapShards, ShardFiles
from pipeline.job.shard_files import list_shards
from pipeline.link.merging import merge_new_entities, renumbered
from pipeline.model.by_documents import DocumentJudge
from pipeline.model.evidence import extract_evidence
from pipeline.model.extraction import score_candidates
from pipeline.model.files import load_model
from pipeline.text.shards import read_documents


def gather_evidence(
    mentions: Path, model: Path, map_shards: MapShards, judge: DocumentJudge | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    calls = [(shard, model, judge) for shard in list_shards(mentions)]
    return join_evidence(map_shards(_extract_shard, calls, "Extracting"))


def join_evidence(shards: Iterable[tuple[pd.DataFrame, pd.DataFrame]]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What `extract_evidence` gave, for all shards together, with each entity under one name."""
    evidence, new_entities = zip(*shards, strict=True)
    found, (becomes, merged) = pd.concat(evidence, ignore_index=True), merge_new_entities(pd.concat(new_entities))
    found = found.assign(**{side: renumbered(found[side].to_numpy(), becomes) for side in ("head", "tail")})
    return found[found["head"] != found["tail"]].reset_index(drop=True), merged


def _extract_shard(files: ShardFiles, folder: Path, judge: DocumentJudge | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    model = load_model(folder)
    return extract_evidence(*score_candidates(files.load(), model), read_documents(files.text), model, judge)


def save_evidence(evidence: pd.DataFrame, new_entities: pd.DataFrame, folder: Path, summary: dict[str, int]) -> None:
    (folder / "summary.json").write_text(json.dumps(summary), encoding="utf-8")
    evidence.to_parquet(folder / "evidence.parquet", index=False)
    new_entities.to_parquet(folder / "new_entities.parquet", index=False)


def load_evidence(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    return pd.read_parquet(folder / "evidence.parquet"), pd.read_parquet(folder / "new_entities.parquet")
