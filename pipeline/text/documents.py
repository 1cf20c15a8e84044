"""What every corpus reader yields."""

from typing import NamedTuple


class Mark(NamedTuple):
    """A mention that the corpus itself marks, as [start, end) character offsets."""

    start: int
    end: int
    entity: str = ""
    type: str = ""


class Document(NamedTuple):
    """One text. If it has marks, they are its only mentions.

    With `single_pair` the text is one sentence, and its two marks, head first, are its only candidate.
    """

    id: str
    text: str
    title: str = ""
    marks: tuple[Mark, ...] = ()
    single_pair: bool = False


class Skipped(NamedTuple):
    """A document that was left out, or read only in part."""

    source: str
    cause: str
