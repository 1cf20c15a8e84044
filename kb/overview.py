"""What the summary, the report and the Python API read of a run as a whole."""

from __future__ import annotations

import json
from bisect import bisect_right
from typing import TYPE_CHECKING, Any

import xxhash
from sqlalchemy import Connection, Row, func, inspect, select

from kb import schema
from kb.edits import merges_in_force, survivors
from kb.found import STATUSES
from kb.views import UNMATCHED

if TYPE_CHECKING:
    import pandas as pd

_LISTED = "(SELECT value FROM json_each(?))"


def run_record(connection: Connection) -> dict[str, Any]:
    """The table `run`."""
    return {key: json.loads(value) for key, value in connection.execute(select(schema.run))}


def run_digest(connection: Connection) -> str:
    return connection.exec_driver_sql("SELECT value FROM run WHERE key = 'digest'").scalar() or ""


def state_digest(connection: Connection) -> str:
    """Changes with each new run and each decision or merge."""
    names = "run", "verdicts", "merged_entities"
    tables = [connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in names]
    return xxhash.xxh3_128_hexdigest(repr([row[:] for rows in tables for row in rows]).encode())


def list_relations(connection: Connection) -> list[Row]:
    """The table `relations`, with `best_new` and `best_doubtful` (a score or None) and `found_given` (if any was)."""
    found = "SELECT score FROM found_facts WHERE relation = r.name AND"
    query = f"""SELECT r.*, ({found} {STATUSES["new"]} ORDER BY id LIMIT 1) AS best_new,
        ({found} {STATUSES["doubtful"]} ORDER BY id LIMIT 1) AS best_doubtful,
        EXISTS ({found} {STATUSES["given"]}) AS found_given FROM relations r"""
    return list(connection.exec_driver_sql(query))


def list_unmatched(connection: Connection, relations: list[str], limit: int) -> tuple[list[Row], list[Row]]:
    """How many facts matched no sentence for each reason, and some of them, those with a near spelling first."""
    if not inspect(connection).has_table("named_facts"):  # schema 1
        return [], []
    own, names = f"relation IN {_LISTED}", json.dumps(relations)
    counts = f"SELECT reason, count(*) FROM {UNMATCHED} WHERE {own} GROUP BY 1 ORDER BY 2 DESC, 1"
    facts = f"SELECT * FROM unmatched_facts WHERE {own} AND coalesce(near_head, near_tail)"
    near = "(SELECT entity_id FROM near_spellings)"  # asked first, so that the other facts are joined to no names
    examples = f"{facts} NOT NULL AND (+head_id IN {near} OR +tail_id IN {near}) UNION ALL {facts} IS NULL LIMIT ?"
    query = connection.exec_driver_sql
    return list(query(counts, (names,))), list(query(examples, (names, names, limit)))


def best_new_facts(connection: Connection, relations: list[str], limit: int) -> list[Row]:
    query = f"SELECT score, head, relation, tail FROM new_facts WHERE +relation IN {_LISTED} LIMIT ?"
    return list(connection.exec_driver_sql(query, (json.dumps(relations), limit)))


def list_skipped(connection: Connection, limit: int) -> tuple[list[Row], int]:
    """The first documents that were left out or read in part, and the number of them all."""
    total = connection.execute(select(func.count()).select_from(schema.skipped)).scalar_one()
    return list(connection.execute(select(schema.skipped).limit(limit))), total


def list_patterns(connection: Connection, relation: str) -> list[Row]:
    query = "SELECT pattern, weight FROM patterns WHERE relation = ? ORDER BY weight DESC"
    return list(connection.exec_driver_sql(query, (relation,)))


def score_bands(connection: Connection, count: int) -> list[tuple[int, int]]:
    """The first and last fact id in each equal band of scores, from low to high. Ids run from best to worst."""

    def rank(id_: int) -> float:
        query = "SELECT -score FROM found_facts WHERE id >= ? ORDER BY id LIMIT 1"
        return connection.exec_driver_sql(query, (id_,)).scalar_one()

    ids = range(1, (connection.exec_driver_sql("SELECT max(id) FROM found_facts").scalar() or 0) + 1)
    last = [bisect_right(ids, -band / count, key=rank) for band in range(count)]
    return [(above + 1, end) for above, end in zip([*last[1:], 0], last, strict=True)]


def count_statuses(connection: Connection, relation: str, first: int, last: int) -> dict[str, int]:
    """How many of the relation's facts in this range of ids have each of STATUSES."""
    counts = ", ".join(
        f"(SELECT count(*) FROM found_facts WHERE relation = :name AND {status} AND id BETWEEN :first AND :last)"
        for status in STATUSES.values()
    )
    row = connection.exec_driver_sql(f"SELECT {counts}", {"name": relation, "first": first, "last": last}).one()
    return dict(zip(STATUSES, row, strict=True))


def read_view(connection: Connection, name: str) -> pd.DataFrame:
    """One of `kb.views.VIEWS`, whole."""
    import pandas as pd

    return pd.read_sql_query(f"SELECT * FROM {name}", connection)


def training_labels(connection: Connection) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`head_id`, `relation` and `tail_id`: of the expanded KB with its mirrors, and of all that may not be NA."""
    import pandas as pd

    triple = "SELECT head_id, relation, tail_id FROM"
    mirrors = (
        "SELECT tail_id, inverse, head_id FROM expanded_kb JOIN relations ON name = relation WHERE inverse NOT NULL"
    )
    positive = f"{triple} expanded_kb UNION {mirrors}"
    related = f"{triple} expanded_kb UNION ALL {triple} new_facts UNION ALL {triple} verdicts"
    merged = pd.Series(survivors(merges_in_force(connection)), dtype="str")

    def read(query: str) -> pd.DataFrame:
        """Also under the ids that were merged away, which the annotated text has until the next run."""
        facts = pd.read_sql_query(query, connection, dtype="str")
        for end in ("head_id", "tail_id"):
            former = facts.merge(pd.DataFrame({end: merged.array, "former": merged.index.astype("str")}))
            facts = pd.concat([facts, former.drop(columns=end).rename(columns={"former": end})], ignore_index=True)
        return facts

    return read(positive), read(related)
