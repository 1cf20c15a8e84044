"""What each page shows. A page is read in one transaction, so it never mixes two runs."""

import re

from flask import abort, request
from sqlalchemy import Connection

from kb.browse import FILTERS, Selection, count_undecided, given_neighbours, list_facts
from kb.names import NameSearch
from kb.undecided import ids_of, still_undecided
from pipeline.review.cards import load_cards
from pipeline.review.entities import Context, describe_matches, describe_spellings, namesakes, wanted_entity
from pipeline.review.per_run import PerRun, run_name
from pipeline.review.queue import next_in_queue
from pipeline.review.sample import Sample

PAGE = 20
_MATCHES, _SHOWN_MATCHES = 200, 8
_FIRST_NEIGHBOURS, _NEIGHBOURS = 20, 200  # of a relation: on the entity's page, and on each of their own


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
            "matches": describe_matches(connection, matches[skip : skip + _SHOWN_MATCHES], told=namesakes(matches)),
            "matched": _stretch(skip, _SHOWN_MATCHES, len(matches)),
            "cut": len(matches) == _MATCHES,
        }

    def entity(self, connection: Connection) -> Context:
        entity = wanted_entity(connection)
        neighbours = given_neighbours(connection, entity.id, _FIRST_NEIGHBOURS)
        about = {"entity": entity, "neighbours": neighbours, **describe_spellings(connection, entity)}
        return self._listing(connection, [entity.id]) | about

    def neighbours(self, connection: Connection) -> Context:
        entity, wanted = wanted_entity(connection), (request.args["relation"], request.args["end"])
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
