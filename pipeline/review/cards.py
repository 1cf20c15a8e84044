"""A card is a fact with all that a curator reads to judge it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Row

from kb.found import Fact, Triple, load_contexts, load_facts, split_reason, worded_facts
from kb.runs import checked_statements
from pipeline.report.reasons import VERIFIER, carrying_words, has_words
from pipeline.review.per_run import PerRun
from pipeline.verify.statements import fill

_SENTENCES = 2
_COMPARED = 1000  # of a relation's given facts, the best
_ALIKE = 2


class Card(NamedTuple):
    fact: Fact
    contexts: dict[int, Row]  # by sentence id
    statements: list[str]  # that the verifier checked, if it read this fact
    opinion: float  # what the verifier said, in log odds
    words: list[str]  # that weighed most
    alike: list[Fact]  # given facts with the same wording


def load_cards(
    connection: Connection, per_run: PerRun, triples: Iterable[Triple], sentences: int = _SENTENCES, skip: int = 0
) -> list[Card]:
    facts = load_facts(connection, triples, sentences, skip)
    contexts, statements = load_contexts(connection, facts), per_run.get(checked_statements, connection)
    alike = {fact[:3]: _worded_alike(fact, per_run.get(_given_by_feature, connection, fact.relation)) for fact in facts}
    wanted = {triple for triples in alike.values() for triple in triples}
    given = {fact[:3]: fact for fact in load_facts(connection, wanted, sentences=1) if fact.verdict != "reject"}
    cards = []
    for fact in facts:
        weights = dict(fact.reasons)
        checked = statements.get(fact.relation, []) if VERIFIER in weights else []
        opinion = weights.pop(VERIFIER, 0)
        features = [feature for feature, weight in weights.items() if weight > 0]
        shows_best = fact.sentences and not skip  # the features are those of the best sentence
        cards.append(
            Card(
                fact,
                contexts,
                statements=[fill(statement, fact.head, fact.tail) for statement in checked],
                opinion=opinion,
                words=carrying_words(features, fact.sentences[0]) if features and shows_best else [],
                alike=[given[triple] for triple in alike[fact[:3]] if triple in given],
            )
        )
    return cards


def _given_by_feature(connection: Connection, relation: str) -> dict[str, list[Triple]]:
    facts = defaultdict(list)
    for row in worded_facts(connection, relation, "given", _COMPARED):
        for feature, _ in split_reason(row.reason):
            facts[feature].append(row[:3])
    return {feature: triples for feature, triples in facts.items() if feature != VERIFIER and has_words(feature)}


def _worded_alike(fact: Fact, given_by_feature: dict[str, list[Triple]]) -> list[Triple]:
    """The given facts that share the heaviest of this fact's features."""
    shared: dict[Triple, float] = defaultdict(float)
    for feature, weight in fact.reasons:
        for triple in given_by_feature.get(feature, []):
            shared[triple] += weight
    shared.pop(fact[:3], None)
    return sorted(shared, key=shared.__getitem__, reverse=True)[:_ALIKE]
