"""Each parameter, declared once. Values arrive as text, so that `Settings` can explain a wrong one."""

from __future__ import annotations

import os
import uuid
from contextlib import suppress
from typing import Any

import luigi
from luigi.parameter import ParameterVisibility

from kb.readers.sources import redact
from pipeline.job.settings import SEED_SYSTEMS, SYSTEMS, Settings

_PROCESS = f"_{uuid.uuid4().hex[:8]}"


class Text(luigi.Parameter):
    def __init__(self, description: str, default: str = "", **options: Any) -> None:
        super().__init__(default=default, description=description, **options)

    def normalize(self, x: Any) -> Any:
        return "" if x is None else os.fspath(x) if isinstance(x, os.PathLike) else str(x)


class Source(Text):
    """A file or a database's URL. Luigi puts what `serialize` returns in task ids, logs and the scheduler."""

    def serialize(self, x: Any) -> str:
        return redact(x)


def number(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text.lower() or None


class Invocation(luigi.Task):
    """Each process's task is its own. A central scheduler would hold a killed run's task as running for a minute."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task_id += _PROCESS


class CorpusParameters(Invocation):
    corpus = Source("A file or folder of text")
    workdir = Text("Where the database, the model and the intermediate files go (default: irmie-work)")
    columns = Text("The names of your columns, as head=company,text=body")
    accept_score = Text("Accept from this score up, in place of each relation's own threshold")
    processes = Text("Worker processes (default: one a core)", significant=False)
    dask_scheduler = Text("The address of a Dask scheduler to run on", visibility=ParameterVisibility.PRIVATE)

    def settings(self) -> Settings:
        values = {name: value for name, value in self.param_kwargs.items() if name in Settings.__dataclass_fields__}
        for name in {"accept_score", "processes", "feedback_threshold", "hidden_share"} & values.keys():
            values[name] = number(values[name])
        values["system"] = values.get("system", "").lower()
        return Settings.with_defaults(**{name: value for name, value in values.items() if value not in ("", None)})

    def announce_example(self) -> None:
        if not self.corpus and self.settings().is_example:
            print(
                "No inputs were given, so this runs the bundled example, whose text and facts are made up.\n",
                flush=True,
            )


class LearningParameters(CorpusParameters):
    relation = Text("The relation of seeds, or of facts that have only two columns")
    spacy_model = Text("An installed spaCy pipeline, or its folder (default: en_core_web_sm)")


class FactParameters(LearningParameters):
    facts = Source("A table with head, relation and tail")
    entities = Source("A table with id, name, and perhaps type and aliases")
    signatures = Text("Types for a relation in place of the inferred ones, as supplies=ORG:ORG")
    system = Text(f"One of {', '.join(SYSTEMS)}", "default")
    feedback_threshold = Text("p: pairs that score more join the KB for training. `tune` chooses it on held-out facts")


class SeedParameters(LearningParameters):
    seeds = Source("A table with head, tail and perhaps label (+ or -)")
    system = Text(f"One of {', '.join(SEED_SYSTEMS)}", "default")
