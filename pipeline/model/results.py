"""A run's results: the evidence from all shards, gathered into facts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.data.mentions import AMBIGUOUS
from pipeline.data.values import DATE
from pipeline.label.matching import FactIndex
from pipeline.learn.supervision import TRIPLE
from pipeline.link.identity import look_up
from pipeline.model.evidence import DOUBTFUL
from pipeline.model.model import TrainedModel
from pipeline.score.dates import is_vaguer
from pipeline.score.exclusive import share_exclusive
from pipeline.score.facts import (
    LEAST_THRESHOLD,
    best_first,
    document_threshold,
    fact_thresholds,
    gather,
    mirror_symmetric,
    number_sentences,
)
from pipeline.values.tails import value_tails
from pipeline.verify.answers import Verifier
from pipeline.verify.final_check import CHECKS_A_FACT, shifted
from pipeline.verify.passages import PASSAGE_COLUMNS


class Results(NamedTuple):
    relations: pd.DataFrame
    inverse: list[int]
    facts: pd.DataFrame  # with integer `head`, `relation` and `tail`
    sentences: pd.DataFrame
    mentions: pd.DataFrame
    new_entities: pd.DataFrame
    held: int  # facts that would be accepted, but for a name that several entities have


def confirm_evidence(
    evidence: pd.DataFrame, kb: KnowledgeBase, model: TrainedModel, verifier: Verifier, limit: int
) -> tuple[pd.DataFrame, int]:
    """The evidence after up to `limit` checks of the best sentences of new facts, and how many facts were left out.

    A fact's other sentences score no higher than the checked ones, since they were less likely to begin with.
    """
    assert model.verification
    thresholds = model.thresholds()
    if "by_document" in evidence:
        thresholds = np.minimum(thresholds, LEAST_THRESHOLD)
    is_new = ~FactIndex.of(triples(kb, model.inverses), len(thresholds)).hold(evidence)
    worth_it = model.verification.could_reach(evidence["score"].to_numpy(), thresholds[evidence["relation"]])
    wanted = evidence[is_new & worth_it].sort_values("score", ascending=False, kind="stable")
    wanted = wanted.groupby(TRIPLE).head(CHECKS_A_FACT)
    shift = model.verification.confirm(wanted, verifier, limit)
    if "by_document" in evidence:
        # The KB has calibrated these scores. A statement may be too narrow or too wide, so it only reorders them.
        own = wanted.loc[shift.index].dropna(subset="by_document")
        shift[own.index] -= shift[own.index].groupby(own["relation"]).transform("mean")
    checked = pd.Series(shifted(wanted.loc[shift.index, "score"].to_numpy(), shift.to_numpy()), shift.index)
    checked = checked.reindex(evidence.index)
    ceiling = checked.groupby([evidence[column] for column in TRIPLE]).transform("min")
    evidence = evidence.drop(columns=PASSAGE_COLUMNS).assign(score=checked.fillna(np.fmin(evidence["score"], ceiling)))
    said = shift.map("; the verifier ({:+.1f})".format).astype("str")
    evidence.loc[said.index, "reason"] = (evidence.loc[said.index, "reason"] + said).str.removeprefix("; ")
    has_statement = model.verification.alternatives()[wanted["relation"]] > 0
    unchecked = len(wanted[has_statement & ceiling[wanted.index].isna()].drop_duplicates(TRIPLE))
    evidence["score"] *= evidence["whole"]  # the verifier cannot tell a broken name
    return evidence[evidence["score"] >= DOUBTFUL], unchecked


def collect_results(
    evidence: pd.DataFrame, new: pd.DataFrame, kb: KnowledgeBase, model: TrainedModel, accept_score: float | None
) -> Results:
    """From what `extract_evidence` gave for all shards."""
    inverse = model.inverses
    ids = {f"{side}_id": look_up(evidence[side].to_numpy(), kb.entities, new)["id"] for side in ("head", "tail")}
    sentences, mentions = number_sentences(mirror_symmetric(evidence.assign(**ids), inverse))
    facts, mentions = gather(mentions)
    facts["given"] = FactIndex.of(triples(kb, inverse), len(inverse)).hold(facts)
    facts = _without_vaguer_dates(facts, kb, model)
    if model.verification:
        # Without a symmetry to go by, the reverse of a given fact is a misreading of it.
        turned = facts.rename(columns={"head": "tail", "tail": "head"})
        facts = facts[facts["given"] | ~FactIndex.of(triples(kb), len(inverse)).hold(turned)]
        facts["score"] = share_exclusive(facts, inverse, model.relations["one_valued"].to_numpy(bool))
    facts, mentions = best_first(facts, mentions)

    thresholds = (
        model.thresholds(accept_score) if accept_score is not None else _thresholds(facts[~facts["given"]], model)
    )
    # A fact about one of several namesakes waits for a review.
    is_ambiguous = facts["head_id"].str.startswith(AMBIGUOUS) | facts["tail_id"].str.startswith(AMBIGUOUS)
    is_likely = model.accepts(facts["score"].to_numpy(), facts["relation"].to_numpy(), thresholds)
    facts["accepted"] = is_likely & ~is_ambiguous
    relations, held = model.relations.assign(threshold=thresholds), int((is_likely & is_ambiguous).sum())
    return Results(relations, inverse, facts, sentences, mentions, _listed(new, facts, kb), held)


def _thresholds(new: pd.DataFrame, model: TrainedModel) -> np.ndarray:
    thresholds = model.thresholds()
    if "by_document" in new:
        return np.full_like(thresholds, document_threshold(new["score"].to_numpy()))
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
