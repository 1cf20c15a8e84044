"""Make room for a run's rows beside those of the relations that earlier runs learned."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from kb import schema
from kb.errors import IrmieError
from kb.runs import RunRecord, is_from_seeds, relations_of
from kb.views import UNMATCHED

if TYPE_CHECKING:
    import pandas as pd

_KEPT = "(SELECT value FROM json_each(:kept))"
_IN_FACTS = " UNION ALL ".join(
    f"SELECT {end}_id FROM {table} WHERE relation {{0}} {_KEPT}"
    for table in ("given_facts", "feedback_facts", "found_facts")
    for end in ("head", "tail")
)
# The columns that hold the number of a found fact, and those that hold the number of a sentence.
_NUMBERS = {
    "found_facts": {"found_facts": "id", "mentions": "fact_id"},
    "sentences": {"sentences": "id", **dict.fromkeys(("found_facts", "mentions", "contexts"), "sentence_id")},
}


def keep_only(connection: Connection, runs: Sequence[RunRecord]) -> None:
    """Delete the results of all relations but those of these runs, and the sentences and entities left unused."""
    unused = f"id NOT IN ({_IN_FACTS.format('IN')})"
    if not all(map(is_from_seeds, runs)):  # the KB stays, and with it the entities that are in no fact
        unused += f" AND id IN ({_IN_FACTS.format('NOT IN')})"
    by_relation = [table.name for table in schema.RESULTS if "relation" in table.columns]
    for statement in (
        f"DELETE FROM entities WHERE {unused}",
        "DELETE FROM aliases WHERE entity_id NOT IN (SELECT id FROM entities)",
        f"DELETE FROM relations WHERE name NOT IN {_KEPT}",
        f"UPDATE relations SET inverse = NULL WHERE inverse NOT IN {_KEPT}",
        *(f"DELETE FROM {table} WHERE relation NOT IN {_KEPT}" for table in by_relation),
        f"""DELETE FROM near_spellings
            WHERE entity_id NOT IN (SELECT head_id FROM {UNMATCHED} UNION ALL SELECT tail_id FROM {UNMATCHED})""",
        "DELETE FROM mentions WHERE fact_id NOT IN (SELECT id FROM found_facts)",
        "DELETE FROM sentences WHERE id NOT IN (SELECT sentence_id FROM mentions)",
        "DELETE FROM contexts WHERE sentence_id NOT IN (SELECT id FROM sentences)",
    ):
        connection.exec_driver_sql(statement, {"kept": json.dumps(relations_of(runs))})


class KeptRows:
    """What is left after `keep_only`, for the new run's rows to fit in with."""

    def __init__(self, connection: Connection, run: RunRecord) -> None:
        self.connection, self.from_seeds = connection, is_from_seeds(run)
        last = "SELECT coalesce(max(id), 0) FROM {}"
        self.last_number = {table: connection.exec_driver_sql(last.format(table)).scalar_one() for table in _NUMBERS}

    def make_room(self, table: str, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows to insert: numbered after the kept ones, and without those that are there already."""
        if table == "entities":
            return self._new_entities(rows)
        if table == "aliases":
            pairs = list(zip(rows["entity_id"].tolist(), rows["alias"].tolist(), strict=True))
            self._delete("aliases WHERE entity_id = ? AND alias = ?", pairs)
        for numbered, columns in _NUMBERS.items():
            if column := columns.get(table):
                rows = rows.assign(**{column: rows[column] + self.last_number[numbered]})
        return rows

    def _new_entities(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Of two rows for one id, the KB's stands before the seeds', and theirs before what the text gave."""
        import pandas as pd

        kept = pd.read_sql_query("SELECT id, name AS kept_name, given AS kept_given FROM entities", self.connection)
        shared = rows.merge(kept.astype({"id": "str", "kept_given": bool}), on="id")
        _refuse_other_ids(shared[shared["given"] & shared["kept_given"]])
        stands = shared["kept_given"] & (self.from_seeds | ~shared["given"])
        self._delete("entities WHERE id = ?", [(id_,) for id_ in shared.loc[~stands, "id"]])
        return rows[~rows["id"].isin(shared.loc[stands, "id"])]

    def _delete(self, where: str, keys: list) -> None:
        if keys:
            self.connection.exec_driver_sql(f"DELETE FROM {where}", keys)


def _refuse_other_ids(shared: pd.DataFrame) -> None:
    """A few entities may have been renamed. If most have other names, two tables use the same ids for other things."""
    renamed = shared[shared["name"] != shared["kept_name"]]
    if len(renamed) > max(len(shared) / 2, 1):
        id_, name, kept_name = renamed[["id", "name", "kept_name"]].iloc[0]
        raise IrmieError(
            f"the workdir's other relations use these ids for other entities: {id_!r} is {kept_name!r} there, "
            f"and {name!r} here",
            "Give all runs the same --entities, or choose another --workdir.",
        )


def renumber_facts(connection: Connection) -> None:
    """Have the ids of `found_facts` run from best to worst again. They go by way of negative ones, which are free."""
    new_id = "(SELECT new FROM temp.ranks WHERE old = {})"
    for statement in (
        "CREATE TEMP TABLE ranks (old INTEGER PRIMARY KEY, new INTEGER)",
        "INSERT INTO temp.ranks SELECT id, row_number() OVER (ORDER BY score DESC, relation, id) FROM found_facts",
        f"UPDATE found_facts SET id = -{new_id.format('id')}",
        "UPDATE found_facts SET id = -id",
        f"UPDATE mentions SET fact_id = -{new_id.format('fact_id')}",
        "UPDATE mentions SET fact_id = -fact_id",
        "DROP TABLE temp.ranks",
    ):
        connection.exec_driver_sql(statement)
