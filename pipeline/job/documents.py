"""Learn the document model from the shards, if the KB covers the corpus well enough."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.data.shard import MapShards, ShardFiles
from pipeline.features.document import document_features
from pipeline.features.matrix import FeatureMatrix
from pipeline.job.shard_files import list_shards
from pipeline.label.document_pairs import find_document_pairs
from pipeline.label.matching import FactIndex, pair_keys
from pipeline.learn.document_model import DocumentModel
from pipeline.learn.supervision import TRIPLE

_PLAINLY_STATED = 0.8  # a sentence's score


def learn_document_model(
    model: DocumentModel,
    evidence: pd.DataFrame,
    facts: FactIndex,
    signatures: np.ndarray,
    mentions: Path,
    map_shards: MapShards,
) -> DocumentModel | None:
    """`evidence` is what single sentences gave."""
    plain = evidence[evidence["score"] >= _PLAINLY_STATED].drop_duplicates([*TRIPLE, "document"])
    known = facts.hold(plain)
    if known.sum() < model.min_facts or known.mean() < model.min_coverage:
        return None
    coverage = known[plain["document"].isin(evidence.loc[facts.hold(evidence), "document"])].mean()
    tables, matrices = list[pd.DataFrame](), list[FeatureMatrix]()
    all_pairs = np.concatenate(facts.pairs)
    calls = [(shard, signatures.any(axis=0)) for shard in list_shards(mentions)]
    for table, matrix in map_shards(_read_shard, calls, "Documents"):
        is_fact = np.isin(table["pair"], all_pairs)
        taught = np.flatnonzero(table["document"].isin(table.loc[is_fact, "document"]))
        tables.append(table.iloc[taught])
        matrices.append(matrix[taught])
        if sum(map(len, tables)) >= model.max_pairs:
            break
    fitted = model.clone().fit(pd.concat(tables), FeatureMatrix.stack(matrices), facts, signatures, coverage)
    return fitted if np.isfinite(fitted.biases_).any() else None


def _read_shard(files: ShardFiles, allowed: np.ndarray) -> tuple[pd.DataFrame, FeatureMatrix]:
    candidates = find_document_pairs(files.load(), allowed)
    head_type, tail_type = candidates.shard.mentions.type[candidates.pairs.T]
    table = pd.DataFrame({"pair": pair_keys(*candidates.entities), "head_type": head_type, "tail_type": tail_type})
    return table.assign(document=candidates.document), document_features(candidates)
