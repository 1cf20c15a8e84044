"""Each parameter, declared once. Values arrive as text, so that `Settings` can explain a wrong one."""

import os
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import luigi
from luigi.parameter import ParameterVisibility

from kb.errors import IrmieError
from kb.readers.sources import redact
from pipeline.job.settings import SEED_SYSTEMS, SYSTEMS, Settings
from pipeline.verify.source import DEFAULT_VERIFIER

IS_OWN_COMMAND = "--module=tasks" in sys.argv or ("--module", "tasks") in pairwise(sys.argv)
EXAMPLE_NOTICE = "No inputs were given, so this is the bundled example, whose text and facts are made up.\n"


class Text(luigi.Parameter):
    def __init__(self, description: str, default: str = "", **options: Any) -> None:
        super().__init__(default=default, description=description, **options)

    def normalize(self, x: Any) -> Any:
        return "" if x is None else os.fspath(x) if isinstance(x, os.PathLike) else str(x)

    if TYPE_CHECKING:  # a task has the value in place of the parameter

        def __get__(self, task: object, owner: type) -> str: ...


class Source(Text):
    """A file or a database's URL. Luigi puts what `serialize` returns in task ids, logs and the scheduler."""

    def serialize(self, x: Any) -> str:
        return redact(x)


def number(text: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text.lower() or None


class IrmieTask(luigi.Task):
    # Luigi knows tasks by name, and another program may have a Train or an Extract of its own.
    task_namespace = "" if IS_OWN_COMMAND else "irmie"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A central scheduler takes a killed run's task to be running for a minute, and would not start it again.
        self.task_id += f"_{os.getpid()}"

    @property
    def resources(self) -> dict[str, int]:  # type: ignore[override]
        """A workdir takes one task at a time. This has Luigi's workers wait for it, where the lock would refuse."""
        with suppress(IrmieError):  # `run` reports it
            return {f"irmie {os.getpid()} {self.workdir_path()}": 1}
        return {}

    def workdir_path(self) -> Path:
        return Path(self.param_kwargs["workdir"]).expanduser().resolve()

    def required(self, name: str) -> str:
        if not self.param_kwargs[name]:
            raise IrmieError("it is missing", f"{getattr(type(self), name).description}.", f"--{name}")
        return self.param_kwargs[name]


class CorpusParameters(IrmieTask):
    corpus = Source("A file or folder of text")
    workdir = Text("Where the database, the model and the intermediate files go (default: irmie-work)")
    columns = Text("The names of your columns, as head=company,text=body")
    accept_score = Text("Accept from this score up, in place of each relation's own threshold")
    max_checks = Text(
        "The most sentences for the verifier's final check (default: 20,000 and one for each 1,000 characters)"
    )
    processes = Text("Worker processes (default: one a core)", significant=False)
    dask_scheduler = Text("The address of a Dask scheduler to run on", visibility=ParameterVisibility.PRIVATE)

    def settings(self) -> Settings:
        values = {name: value for name, value in self.param_kwargs.items() if name in Settings.__dataclass_fields__}
        for name in {"accept_score", "processes", "feedback_threshold", "hidden_share", "max_checks"} & values.keys():
            values[name] = number(values[name])
        values["system"] = values.get("system", "").lower()
        return Settings.with_defaults(**{name: value for name, value in values.items() if value not in ("", None)})

    def workdir_path(self) -> Path:
        return self.settings().workdir_path

    @property
    def notice(self) -> list[str]:
        return [EXAMPLE_NOTICE] if not self.corpus and self.settings().is_example else []


class LearningParameters(CorpusParameters):
    relation = Text("The relation of seeds, or of facts that have only two columns")
    spacy_model = Text("An installed spaCy pipeline, or its folder (default: en_core_web_sm)")
    entities = Source("A table with id, name, and perhaps type and aliases")
    relations = Source("A table with relation, statement, and perhaps head_type and tail_type")
    verifier = Text(f"An entailment model's name or folder, or none (default: {DEFAULT_VERIFIER})")
    parameters = Text("Other values for the system's parameters, as extractor.penalty=5")


class FactParameters(LearningParameters):
    facts = Source("A table with head, relation and tail, or a sheet with a column for each relation")
    signatures = Text("Types for a relation in place of the inferred ones, as supplies=ORG:ORG")
    system = Text(f"One of {', '.join(SYSTEMS)}", "default")
    feedback_threshold = Text("p: pairs that score more join the KB for training. `tune` chooses it on held-out facts")


class SeedParameters(LearningParameters):
    seeds = Source("A table with head, tail and perhaps label (+ or -)")
    system = Text(f"One of {', '.join(SEED_SYSTEMS)}", "default")
