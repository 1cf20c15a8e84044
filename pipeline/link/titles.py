"""Find a document's title in its opening words."""

from __future__ import annotations

import re

import numpy as np

from pipeline.data.documents import Document
from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import CAPITAL, PERSON, UPPER
from pipeline.link.names import Names
from pipeline.link.span_table import Spans
from pipeline.link.words import BREAK, MARK, OF, PARTICLE, POSSESSIVE, Words

_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_LONGEST_OPENING = 14


def bare_title(document: Document) -> str:
    return _QUALIFIER.sub("", document.title).strip()


def opening_names(documents: list[Document], tokens: Tokens, words: Words, names: Names) -> Spans:
    """The title in full, with middle names, nicknames and ranks, where a document opens with it."""
    rows, kinds = [], names.type_at(np.arange(len(tokens)))
    bounds = np.searchsorted(tokens.document, np.arange(len(documents) + 1)).tolist()
    for document, first, limit in zip(documents, bounds, bounds[1:], strict=False):
        title = set(bare_title(document).lower().replace(",", "").split())
        if len(title) < 2 or first == limit:
            continue
        first += tokens.lower[first] == "the"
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
            continue
        if PERSON in kinds[first:end] and 2 * len(shared) >= len(title):
            rows.append((first, end, PERSON))
        elif shared == title and end - first <= len(title) + 2:
            rows.append((first, end, kinds[end - 1]))
    firsts, ends, types = np.reshape(rows, (-1, 3)).T
    return Spans.of(len(rows), first=firsts, end=ends, ner=types, is_title=True)
