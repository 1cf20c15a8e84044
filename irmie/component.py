"""The spaCy component. It sets `doc._.facts`."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc
from spacy.util import minibatch

from irmie.api import load
from pipeline.model.extraction import records


class FactFinder:
    """The model reads `doc.text` with the pipeline that it was trained with, so this works in any other, even a blank.

    Each fact is a dict with the keys of the task `Extract`, but for `doc`.
    """

    def __init__(self, workdir: str, min_score: float | None = None) -> None:
        self.model, self.min_score = load(workdir), min_score
        Doc.set_extension("facts", default=None, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc in batch:
                doc._.facts = []
            texts = {position: doc.text for position, doc in enumerate(batch) if doc.text.strip()}
            for fact in records(self.model.extract(texts, self.min_score)):
                batch[int(fact.pop("doc"))]._.facts.append(fact)
            yield from batch
