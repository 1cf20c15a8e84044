"""The default system with one part taken out at a time."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import job_for, new_fact_figures
from benchmarks.common import markdown
from pipeline.evaluate.compare import predict
from pipeline.evaluate.metrics import measure
from pipeline.job import job as jobs
from pipeline.text.gold import read_gold

# What stands in for functions of `pipeline.learn`.
ABLATIONS: dict[str, dict[str, Callable]] = {
    "`default`": {},
    "without feedback": {"systems.DefaultSystem.limits": lambda _, training: np.zeros(len(training.relations))},
    "calibrated as if the KB were complete": {"relation.estimate_coverage": lambda *_: 1.0},
    "without priors for unstated facts": {"relation._priors": lambda _, __, bags, *___: np.ones((len(bags), 1), "f")},
    "without lists, coreference and rivals in a sentence": {
        "missing_data.reconcile": lambda _, __, scores, ___: scores
    },
    "without adapting to density": dict.fromkeys(("relation.density", "missing_data.density"), lambda _: 0.0),
}


def run(data: Path, work: Path) -> str:
    rows = []
    for name, stand_ins in ABLATIONS.items():
        with ExitStack() as stack:
            for target, function in stand_ins.items():
                stack.enter_context(patch(f"pipeline.learn.{target}", function))
            if stand_ins:
                stack.enter_context(patch.object(jobs, "digest", _salted(jobs.digest, name)))
            rows.append([name, *_figures(data, work)])
    return markdown(["System", "wiki AP", "wiki F1", "nyt AP", "nyt F1", "bio F1"], rows)


def _salted(digest: Callable[..., str], salt: str) -> Callable[..., str]:
    """Stand-ins change no source, so the stages from ranking on need other digests by hand."""
    return lambda *parts: digest(*parts, salt) if parts[:1] == ("ranking",) else digest(*parts)


def _figures(data: Path, work: Path) -> list[float]:
    """In one process, which is where the stand-ins are."""
    figures = []
    for name in ("wiki", "nyt"):
        gold = str(data / name / "gold.jsonl")
        with job_for(data, work, name, processes=1) as job:
            measured = measure(read_gold(gold), predict(job, gold))
        figures += [measured["average_precision"], measured["f1"]]
    with job_for(data, work, "bio", processes=1) as job:
        return [*figures, new_fact_figures(job, data / "bio" / "missing_facts.tsv")[-1]]
