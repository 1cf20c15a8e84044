"""Gather what the report shows."""

from __future__ import annotations

import json
from bisect import bisect_right
from typing import Any

from sqlalchemy import Connection, Row

from kb.found import STATUSES, best_undecided, count_new, count_verdicts, load_facts
from pipeline.report.advice import advise
from pipeline.report.markup import environment

BINS = 20
_DETAILED = 50  # relations with a section of their own
_TOP = 5
_SKIPS = 200
_FIGURES = ("precision", "recall", "f1", "average_precision")


def render(connection: Connection, evaluation: bytes) -> str:
    query = connection.exec_driver_sql
    run = {key: json.loads(value) for key, value in query("SELECT key, value FROM run")}
    new, bins = count_new(connection), _bins(connection)
    relations = sorted(query("SELECT * FROM relations"), key=lambda row: (-new[row.name], row.name))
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
        details=[_detail(connection, row, bins) for row in relations[:_DETAILED]],
        verdicts=count_verdicts(connection),
        skipped=query(f"SELECT source, cause FROM skipped LIMIT {_SKIPS}").all(),
        skips=query("SELECT count(*) FROM skipped").scalar_one(),
        evaluation=_read_evaluation(evaluation),
    )


def _bins(connection: Connection) -> list[tuple[int, int]]:
    """The first and last fact id in each band of scores, from low to high. Ids run from best to worst."""

    def rank(id_: int) -> float:
        query = "SELECT -score FROM found_facts WHERE id >= ? ORDER BY id LIMIT 1"
        return connection.exec_driver_sql(query, (id_,)).scalar_one()

    ids = range(1, (connection.exec_driver_sql("SELECT max(id) FROM found_facts").scalar() or 0) + 1)
    last = [bisect_right(ids, -band / BINS, key=rank) for band in range(BINS)]
    return [(above + 1, end) for above, end in zip([*last[1:], 0], last, strict=True)]


def _detail(connection: Connection, relation: Row, bins: list[tuple[int, int]]) -> dict[str, Any]:
    counts = ", ".join(
        f"(SELECT count(*) FROM found_facts WHERE relation = :name AND {status} AND id BETWEEN :first AND :last)"
        for status in STATUSES.values()
    )
    histogram = [
        connection.exec_driver_sql(f"SELECT {counts}", {"name": relation.name, "first": first, "last": last}).one()
        for first, last in bins
    ]
    patterns = "SELECT pattern, weight FROM patterns WHERE relation = ? ORDER BY weight DESC"
    return {
        "relation": relation,
        "histogram": [dict(zip(STATUSES, row, strict=True)) for row in histogram] if any(map(any, histogram)) else [],
        "patterns": connection.exec_driver_sql(patterns, (relation.name,)).all(),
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
