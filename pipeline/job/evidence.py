"""Score every candidate of every shard, and keep those that are evidence for a fact."""

from __future__ import annotations

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.data.shard import MapShards, ShardFiles
from pipeline.job.shard_files import list_shards
from pipeline.model.extraction import extract_evidence
from pipeline.model.files import load_model
from pipeline.text.shards import read_documents


def save_evidence(mentions: Path, model: Path, map_shards: MapShards, out: Path) -> None:
    calls = [(shard, model, out / shard.text.name) for shard in list_shards(mentions)]
    list(map_shards(_save_shard, calls, "Extracting"))


def _save_shard(files: ShardFiles, model: Path, out: Path) -> None:
    evidence, new_entities = extract_evidence(files.load(), read_documents(files.text), load_model(model))
    evidence.to_parquet(out, index=False)
    new_entities.to_parquet(out.with_suffix(".entities"), index=False)


def load_evidence(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What `extract_evidence` gave, for all shards together."""

    def read(suffix: str) -> pd.DataFrame:
        tables = [pq.ParquetFile(path).read() for path in sorted(folder.glob(f"*.{suffix}"))]
        return pa.concat_tables(tables, promote_options="permissive").to_pandas()

    return read("parquet"), read("entities")
