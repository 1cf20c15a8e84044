"""The five systems on each data set, with default settings."""

from pathlib import Path
from typing import Any

from benchmarks.common import inputs, markdown
from kb.store import connect
from pipeline.evaluate.compare import HIDDEN_SHARE, predict
from pipeline.evaluate.hidden import HiddenFacts
from pipeline.evaluate.metrics import judge, measure
from pipeline.job.job import Job
from pipeline.job.settings import SYSTEMS, Settings
from pipeline.text.gold import read_gold
from pipeline.verify.source import NO_VERIFIER

FIGURES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "average_precision": "AP"}
OVERALL = FIGURES | {"calibration_error": "Calibration error", "relations_per_pair": "Relations per pair"}


def job_for(data: Path, work: Path, name: str, **changes: Any) -> Job:
    """The variants of one data set share a workdir, and with it their annotation and their checks."""
    folder = name if (data / name).is_dir() else name.partition("-")[0]
    return Job(Settings(**{**inputs(data, name), "workdir": str(work / folder), **changes}))


def run_nyt(data: Path, work: Path) -> str:
    return _on_sentences(data, work, "nyt")


def run_wiki(data: Path, work: Path) -> str:
    return _on_sentences(data, work, "wiki")


def _on_sentences(data: Path, work: Path, name: str) -> str:
    path = str(data / name / "gold.jsonl")
    gold, rows = read_gold(path), []
    with job_for(data, work, name) as job:
        predictions = {system: predict(job.variant(system=system), path) for system in SYSTEMS}
    for system, found in predictions.items():
        rows.append([f"`{system}`", *map(measure(gold, found).get, OVERALL)])
    outcome = judge(gold, predictions["default"])
    by_relation = [
        [f"`{relation}`", facts, *map(outcome.only(relation).figures().get, FIGURES)]
        for relation, facts in outcome.wanted.most_common()
    ]
    tables = (
        markdown(["System", *OVERALL.values()], rows),
        markdown(["`default`, by relation", "Gold facts", *FIGURES.values()], by_relation),
    )
    return "\n\n".join(tables)


def new_fact_figures(job: Job, missing: Path) -> list[float]:
    """The number of `new_facts`, and their precision, recall and F1 against a table of the missing ones."""
    truth = {tuple(line.split("\t")) for line in missing.read_text(encoding="utf-8").splitlines()[1:]}
    with connect(job.run()) as connection:
        found = {tuple(row) for row in connection.exec_driver_sql("SELECT head_id, relation, tail_id FROM new_facts")}
    hits = len(found & truth)
    return [len(found), hits / max(len(found), 1), hits / len(truth), 2 * hits / (len(found) + len(truth))]


def run_bio(data: Path, work: Path) -> str:
    missing = data / "bio" / "missing_facts.tsv"
    with job_for(data, work, "bio") as job:
        rows = [[f"`{system}`", *new_fact_figures(job.variant(system=system), missing)] for system in SYSTEMS]
    return markdown(["System", "New facts", "Precision", "Recall", "F1"], rows)


def run_hidden(data: Path, work: Path) -> str:
    """What `Evaluate` measures without a gold file, for the default system without its verifier."""
    rows = []
    for name in ("wiki", "nyt", "bio"):
        with job_for(data, work, name, hidden_share=HIDDEN_SHARE, verifier=NO_VERIFIER) as job:
            hidden = HiddenFacts(job)
            figures = hidden.judge(job).figures()
        rows.append([name, len(hidden.all), len(hidden.reachable), figures["recall"], figures["precision"]])
    return markdown(
        ["Data", "Hidden facts", "Those in one sentence", "Share of those recovered", "Distant precision"], rows
    )
