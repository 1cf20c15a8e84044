"""Documents from what a Python program holds: a DataFrame, or any iterable of strings or of rows."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.readers.columns import CORPUS, Columns
from kb.readers.json_rows import Renamer
from pipeline.data.documents import Document, Skipped
from pipeline.text.corpus import checked
from pipeline.text.rows import from_object


def corpus_rows(corpus: object, columns: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """As the rows of a JSON Lines file. Where there is no id, a text's id is its index label or its position."""
    wanted = CORPUS.choose(columns)
    if isinstance(corpus, pd.DataFrame):
        wanted.locate(list(corpus.columns), "corpus", None)
        items: Iterable[tuple[object, object]] = zip(corpus.index, corpus.to_dict("records"), strict=True)
    elif isinstance(corpus, pd.Series | Mapping):
        items = corpus.items()
    elif isinstance(corpus, Iterable) and not isinstance(corpus, bytes):
        items = enumerate(corpus)
    else:
        raise IrmieError(f"a {type(corpus).__name__} is no text", "Give strings or a DataFrame.", "corpus")
    return (_row(label, item, wanted) for label, item in items)


def _row(label: object, item: object, columns: Columns) -> dict[str, Any]:
    if isinstance(item, str) or _is_missing(item):
        item = {"text": item}
    if not isinstance(item, Mapping):
        raise IrmieError(f"item {label!r} is a {type(item).__name__}", "Give each text as a string.", "corpus")
    row = {str(key): _plain(value) for key, value in item.items()}
    return row if "id" in columns.find(list(row)) else row | {"id": str(label)}


def _is_missing(value: object) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return list(map(_plain, value))
    if _is_missing(value):
        return None
    return value.item() if isinstance(value, np.generic) else value


def read_texts(corpus: object) -> Iterator[Document | Skipped]:
    rename = Renamer(CORPUS, "corpus")
    for number, row in enumerate(corpus_rows(corpus, {}), 1):
        document = from_object("corpus", number, row, rename)
        if isinstance(document, IrmieError):
            raise document
        yield checked(document)
