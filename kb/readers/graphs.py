"""Files that hold facts and entities together: RDF, GraphML and the field's data sets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from kb.readers import limits
from kb.readers.datasets.detect import dataset_examples
from kb.readers.datasets.examples import Example
from kb.readers.files import open_text, parts_of, strictly, suffix
from kb.readers.graphml import read_graphml
from kb.readers.grids import EXCEL_SUFFIXES, PARQUET_SUFFIXES, refuse_other_workbooks
from kb.readers.rdf import read_rdf
from kb.readers.sources import Report, existing, is_sql
from kb.readers.triples import RDF_SUFFIXES

Tables = tuple[pd.DataFrame, pd.DataFrame | None]  # facts, and the entities that come with them


def read_graph(source: str, columns: Mapping[str, str], language: str, report: Report) -> Tables | None:
    """None if the source is a plain table."""
    if is_sql(source):
        return None
    path = existing(source)
    if rdf_files := [file for _, file in parts_of(path, RDF_SUFFIXES)]:
        return read_rdf(rdf_files, language, report)
    if path.is_dir() or suffix(path) in EXCEL_SUFFIXES + PARQUET_SUFFIXES:
        return None
    refuse_other_workbooks(path)
    if suffix(path) == ".graphml":
        return read_graphml(path, columns.get("relation", ""))
    with open_text(path, limits.TABLE_BYTES) as file:
        examples = dataset_examples(file)
        return None if examples is None else _from_examples(strictly(examples))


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
