"""A run's results: the evidence from all shards, gathered into facts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.data.mentions import AMBIGUOUS
from pipeline.data.values import DATE
from pipeline.label.fuller_dates import with_given_tails
from pipeline.label.matching import FactIndex
from pipeline.link.identity import look_up
from pipeline.model.model import TrainedModel
from pipeline.score.dates import is_vaguer
from pipeline.score.exclusive import share_exclusive
from pipeline.score.facts import (
    best_first,
    document_threshold,
    fact_thresholds,
    gather,
    mirror_symmetric,
    number_sentences,
)
from pipeline.values.tails import value_tails


class Results(NamedTuple):
    relations: pd.DataFrame
    inverse: list[int]
    facts: pd.DataFrame  # with integer `head`, `relation` and `tail`
    sentences: pd.DataFrame
    mentions: pd.DataFrame
    new_entities: pd.DataFrame
    held: int  # facts that would be accepted, but for a name that several entities have


def collect_results(
    evidence: pd.DataFrame, new: pd.DataFrame, kb: KnowledgeBase, model: TrainedModel, accept_score: float | None
) -> Results:
    """From what `extract_evidence` gave for all shards."""
    inverse = model.inverses
    given = FactIndex.of_kb(kb, inverse)
    evidence = with_given_tails(evidence, given)
    ids = {f"{side}_id": look_up(evidence[side].to_numpy(), kb.entities, new)["id"] for side in ("head", "tail")}
    sentences, mentions = number_sentences(mirror_symmetric(evidence.assign(**ids), inverse))
    facts, mentions = gather(mentions)
    facts["given"] = given.hold(facts)
    facts = _without_vaguer_dates(facts, kb, model)
    by_documents = facts["by_document"].notna().any()
    if model.verification:
        # Without a symmetry to go by, the reverse of a given fact is a misreading of it.
        turned = facts.rename(columns={"head": "tail", "tail": "head"})
        facts = facts[facts["given"] | ~FactIndex.of_kb(kb).hold(turned)]
        facts["score"] = share_exclusive(facts, inverse, model.relations["one_valued"].to_numpy(bool))
    if by_documents:
        # Their threshold is low, and would let in what a sentence only hints at and its document does not bear out.
        is_stated = facts["score"] >= model.thresholds()[facts["relation"]]
        facts = facts[facts["by_document"].notna() | facts["given"] | is_stated]
    else:
        documents = sentences["document"].factorize()[0][facts["sentence_id"] - 1]
        facts["score"] = model.scorer.weigh_together(facts, documents)
    facts, mentions = best_first(facts, mentions)

    new_facts, thresholds = facts[~facts["given"]], model.thresholds(accept_score)
    if accept_score is None and by_documents:
        thresholds = np.full_like(thresholds, document_threshold(new_facts["score"].to_numpy()))
    elif accept_score is None:
        thresholds = _sentence_thresholds(new_facts, model)
    # A fact about one of several namesakes waits for a review.
    is_ambiguous = facts["head_id"].str.startswith(AMBIGUOUS) | facts["tail_id"].str.startswith(AMBIGUOUS)
    is_likely = model.accepts(facts["score"].to_numpy(), facts["relation"].to_numpy(), thresholds)
    facts["accepted"] = is_likely & ~is_ambiguous
    relations, held = model.relations.assign(threshold=thresholds), int((is_likely & is_ambiguous).sum())
    return Results(relations, inverse, facts, sentences, mentions, _listed(new, facts, kb), held)


def _sentence_thresholds(new: pd.DataFrame, model: TrainedModel) -> np.ndarray:
    thresholds = model.thresholds().astype(np.float32)
    if model.verification:  # where all of a relation's names are doubtful, that is no reason to accept none
        whole = new.groupby("relation")["whole"].median().reindex(range(len(thresholds)), fill_value=1)
        thresholds = thresholds * whole.to_numpy(np.float32)
    return fact_thresholds(new, thresholds, model.scorer.min_mean_score(model.extractor))


def _without_vaguer_dates(facts: pd.DataFrame, kb: KnowledgeBase, model: TrainedModel) -> pd.DataFrame:
    if DATE not in model.lexicon.value_kinds.tolist():
        return facts
    in_kb = pd.Series({row: value.id for row, value in value_tails(kb).items()}, dtype="str")
    given = triples(kb).assign(value=lambda table: table["tail"].map(in_kb).astype("str"))
    found = facts.assign(value=facts["tail"].map(in_kb).astype("str").fillna(facts["tail_id"]))
    likely = pd.concat([given, found[found["score"] >= model.thresholds()[found["relation"]]]])
    return facts[facts["given"] | ~is_vaguer(found, likely)]


def _listed(new: pd.DataFrame, facts: pd.DataFrame, kb: KnowledgeBase) -> pd.DataFrame:
    """The entities of these facts, among them those of the KB for which the text has other spellings."""
    new = new[new["entity"].isin(facts["head"]) | new["entity"].isin(facts["tail"])]
    named = look_up(new["entity"].to_numpy(), kb.entities, new).set_axis(new.index)
    held = named["id"].str.startswith(AMBIGUOUS)
    return new.assign(id=named["id"], name=named["name"].mask(held, named["name"] + " (ambiguous)"))
