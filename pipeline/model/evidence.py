"""Apply a model to a shard, for the evidence behind facts."""

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document
from pipeline.data.values import KINDS
from pipeline.label.fuller_dates import tail_readings
from pipeline.learn.supervision import TRIPLE
from pipeline.link.identity import spelled_entities
from pipeline.model.by_documents import MENTIONS, DocumentJudge, as_rows
from pipeline.model.extraction import evidence_texts, passages_of
from pipeline.model.model import TrainedModel
from pipeline.score.calibrated import CalibratedScorer
from pipeline.verify.final_check import CHECKS_A_FACT
from pipeline.verify.rivals import find_places

DOUBTFUL = np.float32(0.1)  # the least score that the database keeps


def extract_evidence(
    candidates: Candidates,
    scores: np.ndarray,
    documents: list[Document],
    model: TrainedModel,
    judge: DocumentJudge | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The best mention of each fact in each sentence, and their entities as `spelled_entities` gives them.

    It takes what `score_candidates` gives. Entities and relations are integers. Each fact's best mention has its
    `reason` and `pattern`. Where a verifier is to check them, its best few have, and the rows have CHECK_COLUMNS too.
    """
    shard = candidates.shard
    row, relation = np.nonzero(scores >= DOUBTFUL)
    found = as_rows(candidates[row], relation, model.scorer.score_facts(candidates[row], relation, scores[row]))
    if judge:
        found = judge.rescore(found, shard, model)
    candidates = Candidates(shard, found[MENTIONS].to_numpy())
    (head, tail), sentence = candidates.entities, shard.sentence[candidates.pairs].max(axis=1)
    found = found.drop(columns=MENTIONS).assign(head=head, **tail_readings(candidates), sentence=sentence)
    found["whole"] = shard.mentions.whole[candidates.pairs].prod(axis=1)
    found["is_value"] = np.isin(shard.types, KINDS)[shard.mentions.type[candidates.tail]]
    if isinstance(model.scorer, CalibratedScorer) and not model.verification:  # a verifier has its say first
        found["score"] *= found["whole"]
    least = model.verification.final_check.floor if model.verification and judge else DOUBTFUL
    found = found[candidates.identified & (head != tail) & (found["score"] >= least)]
    found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates([*TRIPLE, "sentence"])

    best = found.groupby(TRIPLE).head(CHECKS_A_FACT if model.verification else 1)
    found = found.join(_reasons(best, candidates, model))
    if model.verification:
        found = found.join(passages_of(candidates, documents, best.index.to_numpy()))

    candidates = candidates[found.index.to_numpy()]
    if model.verification:
        found = found.join(find_places(candidates, documents).set_axis(found.index))
    found["document"], found["sentence"] = evidence_texts(candidates, documents)
    found["sentence_start"] = candidates.evidence[:, 0]
    found["head_start"], found["head_end"] = candidates.spans(candidates.head).T
    found["tail_start"], found["tail_end"] = candidates.spans(candidates.tail).T
    return found, spelled_entities(shard.mentions, candidates.pairs.T.ravel(), shard.types)


def _reasons(best: pd.DataFrame, candidates: Candidates, model: TrainedModel) -> pd.DataFrame:
    """`reason` and `pattern`. A pair across sentences has no features to show."""
    within = best[~candidates[best.index.to_numpy()].is_across]
    reasons = model.scorer.explain(model.extractor, candidates[within.index.to_numpy()], within["relation"].to_numpy())
    explained = dict(zip(within.index, reasons, strict=True))
    for row, log_odds in best["by_document"].dropna().items():
        explained[row] = [*explained.get(row, []), ("the whole document", log_odds)]
    own = [explained.get(row, []) for row in best.index]
    texts = ["; ".join(f"{feature} ({weight:+.1f})" for feature, weight in reason) for reason in own]
    patterns = [reason[0][0] if reason else None for reason in own]
    return pd.DataFrame({"reason": texts, "pattern": patterns}, best.index, dtype="str")
