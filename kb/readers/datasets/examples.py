"""What every data set reader yields."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

_NO_RELATION = ("", "na", "n/a", "none", "no_relation", "other")


class MarkedEntity(NamedTuple):
    start: int
    end: int
    entity: str
    type: str
    name: str


class Example(NamedTuple):
    """A text with its marked mentions, and its facts as (head id, relation, tail id). `id` may be empty."""

    line: int
    id: str
    text: str
    mentions: Sequence[MarkedEntity]
    facts: Sequence[tuple[str, str, str]]
    title: str = ""
    single_pair: bool = False


def mention(text: str, start: int, end: int, entity: str = "", type_: str = "", name: str = "") -> MarkedEntity:
    if not (type(start) is type(end) is int and 0 <= start < end <= len(text)):
        raise ValueError(f"the span [{start}, {end}) is not within the text's {len(text)} characters")
    return MarkedEntity(start, end, one_line(entity), type_, one_line(name) or one_line(text[start:end]))


def one_line(name: str) -> str:
    return " ".join(name.split())


def true_relations(labels: Iterable[str]) -> list[str]:
    """The labels that name a relation, as opposed to its absence."""
    return [label.strip() for label in labels if label.strip().lower() not in _NO_RELATION]


def pair_example(
    line: int, id_: str, text: str, head: MarkedEntity, tail: MarkedEntity, labels: Iterable[str]
) -> Example:
    facts = [(head.entity, relation, tail.entity) for relation in true_relations(labels)]
    return Example(line, id_, text, (head, tail), facts, single_pair=True)


class JoinedTokens:
    """Tokens joined by spaces, with the way from token offsets to character offsets."""

    def __init__(self, tokens: Sequence[str], offset: int = 0) -> None:
        self.text = " ".join(tokens)
        self._starts = list(accumulate((len(token) + 1 for token in tokens), initial=offset))

    def span(self, first: int, end: int) -> tuple[int, int]:
        if not 0 <= first < end < len(self._starts):
            raise ValueError(f"the span [{first}, {end}) is not within the {len(self._starts) - 1} tokens")
        return self._starts[first], self._starts[end] - 1
