"""Read found facts a page at a time. Every query here stays on an index, however large the run."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Row

Triple = tuple[str, str, str]  # head_id, relation, tail_id

# What the extractor made of a fact, before any review.
STATUSES = {
    "new": "given = 0 AND accepted = 1",
    "doubtful": "given = 0 AND accepted = 0",
    "given": "given = 1 AND accepted IN (0, 1)",
}
DECIDED_FACTS = "verdict_index v CROSS JOIN found_facts f ON f.id = v.fact_id AND v.fact_id > 0"  # in order of id
UNDECIDED = "NOT EXISTS (SELECT 1 FROM verdict_index WHERE fact_id = id)"
# The triples in the parameter `facts`, which is JSON.
LISTED_FACTS = """(SELECT json_extract(value, '$[0]') AS head_id, json_extract(value, '$[1]') AS relation,
    json_extract(value, '$[2]') AS tail_id FROM json_each(:facts))"""
_SPANS = re.compile(r"(\d{1,9})\.\.(\d{1,9}) (\d{1,9})\.\.(\d{1,9})")
_REASON = re.compile(r"(.+?) \(([+-]\d+\.\d+)\)(?:; |$)", re.DOTALL)


class Sentence(NamedTuple):
    document: str
    text: str
    score: float | None
    spans: str  # of the head and the tail in `text`, as in "0..5 12..20"
    id: int | None = None  # in the table `sentences`, if this run has it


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
    mirrored: bool  # the run does not have it this way round, so all that it says is of the mirror or inverse
    origin: str  # of its decision
    absent: set[str]  # the ids among its two that are no entities of this run


def only_listed(facts: Sequence[Triple] | None, columns: str = "head_id, relation, tail_id") -> str:
    """SQL that is true for the LISTED_FACTS or, with None, for all."""
    return "1" if facts is None else f"({columns}) IN {LISTED_FACTS}"


def read_spans(spans: str | None) -> list[int]:
    """The start and end of the head and of the tail, or nothing."""
    found = _SPANS.fullmatch(spans or "")
    return [int(offset) for offset in found.groups()] if found else []


def write_spans(head: list[int], tail: list[int]) -> str:
    return "{}..{} {}..{}".format(*head, *tail) if head and tail else ""


def split_reason(reason: str | None) -> list[tuple[str, float]]:
    """The features that weighed most for a fact, with their weights. The first is the fact's pattern."""
    return [(feature, float(weight)) for feature, weight in _REASON.findall(reason or "")]


def count_new(connection: Connection) -> Counter[str]:
    """The rows of `new_facts` for each relation, without reading that view."""
    query = f"""
        SELECT name, (SELECT count(*) FROM found_facts WHERE relation = r.name AND {STATUSES["new"]}) FROM relations r
        UNION ALL SELECT f.relation, -count(DISTINCT id) FROM {DECIDED_FACTS} WHERE {STATUSES["new"]} GROUP BY 1
        UNION ALL SELECT relation, count(*) FROM accepted_facts GROUP BY 1"""
    counts: Counter[str] = Counter()
    for relation, count in connection.exec_driver_sql(query):
        counts[relation] += count
    return counts


def sum_new_scores(connection: Connection) -> dict[str, float]:
    """The sum of `score` in `new_facts` for each relation."""
    query = f"""SELECT name, (SELECT total(score) FROM found_facts
            WHERE relation = r.name AND {STATUSES["new"]} AND {UNDECIDED})
        + (SELECT count(*) FROM accepted_facts WHERE relation = r.name) FROM relations r"""
    return dict(row[:] for row in connection.exec_driver_sql(query))


def count_found_again(connection: Connection) -> Counter[str]:
    """For each relation, the given facts that reached the threshold, as themselves or as their mirror or inverse."""
    found = "relations r CROSS JOIN found_facts f ON f.relation = r.name AND f.given = 1 AND f.accepted = 1"
    given = " UNION ".join(
        f"SELECT g.* FROM {found} CROSS JOIN given_facts g ON (g.head_id, g.relation, g.tail_id) = ({form})"
        for form in ("f.head_id, f.relation, f.tail_id", "f.tail_id, r.inverse, f.head_id")
    )
    return Counter(connection.exec_driver_sql(f"SELECT relation FROM ({given})").scalars())


def count_verdicts(connection: Connection) -> Counter[str]:
    query = "SELECT verdict, count(*) FROM decisions GROUP BY 1"
    return Counter(dict(row[:] for row in connection.exec_driver_sql(query)))


_FACT = """
    SELECT f.id, f.score, f.accepted, f.reason, h.name AS head, t.name AS tail,
        (SELECT inverse FROM relations WHERE name = x.relation) AS inverse,
        f.given OR g.head_id IS NOT NULL AS given, (SELECT count(*) FROM mentions WHERE fact_id = f.id) AS mentions
    FROM (SELECT ? AS head_id, ? AS relation, ? AS tail_id) x
        LEFT JOIN found_facts f USING (head_id, relation, tail_id)
        LEFT JOIN given_facts g USING (head_id, relation, tail_id)
        LEFT JOIN entities h ON h.id = x.head_id LEFT JOIN entities t ON t.id = x.tail_id"""
_SENTENCES = """
    SELECT s.document, s.text, m.score, s.id,
        printf('%d..%d', head_start - s.start, head_end - s.start) AS head,
        printf('%d..%d', tail_start - s.start, tail_end - s.start) AS tail
    FROM (SELECT * FROM mentions WHERE fact_id = ? ORDER BY score DESC, sentence_id LIMIT ? OFFSET ?) m
        JOIN sentences s ON s.id = m.sentence_id ORDER BY m.score DESC, s.id"""
_DECISIONS = f"""
    SELECT v.head_id, v.relation, v.tail_id, v.mirrored, d.*
    FROM {LISTED_FACTS} CROSS JOIN verdict_index v USING (head_id, relation, tail_id) CROSS JOIN decisions d
        ON (d.head_id, d.relation, d.tail_id) = (v.decided_head, v.decided_relation, v.decided_tail)
    ORDER BY d.verdict"""  # a rejection comes last, and wins


def load_facts(connection: Connection, triples: Iterable[Triple], sentences: int, skip: int = 0) -> list[Fact]:
    """All that a reader needs to judge each fact, with its best `sentences` after the first `skip`."""
    triples = list(triples)
    decisions = {row[:3]: row for row in connection.exec_driver_sql(_DECISIONS, {"facts": json.dumps(triples)})}
    return [_load_fact(connection, triple, decisions.get(triple), sentences, skip) for triple in triples]


def _load_fact(connection: Connection, triple: Triple, decision: Row | None, sentences: int, skip: int) -> Fact:
    """A fact that this run did not find is told from its mirror or inverse, and failing that from its decision."""
    head_id, _, tail_id = triple
    found = own = connection.exec_driver_sql(_FACT, triple).one()
    if own.id is None and own.inverse:
        found = connection.exec_driver_sql(_FACT, (tail_id, own.inverse, head_id)).one()
    shown = []
    for row in connection.exec_driver_sql(_SENTENCES, (found.id, sentences, skip)):
        spans = f"{row.head} {row.tail}" if found is own else f"{row.tail} {row.head}"
        shown.append(Sentence(row.document, row.text, row.score, spans, row.id))
    names, mentions = (head_id, tail_id), found.mentions
    if decision and not decision.mirrored:
        names = decision.head, decision.tail
        if decision.sentence and found.id is None:
            shown, mentions = [_judged_sentence(connection, decision)], 1
    status = (
        "given" if own.given or found.given else "" if found.id is None else "new" if found.accepted else "doubtful"
    )
    return Fact(
        *triple,
        head=own.head or names[0],
        tail=own.tail or names[1],
        score=found.score,
        status=status,
        verdict=decision.verdict if decision else "",
        reasons=split_reason(found.reason),
        sentences=shown,
        mentions=mentions,
        mirrored=found is not own,
        origin=(decision.origin or "") if decision else "",
        absent={id_ for id_, name in ((head_id, own.head), (tail_id, own.tail)) if name is None},
    )


def _judged_sentence(connection: Connection, decision: Row) -> Sentence:
    query = "SELECT id FROM sentences WHERE document = ? AND text = ?"
    id_ = connection.exec_driver_sql(query, (decision.document, decision.sentence)).scalar()
    return Sentence(decision.document or "", decision.sentence, None, decision.spans or "", id_)


def load_contexts(connection: Connection, facts: Iterable[Fact]) -> dict[int, Row]:
    """The document's `title`, and the text `before` and `after`, by the id of each of these facts' sentences."""
    columns = set(connection.exec_driver_sql("SELECT name FROM pragma_table_info('contexts')").scalars())
    if not columns >= {"sentence_id", "title", "before", "after"}:  # release 0.1.0 stored none
        return {}
    ids = json.dumps([sentence.id for fact in facts for sentence in fact.sentences])
    query = "SELECT * FROM contexts WHERE sentence_id IN (SELECT value FROM json_each(?))"
    return {row.sentence_id: row for row in connection.exec_driver_sql(query, (ids,))}


def worded_facts(connection: Connection, relation: str, status: str, limit: int) -> list[Row]:
    """`head_id`, `relation`, `tail_id` and `reason` of the relation's best facts with this status."""
    query = f"""SELECT head_id, relation, tail_id, reason FROM found_facts WHERE id IN (SELECT id FROM found_facts
        WHERE relation = ? AND {STATUSES[status]} ORDER BY id LIMIT ?) ORDER BY id"""
    return list(connection.exec_driver_sql(query, (relation, limit)))
