"""Edits as rows of the table of decisions that users export and import. The column `verdict` has their kind."""

from collections.abc import Mapping

from sqlalchemy import Connection

from kb.browse import describe_entity
from kb.decisions import Decision
from kb.edit_checks import id_if_parted, merge_of, parting_of, statement_of
from kb.edits import MERGE, PART, STATEMENT, Edit, find_edit
from kb.errors import IrmieError

_RELATIONS = {MERGE: "same as", PART: "other than"}  # only for a reader, since no row may be without a relation


def as_row(edit: Edit) -> Decision:
    row = Decision("", "", "", edit.kind, origin="", decided_at=edit.decided_at)
    if edit.kind == STATEMENT:
        return row._replace(head="{head}", relation=edit.subject, tail="{tail}", sentence=edit.target)
    row = row._replace(head_id=edit.subject, relation=_RELATIONS[edit.kind], tail_id=edit.target)
    return row._replace(head=edit.subject_name, tail=edit.target_name, tail_aliases=edit.target_aliases)


def from_row(connection: Connection, row: Mapping[str, str], entities: Mapping[str, set[str]]) -> Edit | None:
    """`entities` has the ids of each name. None for a row by names that asks for what is so already.

    A row of an export has a time, and may be about entities that this run lacks.
    """
    kind, time = row["verdict"].lower(), row.get("decided_at", "")
    if kind == STATEMENT:
        return statement_of(row["relation"], row.get("sentence", ""))._replace(decided_at=time)
    if kind == PART and not time and find_edit(connection, PART, id_if_parted(row["head"])):
        return None
    target = _id(row, "tail", entities)
    subject = id_if_parted(row["head"]) if kind == PART else _id(row, "head", entities)
    if time:
        return Edit(kind, subject, target, row["head"], row["tail"], row.get("tail_aliases", ""), time)
    if kind == PART:
        return parting_of(connection, target, row["head"])
    is_done = subject == target or (find_edit(connection, MERGE, subject) and not describe_entity(connection, subject))
    return None if is_done else merge_of(connection, subject, target)


def _id(row: Mapping[str, str], end: str, entities: Mapping[str, set[str]]) -> str:
    ids = sorted({row[f"{end}_id"]} if f"{end}_id" in row else entities[row[end]])
    if len(ids) != 1:
        cause = f"{row[end]!r} is the name of {'several entities: ' + ', '.join(ids[:10]) if ids else 'no entity'}"
        raise IrmieError(cause, f"Give the id of the one that you mean in {end}_id.")
    return ids[0]
