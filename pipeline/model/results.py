"""A run's results: the evidence from all shards, gathered into facts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.label.matching import FactIndex, pair_keys
from pipeline.learn.supervision import TRIPLE
from pipeline.link.identity import look_up
from pipeline.model.extraction import DOUBTFUL
from pipeline.model.model import TrainedModel
from pipeline.score.facts import fact_thresholds, gather, mirror_symmetric, number_sentences
from pipeline.verify.final_check import CHECKS_A_FACT
from pipeline.verify.passages import PASSAGE_COLUMNS
from pipeline.verify.statements import Verifier


class Results(NamedTuple):
    relations: pd.DataFrame
    inverse: list[int]
    facts: pd.DataFrame  # with integer `head`, `relation` and `tail`
    sentences: pd.DataFrame
    mentions: pd.DataFrame
    new_entities: pd.DataFrame


def confirm_evidence(
    evidence: pd.DataFrame, kb: KnowledgeBase, model: TrainedModel, verifier: Verifier, limit: int
) -> tuple[pd.DataFrame, int]:
    """The evidence after up to `limit` checks of the best sentences of new facts, and how many facts were left out.

    A fact's other sentences score no higher than the checked ones, since they were less likely to begin with.
    """
    assert model.verification
    final_check, thresholds = model.verification.final_check, model.thresholds()
    is_new = ~_is_given(evidence, FactIndex.of(triples(kb, _inverses(model)), len(thresholds)))
    worth_it = final_check.could_reach(evidence["score"].to_numpy(), thresholds[evidence["relation"]])
    wanted = evidence[is_new & worth_it].sort_values("score", ascending=False, kind="stable")
    wanted = wanted.groupby(TRIPLE).head(CHECKS_A_FACT)
    confirmed = model.verification.confirm(wanted, verifier, limit)

    checked = confirmed["score"].reindex(evidence.index)
    ceiling = checked.groupby([evidence[column] for column in TRIPLE]).transform("min")
    evidence = evidence.drop(columns=PASSAGE_COLUMNS).assign(score=checked.fillna(np.fmin(evidence["score"], ceiling)))
    said = confirmed["log_odds"].map(lambda odds: f"; the verifier ({final_check.shift(odds):+.1f})").astype("str")
    evidence.loc[said.index, "reason"] = (evidence.loc[said.index, "reason"] + said).str.removeprefix("; ")
    has_statement = np.array([bool(one.texts) for one in model.verification.statements])[wanted["relation"]]
    unchecked = len(wanted[has_statement & ceiling[wanted.index].isna()].drop_duplicates(TRIPLE))
    return evidence[evidence["score"] >= DOUBTFUL], unchecked


def collect_results(
    evidence: pd.DataFrame, new: pd.DataFrame, kb: KnowledgeBase, model: TrainedModel, accept_score: float | None
) -> Results:
    """From what `extract_evidence` gave for all shards."""
    inverse = _inverses(model)
    ids = {f"{side}_id": look_up(evidence[side].to_numpy(), kb.entities, new)["id"] for side in ("head", "tail")}
    sentences, mentions = number_sentences(mirror_symmetric(evidence.assign(**ids), inverse))
    facts, mentions = gather(mentions)
    facts["given"] = _is_given(facts, FactIndex.of(triples(kb, inverse), len(inverse)))
    if model.verification:
        # Without a symmetry to go by, the reverse of a given fact is a misreading of it.
        turned = facts.rename(columns={"head": "tail", "tail": "head"})
        kept = facts["given"] | ~_is_given(turned, FactIndex.of(triples(kb), len(inverse)))
        facts, mentions = facts[kept], mentions[mentions["fact_id"].isin(facts.loc[kept, "id"])]
    thresholds = model.thresholds(accept_score)
    if accept_score is None:
        thresholds = fact_thresholds(facts[~facts["given"]], thresholds, model.scorer.min_mean_score(model.extractor))
    facts["accepted"] = model.accepts(facts["score"].to_numpy(), facts["relation"].to_numpy(), thresholds)
    return Results(model.relations.assign(threshold=thresholds), inverse, facts, sentences, mentions, new)


def _inverses(model: TrainedModel) -> list[int]:
    return pd.Index(model.relations["name"]).get_indexer(model.relations["inverse"]).tolist()


def _is_given(facts: pd.DataFrame, given: FactIndex) -> np.ndarray:
    keys, found = pair_keys(facts["head"], facts["tail"]), np.zeros(len(facts), bool)
    for relation, rows in facts.groupby("relation").indices.items():
        found[rows] = given.holds(relation, keys[rows])
    return found
