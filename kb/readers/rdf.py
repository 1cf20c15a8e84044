"""Facts and entities from RDF."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pandas as pd

from kb.readers.rdf_names import OURS, GraphNames, choose_types, from_iri, local_name, to_iri
from kb.readers.sources import Report
from kb.readers.triples import IRI, TEXT, Term, read_triples
from kb.readers.vocabularies import RDF, RDFS, DatePrecisions, Meaning, curated_form, described_as, is_record, meaning

__all__ = ["OURS", "RDF", "RDFS", "read_rdf", "to_iri"]


def read_rdf(paths: Iterable[Path], language: str, report: Report) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The files as one graph. An entity's id is its IRI. A fact's `kind` is that of its tail, for `link_literals`."""
    graph = _Graph(language)
    for path in paths:
        for triple in read_triples(path, report):
            graph.add(*triple)
    facts = graph.facts()
    relations = _name_relations({predicate for _, predicate, _ in facts}, graph.names)
    rows = [
        (from_iri(head), relations[predicate], from_iri(tail.text) if tail.kind == IRI else tail.text, tail.kind)
        for head, predicate, tail in facts
    ]
    return pd.DataFrame(rows, columns=["head", "relation", "tail", "kind"], dtype="str"), graph.entities(facts)


class _Graph:
    """Statements sorted by what they mean. They come in any order, so nothing is decided until all are in."""

    def __init__(self, language: str) -> None:
        self.names = GraphNames(language)
        self._claims: list[tuple[str, str, Term]] = []
        self._classes: dict[Meaning, dict[str, set[str]]] = {
            Meaning.TYPE: defaultdict(set),
            Meaning.INSTANCE_OF: defaultdict(set),
        }
        self._redirects: dict[str, str] = {}
        self._records: set[str] = set()
        self._precisions = DatePrecisions()

    def add(self, subject: str, predicate: str, value: Term) -> None:
        match meant := meaning(subject, predicate, value):
            case Meaning.FACT if value.kind != TEXT or self.names.rank(value.language) is not None:
                self._claims.append((subject, predicate, value))
            case Meaning.LABEL:
                self.names.add_label(subject, predicate, value)
            case Meaning.ALIAS:
                self.names.add_alias(subject, value)
            case Meaning.TYPE | Meaning.INSTANCE_OF if "/prop/novalue/" not in value.text:
                self._classes[meant][subject].add(value.text)
            case Meaning.REDIRECT if subject != value.text:
                self._redirects[subject] = value.text
            case Meaning.RECORD:
                self._records.add(subject)
            case Meaning.NOTHING:
                self._precisions.note(subject, predicate, value)

    def _is_thing(self, iri: str) -> bool:
        return iri not in self._records and not is_record(iri)

    def facts(self) -> list[tuple[str, str, Term]]:
        dates, is_thing, facts = self._precisions.dates(), cache(self._is_thing), []
        for head, predicate, tail in self._claims:
            if is_thing(head) and (tail.kind != IRI or is_thing(tail.text)):
                better = self._redirects.get(tail.text) if tail.kind == IRI else dates.get((head, predicate, tail.text))
                facts.append(
                    (self._redirects.get(head, head), predicate, tail._replace(text=better) if better else tail)
                )
        return facts

    def entities(self, facts: list[tuple[str, str, Term]]) -> pd.DataFrame:
        """The ends of the facts, and whatever else has a label and is not a class or a predicate."""
        names, predicates = self.names, {predicate for _, predicate, _ in self._claims}
        classes = {iri for table in self._classes.values() for own in table.values() for iri in own}
        labelled = names.labelled() - predicates - classes - self._redirects.keys()
        ends = {head for head, _, _ in facts} | {tail.text for _, _, tail in facts if tail.kind == IRI}
        types = choose_types(self._classes[Meaning.TYPE], names, with_ancestors=True)
        types |= choose_types(self._classes[Meaning.INSTANCE_OF], names, with_ancestors=False)
        other_titles: dict[str, list[str]] = defaultdict(list)
        for old, new in self._redirects.items():
            other_titles[new] += names.aliases(old)
        rows = [
            (
                from_iri(iri),
                names.name(iri),
                types.get(iri, ""),
                _joined(names.aliases(iri) + other_titles.get(iri, [])),
            )
            for iri in sorted(ends.union(filter(self._is_thing, labelled)))
        ]
        return pd.DataFrame(rows, columns=["id", "name", "type", "aliases"], dtype="str")


def _joined(aliases: list[str]) -> str:
    return "|".join(alias.replace("|", " ") for alias in aliases)


def _name_relations(predicates: set[str], names: GraphNames) -> dict[str, str]:
    """A predicate's label, else its last part, or its whole IRI if two would clash."""
    merged = {iri: curated_form(iri) if curated_form(iri) in predicates else iri for iri in predicates}
    short = {iri: names.label(iri) or names.label(described_as(iri)) or local_name(iri) for iri in merged.values()}
    uses = Counter(name.casefold() for name in short.values())
    return {iri: short[kept] if uses[short[kept].casefold()] == 1 else kept for iri, kept in merged.items()}
