"""The name, aliases and type of each thing in an RDF graph, and the IRIs that exports give to ids."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from urllib.parse import quote, unquote

from kb.readers.triples import Term
from kb.readers.vocabularies import DBPEDIA_ONTOLOGY, DBPEDIA_RESOURCE, LABELS

OURS = "urn:irmie:"

_CODE = re.compile(r"[A-Za-z]*[ :-]?\d+")  # such as Q42, which is no name
# Classes that linking knows, the narrower first.
_PLAIN_CLASSES = ("person", "human", "company", "organisation", "organization", "city", "town", "country", "place")


def to_iri(kind: str, id_: str) -> str:
    """An id that is a web IRI already, or else an IRI from which `from_iri` gives the id back."""
    if id_.startswith(("http://", "https://")):
        import pyoxigraph as ox

        with suppress(ValueError):
            return ox.NamedNode(id_).value
    return f"{OURS}{kind}:{quote(id_, safe='')}"


def from_iri(iri: str) -> str:
    return unquote(iri.split(":", 3)[-1]) if iri.startswith(OURS) else iri


def local_name(iri: str) -> str:
    """The IRI's last part. That of a DBpedia resource is a page's title, which may hold a slash."""
    if iri.startswith(OURS):
        return from_iri(iri)
    if title := DBPEDIA_RESOURCE.fullmatch(iri):
        return unquote(title[1])
    parts = re.split("[/#]", iri.rstrip("/#"))
    return unquote(parts[-1] if len(parts) > 1 else parts[0].rpartition(":")[2])


class GraphNames:
    """The labels and aliases of a graph, for text in one language."""

    def __init__(self, language: str) -> None:
        self._language = language.lower()
        self.labels: dict[str, list[tuple[int, int, str]]] = defaultdict(list)  # those that suit it, each with its rank
        self._aliases: dict[str, list[str]] = defaultdict(list)
        self._foreign: dict[str, tuple[bool, str, str]] = {}  # one label in another language, English if there is one

    def rank(self, tag: str) -> int | None:
        """For English: en, then en-gb, then mul (all languages), then no tag. None for any other language."""
        suits = (tag == self._language, tag.startswith(f"{self._language}-"), tag == "mul", not tag)
        return suits.index(True) if any(suits) else None

    def add_label(self, iri: str, predicate: str, label: Term) -> None:
        if (rank := self.rank(label.language)) is not None:
            self.labels[iri].append((rank, LABELS.index(predicate), label.text))
        else:
            foreign = (label.language.partition("-")[0] != "en", label.language, label.text)
            self._foreign[iri] = min(foreign, self._foreign.get(iri, foreign))

    def add_alias(self, iri: str, alias: Term) -> None:
        if self.rank(alias.language) is not None:
            self._aliases[iri].append(alias.text)

    def labelled(self) -> set[str]:
        return self.labels.keys() | set(filter(self.english, self._foreign))

    def english(self, iri: str) -> str:
        """The English label, if the text is in another language."""
        is_other, _, label = self._foreign.get(iri, (True, "", ""))
        return "" if is_other else label

    def label(self, iri: str) -> str:
        """In the text's language, else in English, else in any if the IRI itself names nothing. May be empty."""
        if iri in self.labels:
            return min(self.labels[iri])[2]
        if iri in self._foreign and _CODE.fullmatch(local_name(iri)):
            return self._foreign[iri][2]
        return self.english(iri)

    def name(self, iri: str) -> str:
        return self.label(iri) or local_name(iri).replace("_", " ")

    def aliases(self, iri: str) -> list[str]:
        return [*(label for *_, label in self.labels.get(iri, ())), *self._aliases.get(iri, ())]


def choose_types(classes: dict[str, set[str]], names: GraphNames, with_ancestors: bool) -> dict[str, str]:
    """One type for each thing: a plain class such as Person if it has one.

    Failing that, its rarest class if the classes above are listed too, since that is the narrowest. Otherwise its
    commonest, so that things of one kind share a type.
    """
    sizes = Counter(iri for own in classes.values() for iri in own)
    shown = {iri: names.english(iri) or names.label(iri) or local_name(iri) for iri in sizes}

    def preference(iri: str) -> tuple[int, bool, int, str]:
        name = shown[iri].lower()
        plainness = _PLAIN_CLASSES.index(name) if name in _PLAIN_CLASSES else len(_PLAIN_CLASSES) + (name == "agent")
        return plainness, not iri.startswith(DBPEDIA_ONTOLOGY), sizes[iri] if with_ancestors else -sizes[iri], iri

    order = {iri: at for at, iri in enumerate(sorted(sizes, key=preference))}
    return {thing: shown[min(own, key=order.__getitem__)] for thing, own in classes.items()}
