"""The user's decisions on facts: accept, reject, undo, and CSV in and out."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

from sqlalchemy import Connection

from kb.decision_ids import carry_decisions
from kb.errors import IrmieError
from kb.export import replacing, write_csv
from kb.found import Fact, Triple, load_facts
from kb.readers.columns import Columns
from kb.readers.entities import tidy
from kb.readers.sources import redact
from kb.readers.tables import read_table
from kb.store import connect

VERDICTS = ("accept", "reject")
_WORDS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "correct", "1", "+"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "wrong", "0", "-"), "reject"),
}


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


_FIELDS = ", ".join(Decision._fields)
_KEY = "decided_head, decided_relation, decided_tail"
_LISTED = (
    "(SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), json_extract(value, '$[2]') FROM json_each(?))"
)


def accept(database: Path | str, head_id: str, relation: str, tail_id: str) -> None:
    """Put a fact among the new facts for good."""
    decide(database, [Decision(head_id, relation, tail_id, "accept")])


def reject(database: Path | str, head_id: str, relation: str, tail_id: str) -> None:
    """Take a fact out of the views and exports for good."""
    decide(database, [Decision(head_id, relation, tail_id, "reject")])


def undo(database: Path | str, head_id: str, relation: str, tail_id: str) -> None:
    """Forget the decision on a fact, whichever way round and under whichever ids it was made."""
    _write(database, lambda connection: _forget(connection, [(head_id, relation, tail_id)]))


def decide(database: Path | str, decisions: Iterable[Decision]) -> None:
    """Record all the decisions or none. Each replaces any earlier one on its fact."""
    latest = {decision[:3]: decision for decision in decisions}
    if odd := {decision.verdict for decision in latest.values()} - set(VERDICTS):
        raise IrmieError(f"{min(odd)!r} is not a verdict", "Use accept or reject.")

    def record(connection: Connection) -> None:
        facts = load_facts(connection, latest, sentences=1)
        rows = [_filled(connection, latest[fact[:3]], fact) for fact in facts]
        _forget(connection, latest)
        connection.exec_driver_sql(f"REPLACE INTO decisions ({_FIELDS}) VALUES ({', '.join('?' * len(rows[0]))})", rows)
        if not all(fact.status for fact in facts):  # named by other ids, which may be those of an earlier decision
            carry_decisions(connection)
            query = f"SELECT head_id, relation, tail_id FROM verdicts WHERE ({_KEY}) IN {_LISTED}"
            now = connection.exec_driver_sql(query, (json.dumps(list(latest)),))
            _forget(connection, [row[:] for row in now], keep=latest)

    if latest:
        _write(database, record)


def _filled(connection: Connection, decision: Decision, fact: Fact) -> Decision:
    """The decision with all that it needs to outlive the run."""
    known = {"decided_at": decision.decided_at or datetime.now(UTC).isoformat(timespec="microseconds")}
    for end, id_, name in (("head", fact.head_id, fact.head), ("tail", fact.tail_id, fact.tail)):
        known[end] = (getattr(decision, end) or name) if name == id_ else name
        query = "SELECT group_concat(alias, '|') FROM aliases WHERE entity_id = ?"
        if aliases := connection.exec_driver_sql(query, (id_,)).scalar():
            known[f"{end}_aliases"] = aliases
    if fact.sentences and not (decision.sentence and decision.spans):
        best = fact.sentences[0]
        known |= {"sentence": best.text, "document": best.document, "spans": best.spans}
    return decision._replace(**known)


def _forget(connection: Connection, facts: Iterable[Triple], keep: Iterable[Triple] = ()) -> None:
    query = f"""SELECT {_KEY} FROM verdicts WHERE (head_id, relation, tail_id) IN {_LISTED}"""
    facts = list(facts)
    keys = {row[:] for row in connection.exec_driver_sql(query, (json.dumps(facts),))}
    if gone := list(keys.union(facts).difference(keep)):
        connection.exec_driver_sql("DELETE FROM decisions WHERE (head_id, relation, tail_id) = (?, ?, ?)", gone)
        connection.exec_driver_sql(f"DELETE FROM carried WHERE ({_KEY}) = (?, ?, ?)", gone)


def _write(database: Path | str, change: Callable[[Connection], None]) -> None:
    """Wait for as long as a run takes to store its results."""
    while True:
        try:
            with connect(database, write=True) as connection:
                return change(connection)
        except IrmieError as error:
            if getattr(getattr(error.__cause__, "orig", None), "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                raise
            logging.getLogger("irmie").warning("Waiting for another program to finish writing to %s", database)


def write_decisions(database: Path | str, file: BinaryIO) -> int:
    with connect(database) as connection:
        rows = connection.exec_driver_sql(f"SELECT {_FIELDS} FROM decisions ORDER BY decided_at, 1, 2, 3").all()
    write_csv(Decision._fields, rows, file)
    return len(rows)


def export_decisions(database: Path | str, out: Path | str) -> int:
    """Write the decisions as CSV, and return their number."""
    with replacing(out) as file:
        return write_decisions(database, file)


def import_decisions(database: Path | str, source: str | Path) -> list[Decision]:
    """Add the decisions in any table with head, relation, tail and verdict. A row with no verdict is passed over."""
    source, required = str(source), ("head", "relation", "tail")
    optional = tuple(name for name in Decision._fields if name not in required)
    exact = {name: name for name in optional if name not in ("head_id", "tail_id", "verdict")}
    table = read_table(source, Columns(required, optional, exact))
    if "verdict" not in table:
        raise IrmieError("there is no 'verdict' column", "Add one, with accept or reject.", redact(source))
    table = table.assign(**{name: tidy(table[name]) for name in (*required, "head_id", "tail_id") if name in table})
    decisions = []
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        if not (word := row["verdict"].strip().lower()):
            continue
        if word not in _WORDS:
            raise IrmieError(f"{row['verdict']!r} is not a verdict", "Use accept or reject.", redact(source), line)
        cells = {name: cell for name, cell in row.items() if cell} | {"verdict": _WORDS[word]}
        decisions.append(Decision(**{"head_id": row["head"], "tail_id": row["tail"], "origin": "import", **cells}))
    decide(database, decisions)
    return decisions
