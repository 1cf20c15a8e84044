"""What a reader needs besides a sentence to judge it: its document's title, and the text on either side."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from pipeline.data.documents import Document

WIDTH = 300  # characters on each side
_UP_TO_FIRST_SPACE = re.compile(r"\S*\s+")


def sentence_contexts(sentences: pd.DataFrame, shards: Iterable[list[Document]]) -> Iterator[pd.DataFrame]:
    """Rows of the table `contexts`, a shard at a time, for the rows of the table `sentences`."""
    ids, starts = sentences["id"].to_numpy(), sentences["start"].to_numpy()
    ends = starts + sentences["text"].str.len().to_numpy(int)
    rows_of = dict(sentences.groupby("document").indices)
    for documents in shards:
        rows = [
            (ids[row], document.title, text_before(document.text, starts[row]), text_after(document.text, ends[row]))
            for document in documents
            for row in rows_of.pop(document.id, ())
        ]
        yield pd.DataFrame(rows, columns=["sentence_id", "title", "before", "after"])


def text_before(text: str, start: int, width: int = WIDTH) -> str:
    return _whole_words(text[max(start - width - 1, 0) : start], width)


def text_after(text: str, end: int, width: int = WIDTH) -> str:
    return _whole_words(text[end : end + width + 1][::-1], width)[::-1]


def _whole_words(text: str, width: int) -> str:
    """The end of the text, from the start of a word. Text with no spaces, such as Chinese, is cut anywhere."""
    if len(text) <= width:
        return text
    broken_word = _UP_TO_FIRST_SPACE.match(text)
    return text[broken_word.end() if broken_word else 1 :]
