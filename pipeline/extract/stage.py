"""Score every candidate of every shard."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from pipeline.extract.model import Model
from pipeline.job.job import Job
from pipeline.label.candidates import Shard, ShardFiles
from pipeline.link.identity import new_entities
from pipeline.text.shards import read_documents

DOUBTFUL = 0.1  # the least score that the database keeps


def extract_corpus(job: Job, out: Path) -> None:
    calls = [(shard, job.folder("model"), out / shard.text.name) for shard in job.shards()]
    list(job.workers.map(_store_shard, calls, "Extracting"))


def _store_shard(files: ShardFiles, model: Path, out: Path) -> None:
    found, new = extract_shard(files, Model.load(model), np.float32(DOUBTFUL), facts_only=True)
    found.to_parquet(out, index=False)
    new.to_parquet(out.with_suffix(".entities"), index=False)


def extract_shard(
    files: ShardFiles, model: Model, floor: np.ndarray | np.floating, facts_only: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The mention pairs and relations that score `floor` or more, and their entities that the KB lacks.

    `facts_only` keeps one pair, of identified entities, for each fact and sentence, and gives each fact's reasons.
    """
    shard, documents = Shard.load(files, model.types), read_documents(files.text)
    mentions, (pairs, scores) = shard.mentions, model.extractor.score(shard)
    row, relation = np.nonzero(scores >= floor)
    score, (head, tail) = scores[row, relation].astype(np.float32), pairs[row].T
    found = pd.DataFrame({"head": mentions.entity[head], "relation": relation, "tail": mentions.entity[tail]})
    found = found.assign(score=score, sentence=shard.sentence[head], head_mention=head, tail_mention=tail)
    if facts_only:
        found["score"] = model.extractor.as_facts(shard, pairs[row], relation, scores[row])
        named = mentions.identified[head] & mentions.identified[tail] & (found["head"] != found["tail"])
        found = found[named & (found["score"] >= floor)]
        found = found[~model.extractor.restates(shard, found[["head_mention", "tail_mention"]].to_numpy())]
        found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates(
            ["head", "relation", "tail", "sentence"]
        )
        best = found.drop_duplicates(["head", "relation", "tail"])
        best_pairs = np.ascontiguousarray(best[["head_mention", "tail_mention"]])
        reasons = model.extractor.explain(shard, best_pairs, best["relation"].to_numpy())
        texts = ["; ".join(f"{feature} ({weight:+.1f})" for feature, weight in reason) for reason in reasons]
        found["reason"] = pd.Series(texts, best.index, dtype="str")
        found["pattern"] = pd.Series([reason[0][0] if reason else None for reason in reasons], best.index, dtype="str")

    used, place = np.unique(found["sentence"], return_inverse=True)
    document, start, end = shard.sentence_span(used)
    sentences = [
        documents[d].text[a:b] for d, a, b in zip(document.tolist(), start.tolist(), end.tolist(), strict=True)
    ]
    found["document"] = pd.array([documents[d].id for d in document.tolist()], "str")[place]
    found["sentence_start"], found["sentence"] = start[place], pd.array(sentences, "str")[place]
    rows = []
    for side in ("head", "tail"):
        rows.append(found.pop(f"{side}_mention").to_numpy())
        found[f"{side}_start"], found[f"{side}_end"] = mentions.start_char[rows[-1]], mentions.end_char[rows[-1]]
    return found, new_entities(mentions, np.concatenate(rows), shard.types)
