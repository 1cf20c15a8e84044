"""The default system with one part taken out at a time."""

from __future__ import annotations

from pathlib import Path

from benchmarks.accuracy import job_for, new_fact_figures
from benchmarks.common import markdown
from pipeline.evaluate.compare import predict
from pipeline.evaluate.metrics import measure
from pipeline.text.gold import read_gold

# The value of --parameters for each row.
ABLATIONS = {
    "`default`": "",
    "without feedback": "feedback.threshold=1",
    "calibrated as if the KB were complete": "scorer.min_coverage=1,scorer.max_coverage=1",
    "without priors for unstated facts": "extractor.use_priors=false",
    "without lists, coreference and rivals in a sentence": "scorer.consistent=false",
    "without adapting to density": "extractor.dense_from=1,extractor.dense_at=1",
}


def run(data: Path, work: Path) -> str:
    rows = [[name, *_figures(data, work, parameters)] for name, parameters in ABLATIONS.items()]
    return markdown(["System", "wiki AP", "wiki F1", "nyt AP", "nyt F1", "bio F1"], rows)


def _figures(data: Path, work: Path, parameters: str) -> list[float]:
    figures = []
    for name in ("wiki", "nyt"):
        gold = str(data / name / "gold.jsonl")
        with job_for(data, work, name, parameters=parameters) as job:
            measured = measure(read_gold(gold), predict(job, gold))
        figures += [measured["average_precision"], measured["f1"]]
    with job_for(data, work, "bio", parameters=parameters) as job:
        return [*figures, new_fact_figures(job, data / "bio" / "missing_facts.tsv")[-1]]
