"""List facts a page at a time, and describe entities.

A page is addressed by the last fact before it, not by its number. Deciding a fact takes it off its list, and numbered
pages would then pass over others.
"""

import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Row

from kb.found import STATUSES, UNDECIDED, Triple
from kb.verdict_index import KEY
from kb.views import REJECTED

_VERDICTS = {"accepted": "accept", "rejected": "reject"}
FILTERS = (*STATUSES, *_VERDICTS)
_AMONG = "IN (SELECT value FROM json_each(:entities))"
_OTHER_END = {"head": "tail", "tail": "head"}
# Text that sorts as these four columns do, since char(1) comes before any letter and the space.
_PLACE = "coalesce(decided_at, '') || char(1) || decided_head || char(1) || decided_relation || char(1) || decided_tail"
# A rejection may hold under several ids. It is shown under those that the run knows best.
_BEST_KNOWN = f"""SELECT head_id, relation, tail_id FROM verdict_index WHERE ({KEY}) = (?, ?, ?) AND NOT mirrored
    ORDER BY fact_id IS NULL, (SELECT count(*) FROM entities WHERE id IN (head_id, tail_id)) DESC LIMIT 1"""


class Selection(NamedTuple):
    """Which facts a list holds."""

    status: str  # one of FILTERS
    relation: str = ""
    entities: Sequence[str] | None = None  # one of these is at either end

    @property
    def parameters(self) -> dict[str, str]:
        return {"relation": self.relation, "entities": json.dumps(self.entities)}


class Listing(NamedTuple):
    """One page of a list."""

    facts: list[Triple]
    total: int
    earlier: int  # facts on the pages before
    previous: str | None  # the `after` of the page before, if there is one
    next: str | None


class Neighbours(NamedTuple):
    """Some of an entity's given facts of one relation."""

    relation: str
    end: str  # the entity's: head or tail
    total: int
    rows: list[Row]  # head_id, relation, tail_id, and the `id` and `name` of the other end


def list_facts(connection: Connection, selection: Selection, size: int, after: str = "") -> Listing:
    """Found facts best first, and decided ones latest first."""
    if selection.status in _VERDICTS:
        return _list_decided(connection, selection, size, after)
    last_id = min(int(after[:30]), 2**62) if after.isdecimal() else 0
    ahead = _undecided(connection, selection, f"id > {last_id}", "ASC", size + 1)
    behind = _undecided(connection, selection, f"id <= {last_id}", "DESC", size + 1)
    return Listing(
        facts=[row[1:] for row in ahead[:size]],
        total=count_undecided(connection, selection),
        earlier=count_undecided(connection, selection, f"id <= {last_id}") if behind else 0,
        previous=str(behind[size].id) if len(behind) > size else "" if behind else None,
        next=str(ahead[size - 1].id) if len(ahead) > size else None,
    )


def count_undecided(connection: Connection, selection: Selection, condition: str = "1") -> int:
    query = f"SELECT count(*) FROM ({_undecided_ids(selection, condition)})"
    return connection.exec_driver_sql(query, selection.parameters).scalar_one()


def _undecided(connection: Connection, selection: Selection, condition: str, order: str, limit: int) -> list[Row]:
    first = f"ORDER BY id {order} LIMIT {limit}"
    ids = _undecided_ids(selection, condition, first)
    query = f"SELECT id, head_id, relation, tail_id FROM found_facts WHERE id IN ({ids}) {first}"
    return list(connection.exec_driver_sql(query, selection.parameters))


def _undecided_ids(selection: Selection, condition: str, first: str = "") -> str:
    """SQL that stays on an index. `first` cuts short what is read for each relation, or for each end."""
    wanted = f"{STATUSES[selection.status]} AND {condition} AND {UNDECIDED}"
    if selection.entities is None:
        return f"""SELECT f.id FROM relations r CROSS JOIN found_facts f WHERE :relation IN ('', r.name)
            AND f.id IN (SELECT id FROM found_facts INDEXED BY found_by_relation
                WHERE relation = r.name AND {wanted} {first})"""
    return " UNION ".join(
        f"""SELECT * FROM (SELECT id FROM found_facts INDEXED BY found_by_{end}
            WHERE {end}_id {_AMONG} AND :relation IN ('', relation) AND {wanted} {first})"""
        for end in _OTHER_END
    )


def _list_decided(connection: Connection, selection: Selection, size: int, after: str) -> Listing:
    rows = f"""verdict_index WHERE verdict = :verdict AND mirrored = 0 AND :relation IN ('', relation)
        AND (:entities = 'null' OR head_id {_AMONG} OR tail_id {_AMONG})"""
    values = selection.parameters | {"verdict": _VERDICTS[selection.status], "after": after}
    decisions = f"SELECT {_PLACE} AS place, {KEY} FROM {rows} GROUP BY decided_at, {KEY}"
    counts = f"SELECT count(*), count(CASE WHEN :after != '' AND place >= :after THEN 1 END) FROM ({decisions})"
    total, start = connection.exec_driver_sql(counts, values).one()

    def at(offset: int, limit: int = 1) -> list[Row]:
        latest_first = "decided_at DESC, decided_head DESC, decided_relation DESC, decided_tail DESC"
        query = f"{decisions} ORDER BY {latest_first} LIMIT {limit} OFFSET {offset}"
        return list(connection.exec_driver_sql(query, values))

    page = at(start, size)
    return Listing(
        facts=[connection.exec_driver_sql(_BEST_KNOWN, decision[1:]).one()[:] for decision in page],
        total=total,
        earlier=start,
        previous=at(start - size - 1)[0].place if start > size else "" if start else None,
        next=page[-1].place if start + size < total else None,
    )


def describe_entity(connection: Connection, id_: str) -> Row | None:
    """id, name, type and given."""
    return connection.exec_driver_sql("SELECT * FROM entities WHERE id = ?", (id_,)).first()


def list_aliases(connection: Connection, id_: str) -> list[str]:
    return list(connection.exec_driver_sql("SELECT alias FROM aliases WHERE entity_id = ?", (id_,)).scalars())


def count_overruled(connection: Connection, entities: Sequence[str]) -> int:
    """The rejected facts of these entities that are also given or accepted."""
    same = "(head_id, relation, tail_id) = (f.head_id, f.relation, f.tail_id)"
    query = f"""SELECT count(*) FROM (SELECT DISTINCT head_id, relation, tail_id FROM verdict_index f
        WHERE verdict = 'reject' AND (head_id {_AMONG} OR tail_id {_AMONG})
            AND (EXISTS (SELECT 1 FROM given_facts WHERE {same})
                OR EXISTS (SELECT 1 FROM verdict_index WHERE {same} AND verdict = 'accept' AND NOT mirrored)))"""
    return connection.exec_driver_sql(query, {"entities": json.dumps(entities)}).scalar_one()


def telling_facts(connection: Connection, entity: str, limit: int) -> list[Triple]:
    """A few facts that tell an entity from its namesakes: given ones first, and those that it is the head of."""
    query = " UNION ALL ".join(
        f"SELECT head_id, relation, tail_id FROM {table} f WHERE {end}_id = :entity AND {condition} AND NOT {REJECTED}"
        for table, condition in (("given_facts", "1"), ("found_facts", "+accepted AND NOT given"))
        for end in _OTHER_END
    )
    return [row[:] for row in connection.exec_driver_sql(f"{query} LIMIT :limit", {"entity": entity, "limit": limit})]


def given_neighbours(connection: Connection, entity: str, limit: int, skip: int = 0) -> list[Neighbours]:
    """The entity's given facts by relation and direction: of each group, `limit` after the first `skip` by name."""
    groups = []
    for end, other in _OTHER_END.items():
        wanted = f"f.{end}_id = :entity AND NOT {REJECTED}"
        counts = f"SELECT relation, count(*) FROM given_facts f WHERE {wanted} GROUP BY relation"
        rows = f"""SELECT head_id, relation, tail_id, e.id, e.name
            FROM given_facts f CROSS JOIN entities e ON e.id = f.{other}_id
            WHERE relation = :relation AND {wanted} ORDER BY e.name, e.id LIMIT :limit OFFSET :skip"""
        for relation, total in connection.exec_driver_sql(counts, {"entity": entity}).all():
            values = {"entity": entity, "relation": relation, "limit": limit, "skip": skip}
            groups.append(Neighbours(relation, end, total, list(connection.exec_driver_sql(rows, values))))
    return groups
