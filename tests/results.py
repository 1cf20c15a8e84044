"""Small, made-up results for tests of the views, the decisions, the report and the review page."""

import re
import uuid

import pandas as pd

from kb.store import connect, write_results

INVERSE = {"runs": "run_by", "run_by": "runs", "partner_of": "partner_of", "supplies": None}


def found(triple, score=0.9, sentence="", pattern="a pattern"):
    """`triple` is "head relation tail". In `sentence`, [the head] and {the tail} are marked."""
    head, relation, tail = triple.split()
    return head, relation, tail, score, sentence or f"They say [{head}] {relation} {{{tail}}}.", pattern


def store(path, facts=(), given=(), feedback=(), names=None, summary=None, **more):
    """Store a run whose threshold is 0.5. `names` maps an id to its name and aliases, joined by |."""

    def table(columns, rows):
        return pd.DataFrame(list(rows), columns=columns.split())

    facts = sorted(facts, key=lambda fact: -fact[3])
    given, feedback = ([tuple(triple.split()) for triple in triples] for triples in (given, feedback))
    known = {*given, *((tail, INVERSE[relation], head) for head, relation, tail in given)}
    ids = {id_ for fact in (*facts, *given, *feedback) for id_ in (fact[0], fact[2])}
    spellings = {id_: name.split("|") for id_, name in ({id_: id_ for id_ in ids} | (names or {})).items()}
    rows, sentences, mentions = [], [], []
    for number, (*triple, score, marked, pattern) in enumerate(facts, 1):
        rows.append((number, *triple, score, score >= 0.5, tuple(triple) in known, number, f"{pattern} (+1.5)"))
        sentences.append((number, "doc", 100, unmarked(marked)))
        mentions.append((number, number, score, *(100 + len(unmarked(marked[: marked.index(c)])) for c in "[]{}")))
    relations = table("name inverse", INVERSE.items())
    tables = {
        "entities": table("id name given", ((id_, n[0], not id_.startswith("new:")) for id_, n in spellings.items())),
        "aliases": table("entity_id alias", ((id_, alias) for id_, n in spellings.items() for alias in n[1:])),
        "relations": relations.assign(given=40, matched=30, pos=31, neg=32, raw=33, threshold=0.5, supported=True),
        "given_facts": table("head_id relation tail_id", given),
        "feedback_facts": table("head_id relation tail_id", feedback).assign(score=0.8),
        "found_facts": table("id head_id relation tail_id score accepted given sentence_id reason", rows),
        "sentences": table("id document start text", sentences),
        "mentions": table("fact_id sentence_id score head_start head_end tail_start tail_end", mentions),
    }
    summary = {"documents": 9, "matched_documents": 3, **(summary or {})}
    digest = uuid.uuid5(uuid.NAMESPACE_OID, repr((facts, given, names, summary))).hex
    write_results(path, {"digest": digest, "settings": {}, "summary": summary}, (tables | more).items())
    return path


def unmarked(sentence):
    return re.sub(r"[][{}]", "", sentence)


def listed(path, view="new_facts", columns="head_id, relation, tail_id"):
    with connect(path) as connection:
        return [" ".join(map(str, row)) for row in connection.exec_driver_sql(f"SELECT {columns} FROM {view}")]
