"""Rows of the table `decisions`: recording, forgetting and restoring them, inside the caller's transaction."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from kb.decision_ids import carry_decisions
from kb.edits import timestamp
from kb.errors import IrmieError
from kb.found import LISTED_FACTS, Fact, Triple, load_facts, only_listed
from kb.verdict_index import KEY

VERDICTS = ("accept", "reject")


class Decision(NamedTuple):
    """A row of the table `decisions`. What follows `origin` is filled in from the run, if that knows the fact."""

    head_id: str
    relation: str
    tail_id: str
    verdict: str
    origin: str = "search"
    head: str = ""
    tail: str = ""
    sentence: str | None = None
    document: str | None = None
    spans: str | None = None
    head_aliases: str | None = None
    tail_aliases: str | None = None
    decided_at: str = ""


class Change(NamedTuple):
    """What one step of a review did to the table, which is enough to take it back."""

    facts: list[Triple]
    removed: list[Decision]
    added: list[Decision]


_FIELDS = ", ".join(Decision._fields)


def list_decisions(connection: Connection) -> list[Decision]:
    query = f"SELECT {_FIELDS} FROM decisions ORDER BY decided_at, 1, 2, 3"
    return [Decision(*row) for row in connection.exec_driver_sql(query)]


def decisions_on(connection: Connection, facts: Iterable[Triple]) -> list[Decision]:
    """Whichever way round, and under whichever ids, they were made."""
    query = f"""SELECT {_FIELDS} FROM decisions WHERE (head_id, relation, tail_id) IN (
        SELECT {KEY} FROM {LISTED_FACTS} CROSS JOIN verdict_index USING (head_id, relation, tail_id)
        UNION SELECT * FROM {LISTED_FACTS})"""
    return [Decision(*row) for row in connection.exec_driver_sql(query, {"facts": json.dumps(list(facts))})]


def record(connection: Connection, decisions: Iterable[Decision]) -> Change:
    """Each decision replaces any earlier one on its fact."""
    latest = {decision[:3]: decision for decision in decisions}
    if odd := {decision.verdict for decision in latest.values()} - set(VERDICTS):
        raise IrmieError(f"{min(odd)!r} is not a verdict", "Use accept or reject.")
    facts = load_facts(connection, latest, sentences=1)
    added = [_filled(connection, latest[fact[:3]], fact) for fact in facts]
    removed = forget(connection, latest).removed
    _insert(connection, added)
    keep_accepted_sentences(connection, list(latest))
    if any(map(_needs_carrying, facts)):  # its ids in this run may be those of an earlier decision
        carry_decisions(connection, list(latest))
        query = f"SELECT head_id, relation, tail_id FROM verdict_index WHERE ({KEY}) IN {LISTED_FACTS}"
        now = [row[:] for row in connection.exec_driver_sql(query, {"facts": json.dumps(list(latest))})]
        outdated = [decision for decision in decisions_on(connection, now) if decision[:3] not in latest]
        _delete(connection, outdated)
        removed += outdated
    return Change(list(latest), removed, added)


def forget(connection: Connection, facts: Iterable[Triple]) -> Change:
    facts = list(facts)
    removed = decisions_on(connection, facts)
    _delete(connection, removed)
    return Change(facts, removed, [])


def restore(connection: Connection, change: Change) -> None:
    """Put back the very rows that a change removed, in place of those that it added."""
    _delete(connection, change.added)
    _insert(connection, change.removed)
    restored = [decision[:3] for decision in change.removed]
    if any(map(_needs_carrying, load_facts(connection, restored, sentences=0))):
        carry_decisions(connection, restored)


def keep_accepted_sentences(connection: Connection, facts: Sequence[Triple] | None = None) -> None:
    """Note where the sentences of these accepted facts start, or of all. A later run may not store them."""
    accepted = f"SELECT document, sentence FROM decisions WHERE verdict = 'accept' AND {only_listed(facts)}"
    query = f"""WITH accepted AS ({accepted}) REPLACE INTO accepted_sentences
        SELECT document, text, min(start) FROM sentences
        WHERE document IN (SELECT document FROM accepted) AND (+document, text) IN accepted GROUP BY 1, 2"""
    connection.exec_driver_sql(query, {"facts": json.dumps(facts)})


def _needs_carrying(fact: Fact) -> bool:
    """Whether this run may know the fact by other ids, or the other way round."""
    return fact.mirrored or not fact.status


def _filled(connection: Connection, decision: Decision, fact: Fact) -> Decision:
    """The decision with all that it needs to outlive the run."""
    known = {"decided_at": decision.decided_at or timestamp()}
    for end, id_, name in (("head", fact.head_id, fact.head), ("tail", fact.tail_id, fact.tail)):
        known[end] = (getattr(decision, end) or name) if name == id_ else name
        query = "SELECT group_concat(alias, '|') FROM aliases WHERE entity_id = ?"
        if aliases := connection.exec_driver_sql(query, (id_,)).scalar():
            known[f"{end}_aliases"] = aliases
    if fact.sentences and not (decision.sentence and decision.spans):
        best = fact.sentences[0]
        known |= {"sentence": best.text, "document": best.document, "spans": best.spans}
    return decision._replace(**known)


def _insert(connection: Connection, decisions: Sequence[Decision]) -> None:
    if decisions:
        places = ", ".join("?" * len(Decision._fields))
        connection.exec_driver_sql(f"REPLACE INTO decisions ({_FIELDS}) VALUES ({places})", list(decisions))


def _delete(connection: Connection, decisions: Sequence[Decision]) -> None:
    if keys := [decision[:3] for decision in decisions]:
        connection.exec_driver_sql("DELETE FROM decisions WHERE (head_id, relation, tail_id) = (?, ?, ?)", keys)
        connection.exec_driver_sql(f"DELETE FROM carried WHERE ({KEY}) = (?, ?, ?)", keys)
