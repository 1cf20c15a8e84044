"""Read a knowledge base or seed pairs from any supported source."""

from collections.abc import Mapping
from os import PathLike, fspath

import pandas as pd

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.build import link_facts
from kb.readers.columns import ENTITIES, FACTS, SEEDS, TRIPLES, TableShapeError
from kb.readers.entities import line_of, positions, tidy, tidy_columns, tidy_entities
from kb.readers.graphs import Tables, read_graph
from kb.readers.limits import RELATIONS
from kb.readers.literals import link_literals
from kb.readers.queries import split_alt_labels
from kb.readers.sources import Report, blaming, redact, warn
from kb.readers.tables import read_table
from kb.readers.wide import read_wide

_POSITIVE = ("", "+", "+1", "1", "true", "yes", "y", "pos", "positive")
_NEGATIVE = ("-", "−", "–", "—", "-1", "0", "false", "no", "n", "neg", "negative")
_OTHER_LAYOUTS = (
    "If all rows have one relation, name it with --relation. "
    "If each column is a relation, give only the column that they are about, as --columns head=NAME."
)


def read_knowledge(
    facts: str | PathLike,
    entities: str | PathLike = "",
    *,
    columns: Mapping[str, str] = {},
    relation: str = "",
    language: str = "en",
    report: Report = warn,
) -> KnowledgeBase:
    """Read facts and, optionally, entities.

    `columns` maps our column names to the user's. `relation` names the relation of a two-column table. `language` is
    that of the text, and chooses among RDF's labels. `report` is told of what is left out.
    """
    facts, entities = fspath(facts), fspath(entities)

    def report_on_facts(fault: IrmieError) -> None:
        report(IrmieError(fault.cause, fault.remedy, fault.source or redact(facts), fault.line))

    triples, implied = pd.DataFrame(columns=["head", "relation", "tail"], dtype="str"), None
    if facts:
        graph = read_graph(facts, columns, language, report)
        triples, implied = graph or _read_facts(facts, columns, relation, report_on_facts)
    listed = read_entities(entities, columns, language, report) if entities else None
    with blaming(entities or facts):
        table = _overlay(listed, implied)
        if "kind" in triples:
            triples, table = link_literals(triples, table, report_on_facts)
        listing = None if table is None else tidy_entities(table)
    with blaming(facts):
        return link_facts(_with_relation(triples, relation) if facts else triples, listing)


def read_entities(
    source: str, columns: Mapping[str, str] = {}, language: str = "en", report: Report = warn
) -> pd.DataFrame | None:
    if graph := read_graph(source, columns, language, report):
        return graph[1]
    table = read_table(source, ENTITIES.choose(columns))
    if (table["name"].str.strip() == "").all():
        remedy = "Fill it in, or say which column holds the names, as in --columns name=id."
        raise IrmieError(f"the {columns.get('name', 'name')!r} column is empty in every row", remedy, redact(source))
    return split_alt_labels(table)


def _read_facts(source: str, columns: Mapping[str, str], relation: str, report: Report) -> Tables:
    """A table with a row for each fact. If nothing names its relations, it may be a wide sheet."""
    if relation.strip():
        return _split_names(read_table(source, FACTS.choose(columns)))
    try:
        return _split_names(read_table(source, TRIPLES.choose(columns)))
    except TableShapeError as error:
        if wide := read_wide(source, columns, report):
            return wide
        remedy = f"{error.remedy} {_OTHER_LAYOUTS}" if error.cause.startswith("there is no") else error.remedy
        raise IrmieError(error.cause, remedy, error.source, error.line) from None


def check_relation_count(kb: KnowledgeBase, source: str) -> None:
    if len(kb.relations) > RELATIONS:
        cause = f"it has {len(kb.relations):,} relations, and the limit is {RELATIONS:,}"
        raise IrmieError(cause, "Check its relation column, or keep fewer.", redact(source))


def _with_relation(facts: pd.DataFrame, relation: str) -> pd.DataFrame:
    if facts.empty:
        raise IrmieError("it holds no facts", "Give a file with at least one head, relation and tail.")
    if "relation" in facts:
        return facts
    if not relation.strip():
        remedy = "Name the attribute that holds it with --columns relation=NAME, or the only relation with --relation."
        raise IrmieError("no edge has a relation", remedy)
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


def _overlay(listed: pd.DataFrame | None, implied: pd.DataFrame | None) -> pd.DataFrame | None:
    """The entities table has the last word on the entities that the facts' own file also names."""
    if listed is None or implied is None:
        return implied if listed is None else listed
    ids = tidy(listed["id" if "id" in listed else "name"])
    is_listed = positions(implied["id"], ids) >= 0
    is_listed_by_name = (implied["id"] == "") & (positions(implied["name"], tidy(listed["name"])) >= 0)
    return pd.concat([listed, implied[~(is_listed | is_listed_by_name)]], ignore_index=True)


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
