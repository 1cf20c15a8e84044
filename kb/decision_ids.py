"""Keep each decision attached to its fact when an entity changes its id, as on entering or leaving the KB.

The decisions themselves are never rewritten, so they still fit if the change is taken back.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import product

from sqlalchemy import Connection, Row

from kb.edits import merges_in_force, survivors
from kb.found import Triple, only_listed, read_spans
from kb.runs import list_runs
from kb.verdict_index import KEY

# A `given` is NULL for an id that no entity has now. With several runs, an id outside the KB may live on in another
# run's facts after the entity has entered this one's KB, so a rejection takes such an id for lost.
_IS_LOST = ":several_runs AND d.verdict = 'reject' AND NOT {}.given"
_DECISIONS = f"""
    SELECT d.*, h.given AS head_given, t.given AS tail_given, r.inverse IS d.relation AS symmetric
    FROM decisions d LEFT JOIN entities h ON h.id = d.head_id AND NOT ({_IS_LOST.format("h")})
        LEFT JOIN entities t ON t.id = d.tail_id AND NOT ({_IS_LOST.format("t")})
        LEFT JOIN relations r ON r.name = d.relation"""
_AT_PLACE = """
    SELECT f.head_id, f.tail_id
    FROM sentences s CROSS JOIN mentions m ON m.sentence_id = s.id CROSS JOIN found_facts f ON f.id = m.fact_id
    WHERE s.document = ? AND s.text = ? AND f.relation = ?
        AND m.head_start - s.start = ? AND m.head_end - s.start = ?
        AND m.tail_start - s.start = ? AND m.tail_end - s.start = ?"""
_CONTRADICTING_CORRECTIONS = """
    DELETE FROM carried
    WHERE (decided_head, decided_relation, decided_tail) IN (
            SELECT head_id, relation, tail_id FROM decisions WHERE verdict = 'reject')
        AND (head_id, tail_id) != (decided_head, decided_tail)
        AND (head_id, decided_relation, tail_id) IN (
            SELECT head_id, relation, tail_id FROM verdicts WHERE verdict = 'accept' AND origin = ?)"""

CORRECTION = "correction"  # the origin of a fact that the user wrote in place of a wrong one
Pair = tuple[str, str]


def carry_decisions(connection: Connection, facts: Sequence[Triple] | None = None) -> None:
    """Fill the table `carried`, for the decisions that were made on these facts or for all.

    A rejection holds for every pair that may be the same, and goes on holding once the model has learnt not to
    find that pair. An acceptance moves only if there is no doubt where to. The rejection of a wrong name never
    moves onto the fact that it was corrected to, as it would once a run links those words rightly.
    """
    values = {"facts": json.dumps(facts), "several_runs": len(list_runs(connection)) > 1}
    rejected = "SELECT head_id, relation, tail_id FROM decisions WHERE verdict = 'reject'"
    outdated = f"{only_listed(facts, KEY)} AND ({KEY}) NOT IN ({rejected})"
    connection.exec_driver_sql(f"DELETE FROM carried WHERE {outdated}", values)
    wanted = only_listed(facts, "d.head_id, d.relation, d.tail_id")
    decisions = connection.exec_driver_sql(f"{_DECISIONS} WHERE {wanted}", values).all()
    named, merged = _look_up_lost_entities(connection, decisions), survivors(merges_in_force(connection))
    rows = []
    for decision in decisions:
        own = decision.head_id, decision.tail_id
        by_place = set(_at_same_place(connection, decision))
        by_name = set(product(*(_successors(decision, end, named, merged) for end in ("head", "tail"))))
        if decision.verdict == "reject":
            pairs = {own} | by_place | by_name
        else:
            pairs = {(min(pair), max(pair)) if decision.symmetric else pair for pair in by_place or by_name}
        if pairs != {own} and (decision.verdict == "reject" or len(pairs) == 1):
            rows += [(decision.head_id, decision.relation, decision.tail_id, *pair) for pair in pairs]
    if rows:
        connection.exec_driver_sql("REPLACE INTO carried VALUES (?, ?, ?, ?, ?)", rows)
    connection.exec_driver_sql(_CONTRADICTING_CORRECTIONS, (CORRECTION,))


def _spellings(decision: Row, end: str) -> list[str]:
    """The names of an entity that has lost its id."""
    if getattr(decision, f"{end}_given") is not None:
        return []
    return [getattr(decision, end), *(getattr(decision, f"{end}_aliases") or "").split("|")]


def _look_up_lost_entities(connection: Connection, decisions: Sequence[Row]) -> dict[str, set[str]]:
    names = [name for decision in decisions for end in ("head", "tail") for name in _spellings(decision, end)]
    if not names:
        return {}
    from kb.names import NameIndex

    return NameIndex(connection).named(names)


def _successors(decision: Row, end: str, named: dict[str, set[str]], merged: dict[str, str]) -> set[str]:
    id_ = getattr(decision, f"{end}_id")
    found = [named[name] for name in _spellings(decision, end) if named[name]]
    if id_ in merged or not found:
        return {merged.get(id_, id_)}
    return set().union(*found) if decision.verdict == "reject" else found[0]


def _at_same_place(connection: Connection, decision: Row) -> Iterator[Pair]:
    """What the very words that the user judged are linked to now, unless one KB entity gave way to another."""
    if not (offsets := read_spans(decision.spans)):
        return
    place = decision.document, decision.sentence, decision.relation
    pairs = [tuple(row) for row in connection.exec_driver_sql(_AT_PLACE, (*place, *offsets))]
    if decision.symmetric:
        pairs += [row[::-1] for row in connection.exec_driver_sql(_AT_PLACE, (*place, *offsets[2:], *offsets[:2]))]
    in_kb = "SELECT given FROM entities WHERE id = ?"
    for head, tail in pairs:
        ends = (head, decision.head_id, decision.head_given), (tail, decision.tail_id, decision.tail_given)
        if not any(
            now != then and given and connection.exec_driver_sql(in_kb, (now,)).scalar() for now, then, given in ends
        ):
            yield head, tail
