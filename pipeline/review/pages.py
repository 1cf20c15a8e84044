"""What each page shows. A page is read in one transaction, so it never mixes two runs."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any

from flask import abort, request
from sqlalchemy import Connection

from kb.browse import FILTERS, Selection, count_undecided, describe_entity, given_neighbours, list_facts, telling_facts
from kb.found import load_facts
from kb.names import NameMatch, NameSearch
from kb.undecided import ids_of, still_undecided
from pipeline.review.cards import load_cards
from pipeline.review.per_run import PerRun, run_name
from pipeline.review.queue import next_in_queue
from pipeline.review.sample import Sample

PAGE = 20
_MATCHES, _SHOWN_MATCHES = 200, 8
_FIRST_NEIGHBOURS, _NEIGHBOURS = 20, 200  # of a relation: on the entity's page, and on each of their own

Context = dict[str, Any]


class Pages:
    """One method a page, named as its template is."""

    def __init__(self, connection: Connection, per_run: PerRun) -> None:
        self._per_run = per_run
        per_run.get(Sample, connection)
        per_run.get(NameSearch, connection).search("a", 1)  # the first search loads libraries

    def queue(self, connection: Connection) -> Context:
        """The address lists the facts that were passed over, by ids that hold for one run."""
        passed = request.args.get("skipped", "") if request.args.get("run") == run_name(connection) else ""
        skipped = still_undecided(connection, [int(id_) for id_ in re.findall("[0-9]{1,18}", passed)])
        facts = next_in_queue(connection, PAGE, skipped)
        return {
            "cards": load_cards(connection, self._per_run, facts),
            "total": sum(count_undecided(connection, Selection(status)) for status in ("new", "doubtful")),
            "skipped": skipped,
            "skipped_before": skipped[:-PAGE],
            "skipped_next": skipped + ids_of(connection, facts),
        }

    def sample(self, connection: Connection) -> Context:
        sample = self._per_run.get(Sample, connection)
        return {
            "cards": load_cards(connection, self._per_run, sample.next(connection, PAGE)),
            "total": count_undecided(connection, Selection("new")),
            "estimate": sample.estimate(connection),
        }

    def facts(self, connection: Connection) -> Context:
        if not (text := request.args.get("q", "").strip()):
            return self._listing(connection, None)
        matches = self._per_run.get(NameSearch, connection).search(text, _MATCHES)
        skip = _skip()
        return self._listing(connection, [match.id for match in matches]) | {
            "matches": _describe_matches(connection, matches, matches[skip : skip + _SHOWN_MATCHES]),
            "matched": _stretch(skip, _SHOWN_MATCHES, len(matches)),
            "cut": len(matches) == _MATCHES,
        }

    def entity(self, connection: Connection) -> Context:
        entity = _entity(connection)
        neighbours = given_neighbours(connection, entity.id, _FIRST_NEIGHBOURS)
        return self._listing(connection, [entity.id]) | {"entity": entity, "neighbours": neighbours}

    def neighbours(self, connection: Connection) -> Context:
        entity, wanted = _entity(connection), (request.args["relation"], request.args["end"])
        for group in given_neighbours(connection, entity.id, _NEIGHBOURS, _skip()):
            if (group.relation, group.end) == wanted:
                return {"entity": entity, "group": group, "stretch": _stretch(_skip(), _NEIGHBOURS, group.total)}
        abort(404, f"{entity.name} has no such given facts.")

    def fact(self, connection: Connection) -> Context:
        triple = request.args["head"], request.args["relation"], request.args["tail"]
        (card,) = load_cards(connection, self._per_run, [triple], PAGE, _skip())
        if not (card.fact.status or card.fact.verdict):
            abort(404, "The last run neither found this fact nor was given it. Search for its names instead.")
        return {"cards": [card], "stretch": _stretch(_skip(), PAGE, card.fact.mentions)}

    def _listing(self, connection: Connection, entities: list[str] | None) -> Context:
        selection = Selection(request.args.get("status", FILTERS[0]), request.args.get("relation", ""), entities)
        if selection.status not in FILTERS:
            abort(400, f"There is no status {selection.status}. Choose from {', '.join(FILTERS)}.")
        listing = list_facts(connection, selection, PAGE, request.args.get("after", ""))
        cards = load_cards(connection, self._per_run, listing.facts)
        return {"cards": cards, "listing": listing, "selection": selection, "filters": FILTERS}


def _skip() -> int:
    return min(max(request.args.get("skip", 0, int), 0), 2**62)


def _stretch(skip: int, size: int, total: int) -> Context:
    """One page of a list that review does not shorten, and the `skip` of the pages around it."""
    return {
        "earlier": skip,
        "shown": max(min(size, total - skip), 0),
        "total": total,
        "previous": max(skip - size, 0) if skip else None,
        "next": skip + size if skip + size < total else None,
    }


def _entity(connection: Connection) -> Any:
    id_ = request.args["id"]
    missing = f"The last run has no entity with the id {id_}. Search for its name instead."
    return describe_entity(connection, id_) or abort(404, missing)


def _describe_matches(connection: Connection, matches: list[NameMatch], shown: list[NameMatch]) -> list[Context]:
    """Entities that share a spelling come with facts that tell them apart."""
    uses = Counter(match.spelling.casefold() for match in matches)
    described = []
    for match in shown:
        facts = telling_facts(connection, match.id, limit=2) if uses[match.spelling.casefold()] > 1 else []
        entity = describe_entity(connection, match.id)
        described.append({"match": match, "entity": entity, "facts": load_facts(connection, facts, sentences=0)})
    return described
