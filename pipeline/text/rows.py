"""Documents from the rows of tables, JSON files and data sets."""

from collections.abc import Iterable, Iterator
from typing import Any

from kb.errors import IrmieError
from kb.readers.columns import Columns, Record, cell_text
from kb.readers.datasets.examples import Example
from kb.readers.datasets.objects import object_example
from kb.readers.files import TextFile
from kb.readers.json_rows import Renamer, json_records
from pipeline.data.documents import Document, Mark
from pipeline.text import wikiextractor


def from_records(name: str, records: Iterable[Record | IrmieError]) -> Iterator[Document | IrmieError]:
    for record in records:
        yield record if isinstance(record, IrmieError) else _from_row(name, *record)


def from_json(name: str, file: TextFile, columns: Columns) -> Iterator[Document | IrmieError]:
    rename = Renamer(columns, file.path)
    for record in json_records(file):
        if isinstance(record, IrmieError):
            yield record
            continue
        document = from_object(name, *record, rename)
        if isinstance(document, Document) and wikiextractor.is_article(record[1]):
            yield from wikiextractor.cleaned(document)
        else:
            yield document


def from_object(name: str, line: int, row: dict[str, Any], rename: Renamer) -> Document | IrmieError:
    if example := object_example(line, row, rename.source):
        return from_example(name, example)
    try:
        row = rename(line, row)
    except IrmieError as error:
        return error
    if not isinstance(row["text"], str | None):
        return IrmieError("its text is not a string", "Mend or delete the row.", rename.source, line)
    return _from_row(name, line, row)


def _from_row(name: str, line: int, row: dict[str, Any]) -> Document:
    id_, text, title, date = (cell_text(row.get(column)) for column in ("id", "text", "title", "date"))
    return Document(id_ or f"{name}:{line}", text, title, date=date)


def from_example(name: str, example: Example | IrmieError) -> Document | IrmieError:
    if isinstance(example, IrmieError):
        return example
    marks = [Mark(*mention[:4]) for mention in example.mentions]
    if not example.single_pair:
        # A span that is marked twice keeps its first entity.
        marks = sorted({mark[:2]: mark for mark in reversed(marks)}.values())
    id_ = example.id or f"{name}:{example.line}"
    return Document(id_, example.text, example.title, tuple(marks), example.single_pair)
