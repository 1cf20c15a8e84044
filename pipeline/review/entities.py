"""What the pages show of an entity: its spellings, and what tells it from others."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

from flask import abort, redirect, request
from sqlalchemy import Connection, Row

from kb.browse import describe_entity, list_aliases, telling_facts
from kb.edit_checks import can_merge, can_part, id_if_parted
from kb.edits import MERGE, PART, list_edits, merges_in_force, of_kind, survivors
from kb.found import load_facts
from kb.names import NameMatch

Context = dict[str, Any]


def wanted_entity(connection: Connection) -> Row:
    """The one in the address. That of a merged entity leads to the one which it went into."""
    id_ = request.args["id"]
    if into := survivors(merges_in_force(connection)).get(id_):
        abort(redirect(f"{request.path}?{urlencode(request.args.to_dict() | {'id': into})}"))
    missing = f"The last run has no entity with the id {id_}. Search for its name instead."
    return describe_entity(connection, id_) or abort(404, missing)


def describe_spellings(connection: Connection, entity: Row) -> Context:
    """The entities that were merged into this one, and its other spellings, each with any edit that parts it."""
    edits, becomes = list_edits(connection), survivors(merges_in_force(connection))
    merges = [edit for edit in of_kind(edits, MERGE) if becomes.get(edit.subject) == entity.id]
    parts = {edit.subject: edit for edit in of_kind(edits, PART)}
    merged_names = {edit.subject_name for edit in merges}
    withdrawn = becomes.keys() - {edit.subject for edit in merges}
    return {
        "can_merge": can_merge(entity),
        "merges": merges,
        "withdrawn": sorted(id_ for id_ in withdrawn if becomes[id_] == entity.id),
        "spellings": [
            {"text": alias, "can_part": can_part(entity, alias), "edit": parts.get(id_if_parted(alias))}
            for alias in list_aliases(connection, entity.id)
            if alias not in merged_names
        ],
    }


def describe_matches(connection: Connection, matches: list[NameMatch], told: list[NameMatch]) -> list[Context]:
    """Those that are to be `told` apart come with some of their facts."""
    described = []
    for match in matches:
        facts = telling_facts(connection, match.id, limit=2) if match in told else []
        entity = describe_entity(connection, match.id)
        described.append({"match": match, "entity": entity, "facts": load_facts(connection, facts, sentences=0)})
    return described


def namesakes(matches: list[NameMatch]) -> list[NameMatch]:
    uses = Counter(match.spelling.casefold() for match in matches)
    return [match for match in matches if uses[match.spelling.casefold()] > 1]
