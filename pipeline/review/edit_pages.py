"""The pages on which a curator merges entities and words statements, and the list of all such edits."""

from flask import abort, request
from sqlalchemy import Connection

from kb.browse import list_aliases
from kb.edit_checks import can_merge
from kb.edits import MERGE, PART, STATEMENT, Edit, find_edit, list_edits, merges_in_force
from kb.names import NameSearch
from kb.runs import checked_statements, list_runs, relations_of
from pipeline.review.entities import Context, describe_matches, wanted_entity
from pipeline.review.per_run import PerRun

_CANDIDATES = 20


class EditPages:
    """One method a page, named as its template is."""

    def __init__(self, per_run: PerRun) -> None:
        self._per_run = per_run

    def edits(self, connection: Connection) -> Context:
        edits, merged = list_edits(connection), merges_in_force(connection)
        own = sorted((edit for edit in edits if edit.kind != STATEMENT), key=lambda edit: edit.decided_at, reverse=True)

        def waits(edit: Edit) -> bool:
            if edit.kind == PART:
                return edit.subject_name in list_aliases(connection, edit.target)
            return edit.subject not in merged

        return {
            "checked": checked_statements(connection),
            "saved": {edit.subject: edit for edit in edits if edit.kind == STATEMENT},
            "entity_edits": [{"edit": edit, "is_merge": edit.kind == MERGE, "waits": waits(edit)} for edit in own],
        }

    def merge(self, connection: Connection) -> Context:
        """At first, the entities that share the longest word of this one's name."""
        entity = wanted_entity(connection)
        text = request.args.get("other", "").strip() or max(entity.name.split(), key=len, default="")
        matches = self._per_run.get(NameSearch, connection).search(text, _CANDIDATES + 1)
        others = [match for match in matches if match.id != entity.id]
        candidates = [one for one in describe_matches(connection, others, told=others) if can_merge(one["entity"])]
        return {"entity": entity, "text": text, "candidates": candidates, "cut": len(matches) > _CANDIDATES}

    def statement(self, connection: Connection) -> Context:
        relation = request.args["relation"]
        if relation not in relations_of(list_runs(connection)):
            abort(404, f"The last run has no relation {relation}.")
        checked = checked_statements(connection).get(relation)
        return {"relation": relation, "checked": checked, "saved": find_edit(connection, STATEMENT, relation)}
