"""Documents, as every corpus reader yields them."""

from typing import NamedTuple

MAX_PASSAGE = 5_000  # characters that are parsed in one piece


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
    date: str = ""  # when it was written, as the corpus gives it. "Last year" counts from here


class Skipped(NamedTuple):
    """A document that was left out, or read only in part."""

    source: str
    cause: str

    @classmethod
    def foreign(cls, source: str, language: str) -> Skipped:
        return cls(source, f"it is not running text in the spaCy pipeline's language ({language})")
