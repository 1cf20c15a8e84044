"""Apply a model to texts in memory, in this process and without writing a file."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pipeline.annotate.spacy_pipeline import provide
from pipeline.data.documents import Document, Skipped
from pipeline.extract.last_model import LastModel
from pipeline.job.settings import check_share
from pipeline.model.extraction import Wanted, propose_mentions, settle_mentions
from pipeline.model.files import load_model
from pipeline.report.summary import describe_skipped
from pipeline.text.shards import MEAN_SHARD, usable
from pipeline.verify.final_check import check_limit
from pipeline.verify.runtime import run_checks

if TYPE_CHECKING:
    from spacy.language import Language


class TextExtractor:
    """Holds the whole model, so later runs in the workdir, or its removal, change nothing here."""

    def __init__(self, workdir: Path) -> None:
        folder, self.accept_score = LastModel.of(workdir)
        self.model = load_model(folder)

    @cached_property
    def _nlp(self) -> Language:
        from pipeline.annotate.parse import (
            load,  # spaCy takes seconds to load, and a run's results may be all one wants
        )

        return load(provide(self.model.spacy_model))

    def __getstate__(self) -> dict[str, object]:
        return {"model": self.model, "accept_score": self.accept_score}

    def extract(self, documents: Iterable[Document | Skipped], min_score: float | None) -> pd.DataFrame:
        """`Extract`'s rows. A warning names the documents that were left out or read in part."""
        from pipeline.annotate.parse import annotate

        check_share(min_score, "min_score")
        wanted, verification = Wanted(min_score, self.accept_score), self.model.verification
        verifier = partial(run_checks, verification.verifier) if verification else None
        parts, skipped = [], list[Skipped]()
        for batch in _batches(documents, skipped):
            tokens = annotate(batch, self._nlp)
            foreign = np.setdiff1d(np.arange(len(batch)), tokens.document)
            skipped += [Skipped.foreign(batch[row].id, self._nlp.lang or "") for row in foreign]
            rows, in_part = propose_mentions(batch, tokens, self.model, wanted)
            limit = check_limit(None, sum(len(document.text) for document in batch))
            parts.append(settle_mentions(rows, self.model, wanted, verifier, limit))
            skipped += in_part
        if skipped:
            warnings.warn(describe_skipped(skipped, len(skipped)), stacklevel=3)
        return pd.concat(parts, ignore_index=True)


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
