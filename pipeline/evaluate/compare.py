"""Train several systems on the same inputs, and judge each on gold sentences or on hidden facts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.store import read_runs
from pipeline.evaluate.hidden import HiddenFacts
from pipeline.evaluate.metrics import Outcome, judge
from pipeline.evaluate.overlap import describe_overlap, rows_in_corpus
from pipeline.evaluate.presentation import NO_FEEDBACK, describe, save
from pipeline.extract.apply import apply_model
from pipeline.job.job import Job
from pipeline.job.settings import SYSTEMS, Settings
from pipeline.job.workdir import explained, token_files
from pipeline.model.extraction import records
from pipeline.report.file import EVALUATION, write_report
from pipeline.text.gold import read_gold

HIDDEN_SHARE = 0.2
LEAST_SCORE = 1e-4  # of a mention on the curve


def compare_systems(settings: Settings, gold: str = "", systems: Sequence[str] = ()) -> str:
    """Table 1 of Xu et al. as text. The figures and the plot go to the workdir, whose results stay as they are."""
    variants = _variants(settings, systems or (SYSTEMS if settings.facts else ["default"]))
    job = Job(replace(settings, hidden_share=0.0 if gold else settings.hidden_share or HIDDEN_SHARE))
    rows = read_gold(gold) if gold else []
    job.check_inputs()
    with job, explained(job.workdir):
        job.note_inputs(gold)
        try:
            if gold:
                _check_relations(job, rows, gold)
                outcomes = {name: judge(rows, predict(job.variant(**v), gold)) for name, v in variants.items()}
                overlap = rows_in_corpus(rows, job.build("text"))
                about = f"Scored on {len(rows):,} gold rows in {gold}.\n{describe_overlap(overlap, len(rows))}"
                labels = {"labels": "gold", "also_in_training": overlap}
            else:
                outcomes, about = _recover(job, variants)
                labels = {"labels": "distant"}
        finally:
            job.prune(keep=token_files(job.path("tokens")) if job.is_built("tokens") else [])
        plot = save(outcomes, labels, job.workdir / EVALUATION)
        if read_runs(job.database):
            write_report(job.workdir)
    return f"{about}\n\n{describe(outcomes)}\n\nPrecision-recall plot: {plot}"


def _variants(settings: Settings, systems: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The changes to the settings for each row of the table."""
    variants: dict[str, dict[str, Any]] = {}
    for system in map(str.lower, systems):
        if system not in SYSTEMS:
            raise IrmieError(f"there is no system {system!r}", f"Choose from {', '.join(SYSTEMS)}.", "--systems")
        if system == "default" and settings.facts and settings.feedback_threshold != 1:
            variants[NO_FEEDBACK] = {"system": system, "feedback_threshold": 1}
        variants[system] = {"system": system}
    return variants


def _check_relations(job: Job, rows: list[dict[str, Any]], gold: str) -> None:
    known = KnowledgeBase.load(job.build("kb")).relations
    if not any(relation in known for row in rows for relation in row["judged"]):
        raise IrmieError("it judges none of the KB's relations", f"Use their names, such as {known[0]!r}.", gold)


def predict(job: Job, gold: str) -> list[dict[str, Any]]:
    """Train the job's model if need be, and score the mentions of a gold file. Stores nothing in kb.sqlite."""
    parts = apply_model(job.variant(corpus=gold, columns=""), job.build("model"), LEAST_SCORE)
    return [row for rows, _ in parts for row in records(rows)]


def _recover(job: Job, variants: dict[str, dict[str, Any]]) -> tuple[dict[str, Outcome], str]:
    hidden = HiddenFacts(job)
    outcomes = {name: hidden.judge(job.variant(**changes)) for name, changes in variants.items()}
    about = (
        f"Hid {len(hidden.all):,} facts, by entity pair. Recall is measured on the {len(hidden.reachable):,} "
        "whose two entities share a sentence;\na fact and its mirror count once.\n"
        "These labels are distant: a true fact that the KB lacks counts as wrong, and not every hidden one is stated."
    )
    return outcomes, about


def default_gold(settings: Settings) -> str:
    """The bundled example has a gold file, which is used unless facts are to be hidden."""
    return (
        str(Path(settings.corpus).with_name("gold.jsonl")) if settings.is_example and not settings.hidden_share else ""
    )
