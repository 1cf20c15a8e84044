"""`expand` and `load`. They import the method only when they are called, so that `import irmie` is quick."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    type Table = str | os.PathLike | pd.DataFrame
    type Texts = Iterable[str] | pd.DataFrame


class Model:
    """What a workdir's runs learned. It is held in memory, and no longer needs its workdir."""

    def __init__(self, workdir: str | os.PathLike) -> None:
        from pipeline.extract.texts import TextExtractor

        self._extractor = TextExtractor(Path(workdir).expanduser().resolve())

    @property
    def relations(self) -> list[str]:
        return self._extractor.relations

    def extract(self, texts: str | Texts, min_score: float | None = None) -> pd.DataFrame:
        """A row for each accepted mention pair and relation or, with `min_score`, for all that score that much.

        `texts` is one text, several, or a DataFrame with a `text` column. The columns are those of the task `Extract`.
        """
        from pipeline.text.in_memory import read_texts

        return self._extractor.extract(read_texts([texts] if isinstance(texts, str) else texts), min_score)

    def __repr__(self) -> str:
        return f"<irmie.Model of {', '.join(self.relations)}>"


@dataclass(frozen=True, eq=False)
class Result:
    """The views of kb.sqlite, the model, and the text that a run prints."""

    new_facts: pd.DataFrame
    all_facts: pd.DataFrame
    evidence: pd.DataFrame
    model: Model
    summary: str

    def __repr__(self) -> str:
        return self.summary


def expand(
    facts: Table | None = None,
    corpus: Table | Texts | None = None,
    entities: Table | None = None,
    relations: Table | None = None,
    workdir: str | os.PathLike | None = None,
    **flags: Any,
) -> Result:
    """Find the facts that `facts` lacks in `corpus`.

    A table is a path, a database's URL or a DataFrame. The corpus may also be a folder, or any iterable of strings.
    Without a `workdir` nothing is kept on disk. `flags` are those of the tasks, as in `accept_score=0.9`, or
    `seeds=pairs, relation="supplies"` in place of facts. What you can mend is raised as `IrmieError`.
    """
    from kb.overview import read_view
    from kb.store import connect
    from pipeline.job.job import Job
    from pipeline.job.staging import staged_settings

    with ExitStack() as stack:
        folder = workdir or stack.enter_context(tempfile.TemporaryDirectory(prefix="irmie-"))
        inputs = {"facts": facts, "corpus": corpus, "entities": entities, "relations": relations, "workdir": folder}
        job = Job(stack.enter_context(staged_settings(inputs | flags)))
        job.check_inputs()
        database = stack.enter_context(job).run()
        with connect(database) as connection:
            views = {name: read_view(connection, name) for name in ("new_facts", "all_facts", "evidence")}
        return Result(**views, model=Model(folder), summary=job.summary(paths=bool(workdir)))


def load(workdir: str | os.PathLike) -> Model:
    """The model of all the workdir's relations, whether they were learned from facts or from seeds."""
    return Model(workdir)
