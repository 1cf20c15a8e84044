"""Write facts with their scores and evidence, in formats that other tools and `read_knowledge` read."""

import codecs
import csv
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, Literal

import orjson
from sqlalchemy import Connection

from kb.atomic import atomically
from kb.errors import IrmieError
from kb.export_sql import write_table
from kb.export_tables import COLUMNS, NOT_XML, check_fits_excel, flat_rows, write_excel, write_parquet
from kb.readers.rdf import OURS, RDF, RDFS, to_iri
from kb.readers.sources import is_sql, redact
from kb.readers.tables import FORMULA
from kb.store import connect
from kb.user_files import note_output, refuse_input_table, refuse_to_overwrite

FactRow = dict[str, Any]
Writer = Callable[[Iterable[FactRow], BinaryIO], None]

_COLUMNS = [name for name in COLUMNS if name != "mentions"]  # those of the view `new_facts`
_OFFSETS = ("sentence_start", "head_start", "head_end", "tail_start", "tail_end")
_PAIRS = ", ".join(f"'{name}', e.{name}" for name in ("document", "sentence", "score", *_OFFSETS))
# Without the LIMIT, SQLite would read the whole view for each fact.
_EVIDENCE = f"""(SELECT json_group_array(json(mention)) FROM (SELECT json_object({_PAIRS}) AS mention FROM evidence e
    WHERE e.head_id = f.head_id AND e.relation = f.relation AND e.tail_id = f.tail_id LIMIT -1))"""
_NEW = f"SELECT {', '.join(_COLUMNS)}, {_EVIDENCE} FROM new_facts f ORDER BY score DESC, head_id, relation, tail_id"
_GIVEN = f"SELECT {', '.join(_COLUMNS[:-2])}, NULL, NULL, {_EVIDENCE} FROM all_facts f WHERE source = 'given'"


def export(database: Path | str, out: Path | str, which: Literal["new", "all"], format: str = "") -> int:
    """Write the new facts, best first, after the given ones if `which` is "all". Returns how many were written.

    `out` is a file, or a SQLAlchemy URL with `#` and a table. A file's `format` is csv, xlsx, parquet, jsonl, nt or
    graphml. By default its suffix names it.
    """
    if which not in ("new", "all"):
        raise IrmieError(f"{which!r} is not a set of facts", "Export 'new' or 'all'.")
    with connect(database) as connection:
        facts = _Counted(_facts(connection, (_NEW,) if which == "new" else (_GIVEN, _NEW)))
        if is_sql(str(out)):
            refuse_input_table(str(out), Path(database).expanduser().parent)
            write_table(facts, str(out))
        else:
            write = _writer_for(out, format)
            if write is write_excel:
                check_fits_excel(connection.exec_driver_sql(f"SELECT count(*) FROM {which}_facts").scalar_one(), out)
            with replacing(out, database) as file:
                write(facts, file)
    return facts.count


def _writer_for(out: Path | str, format: str) -> Writer:
    format = (format or Path(out).suffix).lower().lstrip(".")
    if format not in _WRITERS:
        remedy = f"Use one of: {', '.join(_WRITERS)}. Or name a table, as postgresql://host/database#table."
        raise IrmieError(f"{format!r} is not an export format", remedy, redact(str(out)))
    return _WRITERS[format]


def write_opennre(rows: Iterable[Mapping[str, Any]], out: Path | str, database: Path | None = None) -> int:
    """Write labelled sentences, each `{text, h: {id, name, pos}, t: {…}, relation}`, as OpenNRE training data."""
    counted = _Counted(map(dict, rows))
    with replacing(out, database) as file:
        _write_jsonl(counted, file)
    return counted.count


class _Counted:
    """Rows that count themselves as they are read."""

    def __init__(self, rows: Iterable[FactRow]) -> None:
        self.rows, self.count = rows, 0

    def __iter__(self) -> Iterator[FactRow]:
        for row in self.rows:
            self.count += 1
            yield row


def _facts(connection: Connection, queries: Iterable[str]) -> Iterator[FactRow]:
    for query in queries:
        for *cells, packed in connection.exec_driver_sql(query):
            fact = dict(zip(_COLUMNS, cells, strict=True))
            evidence = sorted(json.loads(packed), key=_best_first)
            if evidence and fact["sentence"] is None:
                fact.update(sentence=evidence[0]["sentence"], document=evidence[0]["document"])
            yield {**fact, "evidence": evidence}


def _best_first(mention: Mapping[str, Any]) -> tuple[float, str, int]:
    """The sentence of an imported decision may have no document or offsets."""
    return -mention["score"], mention["document"] or "", mention["head_start"] or 0


@contextmanager
def replacing(out: Path | str, database: Path | str | None = None) -> Iterator[BinaryIO]:
    """Open a file that the user named for writing. It is either its old self or complete, whatever happens.

    It may be no input of the workdir that holds `database`.
    """
    target = Path(os.path.realpath(Path(out).expanduser()))
    workdir = Path(database).expanduser().parent if database else None
    try:
        refuse_to_overwrite(target, workdir)
        target.parent.mkdir(parents=True, exist_ok=True)
        with atomically(target) as scratch, scratch.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if workdir:
            note_output(workdir, target)
    except OSError as error:
        remedy = "Check that the folder is writable and that the disk has room."
        raise IrmieError(f"cannot be written: {error.strerror or error}", remedy, out) from error


def _write_csv(facts: Iterable[FactRow], file: BinaryIO) -> None:
    write_csv(COLUMNS, (row.values() for row in flat_rows(facts)), file)


def write_csv(header: Iterable[str], rows: Iterable[Iterable[object]], file: BinaryIO) -> None:
    """CSV in which a spreadsheet takes no cell for a formula."""
    formula = re.compile(FORMULA).match
    # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(header)
    for cells in rows:
        writer.writerow([f"'{cell}" if isinstance(cell, str) and formula(cell) else cell for cell in cells])


def _write_jsonl(rows: Iterable[FactRow], file: BinaryIO) -> None:
    file.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY) for row in rows)


def _write_ntriples(facts: Iterable[FactRow], file: BinaryIO) -> None:
    import pyoxigraph as ox

    ox.serialize(_triples(facts), file, ox.RdfFormat.N_TRIPLES)


def _triples(facts: Iterable[FactRow]) -> Iterator[Any]:
    """Each fact, its entities' labels, and a reified statement that holds its score and evidence."""
    from pyoxigraph import BlankNode, Literal, NamedNode, Triple

    def describe(node: BlankNode, values: Mapping[str, Any], *names: str) -> Iterator[Triple]:
        return (
            Triple(node, NamedNode(OURS + name), Literal(values[name])) for name in names if values[name] is not None
        )

    nodes: dict[str, NamedNode] = {}
    for number, fact in enumerate(facts):
        for end in ("head", "tail"):
            if (id_ := fact[f"{end}_id"]) not in nodes:
                nodes[id_] = NamedNode(to_iri("entity", id_))
                yield Triple(nodes[id_], NamedNode(f"{RDFS}label"), Literal(fact[end]))
        triple = nodes[fact["head_id"]], NamedNode(to_iri("relation", fact["relation"])), nodes[fact["tail_id"]]
        yield Triple(*triple)
        if fact["source"] == "given" and not fact["evidence"]:
            continue
        statement = BlankNode(f"f{number}")
        yield Triple(statement, NamedNode(f"{RDF}type"), NamedNode(f"{RDF}Statement"))
        for role, node in zip(("subject", "predicate", "object"), triple, strict=True):
            yield Triple(statement, NamedNode(RDF + role), node)
        yield from describe(statement, fact, "source", "score", "sentence", "document")
        for at, mention in enumerate(fact["evidence"]):
            yield Triple(statement, NamedNode(f"{OURS}evidence"), evidence := BlankNode(f"f{number}e{at}"))
            yield from describe(evidence, mention, *mention)


def _write_graphml(facts: Iterable[FactRow], file: BinaryIO) -> None:
    import networkx as nx

    graph = nx.MultiDiGraph()
    for number, fact in enumerate(facts):
        fact["mentions"] = len(fact.pop("evidence"))
        edge = {k: NOT_XML.sub("\ufffd", v) if isinstance(v, str) else v for k, v in fact.items() if v is not None}
        ends = edge.pop("head_id"), edge.pop("tail_id")
        for node, name in zip(ends, (edge.pop("head"), edge.pop("tail")), strict=True):
            graph.add_node(node, label=name)
        # Graph tools take an edge's `source` for its first node.
        graph.add_edge(*ends, key=number, origin=edge.pop("source"), **edge)
    nx.write_graphml(graph, file)


_WRITERS: dict[str, Writer] = {
    "csv": _write_csv,
    "xlsx": write_excel,
    "parquet": write_parquet,
    "jsonl": _write_jsonl,
    "nt": _write_ntriples,
    "graphml": _write_graphml,
}
