"""Facts, names and aliases from N-Triples and Turtle, and the IRIs that exports give to ids."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pandas as pd

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.files import open_bytes, suffix

RDF_SUFFIXES = (".nt", ".ttl", ".nq")
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OURS = "urn:irmie:"

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SCHEMAS = ("http://schema.org/", "https://schema.org/")
_LABELS = (f"{RDFS}label", f"{_SKOS}prefLabel", *(f"{s}name" for s in _SCHEMAS), "http://xmlns.com/foaf/0.1/name")
_ALIASES = (f"{_SKOS}altLabel", *(f"{s}alternateName" for s in _SCHEMAS))
# Statements about the vocabulary or the record, not about the world.
_NOT_FACTS = (RDF, RDFS, "http://www.w3.org/2002/07/owl#", "http://wikiba.se/", *(f"{s}description" for s in _SCHEMAS))
_LANGUAGES = {"en": 0, "mul": 1, "": 2}
_WIKIDATA_PROPERTY = ("http://www.wikidata.org/prop/direct/", "http://www.wikidata.org/entity/")


def to_iri(kind: str, id_: str) -> str:
    """An id that is a web IRI already, or else an IRI from which `_from_iri` gives the id back."""
    if id_.startswith(("http://", "https://")):
        import pyoxigraph as ox

        with suppress(ValueError):
            return ox.NamedNode(id_).value
    return f"{OURS}{kind}:{quote(id_, safe='')}"


def _from_iri(iri: str) -> str:
    return unquote(iri.split(":", 3)[-1]) if iri.startswith(OURS) else iri


def _local_name(iri: str) -> str:
    return _from_iri(iri) if iri.startswith(OURS) else unquote(re.split("[/#:]", iri.rstrip("/#"))[-1])


def _triples(path: Path) -> Iterator[tuple[str, str, Any]]:
    """Those with no blank node, and no text in a language other than English."""
    import pyoxigraph as ox

    with open_bytes(path, limits.TABLE_BYTES) as stream:
        if stream.peek(3).startswith(b"\xef\xbb\xbf"):
            stream.read(3)
        try:
            syntax = ox.RdfFormat.from_extension(suffix(path)[1:])
            for quad in ox.parse(stream, syntax, base_iri=None if syntax != ox.RdfFormat.TURTLE else "file:///"):
                subject, value = quad.subject, quad.object
                if isinstance(subject, ox.NamedNode) and (
                    isinstance(value, ox.NamedNode)
                    or (isinstance(value, ox.Literal) and _language(value) in _LANGUAGES and value.value.strip())
                ):
                    yield subject.value, quad.predicate.value, value
        except SyntaxError as error:
            raise IrmieError(f"broken RDF: {error.msg}", "Mend or delete the statement.", path, error.lineno) from error


def _language(literal: Any) -> str:
    return (literal.language or "").partition("-")[0]


def read_rdf(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Facts and entities. An entity's id is its IRI, and a literal is a plain name."""
    facts = []
    labels: dict[str, list[tuple[int, str]]] = defaultdict(list)
    aliases: dict[str, list[str]] = defaultdict(list)
    types: dict[str, str] = {}
    literals = set()
    for subject, predicate, value in _triples(path):
        is_literal = hasattr(value, "language")
        if is_literal and predicate in _LABELS:
            labels[subject].append((_LANGUAGES[_language(value)] * 10 + _LABELS.index(predicate), value.value))
        elif is_literal and predicate in _ALIASES:
            aliases[subject].append(value.value)
        elif predicate == f"{RDF}type" and not value.value.startswith(_NOT_FACTS):
            types[subject] = min(value.value, types.get(subject, value.value))
        elif not predicate.startswith(_NOT_FACTS):
            facts.append((subject, predicate, value.value))
            if is_literal:
                literals.add(value.value)

    def name(iri: str) -> str:
        found = labels.get(iri) or labels.get(iri.replace(*_WIKIDATA_PROPERTY))
        return min(found)[1] if found else ""

    relations = {iri: name(iri) or _local_name(iri) for iri in {fact[1] for fact in facts}}
    uses = Counter(relation.casefold() for relation in relations.values())
    vocabulary = {*relations, *(iri.replace(*_WIKIDATA_PROPERTY) for iri in relations), *types.values()}
    iris = {end for head, _, tail in facts for end in (head, tail)} - literals | (labels.keys() - vocabulary)
    entities = [
        (
            _from_iri(iri),
            name(iri) or _local_name(iri).replace("_", " "),
            name(types[iri]) or _local_name(types[iri]) if iri in types else "",
            "|".join([*(label for _, label in sorted(labels.get(iri, ()))[1:]), *aliases.get(iri, ())]),
        )
        for iri in iris
    ]
    relations = {iri: short if uses[short.casefold()] == 1 else iri for iri, short in relations.items()}
    rows = [(_from_iri(head), relations[relation], _from_iri(tail)) for head, relation, tail in facts]
    entities += [(literal, literal, "", "") for literal in literals - {entity[0] for entity in entities}]
    return (
        pd.DataFrame(rows, columns=["head", "relation", "tail"], dtype="str"),
        pd.DataFrame(entities, columns=["id", "name", "type", "aliases"], dtype="str"),
    )
