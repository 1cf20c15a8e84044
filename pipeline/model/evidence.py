"""Apply a model to a shard, for the evidence behind facts."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document
from pipeline.data.shard import Shard
from pipeline.data.values import KINDS
from pipeline.features.assertion import describe_syntax
from pipeline.features.document import document_features
from pipeline.label.document_pairs import find_document_pairs, rows_among
from pipeline.learn.document_model import DocumentModel
from pipeline.learn.supervision import TRIPLE
from pipeline.link.identity import spelled_entities
from pipeline.model.extraction import evidence_texts, passages_of, score_candidates
from pipeline.model.model import TrainedModel
from pipeline.score.calibrated import CalibratedScorer
from pipeline.verify.final_check import CHECKS_A_FACT

DOUBTFUL = np.float32(0.1)  # the least score that the database keeps
_MENTIONS = ["head_mention", "tail_mention"]


def extract_evidence(
    shard: Shard, documents: list[Document], model: TrainedModel, document_model: DocumentModel | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The best mention of each fact in each sentence, and their entities as `spelled_entities` gives them.

    Entities and relations are integers. Each fact's best mention has its `reason` and `pattern`. Where a verifier is
    to check them, its best few have, and PASSAGE_COLUMNS too.
    """
    candidates, scores = score_candidates(shard, model)
    row, relation = np.nonzero(scores >= DOUBTFUL)
    found = _rows(candidates[row], relation, model.scorer.score_facts(candidates[row], relation, scores[row]))
    if document_model:
        found = _by_documents(found, shard, model, document_model)
    candidates = Candidates(shard, found[_MENTIONS].to_numpy())
    (head, tail), sentence = candidates.entities, shard.sentence[candidates.pairs].max(axis=1)
    found = found.drop(columns=_MENTIONS).assign(head=head, tail=tail, sentence=sentence)
    found["whole"] = shard.mentions.whole[candidates.pairs].prod(axis=1)
    found["is_value"] = np.isin(shard.types, KINDS)[shard.mentions.type[candidates.tail]]
    if isinstance(model.scorer, CalibratedScorer) and not model.verification:  # a verifier has its say first
        found["score"] *= found["whole"]
    least = model.verification.final_check.floor if model.verification and document_model else DOUBTFUL
    found = found[candidates.identified & (head != tail) & (found["score"] >= least)]
    found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates([*TRIPLE, "sentence"])

    best = found.groupby(TRIPLE).head(CHECKS_A_FACT if model.verification else 1)
    found = found.join(_reasons(best, candidates, model))
    if model.verification:
        found = found.join(passages_of(candidates, documents, best.index.to_numpy()))

    candidates = candidates[found.index.to_numpy()]
    found["document"], found["sentence"] = evidence_texts(candidates, documents)
    found["sentence_start"] = candidates.evidence[:, 0]
    found["head_start"], found["head_end"] = candidates.spans(candidates.head).T
    found["tail_start"], found["tail_end"] = candidates.spans(candidates.tail).T
    return found, spelled_entities(shard.mentions, candidates.pairs.T.ravel(), shard.types)


def _rows(candidates: Candidates, relation: np.ndarray, score: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(candidates.pairs, columns=_MENTIONS).assign(relation=relation, score=score)


def _by_documents(
    found: pd.DataFrame, shard: Shard, model: TrainedModel, document_model: DocumentModel
) -> pd.DataFrame:
    """The rows with what their documents add, as `by_document`, and new rows for what only a document suggests."""
    assert model.verification
    kind, allowed = shard.mentions.type, document_model.signatures_.max(axis=0)
    allowed[kind[found["head_mention"]], kind[found["tail_mention"]]] = True  # a name of doubtful type may have any
    pairs = find_document_pairs(shard, allowed)
    if not len(pairs):
        return found.assign(by_document=np.nan)
    log_odds = document_model.log_odds(document_features(pairs))

    place, relation = rows_among(found[_MENTIONS].to_numpy(), pairs), found["relation"].to_numpy()
    own = np.where((place >= 0) & np.isfinite(log_odds[place, relation]), log_odds[place, relation], np.nan)
    # A bridge is still to be read, though the KB's documents may have none like it.
    is_bridge = Candidates(shard, found[_MENTIONS].to_numpy()).is_across
    own[is_bridge & (document_model.combine(np.nan_to_num(own), found["score"].to_numpy()) < found["score"])] = np.nan
    found = found.assign(by_document=own)
    found["score"] = np.where(np.isnan(own), found["score"], document_model.combine(own, found["score"].to_numpy()))

    syntax = describe_syntax(pairs)
    unasserted = syntax[["denied"]].to_numpy() | syntax[["hedged"]].to_numpy() & ~model.verification.allows_hedges()
    alone = document_model.combine(log_odds, document_model.unstated)
    alone *= document_model.signatures_[:, kind[pairs.head], kind[pairs.tail]].T & ~unasserted
    alone[place[place >= 0], relation[place >= 0]] = 0
    row, relation = np.nonzero(alone >= model.verification.final_check.floor)
    added = _rows(pairs[row], relation, alone[row, relation]).assign(by_document=log_odds[row, relation])
    return pd.concat([found, added], ignore_index=True)


def _reasons(best: pd.DataFrame, candidates: Candidates, model: TrainedModel) -> pd.DataFrame:
    """`reason` and `pattern`. A pair across sentences has no features to show."""
    within = best[~candidates[best.index.to_numpy()].is_across]
    reasons = model.scorer.explain(model.extractor, candidates[within.index.to_numpy()], within["relation"].to_numpy())
    explained = dict(zip(within.index, reasons, strict=True))
    for row, log_odds in best.get("by_document", pd.Series()).dropna().items():
        explained[row] = [*explained.get(row, []), ("the whole document", log_odds)]
    own = [explained.get(row, []) for row in best.index]
    texts = ["; ".join(f"{feature} ({weight:+.1f})" for feature, weight in reason) for reason in own]
    patterns = [reason[0][0] if reason else None for reason in own]
    return pd.DataFrame({"reason": texts, "pattern": patterns}, best.index, dtype="str")
