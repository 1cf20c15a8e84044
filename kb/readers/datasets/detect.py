"""Tell a data set by its content, since most are named .txt or .json."""

import re
from collections.abc import Iterator
from itertools import chain

from kb.errors import IrmieError
from kb.readers.columns import Record
from kb.readers.datasets.examples import Example
from kb.readers.datasets.lines import NYT10_END, PUBTATOR_TEXT, nyt10_examples, pubtator_examples
from kb.readers.datasets.objects import object_example, object_reader
from kb.readers.files import TextFile, suffix
from kb.readers.json_rows import is_json, json_records

_FREEBASE_ROW = re.compile(r"((m\.|/m/|/guid/)\w+\s){2}\S+\s\S+\s(/\S+|NA)\s")


def line_examples(file: TextFile) -> Iterator[Example | IrmieError] | None:
    """None, with the file still unread, if it is neither PubTator nor NYT10."""
    first, _, rest = re.sub("\r\n?", "\n", file.sample).lstrip().partition("\n")
    title = PUBTATOR_TEXT.match(first)
    if suffix(file.path) == ".pubtator" or (title and title[2] == "t" and rest.startswith(title[1])):
        return pubtator_examples(file)
    if first.rstrip().endswith(NYT10_END) or _FREEBASE_ROW.match(first):
        return nyt10_examples(file)
    return None


def dataset_examples(file: TextFile) -> Iterator[Example | IrmieError] | None:
    """None if the file is not a data set."""
    if not is_json(file):
        return line_examples(file)
    records = json_records(file)
    first = next(records, None)
    if not isinstance(first, tuple) or not object_reader(first[1]):
        return None
    return (_example(record, file) for record in chain([first], records))


def _example(record: Record | IrmieError, file: TextFile) -> Example | IrmieError:
    if isinstance(record, IrmieError):
        return record
    unmarked = IrmieError("the row marks no entities, unlike the first", "Mend or delete it.", file.path, record[0])
    return object_example(*record, file.path) or unmarked
