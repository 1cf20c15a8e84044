"""The user's edits: merge entities, part a spelling, reword a statement, and take any of those back."""

from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from kb.edit_checks import merge_of, parting_of, statement_of
from kb.edits import MERGE, STATEMENT, Edit, delete_edit, find_edit, put_edit
from kb.errors import IrmieError
from kb.merged_entities import follow_merges
from kb.review import DecidedElsewhereError, write
from kb.runs import list_runs, relations_of


class EditChange(NamedTuple):
    """What one step did to the table, which is enough to take it back."""

    kind: str
    subject: str
    before: Edit | None
    after: Edit | None


def merge(database: Path | str, entity_id: str, into_id: str) -> EditChange:
    """Make one entity of two, in the views at once and in every later run."""
    return write(database, lambda connection: _save(connection, merge_of(connection, entity_id, into_id)))


def part(database: Path | str, entity_id: str, spelling: str) -> EditChange:
    """Make one of an entity's aliases an entity of its own, from the next run on."""
    return write(database, lambda connection: _save(connection, parting_of(connection, entity_id, spelling)))


def reword(database: Path | str, relation: str, statements: str, seen: str | None = None) -> EditChange:
    """Give a relation its statements, one to a line. With `seen`, only if that is still the saved text, or "" none."""

    def save(connection: Connection) -> EditChange:
        if relation not in relations_of(list_runs(connection)):
            raise IrmieError(f"The last run has no relation {relation!r}", "Choose one that it has.")
        _check_seen(connection, STATEMENT, relation, seen)
        return _save(connection, statement_of(relation, statements))

    return write(database, save)


def withdraw(database: Path | str, kind: str, subject: str, seen: str | None = None) -> EditChange:
    """Delete an edit. With `seen`, only if that is still its target."""

    def delete(connection: Connection) -> EditChange:
        _check_seen(connection, kind, subject, seen)
        return _replace(connection, kind, subject, None)

    return write(database, delete)


def take_back_edit(database: Path | str, change: EditChange) -> EditChange:
    """Undo a change, provided that its edit is as the change left it."""

    def revert(connection: Connection) -> EditChange:
        if find_edit(connection, change.kind, change.subject) != change.after:
            raise DecidedElsewhereError("This was changed elsewhere since", "That change stands.")
        return _replace(connection, change.kind, change.subject, change.before)

    return write(database, revert)


def _check_seen(connection: Connection, kind: str, subject: str, seen: str | None) -> None:
    saved = find_edit(connection, kind, subject)
    if seen not in (None, saved.target if saved else ""):
        raise DecidedElsewhereError("This was changed elsewhere meanwhile", "Reload the page to see how.")


def _save(connection: Connection, edit: Edit) -> EditChange:
    return _replace(connection, edit.kind, edit.subject, edit)


def _replace(connection: Connection, kind: str, subject: str, edit: Edit | None) -> EditChange:
    before = find_edit(connection, kind, subject)
    delete_edit(connection, kind, subject)
    after = put_edit(connection, edit) if edit else None
    if kind == MERGE:
        follow_merges(connection)
    return EditChange(kind, subject, before, after)
