"""Read found facts a page at a time. Every query here stays on an index, however large the run."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

Triple = tuple[str, str, str]  # head_id, relation, tail_id

# What the extractor made of a fact, before any review.
STATUSES = {
    "new": "given = 0 AND accepted = 1",
    "doubtful": "given = 0 AND accepted = 0",
    "given": "given = 1 AND accepted IN (0, 1)",
}
DECIDED_FACTS = "verdicts v CROSS JOIN found_facts f USING (head_id, relation, tail_id)"
UNDECIDED = f"id NOT IN (SELECT f.id FROM {DECIDED_FACTS})"
_SPANS = re.compile(r"(\d{1,9})\.\.(\d{1,9}) (\d{1,9})\.\.(\d{1,9})")
_REASON = re.compile(r"(.+?) \(([+-]\d+\.\d+)\)(?:; |$)", re.DOTALL)


class Sentence(NamedTuple):
    document: str
    text: str
    score: float | None
    spans: str  # of the head and the tail in `text`, as in "0..5 12..20"


class Fact(NamedTuple):
    head_id: str
    relation: str
    tail_id: str
    head: str
    tail: str
    score: float | None
    status: str  # a key of STATUSES, or "" if this run neither found it nor was given it
    verdict: str
    reasons: list[tuple[str, float]]
    sentences: list[Sentence]  # the best few
    mentions: int


def read_spans(spans: str | None) -> list[int]:
    """The start and end of the head and of the tail, or nothing."""
    found = _SPANS.fullmatch(spans or "")
    return [int(offset) for offset in found.groups()] if found else []


def split_reason(reason: str | None) -> list[tuple[str, float]]:
    """The features that weighed most for a fact, with their weights. The first is the fact's pattern."""
    return [(feature, float(weight)) for feature, weight in _REASON.findall(reason or "")]


def count_new(connection: Connection) -> Counter[str]:
    """The rows of `new_facts` for each relation, without reading that view."""
    query = f"""
        SELECT name, (SELECT count(*) FROM found_facts WHERE relation = r.name AND {STATUSES["new"]}) FROM relations r
        UNION ALL SELECT relation, -count(DISTINCT id) FROM {DECIDED_FACTS} WHERE {STATUSES["new"]} GROUP BY 1
        UNION ALL SELECT relation, count(*) FROM accepted_facts GROUP BY 1"""
    counts: Counter[str] = Counter()
    for relation, count in connection.exec_driver_sql(query):
        counts[relation] += count
    return counts


def count_verdicts(connection: Connection) -> Counter[str]:
    return Counter(connection.exec_driver_sql("SELECT verdict FROM decisions").scalars())


def best_undecided(
    connection: Connection,
    status: str,
    limit: int,
    relation: str = "",
    entities: Sequence[str] | None = None,
    after: int = 0,
) -> dict[int, Triple]:
    """Facts by id, best first, from the id `after` on. With `entities`, those that have one of them at either end."""
    wanted = f"{STATUSES[status]} AND id > :after AND {UNDECIDED}"
    if entities is None:
        ids = f"""SELECT f.id FROM relations r CROSS JOIN found_facts f WHERE :relation IN ('', r.name)
            AND f.id IN (SELECT id FROM found_facts INDEXED BY found_by_relation
                WHERE relation = r.name AND {wanted} ORDER BY id LIMIT :limit)"""
    else:
        ids = " UNION ALL ".join(
            f"""SELECT * FROM (SELECT id FROM found_facts INDEXED BY found_by_{end}
                WHERE {end}_id IN (SELECT value FROM json_each(:entities)) AND :relation IN ('', relation) AND {wanted}
                ORDER BY id LIMIT :limit)"""
            for end in ("head", "tail")
        )
    query = f"SELECT id, head_id, relation, tail_id FROM found_facts WHERE id IN ({ids}) ORDER BY id LIMIT :limit"
    values = {"relation": relation, "entities": json.dumps(entities), "after": after, "limit": limit}
    return {row[0]: row[1:] for row in connection.exec_driver_sql(query, values)}


_FACT = """
    SELECT f.id, f.score, f.accepted, f.reason, h.name AS head, t.name AS tail,
        f.given OR g.head_id IS NOT NULL AS given, (SELECT count(*) FROM mentions WHERE fact_id = f.id) AS mentions
    FROM (SELECT ? AS head_id, ? AS relation, ? AS tail_id) x
        LEFT JOIN found_facts f USING (head_id, relation, tail_id)
        LEFT JOIN given_facts g USING (head_id, relation, tail_id)
        LEFT JOIN entities h ON h.id = x.head_id LEFT JOIN entities t ON t.id = x.tail_id"""
_SENTENCES = """
    SELECT s.document, s.text, m.score, printf('%d..%d %d..%d',
        head_start - s.start, head_end - s.start, tail_start - s.start, tail_end - s.start)
    FROM (SELECT * FROM mentions WHERE fact_id = ? ORDER BY score DESC, sentence_id LIMIT ? OFFSET ?) m
        JOIN sentences s ON s.id = m.sentence_id ORDER BY m.score DESC, s.id"""
_DECISIONS = """
    SELECT v.head_id, v.relation, v.tail_id, v.mirrored, d.* FROM verdicts v CROSS JOIN decisions d
        ON (d.head_id, d.relation, d.tail_id) = (v.decided_head, v.decided_relation, v.decided_tail)
    WHERE v.head_id IN (SELECT value FROM json_each(?)) ORDER BY d.verdict"""  # a rejection comes last, and wins


def load_facts(connection: Connection, triples: Iterable[Triple], sentences: int, skip: int = 0) -> list[Fact]:
    """All that a reader needs to judge each fact. One that this run did not find is told from its decision."""
    triples, facts, query = list(triples), [], connection.exec_driver_sql
    decisions = {row[:3]: row for row in query(_DECISIONS, (json.dumps([triple[0] for triple in triples]),))}
    for triple in triples:
        row, decision = query(_FACT, triple).one(), decisions.get(triple)
        names, shown = triple[::2], [Sentence(*one) for one in query(_SENTENCES, (row.id, sentences, skip))]
        if decision and not decision.mirrored:
            names = decision.head, decision.tail
            if decision.sentence and row.id is None:
                shown = [Sentence(decision.document or "", decision.sentence, None, decision.spans or "")]
        status = "given" if row.given else "" if row.id is None else "new" if row.accepted else "doubtful"
        head, tail, verdict = row.head or names[0], row.tail or names[1], decision.verdict if decision else ""
        facts.append(
            Fact(*triple, head, tail, row.score, status, verdict, split_reason(row.reason), shown, row.mentions)
        )
    return facts
