"""What the review queue and the random sample read: the facts that await a verdict, and those that have one."""

import json
from collections.abc import Sequence
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, Row

from kb.found import DECIDED_FACTS, STATUSES, UNDECIDED, Triple

_NEAREST = " UNION ALL ".join(
    f"""SELECT f.head_id, f.relation, f.tail_id, f.id, f.reason, f.score, coalesce(r.threshold, 0.5) AS threshold
        FROM relations r CROSS JOIN found_facts f WHERE f.id IN (SELECT id FROM found_facts
            WHERE relation = r.name AND {STATUSES[status]} AND {UNDECIDED}
                AND id NOT IN (SELECT value FROM json_each(:skipped)) ORDER BY id {order} LIMIT :each)"""
    for status, order in (("new", "DESC"), ("doubtful", "ASC"))
)


class Verdict(NamedTuple):
    is_right: bool
    origin: str | None
    time: str


def nearest_to_thresholds(connection: Connection, each: int, skipped: Sequence[int]) -> list[Row]:
    """For each relation, this many undecided facts from either side of its threshold, other than the `skipped` ids."""
    return list(connection.exec_driver_sql(_NEAREST, {"each": each, "skipped": json.dumps(skipped)}))


def decided_reasons(connection: Connection) -> list[tuple[str, str | None]]:
    """The relation and the reason of each decided fact that this run found."""
    query = f"SELECT json_group_array(f.relation), json_group_array(reason) FROM {DECIDED_FACTS} WHERE NOT mirrored"
    return list(zip(*_columns(connection, query), strict=True))


def _columns(connection: Connection, query: str) -> list[list]:
    """Each as one JSON array, which is read far faster than rows."""
    return list(map(orjson.loads, connection.exec_driver_sql(query).one()))


def new_fact_ids(connection: Connection) -> list[int]:
    """Of the facts that the extractor accepted, decided or not."""
    new = f"relation IN (SELECT name FROM relations) AND {STATUSES['new']}"  # the first half lets an index serve
    query = f"SELECT json_group_array(id) FROM found_facts WHERE {new}"
    return _columns(connection, query)[0]


def verdicts_on_new_facts(connection: Connection) -> dict[int, Verdict]:
    """By the id of each decided fact that the extractor accepted. Of two, the rejection comes last and wins."""
    columns = "id", "v.verdict = 'accept'", "v.origin", "coalesce(v.decided_at, '')"
    arrays = ", ".join(f"json_group_array({column})" for column in columns)
    query = f"SELECT {arrays} FROM {DECIDED_FACTS} WHERE {STATUSES['new']}"
    ids, *fields = _columns(connection, query)
    return dict(
        sorted(zip(ids, map(Verdict, *fields, strict=True), strict=True), key=lambda pair: not pair[1].is_right)
    )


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
