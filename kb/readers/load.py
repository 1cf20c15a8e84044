"""Read a knowledge base or seed pairs from any supported source."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike, fspath

import pandas as pd

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.build import link_facts
from kb.readers.columns import ENTITIES, FACTS, SEEDS
from kb.readers.entities import line_of, positions, tidy, tidy_columns, tidy_entities
from kb.readers.graphs import Tables, read_graph
from kb.readers.limits import RELATIONS
from kb.readers.sources import blaming, redact
from kb.readers.tables import read_table

_POSITIVE = ("", "+", "+1", "1", "true", "yes", "y", "pos", "positive")
_NEGATIVE = ("-", "−", "–", "—", "-1", "0", "false", "no", "n", "neg", "negative")


def read_knowledge(
    facts: str | PathLike, entities: str | PathLike = "", *, columns: Mapping[str, str] = {}, relation: str = ""
) -> KnowledgeBase:
    """Read facts and, optionally, entities.

    `columns` maps our column names to the user's. `relation` names the relation of a two-column table.
    """
    facts, entities = fspath(facts), fspath(entities)
    triples, implied = pd.DataFrame(columns=["head", "relation", "tail"], dtype="str"), None
    if facts:
        triples, implied = read_graph(facts) or _split_names(read_table(facts, FACTS.choose(columns)))
        with blaming(facts):
            triples = _with_relation(triples, relation, columns)
    listed = read_entities(entities, columns) if entities else None
    with blaming(entities or facts):
        table = _overlay(listed, implied)
        listing = None if table is None else tidy_entities(table)
    with blaming(facts):
        return link_facts(triples, listing)


def read_entities(source: str, columns: Mapping[str, str] = {}) -> pd.DataFrame | None:
    graph = read_graph(source)
    return graph[1] if graph else _split_alt_labels(read_table(source, ENTITIES.choose(columns)))


def check_relation_count(kb: KnowledgeBase, source: str) -> None:
    if len(kb.relations) > RELATIONS:
        cause = f"it has {len(kb.relations):,} relations, and the limit is {RELATIONS:,}"
        raise IrmieError(cause, "Check its relation column, or keep fewer.", redact(source))


def _with_relation(facts: pd.DataFrame, relation: str, columns: Mapping[str, str]) -> pd.DataFrame:
    if facts.empty:
        raise IrmieError("it holds no facts", "Give a file with at least one head, relation and tail.")
    if "relation" in facts:
        return facts
    if not relation.strip():
        cause = f"there is no {columns.get('relation', 'relation')!r} column"
        raise IrmieError(cause, "Add one, map yours with --columns, or name the only relation with --relation.")
    return facts.assign(relation=relation)


def _split_names(facts: pd.DataFrame) -> Tables:
    """A table with both ids and names, such as an export, brings its own entities."""
    named = []
    for end in ("head", "tail"):
        if (column := f"{end}_id") in facts:
            ids = facts[column].mask(facts[column].str.strip() == "", facts[end])
            named.append(pd.DataFrame({"id": tidy(ids), "name": facts[end]}).drop_duplicates())
            facts = facts.assign(**{end: ids})
    if not named:
        return facts, None
    names = pd.concat(named, ignore_index=True).drop_duplicates().sort_values("name")
    repeated = names["id"].duplicated()
    return facts, names.assign(name=names["name"].mask(repeated, ""), aliases=names["name"].where(repeated, ""))


def _split_alt_labels(entities: pd.DataFrame) -> pd.DataFrame:
    """Wikidata's query service joins aliases with commas."""
    if "id" not in entities or "aliases" not in entities or entities["aliases"].str.contains("|", regex=False).any():
        return entities
    queried = entities["id"].str.startswith("http://www.wikidata.org/entity/").all()
    return entities.assign(aliases=entities["aliases"].str.replace(", ", "|")) if queried else entities


def _overlay(listed: pd.DataFrame | None, implied: pd.DataFrame | None) -> pd.DataFrame | None:
    """The entities table has the last word on the entities that the facts' own file also names."""
    if listed is None or implied is None:
        return implied if listed is None else listed
    ids = tidy(listed["id" if "id" in listed else "name"])
    return pd.concat([listed, implied[positions(implied["id"], ids) < 0]], ignore_index=True)


def read_seeds(path: str, columns: Mapping[str, str] = {}) -> pd.DataFrame:
    """Seed pairs: `head` and `tail` are lists of spellings, and `positive` is true unless the label says not."""
    table = tidy_columns(read_table(path, SEEDS.choose(columns)), "head", "tail", "label")
    rows = []
    for at, (head, tail, label) in enumerate(table.itertuples(index=False)):
        line = line_of(table.index, at)
        ends = [list(dict.fromkeys(filter(None, map(str.strip, cell.split("|"))))) for cell in (head, tail)]
        if not all(ends):
            raise IrmieError(f"the pair {head!r}, {tail!r} lacks a name", "Give both names.", redact(path), line)
        if label.lower() not in (*_POSITIVE, *_NEGATIVE):
            raise IrmieError(f"the pair {head!r}, {tail!r} has the label {label!r}", "Use + or -.", redact(path), line)
        rows.append((*ends, label.lower() in _POSITIVE))
    return pd.DataFrame(rows, columns=["head", "tail", "positive"])
