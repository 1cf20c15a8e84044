"""Find the entities of kb.sqlite by name or alias, whatever the case, accents, spacing and punctuation."""

from __future__ import annotations

from collections import defaultdict

import orjson
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from kb.letters import letters_of


class NameIndex:
    """Held in memory: a scan of a million names takes a small part of the time that SQL's LIKE would."""

    def __init__(self, connection: Connection) -> None:
        query = """SELECT json_group_array(id), json_group_array(name)
            FROM (SELECT id, name FROM entities UNION ALL SELECT entity_id, alias FROM aliases)"""
        ids, names = connection.exec_driver_sql(query).one()  # as JSON, which is read far faster than rows
        self._table = pa.table({"id": pa.array(orjson.loads(ids), pa.string()), "key": letters_of(orjson.loads(names))})

    def named(self, names: list[str]) -> dict[str, set[str]]:
        """The ids that have each name."""
        keys, ids = letters_of(names), defaultdict(set)
        for row in self._table.filter(pc.is_in(self._table["key"], keys)).to_pylist():
            ids[row["key"]].add(row["id"])
        return {name: ids[key] if key else set() for name, key in zip(names, keys.to_pylist(), strict=True)}

    def containing(self, text: str, limit: int) -> list[str]:
        """The id for each name or alias that holds `text`, closest match first."""
        if not (key := letters_of([text])[0].as_py()):
            return []
        # RE2 skips ahead to a literal, and so is faster than match_substring.
        found = self._table.filter(pc.match_substring_regex(self._table["key"], key.replace("+", r"\+")))
        if not len(found):
            return []
        shortest = found.take(pc.bottom_k_unstable(pc.binary_length(found["key"]), limit))
        return shortest["id"].to_pylist()
