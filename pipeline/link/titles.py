"""Find a document's title in its opening words."""

import re

import numpy as np

from pipeline.data.documents import Document
from pipeline.data.tokens import SUBJECTS, Tokens
from pipeline.link.cores import core_of
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import CAPITAL, ORG, PERSON, UPPER
from pipeline.link.names import Names
from pipeline.link.span_table import Spans
from pipeline.link.words import BREAK, COMMON, MARK, OF, PARTICLE, POSSESSIVE, STOP, Words

_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_HEADING = re.compile(r"\s*(\S.*)\n(?:[=-]+\s)?")  # with its underline, if it has one
_LONGEST_OPENING = 14


def bare_title(document: Document) -> str:
    return _QUALIFIER.sub("", document.title).strip()


def body_starts(documents: list[Document], tokens: Tokens) -> np.ndarray:
    """Each document's first token or, if its first line is its title, the first token after that heading."""
    bounds = np.searchsorted(tokens.document, np.arange(len(documents) + 1))
    starts = bounds[:-1].copy()
    for row, document in enumerate(documents):
        if document.title and (heading := _HEADING.match(document.text)) and heading[1].strip() == document.title:
            body = bounds[row] + np.searchsorted(tokens.start[bounds[row] : bounds[row + 1]], heading.end())
            if body < bounds[row + 1]:
                starts[row] = body
    return starts


def opening_names(documents: list[Document], tokens: Tokens, words: Words, names: Names) -> Spans:
    """The title in full, with middle names, nicknames, ranks or a legal form, where a document opens with it."""
    rows, kinds = [], names.type_at(np.arange(len(tokens)))
    name_ends = np.zeros(len(tokens), int)
    name_ends[names.first] = names.end
    limits = np.searchsorted(tokens.document, np.arange(len(documents)), side="right").tolist()
    for document, first, limit in zip(documents, body_starts(documents, tokens).tolist(), limits, strict=True):
        title = bare_title(document).lower().replace(",", "").split()
        if not title or first == limit:
            continue
        if tokens.lower[first] in ("a", "an") and tokens.lower[first] != title[0]:  # "A steam engine is" names none
            continue
        first += tokens.lower[first] == "the" and first + 1 < limit
        if _is_firm_so_called(title, [tokens.lower[token] for token in range(first, name_ends[first])]):
            rows.append((first, name_ends[first], ORG))
        elif len(title) > 1:
            rows += _several_words(set(title), first, limit, tokens, words, kinds)
    firsts, ends, types = np.reshape(rows, (-1, 3)).T
    return Spans.of(len(rows), first=firsts, end=ends, ner=types, is_title=True)


def _is_firm_so_called(title: list[str], name: list[str]) -> bool:
    """As "Acme Tool Works, Inc." is under the title "Acme"."""
    return len(name) > len(title) and name[: len(title)] == title and bool(core_of(" ".join(name)).mark)


def missed_titles(documents: list[Document], tokens: Tokens, words: Words) -> Spans:
    """A one-word title wherever it is a clause's subject, since NER often misses it at the start of a sentence.

    "Rain" is an ordinary word, unless the title is "Rain (film)".
    """
    titles = ["" if " " in title else title for title in map(bare_title, documents)]
    is_qualified = np.array([bool(_QUALIFIER.search(document.title)) for document in documents], bool)
    spells_title = (words.key != 0) & (words.key == name_keys(titles)[0][tokens.document])
    is_ordinary = words.has(STOP) | (words.has(COMMON) & ~is_qualified[tokens.document])
    first = np.flatnonzero(spells_title & words.has(CAPITAL) & tokens.dep.isin(SUBJECTS) & ~is_ordinary)
    return Spans.of(len(first), first=first, end=first + 1, is_title=True)


def _several_words(
    title: set[str], first: int, limit: int, tokens: Tokens, words: Words, kinds: np.ndarray
) -> list[tuple[int, int, int]]:
    """The first token, end and type of the title that starts here, if it does."""
    end, shared = first, set()
    for token in range(first, min(first + _LONGEST_OPENING, limit)):
        word, flags = tokens.lower[token], words.flags[token]
        fits_in_name = flags & (CAPITAL | MARK | PARTICLE | OF) or word[0].isdigit()
        if word in title:
            end = token + 1
            shared.add(word)
        elif flags & (BREAK | POSSESSIVE) or not fits_in_name:
            break
    if end < limit and words.flags[end] & (CAPITAL | UPPER) == CAPITAL:  # the name goes on, so it is another
        return []
    if PERSON in kinds[first:end] and 2 * len(shared) >= len(title):
        return [(first, end, PERSON)]
    return [(first, end, kinds[end - 1])] if shared == title and end - first <= len(title) + 2 else []
