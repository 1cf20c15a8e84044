"""The stages from features to a trained model."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import pandas as pd

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.extract.model import save_model
from pipeline.features.matrix import Featuriser, Rows
from pipeline.job.job import Job
from pipeline.job.settings import TUNE
from pipeline.job.workers import release_memory
from pipeline.label.candidates import Shard, ShardFiles
from pipeline.label.signatures import describe
from pipeline.label.training_set import MIN_MATCHED, TrainingSet
from pipeline.learn.systems import SYSTEMS, Evidence
from pipeline.link.identity import entities_of, look_up


def featurise(job: Job, out: Path) -> None:
    training, shards = TrainingSet.load(job.folder("matches")), job.shards()
    pairs = training.candidates[["head_mention", "tail_mention"]].to_numpy()
    groups = training.candidates.groupby("shard").indices
    place = np.argsort(np.concatenate(list(groups.values())))
    for sets in SYSTEMS[job.settings.system].feature_sets:
        calls = [(shards[shard], training.types, pairs[rows], sets) for shard, rows in groups.items()]
        parts, denials = zip(*job.workers.map(_featurise_shard, calls, "Features"), strict=True)
        rows = Rows.stack(parts)
        del parts
        release_memory()
        rows = rows.take(place)
        for name, array in rows._asdict().items():
            np.save(out / f"{sets}-{name}.npy", array)
        np.save(out / "denied.npy", np.concatenate(denials)[place])


def _featurise_shard(
    files: ShardFiles, types: tuple[str, ...], pairs: np.ndarray, sets: int
) -> tuple[Rows, np.ndarray]:
    featuriser, pairs = Featuriser.of(Shard.load(files, types)), np.ascontiguousarray(pairs)
    return featuriser.rows(pairs, sets), featuriser.denied(pairs)


def load_evidence(job: Job, kb: KnowledgeBase, reviewed: bool = False) -> Evidence:
    rows = [row for row in job.decisions if row[1] in kb.relations] if reviewed else []
    table = pd.DataFrame(rows, columns=["head", "relation", "tail", "verdict"], dtype="str")
    decisions = pd.DataFrame({side: entities_of(table[side], kb.entities["id"]) for side in ("head", "tail")})
    decisions["relation"] = pd.Index(kb.relations).get_indexer(table["relation"])
    decisions["accepted"] = table["verdict"] == "accept"
    return Evidence(TrainingSet.load(job.folder("matches")), job.folder("features"), triples(kb), decisions)


def rank_passages(job: Job, out: Path) -> None:
    system = SYSTEMS[job.settings.system]
    ranking = pd.DataFrame({"relation": [], "bag": [], "score": []}, dtype=int)
    if system.threshold is not None:
        ranking = system.rank(load_evidence(job, KnowledgeBase.load(job.folder("kb"))))
    ranking.to_parquet(out / "ranking.parquet")


def feed_back(job: Job, out: Path) -> None:
    from pipeline.learn.feedback import select, tune_threshold

    system, chosen = SYSTEMS[job.settings.system], job.settings.feedback_threshold
    if system.threshold is None:
        threshold = 1.0
    elif chosen == TUNE:
        threshold = tune_threshold(system, load_evidence(job, KnowledgeBase.load(job.folder("kb"))))
    else:
        threshold = system.threshold if chosen is None else float(chosen)
    training, ranking = (
        TrainingSet.load(job.folder("matches")),
        pd.read_parquet(job.folder("ranking") / "ranking.parquet"),
    )
    select(training, ranking, threshold, system.limits(training)).to_parquet(out / "feedback.parquet")
    (out / "threshold.json").write_text(json.dumps(threshold), encoding="utf-8")


def train_extractor(job: Job, out: Path) -> None:
    kb = KnowledgeBase.load(job.folder("kb"))
    evidence, feedback = (
        load_evidence(job, kb, reviewed=True),
        pd.read_parquet(job.folder("feedback") / "feedback.parquet"),
    )
    training, rejected = evidence.training, evidence.decisions[~evidence.decisions["accepted"]]
    triple = ["head", "relation", "tail"]
    feedback = feedback[~pd.MultiIndex.from_frame(feedback[triple]).isin(pd.MultiIndex.from_frame(rejected[triple]))]
    extractor = SYSTEMS[job.settings.system].train(evidence, feedback)

    names = np.array([*kb.relations, None])
    relations = training.counts.assign(
        name=kb.relations,
        signature=[describe(signature, training.types) for signature in training.signatures],
        inverse=names[training.structure.inverse],
        one_valued=training.structure.one_valued,
        feedback=np.bincount(feedback["relation"], minlength=len(kb.relations)),
        supported=(training.counts["matched"] >= MIN_MATCHED) & extractor.signatures.any(axis=(1, 2)),
    )
    head, tail = (look_up(feedback[side].to_numpy(), kb.entities, training.new_entities) for side in ("head", "tail"))
    added = pd.DataFrame({"head_id": head["id"], "head": head["name"], "tail_id": tail["id"], "tail": tail["name"]})
    added = added.assign(relation=names[feedback["relation"]], score=feedback["score"].to_numpy())
    threshold = json.loads((job.folder("feedback") / "threshold.json").read_bytes())
    summary = {"matched_documents": training.matched_documents, "feedback_threshold": threshold}
    save_model(job, out, extractor, relations, added, summary)
