"""Fit the stored results and the decisions to the curator's merges, whenever either side has changed.

A merge is applied to the stored results, and so can be taken back at once. The next run links both names as one
entity by itself. From then on, only a further run can part them.
"""

import json
from collections.abc import Iterable

from sqlalchemy import Connection

from kb.decision_ids import carry_decisions
from kb.edits import MERGE, list_edits, merges_in_force, of_kind, survivors
from kb.ids import NEW
from kb.merge_log import roll_back
from kb.merged_rows import MergedRows
from kb.verdict_index import rebuild_verdict_index

# A run reads the curator's new entities as part of its KB, though the user never gave them.
_NOT_GIVEN_AFTER_ALL = f"""
    UPDATE entities SET given = 0
    WHERE id IN (SELECT subject FROM review_edits UNION SELECT target FROM review_edits) AND id GLOB '{NEW}*'
        AND NOT EXISTS (SELECT 1 FROM given_facts WHERE head_id = id OR tail_id = id)"""
_CARRIED_ONTO = """DELETE FROM carried
    WHERE (head_id = :id AND decided_head != :id) OR (tail_id = :id AND decided_tail != :id)"""


def follow_merges(connection: Connection, after_run: bool = False) -> None:
    roll_back(connection)
    if after_run:
        connection.exec_driver_sql(_NOT_GIVEN_AFTER_ALL)
    before, wanted = merges_in_force(connection), _wanted_merges(connection)
    becomes = survivors(wanted)
    present = _present(connection, [*becomes, *becomes.values()])
    MergedRows(connection, {id_: into for id_, into in becomes.items() if {id_, into} <= present}).rewrite()

    merges = wanted if after_run else before | wanted
    present = _present(connection, merges)
    in_force = {id_: into for id_, into in merges.items() if id_ not in present}
    connection.exec_driver_sql("DELETE FROM merged_entities")
    if in_force:
        connection.exec_driver_sql("INSERT INTO merged_entities VALUES (?, ?)", list(in_force.items()))
    # A rejection would otherwise go on holding for the entity that it reached through a merge which has ended.
    if left := {into for id_, into in survivors(before).items() if in_force.get(id_) != before[id_]}:
        connection.exec_driver_sql(_CARRIED_ONTO, [{"id": id_} for id_ in left])
    carry_decisions(connection)
    rebuild_verdict_index(connection)


def _wanted_merges(connection: Connection) -> dict[str, str]:
    """A target that has lost its id, as on entering the KB, is the one entity that has its name."""
    edits = of_kind(list_edits(connection), MERGE)
    merges = {edit.subject: edit.target for edit in edits}
    known = _present(connection, merges.values()) | merges.keys()
    if lost := [edit for edit in edits if edit.target not in known]:
        from kb.names import NameIndex

        named = NameIndex(connection).named([edit.target_name for edit in lost])
        merges |= {edit.subject: min(named[edit.target_name]) for edit in lost if len(named[edit.target_name]) == 1}
    return merges


def _present(connection: Connection, ids: Iterable[str]) -> set[str]:
    query = "SELECT id FROM entities WHERE id IN (SELECT value FROM json_each(?))"
    return set(connection.exec_driver_sql(query, (json.dumps(list(ids)),)).scalars())
