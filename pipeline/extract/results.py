"""Write a run's results to kb.sqlite."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from kb.store import write_results
from pipeline.extract.facts import fact_thresholds, gather, mirror_symmetric, number_sentences
from pipeline.extract.model import Model
from pipeline.job.job import Job
from pipeline.label.matching import FactIndex, pair_keys
from pipeline.link.identity import look_up
from pipeline.link.lexicon import LEXICON
from pipeline.text.shards import read_manifest, read_skipped

_PATTERNS = 10
_FACTS_A_BATCH = 500_000


class Results(NamedTuple):
    relations: pd.DataFrame
    inverse: list[int]
    facts: pd.DataFrame  # with integer `head`, `relation` and `tail`
    sentences: pd.DataFrame
    mentions: pd.DataFrame
    new_entities: pd.DataFrame


def collect_results(job: Job, kb: KnowledgeBase, model: Model) -> Results:
    relations = model.table("relations").assign(threshold=model.thresholds(job.settings.accept_score))
    names = relations["name"].array
    inverse = pd.Index(names).get_indexer(relations["inverse"]).tolist()

    mentions, new = (_read_all(job, suffix) for suffix in ("parquet", "entities"))
    for side in ("head", "tail"):
        mentions[f"{side}_id"] = look_up(mentions[side].to_numpy(), kb.entities, new)["id"]
    sentences, mentions = number_sentences(mirror_symmetric(mentions, inverse))
    facts, mentions = gather(mentions)
    facts["given"] = _is_given(facts, FactIndex.of(triples(kb, inverse), len(names)))
    if job.settings.accept_score is None:
        own = relations["threshold"].to_numpy()
        relations["threshold"] = fact_thresholds(facts[~facts["given"]], own, model.extractor.fact_precision)
    thresholds = np.where(relations["supported"], relations["threshold"], np.inf)
    facts["accepted"] = facts["score"] >= thresholds[facts["relation"].to_numpy()]
    return Results(relations, inverse, facts, sentences, mentions, new)


def store_results(job: Job) -> None:
    kb, model = KnowledgeBase.load(job.folder("kb")), Model(job.folder("model"))
    relations, _, facts, sentences, mentions, new = collect_results(job, kb, model)
    facts["relation"], feedback = relations["name"].array[facts["relation"].to_numpy()], model.table("feedback")

    sides = [feedback[[f"{side}_id", side]].set_axis(["id", "name"], axis=1) for side in ("head", "tail")]
    outside = pd.concat([new[["id", "name", "type"]], *sides]).drop_duplicates("id").sort_values("id")
    skipped = read_skipped(*map(job.folder, ("text", "tokens", "mentions")))

    def tables() -> Iterator[tuple[str, pd.DataFrame]]:
        ids = kb.entities["id"].array
        yield "entities", kb.entities.assign(given=True, type=_types(kb, model))
        yield "entities", outside[~outside["id"].isin(ids)].assign(given=False)
        yield "aliases", kb.aliases.assign(entity_id=ids[kb.aliases["entity"]]).drop_duplicates(["entity_id", "alias"])
        for start in range(0, len(kb.facts), _FACTS_A_BATCH):
            batch = kb.facts.iloc[start : start + _FACTS_A_BATCH]
            yield "given_facts", batch.assign(head_id=ids[batch["head"]], tail_id=ids[batch["tail"]])
        yield from {"relations": relations, "feedback_facts": feedback, "patterns": _patterns(facts)}.items()
        yield from {"found_facts": facts, "sentences": sentences, "mentions": mentions}.items()
        yield "skipped", pd.DataFrame(skipped, columns=["source", "cause"])

    summary = {
        "documents": sum(shard.documents for shard in read_manifest(job.folder("text"))),
        **model.about["summary"],
    }
    run = {"digest": job.result_digest, "settings": job.public_settings(), "summary": summary}
    write_results(job.database, run | {"model": job.folder("model").name, "files": job.files()}, tables())


def _read_all(job: Job, suffix: str) -> pd.DataFrame:
    paths = sorted(job.folder("extractions").glob(f"*.{suffix}"))
    return pa.concat_tables([pq.ParquetFile(path).read() for path in paths], promote_options="permissive").to_pandas()


def _is_given(facts: pd.DataFrame, given: FactIndex) -> np.ndarray:
    keys, found = pair_keys(facts["head"], facts["tail"]), np.zeros(len(facts), bool)
    for relation, rows in facts.groupby("relation").indices.items():
        found[rows] = given.holds(relation, keys[rows])
    return found


def _types(kb: KnowledgeBase, model: Model) -> pd.Series:
    """The user's type, or else the inferred one."""
    with np.load(model.folder / LEXICON) as lexicon:
        return kb.entities["type"].where(kb.entities["type"] != "", lexicon["types"][lexicon["entity_type"]])


def _patterns(facts: pd.DataFrame) -> pd.DataFrame:
    """The features that were most often the chief reason for a fact. The weight is the sum of those facts' scores."""
    weights = (
        facts[facts["accepted"]]
        .groupby(["relation", "pattern"])["score"]
        .sum()
        .sort_values(ascending=False, kind="stable")
    )
    return weights.groupby("relation").head(_PATTERNS).rename("weight").reset_index()
