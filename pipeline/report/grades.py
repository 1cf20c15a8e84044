"""How well each relation worked, and what to do about it next."""

from typing import NamedTuple

from sqlalchemy import Connection, Row

from kb.found import count_found_again, count_new, sum_new_scores
from kb.overview import list_relations
from kb.runs import is_from_seeds, list_runs
from pipeline.report.advice import advise

GOOD_PRECISION = 0.7
_FEW_FOUND_AGAIN = 0.5  # of the matched facts


class RelationGrade(NamedTuple):
    relation: Row
    result: str
    new: int
    precision: float | None  # of the new facts, going by their scores
    found_again: int  # given facts
    next_step: str
    statements: list[str]  # that the verifier checked


def grade_relations(connection: Connection) -> list[RelationGrade]:
    """Those with most new facts come first."""
    new, scores, found_again = count_new(connection), sum_new_scores(connection), count_found_again(connection)
    runs = {name: run for run in list_runs(connection) for name in run["relations"]}
    grades = []
    for relation in list_relations(connection):
        count, again = new[relation.name], found_again[relation.name]
        precision = scores[relation.name] / count if count else None
        result = _result(relation, precision)
        run = runs[relation.name]
        statements = run["summary"].get("statements", {}).get(relation.name, [])
        next_step = advise(relation, count, is_from_seeds(run)) or _next_step(relation, result, again)
        grades.append(RelationGrade(relation, result, count, precision, again, next_step, statements))
    return sorted(grades, key=lambda grade: (-grade.new, grade.relation.name))


def _result(relation: Row, precision: float | None) -> str:
    if not relation.supported:
        return "nothing learnt"
    if precision is None:
        return "no new facts"
    return "worked" if precision >= GOOD_PRECISION else "unsure"


def _next_step(relation: Row, result: str, found_again: int) -> str:
    """For a relation that has evidence enough."""
    if result != "worked":
        return "Many of its new facts may be wrong. Review them before use and run again, or raise --accept-score."
    if found_again < _FEW_FOUND_AGAIN * (relation.matched or 0):
        return (
            f"Of the {relation.matched:,} given facts whose names share a sentence, most were not found again, so it "
            "may miss many. Review its doubtful facts and run again."
        )
    return "Check a sample of its new facts, and export them."
