"""The stage graph of each workflow. `Job` and the Luigi tasks both walk this one."""

import inspect
from collections.abc import Callable
from typing import NamedTuple

from pipeline.code_digest import code_digest, library_versions
from pipeline.job import stages, store_stage, verified_stages
from pipeline.job.settings import Settings

# What a stage may ask for that has no bearing on its result, or is in its digest already.
RESOURCES = ("out", "workers", "not_corpus", "cache", "record", "code_version")
_VALUES = "babel", "pint", "python-dateutil", "text2num"
# The libraries whose next version may change a stage's result. spaCy's version is part of `spacy_pipeline`.
_LIBRARIES = {
    "kb": ("chardet", "openpyxl", "pyoxigraph", *_VALUES),
    "text": ("chardet", "openpyxl", "lxml", "markdown-it-py", "pypdf", "python-docx", "webencodings"),
    "mentions": ("faker", "scikit-learn", *_VALUES),
    "ranking": ("scikit-learn", "scipy"),
    "feedback": ("scikit-learn", "scipy"),
    "extractor": ("scikit-learn", "scipy"),
    "evidence": ("scikit-learn",),
    "model": ("scikit-learn", "scipy"),
    "store": ("rapidfuzz",),
}


class Stage(NamedTuple):
    function: Callable[..., None]
    needs: tuple[str, ...]  # earlier stages
    inputs: tuple[str, ...]  # see `Inputs`
    resources: tuple[str, ...]
    libraries: tuple[str, ...]

    @property
    def code_version(self) -> object:
        return code_digest(self.function.__code__), library_versions(*self.libraries)


def _graph(**functions: Callable[..., None]) -> dict[str, Stage]:
    """A function's parameters say what its stage depends on, so it can read nothing that its digest leaves out."""
    graph: dict[str, Stage] = {}
    for name, function in functions.items():
        parameters = inspect.signature(function).parameters
        needs = tuple(parameter for parameter in parameters if parameter in graph)
        resources = tuple(parameter for parameter in parameters if parameter in RESOURCES)
        inputs = tuple(parameter for parameter in parameters if parameter not in (*needs, *resources))
        graph[name] = Stage(function, needs, inputs, resources, _LIBRARIES.get(name, ()))
    return graph


_Functions = dict[str, Callable[..., None]]
_READING: _Functions = {"text": stages.read_text, "tokens": stages.annotate, "mentions": stages.link}
_MATCHING: _Functions = {"kb": stages.load_facts, **_READING, "matches": stages.match, "features": stages.featurise}

FROM_FACTS = _graph(
    **_MATCHING,
    ranking=stages.rank_passages,
    feedback=stages.feed_back,
    model=stages.train,
    extractions=stages.extract,
    store=store_stage.store,
)
FROM_FACTS_VERIFIED = _graph(
    **_MATCHING,
    statements=verified_stages.choose_statements,
    feedback=verified_stages.feed_back,
    extractor=verified_stages.train,
    evidence=verified_stages.find_evidence,
    model=verified_stages.teach_student,
    extractions=verified_stages.confirm,
    store=store_stage.store,
)
FROM_SEEDS = _graph(
    kb=stages.load_seeds,
    **_READING,
    model=stages.train_on_seeds,
    extractions=stages.extract,
    store=store_stage.store,
)
FROM_SEEDS_VERIFIED = _graph(
    kb=stages.load_seeds,
    **_READING,
    model=verified_stages.train_on_seeds,
    evidence=stages.extract,
    extractions=verified_stages.confirm,
    store=store_stage.store,
)


def graph_for(settings: Settings) -> dict[str, Stage]:
    if settings.seeds:
        return FROM_SEEDS_VERIFIED if settings.uses_verifier else FROM_SEEDS
    return FROM_FACTS_VERIFIED if settings.uses_verifier else FROM_FACTS
