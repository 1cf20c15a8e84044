"""The statements of an RDF file, and the text that its literals stand for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from kb.errors import IrmieError
from kb.readers import limits
from kb.readers.columns import number_text
from kb.readers.files import open_bytes, suffix
from kb.readers.sources import Report

RDF_SUFFIXES = (".nt", ".ttl", ".nq")
IRI, TEXT, VALUE, OTHER = "iri", "text", "value", "other"

_XSD = "http://www.w3.org/2001/XMLSchema#"
_DAYS = {f"{_XSD}{name}" for name in ("date", "gYearMonth", "gYear")}
_TIMES = {f"{_XSD}{name}" for name in ("dateTime", "dateTimeStamp")}
_NEVER_IN_PROSE = re.compile(r"#(boolean|anyURI|\w+Binary|XMLLiteral|HTML|JSON|wktLiteral)$|MathML$")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")
_TIME_ZONE = re.compile(r"(Z|[+-]\d\d:\d\d)$")
_SKOLEM = "/.well-known/genid/"  # how a blank node is written as an IRI, as Wikidata does for "unknown value"


class Term(NamedTuple):
    """What a statement points at. A VALUE is a date or a number."""

    kind: str
    text: str
    language: str = ""


def literal(text: str, language: str | None, datatype: str | None) -> Term:
    """Dates lose their time zone, and numbers their plus sign and exponent, which no sentence has."""
    if language or datatype in (None, f"{_XSD}string"):
        return Term(TEXT, text, (language or "").lower())
    if datatype in _DAYS:
        return Term(VALUE, _TIME_ZONE.sub("", text.strip()))
    if datatype in _TIMES:
        return Term(VALUE, text.strip())
    if _NEVER_IN_PROSE.search(str(datatype)):
        return Term(OTHER, text)
    return Term(VALUE, number_text(text)) if _NUMBER.fullmatch(text.strip()) else Term(TEXT, text)


def read_triples(path: Path, report: Report) -> Iterator[tuple[str, str, Term]]:
    """Subject, predicate and object. Those with a blank node are left out, and those with a bad IRI reported.

    The parser is told not to check IRIs, since in Turtle it would drop all that follows a bad one up to the full stop.
    """
    import pyoxigraph as ox

    bad: set[str] = set()
    has_good = False
    with open_bytes(path, limits.TABLE_BYTES) as stream:
        if stream.peek(3).startswith(b"\xef\xbb\xbf"):
            stream.read(3)
        syntax = ox.RdfFormat.from_extension(suffix(path)[1:])
        base = "file:///" if syntax == ox.RdfFormat.TURTLE else None
        try:
            for quad in ox.parse(stream, syntax, base_iri=base, lenient=True):
                subject, predicate, value = quad.subject, quad.predicate.value, quad.object
                if not isinstance(subject, ox.NamedNode) or not isinstance(value, ox.NamedNode | ox.Literal):
                    continue
                iris = [subject.value, predicate]
                if isinstance(value, ox.Literal):
                    term = literal(value.value, value.language, value.datatype.value)
                else:
                    term = Term(IRI, value.value)
                    iris.append(term.text)
                if any(map(_fault_in, iris)):
                    bad.update(filter(_fault_in, iris))
                elif term.text.strip() and _SKOLEM not in iris[0] and _SKOLEM not in iris[-1]:
                    has_good = True
                    yield iris[0], predicate, term
        except SyntaxError as error:
            raise IrmieError(f"broken RDF: {error.msg}", "Mend or delete the statement.", path, error.lineno) from error
    for iri, line in _first_lines(path, bad).items():
        cause = f"statements with the IRI <{iri[:200]}> were left out: {_fault_in(iri)}"
        fault = IrmieError(cause, "Mend the IRI.", path, line)
        if not has_good:
            raise fault
        report(fault)


@lru_cache(4096)
def _fault_in(iri: str) -> str:
    import pyoxigraph as ox

    try:
        ox.NamedNode(iri)
    except ValueError as error:
        return str(error)
    return ""


def _first_lines(path: Path, iris: set[str]) -> dict[str, int | None]:
    """The line on which each IRI is first written out in full, if any."""
    lines: dict[str, int | None] = dict.fromkeys(sorted(iris))
    if iris:
        with open_bytes(path) as stream:
            for number, line in enumerate(stream, 1):
                for iri in iris.intersection(re.findall("<([^<>]*)>", line.decode(errors="replace"))):
                    lines[iri] = lines[iri] or number
    return lines
