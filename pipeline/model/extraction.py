"""Apply a model to a shard: for the mentions that `Extract` gives, or for the evidence behind facts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document, Skipped
from pipeline.data.shard import Shard
from pipeline.data.tokens import Tokens
from pipeline.features.featuriser import describe_syntax
from pipeline.label.pairing import paired_in_part
from pipeline.learn.supervision import TRIPLE
from pipeline.link.identity import look_up, new_entities
from pipeline.link.link import link
from pipeline.model.model import TrainedModel
from pipeline.verify.final_check import CHECKS_A_FACT
from pipeline.verify.passages import PASSAGE_COLUMNS, cut_passages
from pipeline.verify.statements import Verifier

DOUBTFUL = np.float32(0.1)  # the least score that the database keeps


class Wanted(NamedTuple):
    """Which mentions `Extract` is to give."""

    min_score: float | None = None  # all from this score up, in place of the accepted ones
    accept_score: float | None = None  # in place of the model's thresholds

    def least_scores(self, model: TrainedModel) -> np.ndarray:
        """For each relation."""
        return model.thresholds(self.accept_score if self.min_score is None else self.min_score)


def propose_mentions(
    documents: list[Document], tokens: Tokens, model: TrainedModel, wanted: Wanted
) -> tuple[pd.DataFrame, list[Skipped]]:
    """Rows for `settle_mentions`, and the documents that were read in part. This half needs no verifier."""
    shard = Shard(tokens, link(documents, tokens, model.lexicon), model.lexicon.type_names)
    candidates, scores = _score(shard, model)
    least, to_check = wanted.least_scores(model), np.zeros(scores.shape, bool)
    if model.verification:
        to_check = model.verification.final_check.could_reach(scores, least)
    row, relation = np.nonzero((scores >= least) | to_check)
    candidates = candidates[row]
    new = new_entities(shard.mentions, candidates.pairs.ravel(), shard.types)
    head, tail = (look_up(side, model.entities, new) for side in candidates.entities)
    ids, sentences = _evidence_texts(candidates, documents)
    columns = {
        "doc": ids,
        "h": pd.Series(candidates.spans(candidates.head).tolist(), dtype=object),
        "t": pd.Series(candidates.spans(candidates.tail).tolist(), dtype=object),
        "relation": relation,
        "score": scores[row, relation].astype(np.float32),
        "accepted": False,
        "head_id": head["id"],
        "head": head["name"],
        "tail_id": tail["id"],
        "tail": tail["name"],
        "sentence": sentences,
    }
    rows = pd.DataFrame(columns)
    if model.verification:
        rows = rows.join(_passages(candidates, documents, np.flatnonzero(to_check[row, relation])))
    return rows, paired_in_part(shard, documents)


def settle_mentions(
    rows: pd.DataFrame, model: TrainedModel, wanted: Wanted, verifier: Verifier | None, limit: int
) -> pd.DataFrame:
    """`Extract`'s rows, after up to `limit` checks."""
    if model.verification and verifier:
        confirmed = model.verification.confirm(rows, verifier, limit)
        rows = rows.drop(columns=PASSAGE_COLUMNS)
        rows.loc[confirmed.index, "score"] = confirmed["score"]
    scores, relation = rows["score"].to_numpy(), rows["relation"].to_numpy()
    accepted = model.accepts(scores, relation, model.thresholds(wanted.accept_score))
    rows = rows.assign(relation=model.relations["name"].array[relation], accepted=accepted)
    return rows[accepted if wanted.min_score is None else scores >= np.float32(wanted.min_score)]


def _score(shard: Shard, model: TrainedModel) -> tuple[Candidates, np.ndarray]:
    """With a verifier's statements at hand, a plan or a guess counts only for a relation that asks for one."""
    candidates, scores = model.scorer.score_mentions(model.extractor, shard)
    if model.verification:
        hedged = describe_syntax(candidates)["hedged"].to_numpy()
        unasserted = hedged[:, None] & ~model.verification.allows_hedges()
        scores = np.where(unasserted, scores * np.float32(model.verification.final_check.hedged), scores)
    return candidates, scores


def _passages(candidates: Candidates, documents: list[Document], rows: np.ndarray) -> pd.DataFrame:
    return cut_passages(candidates[rows], documents).set_axis(rows)


def records(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """`Extract`'s rows as plain Python values, with None for a missing entity."""
    columns = {name: column.to_numpy(object, na_value=None).tolist() for name, column in rows.items()}
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def extract_evidence(shard: Shard, documents: list[Document], model: TrainedModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The best mention of each fact in each sentence, and the entities among them that the KB lacks.

    Entities and relations are integers. Each fact's best mention has its `reason` and `pattern`. Where a verifier is
    to check them, its best few have, and PASSAGE_COLUMNS too.
    """
    candidates, scores = _score(shard, model)
    row, relation = np.nonzero(scores >= DOUBTFUL)
    candidates = candidates[row]
    (head, tail), score = candidates.entities, model.scorer.score_facts(candidates, relation, scores[row])
    found = pd.DataFrame({"head": head, "relation": relation, "tail": tail, "score": score})
    found = found.assign(sentence=candidates.sentence)[candidates.identified & (head != tail) & (score >= DOUBTFUL)]
    found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates([*TRIPLE, "sentence"])

    best = found.groupby(TRIPLE).head(CHECKS_A_FACT if model.verification else 1)
    reasons = model.scorer.explain(model.extractor, candidates[best.index.to_numpy()], best["relation"].to_numpy())
    texts = ["; ".join(f"{feature} ({weight:+.1f})" for feature, weight in reason) for reason in reasons]
    found["reason"] = pd.Series(texts, best.index, dtype="str")
    found["pattern"] = pd.Series([reason[0][0] if reason else None for reason in reasons], best.index, dtype="str")
    if model.verification:
        found = found.join(_passages(candidates, documents, best.index.to_numpy()))

    candidates = candidates[found.index.to_numpy()]
    found["document"], found["sentence"] = _evidence_texts(candidates, documents)
    found["sentence_start"] = candidates.evidence[:, 0]
    found["head_start"], found["head_end"] = candidates.spans(candidates.head).T
    found["tail_start"], found["tail_end"] = candidates.spans(candidates.tail).T
    return found, new_entities(shard.mentions, candidates.pairs.T.ravel(), shard.types)


def _evidence_texts(candidates: Candidates, documents: list[Document]) -> tuple[ExtensionArray, ExtensionArray]:
    """Each candidate's document id, and the text of its evidence. Each distinct text is cut out once."""
    spans = np.column_stack([candidates.document, candidates.evidence])
    distinct, place = np.unique(spans, axis=0, return_inverse=True)
    ids = [documents[row].id for row in distinct[:, 0].tolist()]
    texts = [documents[row].text[start:end] for row, start, end in distinct.tolist()]
    return pd.array(ids, "str")[place], pd.array(texts, "str")[place]
