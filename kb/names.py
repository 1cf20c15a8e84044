"""Find the entities of kb.sqlite by name or alias, whatever the case, accents, spacing and punctuation."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Connection

from kb.letters import letters_of

_BETWEEN_WORDS = r"[\s\x{a0}\x{2010}-\x{2015},;:/_()-]+"


class NameMatch(NamedTuple):
    id: str
    spelling: str  # the name or alias that matched
    facts: int  # given or new, that it is part of


class NameIndex:
    """Held in memory: a scan of a million names takes a small part of the time that SQL's LIKE would."""

    def __init__(self, connection: Connection) -> None:
        query = """SELECT json_group_array(id), json_group_array(name)
            FROM (SELECT id, name FROM entities UNION ALL SELECT entity_id, alias FROM aliases)"""
        # As JSON, which is read far faster than rows.
        ids, names = (pa.array(orjson.loads(one), pa.string()) for one in connection.exec_driver_sql(query).one())
        self._table = pa.table({"id": ids, "spelling": names, "key": letters_of(names)})

    def named(self, names: list[str]) -> dict[str, set[str]]:
        """The ids that have each name."""
        keys, ids = letters_of(names), defaultdict(set)
        for row in self._table.filter(pc.is_in(self._table["key"], keys)).to_pylist():
            ids[row["key"]].add(row["id"])
        return {name: ids[key] if key else set() for name, key in zip(names, keys.to_pylist(), strict=True)}


class NameSearch(NameIndex):
    """Also knows the words of each name, and how well known each entity is."""

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._words, self._row_of_word = _words(self._table["spelling"].combine_chunks())
        facts = _count_facts(connection)
        self._facts = np.array([facts[id_] for id_ in self._table["id"].to_pylist()], int)

    def search(self, text: str, limit: int) -> list[NameMatch]:
        """The entities with this id, or with all these words in one name, and failing that with these letters in one.

        The best known come first.
        """
        rows = self._rows_with(text)
        is_id = pc.equal(self._table["id"], text).to_numpy()
        matches: dict[str, NameMatch] = {}
        for row in map(
            int, np.concatenate([np.flatnonzero(is_id), rows[np.argsort(-self._facts[rows], kind="stable")]])
        ):
            id_, spelling = (self._table[column][row].as_py() for column in ("id", "spelling"))
            matches.setdefault(id_, NameMatch(id_, spelling, int(self._facts[row])))  # names come before aliases
            if len(matches) == limit:
                break
        return list(matches.values())

    def _rows_with(self, text: str) -> np.ndarray:
        keys, key = self._table["key"], letters_of([text])[0].as_py()
        if not key:
            return np.zeros(0, int)
        words = set(_words(pa.array([text]))[0].to_pylist()) - {""}
        with_each = (self._row_of_word[np.flatnonzero(pc.equal(self._words, word))] for word in words)
        rows = np.union1d(reduce(np.intersect1d, with_each), np.flatnonzero(pc.equal(keys, key)))
        # RE2 skips ahead to a literal, and so is faster than match_substring.
        return rows if len(rows) else np.flatnonzero(pc.match_substring_regex(keys, key.replace("+", r"\+")))


def _words(names: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The letters of each word, and the number of the name that it is in."""
    words = pc.split_pattern_regex(names, _BETWEEN_WORDS)
    return letters_of(pc.list_flatten(words)), pc.list_parent_indices(words).to_numpy()


def _count_facts(connection: Connection) -> Counter[str]:
    counts: Counter[str] = Counter()
    for facts in ("given_facts", "found_facts WHERE accepted AND NOT given"):
        for end in ("head_id", "tail_id"):
            query = f"SELECT json_group_object({end}, n) FROM (SELECT {end}, count(*) AS n FROM {facts} GROUP BY 1)"
            counts.update(orjson.loads(connection.exec_driver_sql(query).scalar_one()))
    return counts


def look_up_entities(
    connection: Connection, texts: list[str], index: Callable[[Connection], NameIndex] = NameIndex
) -> dict[str, set[str]]:
    """The entities that a user may mean by each text: the one with that id, or else all with that name or alias."""
    query = "SELECT id FROM entities WHERE id IN (SELECT value FROM json_each(?))"
    found = {id_: {id_} for id_ in connection.exec_driver_sql(query, (json.dumps(texts),)).scalars()}
    names = [text for text in texts if text not in found]
    return found | (index(connection).named(names) if names else {})
