"""What the verifier's feedback and its final check each add, from a large KB down to none."""

from pathlib import Path
from typing import Any

from benchmarks.accuracy import OVERALL, job_for
from benchmarks.common import markdown
from pipeline.evaluate.compare import predict
from pipeline.evaluate.metrics import measure
from pipeline.text.gold import read_gold
from pipeline.verify.source import NO_VERIFIER

KNOWLEDGE = {"wiki": "Full KB", "wiki-20": "20 facts a relation", "wiki-statements": "Statements only"}
VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "no final check": {"max_checks": 0},
    "no feedback": {"feedback_threshold": 1},
    "no verifier": {"verifier": NO_VERIFIER},
}


def run(data: Path, work: Path) -> str:
    path = str(data / "wiki" / "gold.jsonl")
    gold, rows = read_gold(path), []
    for name, title in KNOWLEDGE.items():
        with job_for(data, work, name) as job:
            for variant, changes in VARIANTS.items():
                if job.settings.facts or variant in ("default", "no final check"):  # the others would learn nothing
                    figures = measure(gold, predict(job.variant(**changes), path))
                    rows.append([f"{title}: {variant}", *map(figures.get, OVERALL)])
    return markdown(["wiki", *OVERALL.values()], rows)
