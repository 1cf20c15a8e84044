"""Apply a workdir's models to texts in memory, in this process and without writing a file."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from joblib import cpu_count

from pipeline.annotate.spacy_pipeline import provide
from pipeline.data.documents import Document, Skipped
from pipeline.data.tokens import Tokens
from pipeline.extract.models import stored_models
from pipeline.job.settings import check_share
from pipeline.model.extraction import Wanted, propose_mentions, settle_mentions
from pipeline.model.files import load_model
from pipeline.report.summary import describe_skipped
from pipeline.text.shards import MEAN_SHARD, usable
from pipeline.verify.final_check import EXTRACT_CHECKS, check_limit
from pipeline.verify.runtime import answer

if TYPE_CHECKING:
    from spacy.language import Language


class TextExtractor:
    """Holds a workdir's models whole, so later runs there, or its removal, change nothing here."""

    def __init__(self, workdir: Path) -> None:
        self.models = [(stored, load_model(stored.folder)) for stored in stored_models(workdir)]

    @property
    def relations(self) -> list[str]:
        return sorted(name for stored, _ in self.models for name in stored.relations)

    @cached_property
    def _pipelines(self) -> dict[str, Language]:
        # spaCy takes seconds to load, and a run's results may be all one wants.
        from pipeline.annotate.parse import load

        return {name: load(provide(name)) for name in sorted({model.spacy_model for _, model in self.models})}

    def __getstate__(self) -> dict[str, object]:
        return {"models": self.models}

    def extract(self, documents: Iterable[Document | Skipped], min_score: float | None) -> pd.DataFrame:
        """`Extract`'s rows. A warning names the documents that were left out or read in part."""
        check_share(min_score, "min_score")
        parts, skipped = [], list[Skipped]()
        for batch in _batches(documents, skipped):
            tokens = {name: _annotate(batch, nlp, skipped) for name, nlp in self._pipelines.items()}
            limit = check_limit(None, EXTRACT_CHECKS, sum(len(document.text) for document in batch))
            for stored, model in self.models:
                wanted = Wanted(min_score, stored.accept_score)
                verifier = (
                    partial(answer, model.verification.verifier, threads=cpu_count()) if model.verification else None
                )
                rows, in_part = propose_mentions(batch, tokens[model.spacy_model], model, wanted)
                parts.append(stored.own_rows(settle_mentions(rows, model, wanted, verifier, limit)))
                skipped += in_part
        if skipped := list(dict.fromkeys(skipped)):
            warnings.warn(describe_skipped(skipped, len(skipped)), stacklevel=3)
        return pd.concat(parts, ignore_index=True)


def _annotate(batch: list[Document], nlp: Language, skipped: list[Skipped]) -> Tokens:
    """The documents in another language go to `skipped`."""
    from pipeline.annotate.parse import annotate

    tokens = annotate(batch, nlp)
    foreign = np.setdiff1d(np.arange(len(batch)), tokens.document)
    skipped += [Skipped.foreign(batch[row].id, nlp.lang or "") for row in foreign]
    return tokens


def _batches(documents: Iterable[Document | Skipped], skipped: list[Skipped]) -> Iterator[list[Document]]:
    """Batches of a shard's size, and at least one. What cannot be used goes to `skipped`."""
    batch, size = list[Document](), 0
    for document in map(usable, documents):
        if isinstance(document, Skipped):
            skipped.append(document)
            continue
        if size >= MEAN_SHARD:
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += len(document.text)
    yield batch
