"""The edits that the page's script asks for. Each answer has a message, and the id by which to undo the change."""

import secrets
from pathlib import Path

from kb import review_edits
from kb.browse import count_overruled, describe_entity
from kb.edit_checks import statement_of
from kb.edits import PART, STATEMENT
from kb.review import DecidedElsewhereError
from kb.review_edits import EditChange
from kb.store import connect
from pipeline.review.changes import Answer, Render
from pipeline.review.request_body import sent_text
from pipeline.review.statement_trial import try_statements


class EditChanges:
    """One method an address."""

    def __init__(self, database: Path, render: Render) -> None:
        self._database, self._render = database, render
        self._undoable: dict[str, EditChange] = {}

    def merge_entities(self) -> Answer:
        pair = sent_text("entity"), sent_text("into")
        before = self._count_overruled(pair)
        answer = self._done(review_edits.merge(self._database, *pair))
        if (lost := self._count_overruled(pair) - before) > 0:
            answer["message"] += f" Given or accepted facts that you had rejected under the other name: {lost:,}."
        return answer

    def part_spelling(self) -> Answer:
        return self._done(review_edits.part(self._database, sent_text("entity"), sent_text("spelling")))

    def save_statement(self) -> Answer:
        return self._done(review_edits.reword(self._database, *map(sent_text, ("relation", "text", "seen"))))

    def try_statement(self) -> Answer:
        edit = statement_of(sent_text("relation"), sent_text("text"))
        with connect(self._database) as connection:
            groups = try_statements(connection, self._database.parent, edit.subject, edit.target.splitlines())
            return {"html": self._render("trial", connection, groups=groups, statements=edit.target.splitlines())}

    def withdraw_edit(self) -> Answer:
        return self._done(review_edits.withdraw(self._database, *map(sent_text, ("kind", "subject", "seen"))))

    def undo_edit(self) -> Answer:
        if not (change := self._undoable.get(sent_text("change"))):
            return {"refusal": "Nothing to undo."}
        try:
            undone = review_edits.take_back_edit(self._database, change)
        except DecidedElsewhereError as error:
            return {"refusal": f"Not undone. {error}"}
        del self._undoable[sent_text("change")]
        return {"message": f"Undone. {self._describe(undone)}"}

    def _count_overruled(self, entities: tuple[str, str]) -> int:
        with connect(self._database) as connection:
            return count_overruled(connection, entities)

    def _done(self, change: EditChange) -> Answer:
        self._undoable[id_ := secrets.token_urlsafe()] = change
        return {"change": id_, "message": self._describe(change)}

    def _describe(self, change: EditChange) -> str:
        """What now holds, or will after the next run."""
        if change.kind == STATEMENT:
            source = "your saved statement" if change.after else "--relations, or else its own statement,"
            return f"The next run will use {source} for {change.subject}."
        if not (edit := change.after or change.before):
            return "There was no such edit."
        name, other = f"“{edit.subject_name}”", f"“{edit.target_name}”"
        if change.kind == PART:
            if change.after:
                return f"The next run will make {name} an entity of its own."
            return f"The next run may again take {name} for {other}."
        with connect(self._database) as connection:
            is_apart = describe_entity(connection, edit.subject) is not None
        if change.after:
            return f"Merged {name} into {other}."
        return f"{name} and {other} are apart again." if is_apart else f"The next run will part {name} from {other}."
