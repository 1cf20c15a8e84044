"""Which RDF statements are about the world, and which are a publisher's bookkeeping.

Wikidata's part follows the Wikibase RDF dump format, and so holds for any Wikibase.
"""

import re
from enum import Enum, auto
from functools import lru_cache

from kb.readers.triples import IRI, OTHER, TEXT, Term

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
WIKIBASE = "http://wikiba.se/ontology#"
DBPEDIA_ONTOLOGY = "http://dbpedia.org/ontology/"
DBPEDIA_RESOURCE = re.compile(r"https?://(?:[\w-]+\.)?dbpedia\.org/resource/(.+)")

_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_FOAF = "http://xmlns.com/foaf/0.1/"
_SCHEMA = ("http://schema.org/", "https://schema.org/")
_DUBLIN_CORE = ("http://purl.org/dc/elements/1.1/", "http://purl.org/dc/terms/")
_WIKIDATA = "http://www.wikidata.org/prop/direct/"


def _terms(names: str, *namespaces: str) -> list[str]:
    return [namespace + name for name in names.split() for namespace in namespaces]


LABELS = (f"{RDFS}label", f"{_SKOS}prefLabel", *_terms("name", *_SCHEMA, _FOAF))  # best first
_ALIASES = (f"{_SKOS}altLabel", *_terms("alternateName", *_SCHEMA))
_OF_VOCABULARIES = (RDF, RDFS, _OWL, "http://wikiba.se/")
# Descriptions, pictures, pages, and parts of the name: as an entity, "Lee" would take the mentions of Ann Lee.
_NOT_FACTS = {
    *_terms("description url image logo sameAs identifier givenName familyName", *_SCHEMA),
    *_terms("homepage page depiction img thumbnail logo mbox primaryTopic isPrimaryTopicOf", _FOAF),
    *_terms("givenName firstName surname familyName lastName", _FOAF),
    *_terms("description abstract identifier rights", *_DUBLIN_CORE),
    *_terms("definition note scopeNote hiddenLabel", _SKOS),
    *_terms("abstract thumbnail", DBPEDIA_ONTOLOGY),
    "http://www.georss.org/georss/point",
    "http://purl.org/linguistics/gold/hypernym",
    # Family name, given name, different from, described by source, and Wikimedia's categories, portals and projects.
    *_terms("P734 P735 P1889 P1343 P910 P1151 P1424 P5008 P6104", _WIKIDATA),
}
_WIKIBASE_PROPERTY = re.compile(r"(.+)/prop/([a-z/-]*)(P\d+)")
_WIKIBASE_ITEM = re.compile(r".+/entity/Q\d+")
_DBPEDIA_PROPERTY = re.compile(r"https?://(?:[\w-]+\.)?dbpedia\.org/(?:ontology|property)/(.+)")
_RECORDS = re.compile(
    r"^http://wikiba\.se/|/entity/(statement/|P\d+$)|/Special:(EntityData|FilePath)/|wikidata\.org/(reference|value)/"
    r"|dbpedia\.org/resource/((Category|File|Template):|.+__\w*\d$)|\.wikipedia\.org/wiki/.*\?oldid="
)


class Meaning(Enum):
    FACT = auto()
    LABEL = auto()
    ALIAS = auto()
    TYPE = auto()  # rdf:type, of which publishers list every class above it too
    INSTANCE_OF = auto()  # Wikidata's, which lists only the nearest classes
    REDIRECT = auto()  # the subject is an old id, or another title, of the object
    RECORD = auto()  # the subject is a page or a property, not a thing
    NOTHING = auto()


def meaning(subject: str, predicate: str, value: Term) -> Meaning:
    usual = _usual_meaning(predicate)
    if usual in (Meaning.LABEL, Meaning.ALIAS):
        return usual if value.kind != IRI else Meaning.NOTHING
    if value.kind == IRI and (special := _link_meaning(subject, predicate, value.text)):
        return special
    if usual == Meaning.FACT and (value.kind == OTHER or _is_outside_reference(subject, predicate, value)):
        return Meaning.NOTHING
    return usual


@lru_cache(16_384)
def _usual_meaning(predicate: str) -> Meaning:
    if predicate in LABELS:
        return Meaning.LABEL
    if predicate in _ALIASES:
        return Meaning.ALIAS
    if predicate == f"{RDF}type":
        return Meaning.TYPE
    if predicate == f"{_WIKIDATA}P31":
        return Meaning.INSTANCE_OF
    wikibase, dbpedia = _WIKIBASE_PROPERTY.fullmatch(predicate), _DBPEDIA_PROPERTY.fullmatch(predicate)
    repeats_direct_claim = wikibase and wikibase[2] != "direct/"
    about_wiki_page = dbpedia and dbpedia[1].startswith("wikiPage")
    if repeats_direct_claim or about_wiki_page or predicate in _NOT_FACTS or predicate.startswith(_OF_VOCABULARIES):
        return Meaning.NOTHING
    return Meaning.FACT


def _link_meaning(subject: str, predicate: str, target: str) -> Meaning | None:
    if predicate == f"{RDF}type" and target.startswith(_OF_VOCABULARIES):
        return Meaning.RECORD if target.endswith("Property") else Meaning.NOTHING
    if predicate == f"{DBPEDIA_ONTOLOGY}wikiPageDisambiguates":
        return Meaning.RECORD
    if predicate == f"{DBPEDIA_ONTOLOGY}wikiPageRedirects":
        return Meaning.REDIRECT
    if predicate == f"{_OWL}sameAs" and _WIKIBASE_ITEM.fullmatch(subject):
        return Meaning.REDIRECT if target.rpartition("/")[0] == subject.rpartition("/")[0] else None
    is_sitelink = predicate == "http://schema.org/about" and "/wiki/" in subject and _WIKIBASE_ITEM.fullmatch(target)
    return Meaning.RECORD if is_sitelink else None


def _is_outside_reference(subject: str, predicate: str, value: Term) -> bool:
    """A web page, a file, or an id in another catalogue. Wikibase gives a language to all text that is not a code."""
    if _WIKIBASE_PROPERTY.fullmatch(predicate):
        return "/entity/" not in value.text if value.kind == IRI else value.kind == TEXT and not value.language
    from_dbpedia = value.kind == IRI and _DBPEDIA_PROPERTY.fullmatch(predicate) and DBPEDIA_RESOURCE.match(subject)
    return bool(from_dbpedia) and not DBPEDIA_RESOURCE.match(value.text)


def is_record(iri: str) -> bool:
    """Whether the IRI itself shows that it names a statement, a property, a category or the like."""
    return bool(_RECORDS.search(iri))


def described_as(predicate: str) -> str:
    """The IRI that holds a predicate's label. Wikibase labels wd:P19, and states facts with wdt:P19."""
    return f"{parts[1]}/entity/{parts[3]}" if (parts := _WIKIBASE_PROPERTY.fullmatch(predicate)) else predicate


def curated_form(predicate: str) -> str:
    """DBpedia may state a relation twice: raw from the infobox, and cleaned in its ontology."""
    return DBPEDIA_ONTOLOGY + parts[1] if (parts := _DBPEDIA_PROPERTY.fullmatch(predicate)) else predicate


class DatePrecisions:
    """Wikibase writes the year 1952 as 1 January 1952. Its full form tells which is meant, in a node of its own."""

    _STATEMENT = re.compile(r"(.+/entity/)statement/([Qq]\d+)-")
    _YEAR, _MONTH = 9, 10

    def __init__(self) -> None:
        self._claims: list[tuple[str, str, str]] = []  # item, predicate, value node
        self._times: dict[str, str] = {}
        self._precisions: dict[str, int] = {}

    def note(self, subject: str, predicate: str, value: Term) -> None:
        if predicate == f"{WIKIBASE}timeValue":
            self._times[subject] = value.text
        elif predicate == f"{WIKIBASE}timePrecision" and value.text.isdecimal():
            self._precisions[subject] = int(value.text)
        elif "/prop/statement/value/" in predicate and (statement := self._STATEMENT.match(subject)):
            direct = predicate.replace("/statement/value/", "/direct/")
            self._claims.append((statement[1] + statement[2].upper(), direct, value.text))

    def dates(self) -> dict[tuple[str, str, str], str]:
        """For an item, a predicate and a timestamp: the date, as precise as it is known."""
        known = [claim for claim in self._claims if claim[2] in self._times and claim[2] in self._precisions]
        dates = {}
        for item, predicate, node in sorted(known, key=lambda claim: self._precisions[claim[2]]):
            unknown_parts = 2 if self._precisions[node] <= self._YEAR else int(self._precisions[node] == self._MONTH)
            day = self._times[node].partition("T")[0]
            dates[item, predicate, self._times[node]] = day.rsplit("-", unknown_parts)[0]
        return dates
