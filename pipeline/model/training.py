"""Train a system's model, from facts or from seeds, and describe what it learned from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.label.signatures import declared_fits, describe
from pipeline.label.training_set import MIN_MATCHED
from pipeline.learn.supervision import Supervision
from pipeline.link.identity import look_up
from pipeline.link.lexicon import Lexicon
from pipeline.model.model import TrainedModel
from pipeline.model.systems import System
from pipeline.seeds.bags import MIN_FIT, SeedBags, SeedText
from pipeline.seeds.cue_extractor import CueExtractor
from pipeline.seeds.notes import check_evidence, write_notes
from pipeline.seeds.pairs import is_symmetric, list_spellings, number_seeds
from pipeline.verify.final_check import Verification
from pipeline.verify.statements import Statements


def train_on_facts(
    system: System, data: Supervision, kb: KnowledgeBase, lexicon: Lexicon, spacy_model: str, feedback_threshold: float
) -> TrainedModel:
    extractor, scorer = system.train(data)
    training, feedback = data.training, data.feedback
    names = np.array([*kb.relations, None])  # -1, for no inverse, gives None
    relations = training.counts.assign(
        name=kb.relations,
        signature=[describe(signature, training.types) for signature in training.signatures],
        inverse=names[training.structure.inverse],
        one_valued=training.structure.one_valued,
        feedback=np.bincount(feedback["relation"], minlength=len(kb.relations)),
        supported=extractor.supported_ & ((training.counts["matched"] >= MIN_MATCHED) | (data.checked is not None)),
    )
    head, tail = (look_up(feedback[side].to_numpy(), kb.entities, training.new_entities) for side in ("head", "tail"))
    added = pd.DataFrame({"head_id": head["id"], "head": head["name"], "tail_id": tail["id"], "tail": tail["name"]})
    added = added.assign(relation=names[feedback["relation"]], score=feedback["score"].to_numpy())
    summary = {"matched_documents": training.matched_documents, "feedback_threshold": feedback_threshold}
    return TrainedModel(extractor, scorer, spacy_model, lexicon, kb.entities, relations, added, summary)


def collect_bags(
    system: System,
    kb: KnowledgeBase,
    pairs: pd.DataFrame,
    written: pd.DataFrame,
    decisions: Sequence[Sequence[str]],
    shards: list[ShardFiles],
    map_shards: MapShards,
) -> SeedBags:
    """The paper's systems see only the seeds' names. The default also takes pronouns and short names."""
    seeds = number_seeds(pairs, kb, decisions)
    text = SeedText(seeds, list_spellings(seeds, kb), linked=isinstance(system.extractor, CueExtractor))
    bags = SeedBags.collect(text, shards, map_shards)
    check_evidence(bags, kb.entities)
    return replace(bags, type_fits=declared_fits(bags.type_fits, written, shards[0].types))


def train_on_seeds(
    system: System, bags: SeedBags, kb: KnowledgeBase, pairs: pd.DataFrame, lexicon: Lexicon, spacy_model: str
) -> TrainedModel:
    extractor, scorer = system.train(bags)
    seeds, (name,) = bags.text.seeds, kb.relations
    positive, given = seeds["positive"].to_numpy(), pairs[pairs["positive"]]
    relation = {
        "name": name,
        "signature": describe(np.outer(*bags.type_fits) >= MIN_FIT, lexicon.type_names),
        "inverse": name if is_symmetric(pairs) else None,
        "one_valued": False,
        "given": len(kb.facts),
        "matched": len(seeds[bags.sizes > 0].merge(given, left_on=["head_id", "tail_id"], right_on=["head", "tail"])),
        "pos": bags.sizes[positive].sum(),
        "neg": bags.sizes[~positive].sum(),
        "raw": None,
        "feedback": 0,
        "supported": True,
    }
    feedback = pd.DataFrame(columns=["head_id", "head", "tail_id", "tail", "relation"], dtype="str").assign(score=0.0)
    notes = write_notes(bags, kb.entities, extractor, scorer.threshold)
    summary = {"matched_documents": bags.documents, "notes": notes}
    return TrainedModel(
        extractor, scorer, spacy_model, lexicon, kb.entities, pd.DataFrame([relation]), feedback, summary
    )


def with_verification(model: TrainedModel, system: System, verifier: str, statements: list[Statements]) -> TrainedModel:
    """The model, made to have its results checked against these statements."""
    assert system.final_check
    said = {name: own.texts for name, own in zip(model.relations["name"], statements, strict=True)}
    verification = Verification(verifier, statements, system.final_check)
    return replace(model, verification=verification, summary=model.summary | {"statements": said})
