"""Learn the document model from the shards, if the KB covers the corpus well enough."""

from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.data.shard import MapShards, ShardFiles
from pipeline.features.document import document_features
from pipeline.features.known_facts import with_known_facts
from pipeline.features.matrix import FeatureMatrix
from pipeline.job.shard_files import list_shards
from pipeline.label.document_pairs import find_document_pairs
from pipeline.label.fuller_dates import matched_entities, with_given_tails
from pipeline.label.matching import FactIndex, pair_keys
from pipeline.learn.document_model import DocumentModel
from pipeline.learn.supervision import TRIPLE

_PLAINLY_STATED = 0.8  # a sentence's score
_SAMPLED_SHARDS = 16


def learn_document_model(
    model: DocumentModel,
    evidence: pd.DataFrame,
    facts: FactIndex,
    facts_file: Path,
    decisions: pd.DataFrame,
    signatures: np.ndarray,
    mentions: Path,
    map_shards: MapShards,
) -> DocumentModel | None:
    """`evidence` is what single sentences gave. If the KB can teach, its facts go to the file, for the workers."""
    evidence = with_given_tails(evidence, facts)
    plain = evidence[evidence["score"] >= _PLAINLY_STATED].drop_duplicates([*TRIPLE, "document"])
    known = facts.hold(plain)
    if known.sum() < model.min_facts or known.mean() < model.min_coverage:
        return None
    facts.save(facts_file)
    shards, allowed = list_shards(mentions), signatures.any(axis=0)
    sample = [(shard, allowed, facts_file) for shard in shards[:: len(shards) // _SAMPLED_SHARDS + 1]]
    given, pairs = np.sum(list(map_shards(_count_pairs, sample, "Documents")), axis=0)
    if given < model.min_density * pairs:
        return None
    in_taught = known[plain["document"].isin(evidence.loc[facts.hold(evidence), "document"])]
    coverage = (in_taught.sum() + 1) / (len(in_taught) + 2)
    tables, matrices = list[pd.DataFrame](), list[FeatureMatrix]()
    decided = np.repeat(pair_keys(decisions["head"], decisions["tail"]), model.reviewed_weight)
    calls = [(shard, allowed, facts_file, decided) for shard in shards]
    for table, matrix in map_shards(_read_shard, calls, "Documents"):
        tables.append(table)
        matrices.append(matrix)
        if sum(map(len, tables)) >= model.max_pairs:
            break
    fitted = model.clone().fit(pd.concat(tables), FeatureMatrix.stack(matrices), facts, decisions, signatures, coverage)
    return fitted if np.isfinite(fitted.biases_).any() else None


def _count_pairs(files: ShardFiles, allowed: np.ndarray, facts_file: Path) -> tuple[int, int]:
    """How many of the documents' pairs are given facts, and how many there are."""
    candidates, facts = find_document_pairs(files.load(), allowed), FactIndex.load(facts_file)
    is_fact = facts.relations_of(pair_keys(*matched_entities(candidates, facts))).any(axis=1)
    return int(is_fact.sum()), len(candidates)


def _read_shard(
    files: ShardFiles, allowed: np.ndarray, facts_file: Path, decided: np.ndarray
) -> tuple[pd.DataFrame, FeatureMatrix]:
    """The pairs of the documents that have a given fact, each by its text alone and again beside the KB's other facts.

    So one model learns to judge both the documents that have given facts and those that have none. A pair is there once
    more for each time that it is among the `decided` keys.
    """
    candidates, facts = find_document_pairs(files.load(), allowed), FactIndex.load(facts_file)
    head_type, tail_type = candidates.shard.mentions.type[candidates.pairs.T]
    pairs = pair_keys(*matched_entities(candidates, facts))
    table = pd.DataFrame({"pair": pairs, "head_type": head_type, "tail_type": tail_type})
    is_fact = facts.relations_of(table["pair"].to_numpy()).any(axis=1)
    taught = np.flatnonzero(np.isin(candidates.document, candidates.document[is_fact]))
    by_text = document_features(candidates)
    with_facts, beside = with_known_facts(by_text, candidates, facts)
    times = pd.Series(decided).value_counts().reindex(table["pair"], fill_value=0).to_numpy()
    again = np.repeat(np.arange(len(table)), beside + times)
    return table.iloc[np.append(taught, again)], FeatureMatrix.stack([by_text[taught], with_facts[again]])
