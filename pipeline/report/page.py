"""Gather what the report shows."""

from __future__ import annotations

import json
from typing import Any

from sqlalchemy import Connection, Row

from kb.found import best_undecided, count_new, count_verdicts, load_facts
from kb.overview import count_statuses, list_patterns, list_relations, list_skipped, run_record, score_bands
from pipeline.report.advice import advise
from pipeline.report.markup import environment

BINS = 20
_DETAILED = 50  # relations with a section of their own
_TOP = 5
_SKIPS = 200
_FIGURES = ("precision", "recall", "f1", "average_precision")


def render(connection: Connection, evaluation: bytes) -> str:
    run, new, bands = run_record(connection), count_new(connection), score_bands(connection, BINS)
    relations = sorted(list_relations(connection), key=lambda row: (-new[row.name], row.name))
    skipped, skips = list_skipped(connection, _SKIPS)
    seeds = bool(run["settings"].get("seeds"))
    page = environment().get_template("report.html")
    return page.render(
        settings=run["settings"],
        summary=run["summary"],
        seeds=seeds,
        relations=relations,
        totals={name: sum(getattr(row, name) or 0 for row in relations) for name in ("given", "matched", "feedback")},
        new=new,
        advice={row.name: advise(row, new[row.name], seeds) for row in relations},
        details=[_detail(connection, row, bands) for row in relations[:_DETAILED]],
        verdicts=count_verdicts(connection),
        skipped=skipped,
        skips=skips,
        evaluation=_read_evaluation(evaluation),
    )


def _detail(connection: Connection, relation: Row, bands: list[tuple[int, int]]) -> dict[str, Any]:
    histogram = [count_statuses(connection, relation.name, *band) for band in bands]
    return {
        "relation": relation,
        "histogram": histogram if any(any(counts.values()) for counts in histogram) else [],
        "patterns": list_patterns(connection, relation.name),
        "facts": load_facts(connection, best_undecided(connection, "new", _TOP, relation.name).values(), sentences=1),
    }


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
    except (ValueError, KeyError, TypeError, AttributeError):
        return {"labels": "", "systems": {}}
