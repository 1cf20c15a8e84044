"""The tables and views of kb.sqlite. docs/database.md describes them for users."""

from sqlalchemy import Boolean, Column, Float, Index, Integer, MetaData, Table, Text, text

SCHEMA_VERSION = 2  # 2 only adds tables and a view, which a database of version 1 gets with its next run
APPLICATION_ID = 0x49524D49

metadata = MetaData()


def _triple(primary_key: bool = True) -> list[Column]:
    return [Column(name, Text, primary_key=primary_key, nullable=False) for name in ("head_id", "relation", "tail_id")]


# Values are JSON. `kb.runs` describes the keys.
run = Table("run", metadata, Column("key", Text, primary_key=True), Column("value", Text))

entities = Table(
    "entities",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("type", Text),
    Column("given", Boolean, nullable=False),
    Index("entities_by_name", "name"),
    sqlite_with_rowid=False,
)

aliases = Table(
    "aliases",
    metadata,
    Column("entity_id", Text, primary_key=True),
    Column("alias", Text, primary_key=True),
    sqlite_with_rowid=False,
)

relations = Table(
    "relations",
    metadata,
    Column("name", Text, primary_key=True),
    Column("signature", Text),
    Column("inverse", Text),  # its own name if the relation is symmetric
    Column("one_valued", Boolean),
    Column("given", Integer),
    Column("matched", Integer),
    Column("pos", Integer),
    Column("neg", Integer),
    Column("raw", Integer),
    Column("feedback", Integer),
    Column("threshold", Float),
    Column("supported", Boolean),
)

patterns = Table("patterns", metadata, Column("relation", Text), Column("pattern", Text), Column("weight", Float))

given_facts = Table("given_facts", metadata, *_triple(), Index("given_by_tail", "tail_id"), sqlite_with_rowid=False)

# The given facts whose two entities share no sentence. Seeds are not listed.
unmatched = Table("unmatched", metadata, *_triple(), Column("reason", Text, nullable=False), sqlite_with_rowid=False)

# For an entity that the text never names, names in the text that are like its own, joined by |.
near_spellings = Table(
    "near_spellings", metadata, Column("entity_id", Text, primary_key=True), Column("spellings", Text, nullable=False)
)

feedback_facts = Table("feedback_facts", metadata, *_triple(), Column("score", Float), sqlite_with_rowid=False)

# Every fact that the extractor found, the doubtful and the already given too. Ids run from best to worst.
found_facts = Table(
    "found_facts",
    metadata,
    Column("id", Integer, primary_key=True),
    *_triple(primary_key=False),
    Column("score", Float, nullable=False),
    Column("accepted", Boolean, nullable=False),
    Column("given", Boolean, nullable=False),  # it, its mirror or its inverse is a given fact
    Column("sentence_id", Integer, nullable=False),
    Column("reason", Text),
    Index("found_by_head", "head_id", "relation", "tail_id", unique=True),
    Index("found_by_tail", "tail_id", "given", "accepted", "relation"),
    Index("found_by_relation", "relation", "given", "accepted"),
    Index("found_new", text("score DESC"), sqlite_where=text("accepted AND NOT given")),
)

sentences = Table(
    "sentences",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("document", Text, nullable=False),
    Column("start", Integer, nullable=False),
    Column("text", Text, nullable=False),
    Index("sentences_by_document", "document"),
)

# `before`, the sentence and `after` are one unbroken piece of the document.
contexts = Table(
    "contexts",
    metadata,
    Column("sentence_id", Integer, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("title", "before", "after")),
)

# Offsets count characters from the start of the document.
mentions = Table(
    "mentions",
    metadata,
    Column("fact_id", Integer, primary_key=True),
    Column("sentence_id", Integer, primary_key=True),
    *(Column(name, Integer, nullable=False) for name in ("head_start", "head_end", "tail_start", "tail_end")),
    Column("score", Float, nullable=False),
    Index("mentions_by_sentence", "sentence_id"),
    sqlite_with_rowid=False,
)

skipped = Table("skipped", metadata, Column("source", Text), Column("cause", Text))

# The user's data: no run writes here. A row holds all that the views show, so it outlives its sentence.
decisions = Table(
    "decisions",
    metadata,
    *_triple(),
    Column("verdict", Text, nullable=False),  # accept or reject
    Column("head", Text, nullable=False),
    Column("tail", Text, nullable=False),
    Column("sentence", Text),
    Column("document", Text),
    Column("spans", Text),  # of the head and the tail in the sentence, as in "0..5 12..20"
    Column("head_aliases", Text),  # joined by |
    Column("tail_aliases", Text),
    Column("origin", Text),  # queue, sample, search or import
    Column("decided_at", Text),
    sqlite_with_rowid=False,
)

# The ids that a decided fact has in this run, where they differ from those it was decided under.
carried = Table(
    "carried",
    metadata,
    *(
        Column(name, Text, primary_key=True)
        for name in ("decided_head", "decided_relation", "decided_tail", "head_id", "tail_id")
    ),
    sqlite_with_rowid=False,
)

# The tables that hold what runs found.
RESULTS = [table for table in metadata.sorted_tables if table not in (run, decisions, carried)]


def _has_verdict(condition: str = "1") -> str:
    """SQL that is true if the fact `f` has such a verdict. Without the CASE, each miss would scan for NULLs."""
    listed = f"SELECT head_id, relation, tail_id FROM verdicts WHERE {condition}"
    return f"(CASE WHEN (f.head_id, f.relation, f.tail_id) IN ({listed}) THEN 1 ELSE 0 END)"


DECIDED = _has_verdict()
REJECTED = _has_verdict("verdict = 'reject'")
_HEAD, _TAIL = "coalesce(c.head_id, d.head_id)", "coalesce(c.tail_id, d.tail_id)"
_DECISION = """d.verdict, d.origin, d.decided_at,
            d.head_id AS decided_head, d.relation AS decided_relation, d.tail_id AS decided_tail
        FROM decisions d LEFT JOIN carried c
            ON (c.decided_head, c.decided_relation, c.decided_tail) = (d.head_id, d.relation, d.tail_id)"""
_FACT = "f.head_id AS head_id, h.name AS head, f.relation AS relation, f.tail_id AS tail_id, t.name AS tail"
_NAMES = "JOIN entities h ON h.id = f.head_id JOIN entities t ON t.id = f.tail_id"
_GIVEN = f"SELECT {_FACT}, 'given' AS source, 1.0 AS score FROM given_facts f {_NAMES} WHERE NOT {REJECTED}"

VIEWS = {
    # Each decision under this run's ids, and again for the fact's mirror or inverse.
    "verdicts": f"""
        SELECT {_HEAD} AS head_id, d.relation AS relation, {_TAIL} AS tail_id, 0 AS mirrored, {_DECISION}
        UNION ALL SELECT {_TAIL}, r.inverse, {_HEAD}, 1, {_DECISION}
            JOIN relations r ON r.name = d.relation WHERE r.inverse IS NOT NULL""",
    # What the user accepted and was not given, a symmetric fact once.
    "accepted_facts": f"""
        SELECT f.head_id AS head_id, coalesce(h.name, d.head) AS head, f.relation AS relation, f.tail_id AS tail_id,
            coalesce(t.name, d.tail) AS tail, d.sentence AS sentence, d.document AS document
        FROM verdicts f CROSS JOIN decisions d
                ON (d.head_id, d.relation, d.tail_id) = (f.decided_head, f.decided_relation, f.decided_tail)
            LEFT JOIN entities h ON h.id = f.head_id LEFT JOIN entities t ON t.id = f.tail_id
            LEFT JOIN relations r ON r.name = f.relation
        WHERE f.verdict = 'accept' AND NOT f.mirrored AND NOT {REJECTED}
            AND NOT EXISTS (SELECT 1 FROM given_facts g
                WHERE (g.head_id, g.relation, g.tail_id) = (f.head_id, f.relation, f.tail_id))
            AND NOT EXISTS (SELECT 1 FROM given_facts g
                WHERE (g.head_id, g.relation, g.tail_id) = (f.tail_id, r.inverse, f.head_id))
        GROUP BY f.relation, min(f.head_id, f.tail_id), max(f.head_id, f.tail_id),
            r.inverse IS f.relation OR f.head_id < f.tail_id""",
    "expanded_kb": f"""{_GIVEN}
        UNION ALL SELECT {_FACT}, 'feedback', f.score FROM feedback_facts f {_NAMES} WHERE NOT {REJECTED}""",
    "new_facts": f"""
        SELECT {_FACT}, f.score AS score, s.text AS sentence, s.document AS document, f.reason AS reason,
            'extractor' AS source
        FROM found_facts f {_NAMES} JOIN sentences s ON s.id = f.sentence_id
        WHERE f.accepted AND NOT f.given AND NOT {DECIDED}
        UNION ALL SELECT head_id, head, relation, tail_id, tail, 1.0, sentence, document, NULL, 'review'
        FROM accepted_facts
        ORDER BY score DESC""",
    "all_facts": f"""{_GIVEN}
        UNION ALL SELECT head_id, head, relation, tail_id, tail, source, score FROM new_facts""",
    "unmatched_facts": f"""
        SELECT {_FACT}, f.reason AS reason, near_h.spellings AS near_head, near_t.spellings AS near_tail
        FROM unmatched f {_NAMES} LEFT JOIN near_spellings near_h ON near_h.entity_id = f.head_id
            LEFT JOIN near_spellings near_t ON near_t.entity_id = f.tail_id""",
    "evidence": f"""
        SELECT {_FACT}, s.document AS document, s.text AS sentence, s.start AS sentence_start,
            m.head_start, m.head_end, m.tail_start, m.tail_end, m.score AS score
        FROM found_facts f {_NAMES} JOIN mentions m ON m.fact_id = f.id JOIN sentences s ON s.id = m.sentence_id
        WHERE f.accepted OR f.given OR {DECIDED}""",
}
