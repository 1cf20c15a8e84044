"""Gather what the report shows."""

import json
from collections import defaultdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from kb.browse import Selection, list_facts
from kb.found import Fact, count_verdicts, load_contexts, load_facts, split_reason, worded_facts
from kb.overview import count_statuses, list_patterns, list_skipped, list_unmatched, run_record, score_bands
from pipeline.report.grades import GOOD_PRECISION, RelationGrade, grade_relations
from pipeline.report.markup import environment
from pipeline.report.reasons import carrying_words

BINS = 20
_DETAILED = 50  # relations with a section of their own
_TOP = 5
_SEARCHED = 2000  # facts of a relation, for an example of each pattern
_SKIPS = 200
_UNMATCHED = 50
_FIGURES = ("precision", "recall", "f1", "average_precision")


def render(connection: Connection, evaluation: bytes) -> str:
    run, bands = run_record(connection), score_bands(connection, BINS)
    seeds = bool(run["settings"].get("seeds"))
    grades = grade_relations(connection)
    unmatched_counts, unmatched = list_unmatched(connection, [grade.relation.name for grade in grades], _UNMATCHED)
    skipped, skips = list_skipped(connection, _SKIPS)
    page = environment().get_template("report.html")
    return page.render(
        written=datetime.now().astimezone(),
        settings=run["settings"],
        summary=run["summary"],
        seeds=seeds,
        grades=grades,
        good_precision=GOOD_PRECISION,
        totals={name: sum(getattr(one.relation, name) or 0 for one in grades) for name in ("given", "matched")},
        details=[_detail(connection, grade, bands) for grade in grades[:_DETAILED]],
        verdicts=count_verdicts(connection),
        unmatched=unmatched,
        unmatched_counts=unmatched_counts,
        skipped=skipped,
        skips=skips,
        evaluation=_read_evaluation(evaluation),
    )


def _detail(connection: Connection, grade: RelationGrade, bands: list[tuple[int, int]]) -> dict[str, Any]:
    name = grade.relation.name
    histogram = [count_statuses(connection, name, *band) for band in bands]
    facts = load_facts(connection, list_facts(connection, Selection("new", name), _TOP).facts, sentences=1)
    return {
        "grade": grade,
        "histogram": histogram if any(any(counts.values()) for counts in histogram) else [],
        "wordings": _wordings(connection, name),
        "facts": facts,
        "contexts": load_contexts(connection, facts),
    }


def _wordings(connection: Connection, relation: str) -> list[tuple[tuple[str, ...], float, Fact]]:
    """The relation's patterns in words, heaviest first, each with its weight and a fact that it led to."""
    rows = [row for status in ("new", "given") for row in worded_facts(connection, relation, status, _SEARCHED)]
    first_fact = {pattern: row[:3] for row in reversed(rows) for pattern, _ in split_reason(row.reason)[:1]}
    patterns = [row for row in list_patterns(connection, relation) if row.pattern in first_fact]
    facts = load_facts(connection, [first_fact[row.pattern] for row in patterns], sentences=1)
    weights: dict[tuple[str, ...], float] = defaultdict(float)
    examples: dict[tuple[str, ...], Fact] = {}
    for row, fact in zip(patterns, facts, strict=True):
        words = tuple(carrying_words([row.pattern], fact.sentences[0]))
        weights[words] += row.weight
        examples.setdefault(words, fact)
    return [(words, weights[words], examples[words]) for words in sorted(weights, key=lambda words: -weights[words])]


def _read_evaluation(text: bytes) -> dict[str, Any] | None:
    """None if there is no evaluation, and no systems if its file is damaged, which must not fail a run."""
    if not text:
        return None
    try:
        evaluation = json.loads(text)
        systems = {
            name: {figure: float(system[figure]) for figure in _FIGURES}
            | {"curve": [(float(recall), float(precision)) for recall, precision in system["curve"]]}
            for name, system in evaluation["systems"].items()
        }
        return {"labels": evaluation["labels"], "systems": systems}
    except ValueError, KeyError, TypeError, AttributeError:
        return {"labels": "", "systems": {}}
