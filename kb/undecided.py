"""What the review queue and the random sample read: the facts that await a verdict, and those that have one."""

from __future__ import annotations

import json

from sqlalchemy import Connection, Row

from kb.found import DECIDED_FACTS, STATUSES, UNDECIDED, Triple

_NEAREST = " UNION ALL ".join(
    f"""SELECT f.head_id, f.relation, f.tail_id, f.reason, f.score, coalesce(r.threshold, 0.5) AS threshold
        FROM relations r CROSS JOIN found_facts f WHERE f.id IN (SELECT id FROM found_facts
            WHERE relation = r.name AND {STATUSES[status]} AND {UNDECIDED} ORDER BY id {order} LIMIT :each)"""
    for status, order in (("new", "DESC"), ("doubtful", "ASC"))
)


def nearest_to_thresholds(connection: Connection, each: int) -> list[Row]:
    """For each relation, this many undecided facts from either side of its threshold."""
    return list(connection.exec_driver_sql(_NEAREST, {"each": each}))


def decided_reasons(connection: Connection) -> list[Row]:
    """`relation` and `reason` of each decided fact that this run found."""
    return list(connection.exec_driver_sql(f"SELECT relation, reason FROM {DECIDED_FACTS} WHERE NOT mirrored"))


def new_fact_ids(connection: Connection) -> list[int]:
    """Of the facts that the extractor accepted, decided or not."""
    new = f"relation IN (SELECT name FROM relations) AND {STATUSES['new']}"  # the first half lets an index serve
    query = f"SELECT json_group_array(id) FROM found_facts WHERE {new}"
    return json.loads(connection.exec_driver_sql(query).scalar_one())


def verdicts_on_new_facts(connection: Connection) -> dict[int, Row]:
    """`is_right`, `origin` and `time`, by the id of each decided fact that the extractor accepted."""
    query = f"""SELECT id, v.verdict = 'accept' AS is_right, v.origin, coalesce(v.decided_at, '') AS time
        FROM {DECIDED_FACTS} WHERE {STATUSES["new"]} ORDER BY v.verdict"""
    return {row.id: row for row in connection.exec_driver_sql(query)}


def triple_of(connection: Connection, id_: int) -> Triple:
    query = "SELECT head_id, relation, tail_id FROM found_facts WHERE id = ?"
    return connection.exec_driver_sql(query, (id_,)).one()[:]


def count_accepted(connection: Connection) -> int:
    """The facts that the user accepted and was not given."""
    return connection.exec_driver_sql("SELECT count(*) FROM accepted_facts").scalar_one()


def count_unfound_decisions(connection: Connection) -> int:
    """The decisions on facts that the last run neither found nor was given."""
    query = """SELECT count(*) FROM (SELECT 1 FROM verdicts v
            LEFT JOIN found_facts f USING (head_id, relation, tail_id)
            LEFT JOIN given_facts g USING (head_id, relation, tail_id)
        GROUP BY decided_head, decided_relation, decided_tail HAVING count(f.id) + count(g.head_id) = 0)"""
    return connection.exec_driver_sql(query).scalar_one()
