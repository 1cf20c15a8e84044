"""What the review queue and the random sample read: the facts that await a verdict, and those that have one."""

from __future__ import annotations

import json
from collections.abc import Sequence

from sqlalchemy import Connection, Row

from kb.found import DECIDED_FACTS, STATUSES, UNDECIDED, Triple

_NEAREST = " UNION ALL ".join(
    f"""SELECT f.head_id, f.relation, f.tail_id, f.id, f.reason, f.score, coalesce(r.threshold, 0.5) AS threshold
        FROM relations r CROSS JOIN found_facts f WHERE f.id IN (SELECT id FROM found_facts
            WHERE relation = r.name AND {STATUSES[status]} AND {UNDECIDED}
                AND id NOT IN (SELECT value FROM json_each(:skipped)) ORDER BY id {order} LIMIT :each)"""
    for status, order in (("new", "DESC"), ("doubtful", "ASC"))
)


def nearest_to_thresholds(connection: Connection, each: int, skipped: Sequence[int]) -> list[Row]:
    """For each relation, this many undecided facts from either side of its threshold, other than the `skipped` ids."""
    return list(connection.exec_driver_sql(_NEAREST, {"each": each, "skipped": json.dumps(skipped)}))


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


def ids_of(connection: Connection, facts: Sequence[Triple]) -> list[int]:
    """Of those among these facts that this run found."""
    query = "SELECT id FROM found_facts WHERE (head_id, relation, tail_id) = (?, ?, ?)"
    return [id_ for fact in facts for id_ in connection.exec_driver_sql(query, fact).scalars()]


def still_undecided(connection: Connection, ids: Sequence[int]) -> list[int]:
    query = f"""SELECT id FROM (SELECT key, value AS id FROM json_each(?)) WHERE {UNDECIDED} ORDER BY key"""
    return list(connection.exec_driver_sql(query, (json.dumps(ids),)).scalars())


def count_accepted(connection: Connection) -> int:
    """The facts that the user accepted and was not given."""
    return connection.exec_driver_sql("SELECT count(*) FROM accepted_facts").scalar_one()
