"""Read a file, a folder or a database's table as a stream of documents."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from kb.errors import IrmieError
from kb.readers import grids, limits
from kb.readers.columns import CORPUS, Columns
from kb.readers.datasets.detect import line_examples
from kb.readers.delimited import delimited_records, find_layout
from kb.readers.files import open_text, reading, strictly, suffix
from kb.readers.json_rows import is_json
from kb.readers.sources import existing, is_sql, list_files
from kb.readers.sql import sql_records
from pipeline.data.documents import Document, Skipped
from pipeline.text import binary, markup, plain, rows, wikiextractor
from pipeline.text.headings import heading_of

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_NOT_PROSE = (".zip", ".tar", ".tgz", ".zst", ".doc", ".rtf", ".odt", ".svg", ".css", ".js", ".xml", ".nt", ".ttl")


def read_corpus(
    path: str, columns: Mapping[str, str] = {}, *, exclude: Collection[Path] = ()
) -> Iterator[Document | Skipped]:
    """Documents in a fixed order, with a `Skipped` for each one that cannot be read.

    A file that cannot be read to its end is skipped from there on, unless it is the only one: that is an error.
    """
    if is_sql(path):
        return _read_database(path, CORPUS.choose(columns))
    files = list_files(existing(path), exclude)
    if not files:
        raise IrmieError("the folder holds no files", "Put the documents in it, or check the path.", path)
    return _read_files(files, CORPUS.choose(columns))


def _read_database(url: str, columns: Columns) -> Iterator[Document | Skipped]:
    return map(checked, strictly(rows.from_records("row", sql_records(url, columns))))


def _read_files(files: list[tuple[str, Path]], columns: Columns) -> Iterator[Document | Skipped]:
    for name, path in files:
        name = storable(name)
        try:
            with reading(path):
                empty = True
                for item in _read_file(name, path, columns):
                    empty = False
                    yield _skipped(name, item) if isinstance(item, IrmieError) else checked(item)
            if empty:
                yield Skipped(name, "it holds no documents")
        except IrmieError as error:
            if len(files) == 1:
                raise
            yield _skipped(name, error)


def _read_file(name: str, path: Path, columns: Columns) -> Iterable[Document | IrmieError]:
    kind = suffix(path)
    grids.refuse_other_workbooks(path)
    if kind in _NOT_PROSE:
        raise IrmieError(f"irmie does not read {kind} files as text", "Unpack or convert it.", path)
    if kind in binary.READERS:
        return binary.READERS[kind](name, path)
    if kind in grids.PARQUET_SUFFIXES:
        return rows.from_records(name, grids.parquet_records(path, columns))
    if kind in grids.EXCEL_SUFFIXES:
        return rows.from_records(name, grids.excel_records(path, columns))
    return _read_text_file(name, path, columns)


def _read_text_file(name: str, path: Path, columns: Columns) -> Iterator[Document | IrmieError]:
    kind = suffix(path)
    with open_text(path) as file:
        if kind in markup.MARKDOWN_SUFFIXES:
            yield markup.from_markdown(name, file)
        elif markup.is_html(file):
            yield markup.from_html(name, file)
        elif is_json(file):
            yield from rows.from_json(name, file, columns)
        elif wikiextractor.is_wikiextractor(file):
            yield from wikiextractor.from_wikiextractor(file)
        elif examples := line_examples(file):
            yield from (rows.from_example(name, example) for example in examples)
        elif kind in (".csv", ".tsv"):
            yield from rows.from_records(name, delimited_records(file, find_layout(file, columns)))
        else:
            yield from plain.from_text(name, file)


def storable(text: str) -> str:
    """NULs and lone surrogates cannot be stored. Each is replaced by one character, so offsets hold."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _UNSTORABLE.sub("\ufffd", text)
    return text.replace("\0", "\ufffd")


def checked(document: Document) -> Document | Skipped:
    id_, text, title, marks, single_pair, date = document
    if not text or text.isspace():
        return Skipped(storable(id_), "it has no text")
    if len(text) > limits.LINE_CHARACTERS:
        return Skipped(storable(id_), f"it is over the limit of {limits.LINE_CHARACTERS:,} characters")
    marks = tuple(mark._replace(entity=storable(mark.entity), type=storable(mark.type)) for mark in marks)
    title = storable(title.strip() or heading_of(text))
    return Document(storable(id_), storable(text), title, marks, single_pair, storable(date).strip())


def _skipped(name: str, error: IrmieError) -> Skipped:
    source = name if error.line is None else f"{name}:{error.line}"
    return Skipped(source, storable(str(IrmieError(error.cause, error.remedy))))
