"""Apply a model to a shard: for the mentions that `Extract` gives, or for the evidence behind facts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document, Skipped
from pipeline.data.shard import Shard
from pipeline.data.tokens import Tokens
from pipeline.label.pairing import paired_in_part
from pipeline.learn.supervision import TRIPLE
from pipeline.link.identity import look_up, new_entities
from pipeline.link.link import link
from pipeline.model.model import TrainedModel

DOUBTFUL = np.float32(0.1)  # the least score that the database keeps


def extract_mentions(
    documents: list[Document], tokens: Tokens, model: TrainedModel, min_score: float | None, accept_score: float | None
) -> tuple[pd.DataFrame, list[Skipped]]:
    """`Extract`'s rows, the accepted ones or all from `min_score` up, and the documents that were read in part."""
    shard = Shard(tokens, link(documents, tokens, model.lexicon), model.lexicon.type_names)
    candidates, scores = model.scorer.score_mentions(model.extractor, shard)
    accepted = model.accepts(scores, np.arange(scores.shape[1]), model.thresholds(accept_score))
    row, relation = np.nonzero(accepted if min_score is None else scores >= np.float32(min_score))
    candidates = candidates[row]
    new = new_entities(shard.mentions, candidates.pairs.ravel(), shard.types)
    head, tail = (look_up(side, model.entities, new) for side in candidates.entities)
    ids, sentences = _evidence_texts(candidates, documents)
    columns = {
        "doc": ids,
        "h": pd.Series(candidates.spans(candidates.head).tolist(), dtype=object),
        "t": pd.Series(candidates.spans(candidates.tail).tolist(), dtype=object),
        "relation": model.relations["name"].array[relation],
        "score": scores[row, relation].astype(np.float32),
        "accepted": accepted[row, relation],
        "head_id": head["id"],
        "head": head["name"],
        "tail_id": tail["id"],
        "tail": tail["name"],
        "sentence": sentences,
    }
    return pd.DataFrame(columns), paired_in_part(shard, documents)


def records(rows: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """`Extract`'s rows as plain Python values, with None for a missing entity."""
    columns = {name: column.to_numpy(object, na_value=None).tolist() for name, column in rows.items()}
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def extract_evidence(shard: Shard, documents: list[Document], model: TrainedModel) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The best mention of each fact in each sentence, and the entities among them that the KB lacks.

    Entities and relations are integers. Each fact's best mention has its `reason` and `pattern`.
    """
    candidates, scores = model.scorer.score_mentions(model.extractor, shard)
    row, relation = np.nonzero(scores >= DOUBTFUL)
    candidates = candidates[row]
    (head, tail), score = candidates.entities, model.scorer.score_facts(candidates, relation, scores[row])
    found = pd.DataFrame({"head": head, "relation": relation, "tail": tail, "score": score})
    found = found.assign(sentence=candidates.sentence)[candidates.identified & (head != tail) & (score >= DOUBTFUL)]
    found = found.sort_values("score", ascending=False, kind="stable").drop_duplicates([*TRIPLE, "sentence"])

    best = found.drop_duplicates(TRIPLE)
    reasons = model.scorer.explain(model.extractor, candidates[best.index.to_numpy()], best["relation"].to_numpy())
    texts = ["; ".join(f"{feature} ({weight:+.1f})" for feature, weight in reason) for reason in reasons]
    found["reason"] = pd.Series(texts, best.index, dtype="str")
    found["pattern"] = pd.Series([reason[0][0] if reason else None for reason in reasons], best.index, dtype="str")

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
