"""Search facts and entities."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Row

from kb.found import STATUSES, Triple, best_undecided
from kb.schema import REJECTED

_VERDICTS = {"accepted": "accept", "rejected": "reject"}
FILTERS = (*STATUSES, *_VERDICTS)
_AMONG = "IN (SELECT value FROM json_each(:entities))"


class Neighbour(NamedTuple):
    fact: Triple
    id: str
    name: str


def search(
    connection: Connection, status: str, limit: int, relation: str, entities: Sequence[str] | None, after: int
) -> dict[int, Triple]:
    """Facts by their place in the list, from `after` on: found facts best first, decided ones latest first."""
    if status in STATUSES:
        return best_undecided(connection, status, limit, relation, entities, after)
    query = f"""SELECT head_id, relation, tail_id FROM verdicts
        WHERE verdict = :verdict AND NOT mirrored AND :relation IN ('', relation)
            AND (:entities = 'null' OR head_id {_AMONG} OR tail_id {_AMONG})
        GROUP BY decided_head, decided_relation, decided_tail
        ORDER BY decided_at DESC, 1, 2, 3 LIMIT :limit OFFSET :after"""
    values = {"verdict": _VERDICTS[status], "relation": relation, "entities": json.dumps(entities)}
    rows = connection.exec_driver_sql(query, values | {"limit": limit, "after": after})
    return {place: row[:] for place, row in enumerate(rows, after + 1)}


def describe_entities(connection: Connection, ids: Sequence[str]) -> list[Row]:
    """id, name, type, given and aliases, in the order of `ids`."""
    query = """SELECT e.*, (SELECT group_concat(alias, ', ') FROM aliases WHERE entity_id = e.id) AS aliases
        FROM json_each(?) j CROSS JOIN entities e ON e.id = j.value ORDER BY j.key"""
    return list(connection.exec_driver_sql(query, (json.dumps(ids),)))


def given_neighbours(connection: Connection, entity: str, limit: int) -> dict[tuple[str, bool], list[Neighbour]]:
    """The entity's given facts, up to `limit` in each direction, by relation and by whether it is the head."""
    groups: dict[tuple[str, bool], list[Neighbour]] = {}
    for own, other in (("head", "tail"), ("tail", "head")):
        query = f"""SELECT head_id, relation, tail_id, e.id, e.name
            FROM given_facts f CROSS JOIN entities e ON e.id = f.{other}_id
            WHERE f.{own}_id = ? AND NOT {REJECTED} LIMIT ?"""
        for row in connection.exec_driver_sql(query, (entity, limit)):
            groups.setdefault((row.relation, own == "head"), []).append(Neighbour(row[:3], *row[3:]))
    return groups
