"""The templates that the report and the review page share. They escape every value."""

import re
from itertools import pairwise

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from kb.found import Sentence, read_spans

_CONTEXT = 240  # characters kept on each side of a name
_LINE_END = r"(?:\r\n?+|[\n\f\u2028\u2029])"


def highlight(sentence: Sentence) -> list[tuple[str, str]]:
    """The sentence in pieces, each with its role: head, tail or none. Long stretches far from both are cut."""
    text, offsets = sentence.text, [min(offset, len(sentence.text)) for offset in read_spans(sentence.spans)]
    roles = dict(zip(("head", "tail"), zip(offsets[::2], offsets[1::2], strict=True), strict=False))
    pieces = []
    for start, end in pairwise(sorted({0, *offsets, len(text)})):
        piece = text[start:end]
        if len(piece) > 2 * _CONTEXT:
            piece = f"{piece[:_CONTEXT] if start or not roles else ''} … {piece[-_CONTEXT:] if end < len(text) else ''}"
        pieces.append((piece, next((role for role, (a, b) in roles.items() if a <= start < b), "")))
    return pieces


def lines(text: str, least: int = 1) -> list[str]:
    """The text, cut at each run of at least so many line ends. HTML would run a heading into the next line."""
    return re.split(rf"(?:{_LINE_END}[ \t]*){{{least},}}", text)


def needs_name(words: str, name: str) -> bool:
    """Whether a reader must be told who is meant, as by "he" or "the firm". A part of the name speaks for itself."""
    said, named = (set(re.findall(r"\w+", text.casefold())) for text in (words, name))
    return not (said <= named or named <= said)


def _listed(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def environment(*packages: str) -> Environment:
    """Finds templates in these packages, and then among the report's."""
    loader = ChoiceLoader([PackageLoader(package) for package in (*packages, "pipeline.report")])
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters.update(
        highlight=highlight,
        needs_name=needs_name,
        lines=lines,
        listed=_listed,
        counted=lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
        number=lambda value: "–" if value is None else f"{value:,}",
        score=lambda value: "–" if value is None else f"{value:.2f}",
        percent=lambda value: "–" if value is None else f"{value:.0%}",
    )
    return templates
