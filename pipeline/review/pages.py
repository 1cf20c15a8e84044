"""What each page shows. A page is read in one transaction, so it never mixes two runs."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from flask import abort, request
from sqlalchemy import Connection

from kb.browse import FILTERS, describe_entities, given_neighbours, search
from kb.found import load_facts
from kb.names import NameIndex
from kb.overview import list_relations, run_digest
from pipeline.review.queue import next_in_queue
from pipeline.review.sample import Sample

PAGE = 20
_SENTENCES = 2
_MATCHES, _SHOWN_MATCHES = 200, 8
_NEIGHBOURS = 60

Context = dict[str, Any]
T = TypeVar("T")


class Pages:
    """One method a page, named as its template is."""

    def __init__(self, connection: Connection) -> None:
        self._lock = threading.Lock()
        self._built: dict[object, tuple[str, Any]] = {}
        self._once(Sample, connection)
        self._once(NameIndex, connection).containing("a", 1)  # the first search loads libraries

    def _once(self, build: Callable[[Connection], T], connection: Connection) -> T:
        """What is worked out once for each run."""
        digest = run_digest(connection)
        with self._lock:
            if build not in self._built or self._built[build][0] != digest:
                self._built[build] = digest, build(connection)
            return self._built[build][1]

    def queue(self, connection: Connection) -> Context:
        return {"facts": load_facts(connection, next_in_queue(connection, PAGE), _SENTENCES)}

    def sample(self, connection: Connection) -> Context:
        sample = self._once(Sample, connection)
        return {"facts": load_facts(connection, sample.next(connection, PAGE), _SENTENCES), **self.estimate(connection)}

    def estimate(self, connection: Connection) -> Context:
        return {"estimate": self._once(Sample, connection).estimate(connection)}

    def facts(self, connection: Connection) -> Context:
        text = request.args.get("q", "").strip()
        if not text:
            return _listing(connection, None) | {"matches": [], "cut": False}
        named = self._once(NameIndex, connection).containing(text, _MATCHES)
        ids = list(dict.fromkeys([text, *named]))
        matches = describe_entities(connection, ids)[:_SHOWN_MATCHES]
        return _listing(connection, ids) | {"matches": matches, "cut": len(named) == _MATCHES}

    def entity(self, connection: Connection) -> Context:
        id_ = request.args["id"]
        if not (found := describe_entities(connection, [id_])):
            abort(404, f"The last run has no entity with the id {id_}. Search for its name instead.")
        neighbours = given_neighbours(connection, id_, _NEIGHBOURS)
        return _listing(connection, [id_]) | {"entity": found[0], "neighbours": neighbours, "limit": _NEIGHBOURS}

    def fact(self, connection: Connection) -> Context:
        triple, after = (request.args["head"], request.args["relation"], request.args["tail"]), _after()
        (fact,) = load_facts(connection, [triple], PAGE, after)
        if not (fact.status or fact.verdict):
            abort(404, "The last run neither found this fact nor was given it. Search for its names instead.")
        return {"facts": [fact], "after": after + PAGE if after + PAGE < fact.mentions else None}


def _after() -> int:
    return min(max(request.args.get("after", 0, int), 0), 2**62)


def _listing(connection: Connection, entities: list[str] | None) -> Context:
    status, relation = request.args.get("status", FILTERS[0]), request.args.get("relation", "")
    if status not in FILTERS:
        abort(400, f"There is no status {status}. Choose from {', '.join(FILTERS)}.")
    found = search(connection, status, PAGE + 1, relation, entities, _after())
    return {
        "facts": load_facts(connection, list(found.values())[:PAGE], _SENTENCES),
        "after": list(found)[PAGE - 1] if len(found) > PAGE else None,
        "status": status,
        "filters": FILTERS,
        "relations": sorted(relation.name for relation in list_relations(connection)),
    }
