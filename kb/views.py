"""The views of kb.sqlite, which apply the user's decisions to what runs found."""


def _has_verdict(condition: str = "1") -> str:
    """SQL that is true if the fact `f` has such a verdict."""
    return f"""EXISTS (SELECT 1 FROM verdict_index v
        WHERE (v.head_id, v.relation, v.tail_id) = (f.head_id, f.relation, f.tail_id) AND {condition})"""


DECIDED = _has_verdict()
REJECTED = _has_verdict("v.verdict = 'reject'")
# The given facts whose two entities share no sentence, each with its `reason`.
UNMATCHED = """(SELECT head_id, relation, tail_id, coalesce(n.reason, 'neither found') AS reason
    FROM given_facts LEFT JOIN named_facts n USING (head_id, relation, tail_id)
    WHERE relation IN sought AND (n.head_id IS NULL OR n.reason IS NOT NULL))"""
_HEAD, _TAIL = "coalesce(c.head_id, d.head_id)", "coalesce(c.tail_id, d.tail_id)"
_DECISION = """d.verdict, d.origin, d.decided_at,
            d.head_id AS decided_head, d.relation AS decided_relation, d.tail_id AS decided_tail
        FROM decisions d LEFT JOIN carried c
            ON (c.decided_head, c.decided_relation, c.decided_tail) = (d.head_id, d.relation, d.tail_id)"""
_FACT = "f.head_id AS head_id, h.name AS head, f.relation AS relation, f.tail_id AS tail_id, t.name AS tail"
_NAMES = "JOIN entities h ON h.id = f.head_id JOIN entities t ON t.id = f.tail_id"
_GIVEN = f"SELECT {_FACT}, 'given' AS source, 1.0 AS score FROM given_facts f {_NAMES} WHERE NOT {REJECTED}"
_WITH_DECISION = """verdict_index f CROSS JOIN decisions d
        ON (d.head_id, d.relation, d.tail_id) = (f.decided_head, f.decided_relation, f.decided_tail)
    LEFT JOIN entities h ON h.id = f.head_id LEFT JOIN entities t ON t.id = f.tail_id"""
_DECIDED_FACT = """f.head_id AS head_id, coalesce(h.name, d.head) AS head, f.relation AS relation,
    f.tail_id AS tail_id, coalesce(t.name, d.tail) AS tail"""
# "0..5 12..20" is read as the JSON list [0,5,12,20].
_SPANS = "'[' || replace(replace(d.spans, '..', ','), ' ', ',') || ']'"
_OFFSETS = ", ".join(
    f"CASE WHEN json_valid({_SPANS}) THEN a.start + json_extract({_SPANS}, '$[{place}]') END" for place in range(4)
)

VIEWS = {
    # Each decision under this run's ids, and again for the fact's mirror or inverse.
    "verdicts": f"""
        SELECT {_HEAD} AS head_id, d.relation AS relation, {_TAIL} AS tail_id, 0 AS mirrored, {_DECISION}
        UNION ALL SELECT {_TAIL}, r.inverse, {_HEAD}, 1, {_DECISION}
            JOIN relations r ON r.name = d.relation WHERE r.inverse IS NOT NULL""",
    # What the user accepted and was not given, a symmetric fact once. Not a fact whose two ends have been merged.
    "accepted_facts": f"""
        SELECT {_DECIDED_FACT}, d.sentence AS sentence, d.document AS document
        FROM {_WITH_DECISION} LEFT JOIN relations r ON r.name = f.relation
        WHERE f.verdict = 'accept' AND NOT f.mirrored AND NOT {REJECTED}
            AND (f.head_id != f.tail_id OR d.head_id = d.tail_id)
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
        FROM {UNMATCHED} f {_NAMES} LEFT JOIN near_spellings near_h ON near_h.entity_id = f.head_id
            LEFT JOIN near_spellings near_t ON near_t.entity_id = f.tail_id""",
    # What the run found, and then the sentence of each accepted or corrected fact that the run did not find there.
    "evidence": f"""
        SELECT {_FACT}, s.document AS document, s.text AS sentence, s.start AS sentence_start,
            m.head_start, m.head_end, m.tail_start, m.tail_end, m.score AS score
        FROM found_facts f {_NAMES} JOIN mentions m ON m.fact_id = f.id JOIN sentences s ON s.id = m.sentence_id
        WHERE f.accepted OR f.given OR {DECIDED}
        UNION ALL SELECT {_DECIDED_FACT}, d.document, d.sentence, a.start, {_OFFSETS}, 1.0
        FROM {_WITH_DECISION} LEFT JOIN accepted_sentences a ON (a.document, a.text) = (d.document, d.sentence)
        WHERE f.verdict = 'accept' AND NOT f.mirrored AND d.sentence != ''
            AND NOT EXISTS (SELECT 1 FROM mentions m CROSS JOIN sentences s ON s.id = m.sentence_id
                WHERE m.fact_id = f.fact_id AND s.text = d.sentence)""",
}
