"""The user's decisions on facts: accept, reject, undo, and CSV in and out."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from sqlalchemy import Connection

from kb.decision_table import DecisionTable, read_decision_table
from kb.decisions import Change, Decision, decisions_on, forget, list_decisions, record, restore
from kb.edit_table import as_row
from kb.edits import list_edits, merges_in_force, put_edit
from kb.errors import IrmieError
from kb.export import replacing, write_csv
from kb.found import Triple, load_facts
from kb.merged_entities import follow_merges
from kb.store import connect
from kb.user_files import note_inputs


class DecidedElsewhereError(IrmieError):
    """A verdict or an edit is no longer the one that the user had in view."""


def accept(database: Path | str, head_id: str, relation: str, tail_id: str) -> None:
    """Put a fact among the new facts for good."""
    decide(database, [Decision(head_id, relation, tail_id, "accept")])


def reject(database: Path | str, head_id: str, relation: str, tail_id: str) -> None:
    """Take a fact out of the views and exports for good."""
    decide(database, [Decision(head_id, relation, tail_id, "reject")])


def undo(database: Path | str, head_id: str, relation: str, tail_id: str) -> None:
    """Forget the decision on a fact, whichever way round and under whichever ids it was made."""
    write(database, lambda connection: forget(connection, [(head_id, relation, tail_id)]))


def decide(database: Path | str, decisions: Iterable[Decision]) -> None:
    """Record all the decisions or none. Each replaces any earlier one on its fact."""
    if decisions := list(decisions):
        write(database, lambda connection: record(connection, decisions))


def replace_verdict(database: Path | str, fact: Triple, seen: str, decisions: Sequence[Decision]) -> Change:
    """Record the decisions, or with none forget the fact's, provided that its verdict is still the one `seen`."""

    def replace(connection: Connection) -> Change:
        (now,) = load_facts(connection, [fact], sentences=0)
        if not now.verdict and now.absent & merges_in_force(connection).keys():
            raise DecidedElsewhereError("An entity of this fact was merged meanwhile", "Reload the page.")
        if now.verdict != seen:
            done = f"{now.verdict}ed" if now.verdict else "cleared"
            raise DecidedElsewhereError(f"This fact was {done} elsewhere meanwhile", "Decide again to overrule that.")
        return record(connection, decisions) if decisions else forget(connection, [fact])

    return write(database, replace)


def take_back(database: Path | str, change: Change) -> None:
    """Undo a change, provided that nothing was decided on its facts since."""

    def revert(connection: Connection) -> None:
        if set(decisions_on(connection, change.facts)) != set(change.added):
            raise DecidedElsewhereError("This fact was changed elsewhere since", "That change stands.")
        restore(connection, change)

    write(database, revert)


def write[T](database: Path | str, change: Callable[[Connection], T]) -> T:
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
        rows = [*list_decisions(connection), *map(as_row, list_edits(connection))]
    write_csv(Decision._fields, rows, file)
    return len(rows)


def export_decisions(database: Path | str, out: Path | str) -> int:
    """Write the decisions and the edits as CSV, and return their number."""
    with replacing(out, database) as file:
        return write_decisions(database, file)


def import_table(database: Path | str, source: str | Path) -> DecisionTable:
    """Add the decisions and edits in any table with head, relation, tail and verdict. One bad row stops them all."""
    with connect(database) as connection:
        table = read_decision_table(connection, str(source))

    def add(connection: Connection) -> None:
        for edit in table.edits:
            put_edit(connection, edit)
        if table.edits:
            follow_merges(connection)
        record(connection, table.decisions)

    write(database, add)
    return table


def import_decisions(database: Path | str, source: str | Path) -> list[Decision]:
    """As `import_table`, with its notes in the log."""
    table = import_table(database, source)
    for note in table.notes:
        logging.getLogger("irmie").warning("%s", note)
    note_inputs(Path(database).expanduser().parent, [str(source)])
    return table.decisions
