"""Rows of the table `review_edits`: what a curator has said about entities and relations, rather than one fact."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection

MERGE, PART, STATEMENT = EDIT_KINDS = "merge", "part", "statement"


class Edit(NamedTuple):
    """There is at most one for a kind and a subject.

    merge:     the entity `subject` is the entity `target`, whose id and name stay.
    part:      the spelling `subject_name` is not the entity `target`, but one of its own with the id `subject`.
    statement: the relation `subject` has the statements in `target`, one to a line.
    """

    kind: str
    subject: str
    target: str
    subject_name: str = ""
    target_name: str = ""
    target_aliases: str = ""  # of a part, the similar spellings that stay, joined by |
    decided_at: str = ""


_FIELDS = ", ".join(Edit._fields)


def list_edits(connection: Connection) -> list[Edit]:
    return [Edit(*row) for row in connection.exec_driver_sql(f"SELECT {_FIELDS} FROM review_edits ORDER BY 1, 2")]


def find_edit(connection: Connection, kind: str, subject: str) -> Edit | None:
    query = f"SELECT {_FIELDS} FROM review_edits WHERE kind = ? AND subject = ?"
    row = connection.exec_driver_sql(query, (kind, subject)).first()
    return Edit(*row) if row else None


def put_edit(connection: Connection, edit: Edit) -> Edit:
    """Store it in place of any earlier one on its subject. Returns the row, which has a time."""
    edit = edit._replace(decided_at=edit.decided_at or timestamp())
    connection.exec_driver_sql(f"REPLACE INTO review_edits ({_FIELDS}) VALUES ({', '.join('?' * len(edit))})", edit)
    return edit


def delete_edit(connection: Connection, kind: str, subject: str) -> None:
    connection.exec_driver_sql("DELETE FROM review_edits WHERE kind = ? AND subject = ?", (kind, subject))


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def of_kind(edits: Iterable[Edit], kind: str) -> list[Edit]:
    return [edit for edit in edits if edit.kind == kind]


def survivors(merges: Mapping[str, str]) -> dict[str, str]:
    """The id that each merged id ends as, if a goes into b and b into c. A merge that would close a circle is void."""
    into: dict[str, str] = {}

    def end_of(id_: str) -> str:
        while id_ in into:
            id_ = into[id_]
        return id_

    for subject, target in sorted(merges.items()):
        if end_of(target) != subject:
            into[subject] = target
    return {subject: end_of(subject) for subject in into}


def merges_in_force(connection: Connection) -> dict[str, str]:
    """The table `merged_entities`: the ids that the stored results have lost to a merge, and what each went into."""
    return dict(row[:] for row in connection.exec_driver_sql("SELECT entity_id, into_id FROM merged_entities"))
