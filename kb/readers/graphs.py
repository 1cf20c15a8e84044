"""Files that hold facts and entities together: RDF, GraphML and the field's data sets."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from kb.readers import limits
from kb.readers.datasets.detect import dataset_examples
from kb.readers.datasets.examples import Example
from kb.readers.files import open_text, read_whole, reading, strictly, suffix
from kb.readers.grids import EXCEL_SUFFIXES, PARQUET_SUFFIXES, refuse_other_workbooks
from kb.readers.rdf import RDF_SUFFIXES, read_rdf
from kb.readers.sources import existing, is_sql

Tables = tuple[pd.DataFrame, pd.DataFrame | None]  # facts, and the entities that come with them


def read_graph(source: str) -> Tables | None:
    """None if the source is a plain table."""
    if is_sql(source) or (path := existing(source)).is_dir() or suffix(path) in EXCEL_SUFFIXES + PARQUET_SUFFIXES:
        return None
    refuse_other_workbooks(path)
    if suffix(path) in RDF_SUFFIXES:
        return read_rdf(path)
    if suffix(path) == ".graphml":
        return _read_graphml(path)
    with open_text(path, limits.TABLE_BYTES) as file:
        examples = dataset_examples(file)
        return None if examples is None else _from_examples(strictly(examples))


def _read_graphml(path: Path) -> Tables:
    import networkx as nx

    with reading(path):
        graph = nx.read_graphml(read_whole(path), force_multigraph=True)
    edges = [(head, data.get("relation", data.get("label")), tail) for head, tail, data in graph.edges(data=True)]
    nodes = [(node, data.get("name", data.get("label")), data.get("type")) for node, data in graph.nodes(data=True)]
    facts = pd.DataFrame(edges, columns=["head", "relation", "tail"], dtype="str")
    if facts["relation"].isna().all():
        del facts["relation"]
    return facts, pd.DataFrame(nodes, columns=["id", "name", "type"], dtype="str")


def _from_examples(examples: Iterable[Example]) -> Tables:
    """An entity takes its commonest name and type. Its other names are aliases."""
    facts: set[tuple[str, str, str]] = set()
    names: dict[str, Counter[str]] = defaultdict(Counter)
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        facts.update(example.facts)
        for mention in example.mentions:
            if mention.entity:
                names[mention.entity][mention.name] += 1
                types[mention.entity][mention.type] += 1
    for head, _, tail in facts:
        for entity in {head, tail} - names.keys():
            names[entity][entity] = types[entity][""] = 1
    entities = []
    for entity, seen in names.items():
        name = entity if entity in seen else _commonest(seen)
        entities.append((entity, name, _commonest(types[entity]), "|".join(seen.keys() - {name})))
    return (
        pd.DataFrame(sorted(facts), columns=["head", "relation", "tail"], dtype="str"),
        pd.DataFrame(entities, columns=["id", "name", "type", "aliases"], dtype="str"),
    )


def _commonest(counts: Counter[str]) -> str:
    return max(counts, key=lambda value: (counts[value], len(value), value))
