"""Apply a model to a shard, for the mentions that `Extract` gives."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from scipy.special import expit

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document, Skipped
from pipeline.data.shard import Shard
from pipeline.data.tokens import Tokens
from pipeline.features.assertion import describe_syntax, is_denied
from pipeline.label.pairing import paired_in_part
from pipeline.learn.linear import LinearEstimator
from pipeline.link.identity import look_up, new_entities
from pipeline.link.link import link
from pipeline.model.model import TrainedModel
from pipeline.score.bridged import score_bridges
from pipeline.score.verified import VerifiedScorer
from pipeline.verify.answers import Verifier
from pipeline.verify.final_check import CHECK_COLUMNS
from pipeline.verify.passages import cut_passages
from pipeline.verify.rivals import find_places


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
    candidates, scores = score_candidates(shard, model)
    to_check = scores >= (model.verification.final_check.floor if model.verification else np.inf)
    row, relation = np.nonzero((scores >= wanted.least_scores(model)) | to_check)
    candidates = candidates[row]
    new = new_entities(shard.mentions, candidates.pairs.ravel(), shard.types)
    head, tail = (look_up(side, model.entities, new) for side in candidates.entities)
    ids, sentences = evidence_texts(candidates, documents)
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
        rows = rows.join(passages_of(candidates, documents, np.flatnonzero(to_check[row, relation])))
        rows = rows.join(find_places(candidates, documents))
    return rows, paired_in_part(shard, documents)


def settle_mentions(
    rows: pd.DataFrame, model: TrainedModel, wanted: Wanted, verifier: Verifier | None, limit: int
) -> pd.DataFrame:
    """`Extract`'s rows, after up to `limit` checks."""
    if model.verification and verifier:
        checked = model.verification.confirm(rows.assign(given=False), verifier, limit)
        rows = rows.drop(columns=CHECK_COLUMNS)
        rows.loc[checked.index, "score"] = expit(checked["log_odds"]).astype(np.float32)
    scores, relation = rows["score"].to_numpy(), rows["relation"].to_numpy()
    accepted = model.accepts(scores, relation, model.thresholds(wanted.accept_score))
    rows = rows.assign(relation=model.relations["name"].array[relation], accepted=accepted)
    return rows[accepted if wanted.min_score is None else scores >= np.float32(wanted.min_score)]


def score_candidates(shard: Shard, model: TrainedModel) -> tuple[Candidates, np.ndarray]:
    """With a verifier's statements at hand, a plan or a guess counts only for a relation that asks for one."""
    candidates, scores = model.scorer.score_mentions(model.extractor, shard)
    if model.verification:
        candidates, scores = _with_bridges(candidates, scores, model)
        hedged = describe_syntax(candidates)["hedged"].to_numpy()
        unasserted = hedged[:, None] & ~model.verification.allows_hedges()
        scores = np.where(unasserted, scores * np.float32(model.verification.final_check.hedged), scores)
    return candidates, scores


def _with_bridges(candidates: Candidates, scores: np.ndarray, model: TrainedModel) -> tuple[Candidates, np.ndarray]:
    """With the pairs across sentences that the verifier is to read."""
    shard, scorer, extractor = candidates.shard, model.scorer, model.extractor
    if not (model.verification and isinstance(scorer, VerifiedScorer) and isinstance(extractor, LinearEstimator)):
        return candidates, scores
    if not np.any(np.diff(shard.tokens.document[shard.tokens.sentence_bounds[:-1]]) == 0):
        return candidates, scores  # no document has a second sentence
    explained = np.isin(np.arange(len(shard.mentions)), candidates.pairs[(scores >= model.thresholds()).any(axis=1)])
    words, priors = [own.words for own in model.verification.statements], (scorer.across, scorer.list_item)
    bridges, chances = score_bridges(shard, extractor, scorer.signatures_, words, explained, priors)
    chances *= ~is_denied(bridges)[:, None]
    return Candidates(shard, np.concatenate([candidates.pairs, bridges.pairs])), np.concatenate([scores, chances])


def passages_of(candidates: Candidates, documents: list[Document], rows: np.ndarray) -> pd.DataFrame:
    return cut_passages(candidates[rows], documents).set_axis(rows)


def records(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """`Extract`'s rows as plain Python values, with None for a missing entity."""
    columns = {name: column.to_numpy(object, na_value=None).tolist() for name, column in rows.items()}
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def evidence_texts(candidates: Candidates, documents: list[Document]) -> tuple[ExtensionArray, ExtensionArray]:
    """Each candidate's document id, and the text of its evidence. Each distinct text is cut out once."""
    spans = np.column_stack([candidates.document, candidates.evidence])
    distinct, place = np.unique(spans, axis=0, return_inverse=True)
    ids = [documents[row].id for row in distinct[:, 0].tolist()]
    texts = [documents[row].text[start:end] for row, start, end in distinct.tolist()]
    return pd.array(ids, "str")[place], pd.array(texts, "str")[place]
