"""Rewrite a run's results as if merged entities had been one, so that views and pages need not know of merges."""

from collections import defaultdict
from collections.abc import Mapping

from sqlalchemy import Connection

from kb.found import LISTED_FACTS, Triple
from kb.merge_log import Cells, add_rows, take_rows

_AMONG = "IN (SELECT value FROM json_each(:ids))"
_OF_MERGED = f"head_id {_AMONG} OR tail_id {_AMONG}"
_IS_LISTED = f"(head_id, relation, tail_id) IN (SELECT * FROM {LISTED_FACTS})"
_OTHER_END = {"head_start": "tail_start", "head_end": "tail_end", "tail_start": "head_start", "tail_end": "head_end"}


class MergedRows:
    """`becomes` maps each id that goes to the one that stays."""

    def __init__(self, connection: Connection, becomes: Mapping[str, str]) -> None:
        self.connection, self.becomes = connection, becomes
        self.inverse = {
            row.name: row.inverse for row in connection.exec_driver_sql("SELECT name, inverse FROM relations")
        }

    def rewrite(self) -> None:
        if not self.becomes:
            return  # each step below reads a whole table
        self._move_spellings()
        given = self._take_renamed("given_facts")
        add_rows(self.connection, "given_facts", given)
        add_rows(self.connection, "named_facts", self._take_renamed("named_facts"))
        newly_given = [form for row in given for form in self._forms(_triple(row))]
        self._move_feedback(newly_given)
        self._move_found(newly_given)

    def _move_spellings(self) -> None:
        entities = take_rows(self.connection, "entities", f"id {_AMONG}", ids=self.becomes)
        aliases = take_rows(self.connection, "aliases", f"entity_id {_AMONG}", ids=self.becomes)
        spellings = [{"entity_id": row["id"], "alias": row["name"]} for row in entities] + aliases
        moved = [row | {"entity_id": self.becomes[row["entity_id"]]} for row in spellings]
        is_name = "SELECT name = :alias FROM entities WHERE id = :entity_id"
        others = [row for row in moved if not self.connection.exec_driver_sql(is_name, row).scalar()]
        add_rows(self.connection, "aliases", others)

    def _move_feedback(self, newly_given: list[Triple]) -> None:
        rows = self._take_renamed("feedback_facts")
        rows += take_rows(self.connection, "feedback_facts", _IS_LISTED, facts=newly_given)
        kept = [row for row in rows if row["head_id"] != row["tail_id"] and not self._is_given(_triple(row))]
        add_rows(self.connection, "feedback_facts", kept)

    def _move_found(self, newly_given: list[Triple]) -> None:
        """Facts that have become one keep all their sentences, and the id and the score of the best."""
        facts = self._take_renamed("found_facts")
        twins = [form for fact in facts for form in self._forms(_triple(fact))]
        facts += take_rows(self.connection, "found_facts", _IS_LISTED, facts=twins + newly_given)
        mentions = defaultdict(list)
        for mention in take_rows(self.connection, "mentions", f"fact_id {_AMONG}", ids=(fact["id"] for fact in facts)):
            mentions[mention["fact_id"]].append(mention)

        merged: dict[Triple, Cells] = {}
        moved = []
        for fact in sorted(facts, key=lambda fact: fact["id"]):
            head, relation, tail = _triple(fact)
            if head == tail:
                continue
            own = mentions[fact["id"]]
            if self.inverse[relation] == relation and head > tail:  # a run lists it with its ids in order
                fact = fact | {"head_id": tail, "tail_id": head}
                own = [{_OTHER_END.get(name, name): cell for name, cell in mention.items()} for mention in own]
            best = merged.setdefault(_triple(fact), fact | {"given": self._is_given(_triple(fact))})
            best["accepted"] |= fact["accepted"]
            moved += [mention | {"fact_id": best["id"]} for mention in own]
        add_rows(self.connection, "found_facts", merged.values())
        add_rows(self.connection, "mentions", moved)

    def _take_renamed(self, table: str) -> list[Cells]:
        rows = take_rows(self.connection, table, _OF_MERGED, ids=self.becomes)
        return [row | {end: self.becomes.get(row[end], row[end]) for end in ("head_id", "tail_id")} for row in rows]

    def _forms(self, fact: Triple) -> list[Triple]:
        """The fact, and any mirror or inverse."""
        head, relation, tail = fact
        return [fact, (tail, self.inverse[relation], head)] if self.inverse[relation] else [fact]

    def _is_given(self, fact: Triple) -> bool:
        query = "SELECT 1 FROM given_facts WHERE (head_id, relation, tail_id) = (?, ?, ?)"
        return any(self.connection.exec_driver_sql(query, form).first() for form in self._forms(fact))


def _triple(row: Cells) -> Triple:
    return row["head_id"], row["relation"], row["tail_id"]
